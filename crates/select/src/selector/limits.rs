//! What a user allows a recommendation to hold.

use eapr_base::{Error, Result, nearest};

use super::model::{SelectorModel, is_same_tool};

/// Limits on what may be recommended. The default has none.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Limits {
    /// Only these tools, in any letter case; if it is empty, all of the model's that are not set aside.
    pub tools: Vec<String>,
    /// Leaves out attempts with a lower chance than this, from 0 to 1.
    pub min_chance: f64,
    /// The most that the attempts' expected costs may add up to, in the model's unit: seconds for the
    /// built-in models.
    pub budget: Option<f64>,
}

impl Limits {
    /// Refuses limits that make no sense for `model`.
    #[doc(hidden)]
    pub fn check(&self, model: &SelectorModel) -> Result<()> {
        let names: Vec<&str> = model.tools.iter().map(|tool| tool.name.as_str()).collect();
        if let Some(unknown) = self.tools.iter().find(|tool| !names.iter().any(|name| is_same_tool(name, tool))) {
            let guess = nearest(unknown, names.iter().copied()).map(|name| format!("did you mean `{name}`? "));
            let help = format!("{}it knows {}", guess.unwrap_or_default(), names.join(", "));
            return Err(Error::new(format!("the model knows no tool called `{unknown}`")).help(help));
        }
        if !(0.0..=1.0).contains(&self.min_chance) {
            return Err(Error::new(format!("{} is not a chance", self.min_chance))
                .help("give a number from 0 to 1, such as 0.05"));
        }
        match self.budget {
            Some(budget) if budget.is_nan() || budget < 0.0 => {
                Err(Error::new(format!("{budget} is not a budget")).help("give an amount of 0 or more"))
            }
            Some(_) if model.cost_unit.is_none() => {
                Err(Error::new("the model knows no costs, so it cannot keep to a budget")
                    .help("leave the budget out, or add `seconds`, `tokens` or `money` to its study's outcomes"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn allows(&self, tool: &str, chance: f64) -> bool {
        chance >= self.min_chance && (self.tools.is_empty() || self.names(tool))
    }

    /// Whether `tools` lists this one.
    #[doc(hidden)]
    pub fn names(&self, tool: &str) -> bool {
        self.tools.iter().any(|name| is_same_tool(name, tool))
    }
}
