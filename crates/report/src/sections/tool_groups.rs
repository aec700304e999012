//! A tool that was given the fault's place had an easier task, so it is ranked only among others that were.

use eapr_study::Finished;

use crate::words::counted;

/// Tools that can be compared.
pub struct ToolGroup {
    /// What sets it apart, or `None` if it is the study's only group.
    pub label: Option<&'static str>,
    /// Their places in the study.
    pub tools: Vec<usize>,
    /// The bugs that all of them tried.
    pub bugs: Vec<usize>,
    /// Whether one of them tried others too.
    pub is_uneven: bool,
}

/// The tools that were given the fault's place, and then the rest. No group is empty.
pub fn of(study: &Finished) -> Vec<ToolGroup> {
    let all = &study.data.tools;
    let (given, rest): (Vec<_>, Vec<_>) = (0..all.len()).partition(|&tool| all[tool].given_location == Some(true));
    let is_mixed = !given.is_empty() && !rest.is_empty();
    let rest_label = match rest.iter().all(|&tool| all[tool].given_location.is_some()) {
        true => "Not given the fault's place",
        false => "Not known to have been given the fault's place",
    };
    let group = |(label, tools): (&'static str, Vec<usize>)| {
        let triers = |bug: usize| tools.iter().filter(|&&tool| all[tool].attempts[bug].is_some()).count();
        let rows = 0..study.data.table.bugs.len();
        let is_uneven = rows.clone().any(|bug| (1..tools.len()).contains(&triers(bug)));
        let bugs = rows.filter(|&bug| triers(bug) == tools.len()).collect();
        ToolGroup { label: is_mixed.then_some(label), tools, bugs, is_uneven }
    };
    [("Given the fault's place", given), (rest_label, rest)]
        .into_iter()
        .filter(|it| !it.1.is_empty())
        .map(group)
        .collect()
}

/// Whether the study has tools of both kinds.
pub fn is_mixed(study: &Finished) -> bool {
    of(study).len() > 1
}

impl ToolGroup {
    /// How many of its tools succeed on `bug`.
    pub fn successes(&self, study: &Finished, bug: usize) -> usize {
        self.tools.iter().filter(|&&tool| is_good(study, tool, bug)).count()
    }

    /// On how many of its bugs `tool` succeeds.
    pub fn solved_by(&self, study: &Finished, tool: usize) -> usize {
        self.bugs.iter().filter(|&&bug| is_good(study, tool, bug)).count()
    }

    /// Its bugs, for a sentence.
    pub fn ground(&self) -> String {
        let bugs = counted(self.bugs.len(), "bug");
        if self.is_uneven { format!("the {bugs} that every tool tried") } else { bugs }
    }

    /// `sentences` about it, after its label if it has one.
    pub fn labelled(&self, sentences: &str) -> String {
        self.label.map_or(sentences.to_owned(), |label| {
            format!("{label} ({}): {sentences}", counted(self.tools.len(), "tool"))
        })
    }
}

fn is_good(study: &Finished, tool: usize, bug: usize) -> bool {
    study.data.tools[tool].attempts[bug].as_ref().is_some_and(|attempt| attempt.good)
}
