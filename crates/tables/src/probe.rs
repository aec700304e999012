//! What a probe saw: which small changes to a running program make its failing tests pass.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub failing_tests: usize,
    /// Calls and rounds of loops, of all the failing tests together.
    pub failing_steps: u64,
    /// Whether every failing test ends with a `NullPointerException` from the main source.
    pub fails_by_null: bool,
    /// The lines of the main source that every failing test runs.
    pub lines: usize,
    /// Those on these lines that would change every failing test's run.
    pub switches: usize,
    pub tried: usize,
    /// The switches tried with which a failing test passes, but not all do.
    pub partial: usize,
    /// The passing tests that were run, from the classes of the failing ones and of the angelic switches.
    pub passing_tests: usize,
    /// The switches with which every failing test passes, likeliest first.
    pub angelic: Vec<AngelicSwitch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AngelicSwitch {
    pub kind: SwitchKind,
    /// A binary name.
    pub class: String,
    /// From the project's folder.
    pub file: String,
    pub line: u32,
    /// How many of the passing tests it changes the run of.
    pub affected: usize,
    /// Whether they all still pass. `None` if they were not tried.
    pub survives: Option<bool>,
    /// For a condition that does not survive: whether some variable in scope has other values in the failing tests
    /// than in those passing ones.
    pub is_separable: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum SwitchKind {
    /// A condition always goes one way.
    Force,
    Invert,
    /// `<` becomes `<=`, and so on.
    Boundary,
    /// A call whose result is unused is skipped.
    Call,
    /// A write to a field or an array is skipped.
    Store,
    /// An assignment to a variable that has a value is skipped.
    Local,
    /// The method returns before the line, with nothing, null, zero or either truth value.
    Return,
    /// A call is skipped, and gives null, zero or false.
    Value,
}

impl SwitchKind {
    pub fn is_condition(self) -> bool {
        matches!(self, Self::Force | Self::Invert | Self::Boundary)
    }

    pub fn is_deletion(self) -> bool {
        matches!(self, Self::Call | Self::Store | Self::Local | Self::Return)
    }
}

impl AngelicSwitch {
    /// What it does, as the subject of a sentence.
    pub fn describe(&self) -> String {
        let action = match self.kind {
            SwitchKind::Force => "forcing a condition one way at",
            SwitchKind::Invert => "inverting a condition at",
            SwitchKind::Boundary => "moving a comparison's boundary at",
            SwitchKind::Call => "skipping a call at",
            SwitchKind::Store | SwitchKind::Local => "skipping an assignment at",
            SwitchKind::Return => "returning before",
            SwitchKind::Value => "taking null, zero or false for a call's result at",
        };
        format!("{action} {}:{}", self.file, self.line)
    }
}
