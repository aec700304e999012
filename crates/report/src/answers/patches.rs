//! Plausible and correct patches, project by project.

use std::collections::{BTreeMap, BTreeSet};

use eapr_analysis::patch_counts::{PatchCounter, PatchCounts};
use eapr_study::Observations;
use serde_json::{Value, json};

use crate::table::{Cell, ReportTable};
use crate::words::{count, counted};

/// A project with fewer bugs than this shares a row with its like, if its benchmark has more projects than this.
const SMALL_PROJECT: usize = 10;
const ALL: &str = "all";

pub struct PatchTable<'a> {
    tools: Vec<(&'a str, PatchCounter<'a>)>,
    /// The bugs of each benchmark and project.
    projects: BTreeMap<[&'a str; 2], Vec<usize>>,
    is_shared: bool,
}

impl<'a> PatchTable<'a> {
    /// Of the bugs that all of `tools` tried if `is_shared`, and otherwise of those that any did.
    pub fn new(study: &'a Observations, tools: &[usize], is_shared: bool) -> Self {
        let counter = |&tool: &usize| {
            let outcomes = &*study.data.tools[tool];
            (outcomes.tool.as_str(), PatchCounter::new(outcomes, &study.achievements[tool]))
        };
        let (tools, groups) = (Vec::from_iter(tools.iter().map(counter)), &*study.data.groups);
        let mut projects = BTreeMap::<_, Vec<usize>>::new();
        for bug in 0..study.data.table.bugs.len() {
            let triers = tools.iter().filter(|(_, counter)| counter.has_tried(bug)).count();
            if triers >= if is_shared { tools.len() } else { 1 } {
                projects.entry([groups.benchmarks[bug].as_str(), &groups.projects[bug]]).or_default().push(bug);
            }
        }
        Self { tools, projects, is_shared }
    }

    /// A row for each project and a column for each tool.
    pub fn as_printed(&self) -> ReportTable {
        let total = self.counts(&self.all_bugs());
        let is_judged = total.iter().any(|counts| counts.correct.is_some());
        let is_graded = total.iter().all(|counts| counts.plausible.is_some());
        let mut marks = BTreeSet::new();
        let mut row = |[benchmark, project]: [&str; 2], bugs: &[usize]| {
            let cell = |counts: PatchCounts| {
                let is_partial = counts.tried < bugs.len();
                let number = counts.plausible.filter(|_| is_graded).unwrap_or(counts.successes);
                let text = match counts.tried {
                    0 => return Cell::Missing,
                    _ if is_judged => correct_over_plausible(counts),
                    _ if is_partial => count(number),
                    _ => return Cell::count(number),
                };
                let text = if is_partial { text + "*" } else { text };
                marks.extend(text.chars());
                Cell::Counts(text)
            };
            let names = [Cell::text(benchmark), Cell::text(project), Cell::count(bugs.len())];
            Vec::from_iter(names.into_iter().chain(self.counts(bugs).into_iter().map(cell)))
        };
        let mut rows = Vec::new();
        for of_benchmark in Vec::from_iter(&self.projects).chunk_by(|a, b| a.0[0] == b.0[0]) {
            let is_small =
                |(_, bugs): &(_, &Vec<usize>)| bugs.len() < SMALL_PROJECT && of_benchmark.len() > SMALL_PROJECT;
            let (small, large): (Vec<_>, Vec<_>) = of_benchmark.iter().copied().partition(is_small);
            rows.extend(large.into_iter().map(|(names, bugs)| row(*names, bugs)));
            let pooled = Vec::from_iter(small.iter().flat_map(|(_, bugs)| bugs.iter().copied()));
            rows.extend(
                small.first().map(|(names, _)| row([names[0], &counted(small.len(), "small project")], &pooled)),
            );
        }
        if rows.len() > 1 {
            rows.push(row([ALL, ""], &self.all_bugs()));
        }
        let title = match (is_judged, is_graded) {
            (true, _) => "Correct/plausible patches by project",
            (false, true) => "Plausible patches by project",
            (false, false) => "Successes by project",
        };
        let notes = [
            (self.is_shared, "On the bugs that both tried."),
            (is_judged || is_graded, "A plausible patch passes the tests."),
            (!is_judged && is_graded, "None of these was judged, so it is not known how many are correct."),
            (marks.contains(&'?'), "A ? is not known."),
            (marks.contains(&'≥'), "After ≥, some patches were not judged."),
            (marks.contains(&'*'), "With *, the tool tried only some of the bugs."),
        ];
        let columns = ["Benchmark", "Project", "Bugs"].into_iter().chain(self.tools.iter().map(|(name, _)| *name));
        let caption = Vec::from_iter(notes.into_iter().filter_map(|(applies, note)| applies.then_some(note))).join(" ");
        ReportTable::new("patches", title, &Vec::from_iter(columns)).caption(caption).rows(rows).without_blank_columns()
    }

    /// A number in each cell, for claims and scripts.
    pub fn in_full(&self) -> ReportTable {
        let total = (!self.projects.is_empty()).then(|| ([ALL, ALL], self.all_bugs()));
        let groups = self.projects.iter().map(|(names, bugs)| (*names, bugs.clone())).chain(total);
        let rows = groups.flat_map(|([benchmark, project], bugs)| {
            let tried = self.tools.iter().zip(self.counts(&bugs)).filter(|(_, counts)| counts.tried > 0);
            tried.map(move |((tool, _), PatchCounts { tried, successes, plausible, correct, unjudged })| {
                let numbers = [Some(tried), Some(successes), plausible, correct, unjudged];
                let numbers = numbers.map(|number| number.map_or(Cell::Missing, Cell::count));
                [benchmark, project, tool].map(Cell::text).into_iter().chain(numbers).collect()
            })
        });
        let columns = ["Benchmark", "Project", "Tool", "Tried", "Successes", "Plausible", "Correct", "Not judged"];
        ReportTable::new("patch-counts", "Patches, by project and tool", &columns).rows(rows).folded()
    }

    pub fn json(&self) -> Value {
        let project = |([benchmark, project], bugs): (&[&str; 2], &Vec<usize>)| {
            let tools = BTreeMap::from_iter(self.tools.iter().map(|(name, _)| name).zip(self.counts(bugs)));
            json!({ "benchmark": benchmark, "project": project, "bugs": bugs.len(), "tools": tools })
        };
        self.projects.iter().map(project).collect()
    }

    fn all_bugs(&self) -> Vec<usize> {
        self.projects.values().flatten().copied().collect()
    }

    fn counts(&self, bugs: &[usize]) -> Vec<PatchCounts> {
        self.tools.iter().map(|(_, counter)| counter.count(bugs)).collect()
    }
}

fn correct_over_plausible(PatchCounts { plausible, correct, unjudged, .. }: PatchCounts) -> String {
    // Of no patch, none is correct, judged or not.
    let correct = correct.or(plausible.filter(|&patches| patches == 0));
    let [correct_text, plausible] = [correct, plausible].map(|number| number.map_or("?".to_owned(), count));
    format!("{}{correct_text}/{plausible}", if correct.is_some() && unjudged > Some(0) { "≥" } else { "" })
}
