//! The budget of `eapr attempt --total`.

use eapr_base::{Error, Result};
use eapr_repair::{AttemptRecord, RepairTool, parse_duration};
use eapr_select::selector::wording;
use eapr_tables::CostUnit;

use crate::cli::engines::has_prices;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Total {
    pub amount: f64,
    pub unit: CostUnit,
}

impl Total {
    /// A bare number is refused, since it is also what a shell leaves of `$20`.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.trim().to_lowercase();
        let money = text.strip_prefix('$').or(text.strip_suffix("usd")).or(text.strip_suffix("money"));
        let (amount, unit) = match (text.strip_suffix("tokens"), money) {
            (Some(number), _) => (number.trim().parse().ok(), CostUnit::Tokens),
            (_, Some(number)) => (number.trim().parse().ok(), CostUnit::Money),
            _ if text.parse::<f64>().is_ok() => (None, CostUnit::Seconds),
            _ => (parse_duration(&text).map(|time| time.as_secs_f64()), CostUnit::Seconds),
        };
        let amount = amount.filter(|amount: &f64| amount.is_finite() && *amount > 0.0);
        Ok(Self {
            amount: amount.ok_or("give an amount above 0 with its unit, such as 8h, 500000tokens or 20usd")?,
            unit,
        })
    }

    /// Refuses a tool whose attempts could not be counted.
    pub fn check(self, tools: &[RepairTool]) -> Result<()> {
        let is_counted = |tool: &&RepairTool| match self.unit {
            CostUnit::Seconds => true,
            CostUnit::Tokens => tool.declared.engine.is_some() || tool.declared.tokens_pattern.is_some(),
            CostUnit::Money => is_free(tool) || has_prices(&tool.declared) || tool.declared.money_pattern.is_some(),
        };
        let Some(tool) = tools.iter().find(|tool| !is_counted(tool)) else { return Ok(()) };
        let (name, unit) = (&tool.declared.name, wording::unit_name(self.unit));
        let remedy = if tool.declared.engine.is_some() {
            "give `prompt_price` and `reply_price` in its [tool.llm], give the total in tokens".to_owned()
        } else {
            format!("give it a `{unit}_pattern`")
        };
        Err(Error::new(format!("--total counts {unit}, which the tool {name} does not report"))
            .help(format!("{remedy}, or leave it out with --tools")))
    }

    /// `None` if the tool did not say.
    pub fn cost_of(self, record: &AttemptRecord, tool: &RepairTool) -> Option<f64> {
        match self.unit {
            CostUnit::Seconds => record.seconds,
            _ if is_free(tool) => Some(0.0),
            CostUnit::Tokens => record.tokens.map(|tokens| tokens as f64),
            CostUnit::Money => record.money,
        }
    }

    /// As in `2.5 h of 8.0 h`.
    pub fn share_in_words(self, spent: f64) -> String {
        format!("{} of {}", wording::cost(spent, self.unit), wording::cost(self.amount, self.unit))
    }
}

/// The built-in search asks no model.
fn is_free(tool: &RepairTool) -> bool {
    tool.declared.engine.as_deref() == Some("adaptive")
}

#[test]
fn a_total_needs_its_unit() {
    let read = |text| Total::parse(text).ok().map(|total| (total.amount, total.unit));
    assert_eq!(read("1h 30m"), Some((5400.0, CostUnit::Seconds)));
    assert_eq!(read("2e6 tokens"), Some((2e6, CostUnit::Tokens)));
    assert_eq!(["$2.5", "2.5USD", "2.5money"].map(read), [Some((2.5, CostUnit::Money)); 3]);
    assert_eq!(["20", "0h", "-1usd", "infusd", "tokens"].map(read), [None; 5]);
}
