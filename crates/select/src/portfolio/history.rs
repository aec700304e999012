//! The recorded attempts, each with a cost, as a replay needs them.

use eapr_learn::Observed;
use eapr_learn::maths::quantile;
use eapr_tables::{Attempt, CostUnit, Ending, Outcomes};

/// One recorded attempt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ToolTrial {
    pub good: bool,
    /// The tool failed to run.
    pub is_error: bool,
    pub cost: f64,
}

/// For each bug, each tool's attempt, or `None` where it was not tried.
#[derive(Clone, Debug, PartialEq)]
pub struct TrialTable {
    pub tools: usize,
    pub bugs: Vec<Vec<Option<ToolTrial>>>,
}

impl TrialTable {
    /// The attempts on the bugs at `rows`. Costs that were not recorded are filled in from those rows
    /// alone, by [`observed_costs`] or else by the median of all. With no costs at all, each is 1.
    pub fn new(outcomes: &Outcomes, rows: &[usize], time_limit: f64) -> Self {
        let time_limit = (outcomes.cost_unit == Some(CostUnit::Seconds)).then_some(time_limit);
        let attempts: Vec<Vec<Option<&Attempt>>> =
            outcomes.tools.iter().map(|tool| rows.iter().map(|&row| tool.attempts[row].as_ref()).collect()).collect();
        let costs: Vec<_> = attempts.iter().map(|attempts| observed_costs(attempts, time_limit)).collect();
        let usual = median(costs.iter().flatten().flatten().map(|seen| seen.cost)).unwrap_or(1.0);
        let trial = |bug: usize, tool: usize| {
            let (attempt, cost) = (attempts[tool][bug]?, costs[tool][bug].map_or(usual, |seen| seen.cost));
            Some(ToolTrial { good: attempt.good, is_error: attempt.is_error(), cost })
        };
        let tools = attempts.len();
        Self { tools, bugs: (0..rows.len()).map(|bug| (0..tools).map(|tool| trial(bug, tool)).collect()).collect() }
    }

    /// Some of the bugs.
    pub fn only(&self, bugs: &[usize]) -> Self {
        Self { tools: self.tools, bugs: bugs.iter().map(|&bug| self.bugs[bug].clone()).collect() }
    }

    /// Whether some tool tried the bug.
    pub fn is_tried(&self, bug: usize) -> bool {
        self.bugs[bug].iter().any(Option::is_some)
    }

    /// Whether some tool patches the bug.
    pub fn is_patched(&self, bug: usize) -> bool {
        self.bugs[bug].iter().flatten().any(|trial| trial.good)
    }

    /// The cost of all attempts on the bug.
    pub fn full_cost(&self, bug: usize) -> f64 {
        self.bugs[bug].iter().flatten().map(|trial| trial.cost).sum()
    }
}

/// What each of one tool's attempts cost. With none recorded, a time-out costs `time_limit`, and any
/// other attempt the median of those that ended as it did, or else of all. A tool with no recorded
/// cost gets none.
pub fn observed_costs(attempts: &[Option<&Attempt>], time_limit: Option<f64>) -> Vec<Option<Observed>> {
    let tried = || attempts.iter().flatten();
    let Some(usual) = median(tried().filter_map(|attempt| attempt.cost)) else {
        return vec![None; attempts.len()];
    };
    let usual_for = |ending| median(tried().filter(|a| a.ending == ending).filter_map(|a| a.cost)).unwrap_or(usual);
    let (finished, error) = (usual_for(Ending::Finished), usual_for(Ending::Error));
    let timeout = time_limit.unwrap_or_else(|| usual_for(Ending::Timeout));
    let observe = |attempt: &Attempt| {
        let otherwise = match attempt.ending {
            Ending::Finished => finished,
            Ending::Error => error,
            Ending::Timeout => timeout,
        };
        Observed { cost: attempt.cost.unwrap_or(otherwise), censored: attempt.ending == Ending::Timeout }
    };
    attempts.iter().map(|attempt| attempt.map(observe)).collect()
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    (!values.is_empty()).then(|| quantile(&values, 0.5))
}
