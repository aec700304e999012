//! What was imported, counted as papers count it, so that the two can be compared.

use std::collections::BTreeMap;

use eapr_base::words::counted;
use eapr_study::Inputs;
use eapr_tables::Outcomes;
use eapr_tables::outcomes::{Achieved, Achievement};
use eapr_tables::write::aligned;
use serde::Serialize;
use serde_json::{Value, json};

/// With more projects, the text counts by benchmark. `--json` has them all.
const MOST_PROJECTS: usize = 24;

#[derive(Serialize)]
pub struct ToolCounts {
    pub tool: String,
    projects: Vec<ProjectCounts>,
    /// The study's bugs.
    total: Counts,
    /// The bugs that the study lacks, and their ids.
    left_out: Counts,
    left_out_bugs: Vec<String>,
    /// Of the study's bugs, those with an outcome by its standard, and those with a good one.
    #[serde(skip)]
    judged: usize,
    #[serde(skip)]
    good: usize,
}

#[derive(Serialize)]
struct ProjectCounts {
    benchmark: String,
    project: String,
    #[serde(flatten)]
    counts: Counts,
}

/// Each grade includes those above it, and is `None` if the tool's results never speak of it.
#[derive(Clone, Copy, Serialize)]
struct Counts {
    tried: usize,
    plausible: Option<usize>,
    correct: Option<usize>,
    matches_fix: Option<usize>,
}

pub fn count(study: &Inputs, achieved: &[Achieved<'_>], outcomes: &Outcomes) -> Vec<ToolCounts> {
    let of_tool = |tool: &eapr_tables::ToolOutcomes| {
        let mut best = BTreeMap::new();
        for attempt in achieved.iter().filter(|attempt| attempt.tool == tool.tool) {
            let best = best.entry(&attempt.bug).or_insert(attempt.achievement);
            *best = attempt.achievement.max(*best);
        }
        let has = |wanted| best.values().any(|&achievement| achievement == Some(wanted));
        let is_graded = best.values().all(Option::is_some);
        let is_judged = has(Achievement::Correct) || has(Achievement::Incorrect);
        let counts = |bugs: &[Option<Achievement>]| {
            let reaching = |least, is_told: bool| {
                (is_graded && is_told).then(|| bugs.iter().filter(|&&bug| bug >= Some(least)).count())
            };
            Counts {
                tried: bugs.len(),
                plausible: reaching(Achievement::Incorrect, has(Achievement::Plausible) || has(Achievement::Incorrect)),
                correct: reaching(Achievement::Correct, is_judged),
                matches_fix: reaching(Achievement::MatchesFix, has(Achievement::MatchesFix)),
            }
        };
        let (mut projects, mut left_out, mut left_out_bugs) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
        for (&bug, &achievement) in &best {
            match bug {
                Ok(bug) => {
                    let project = (&study.groups.benchmarks[*bug], study.groups.project_or_benchmark(*bug));
                    projects.entry(project).or_default().push(achievement);
                }
                Err(id) => {
                    left_out.push(achievement);
                    left_out_bugs.push(id.clone());
                }
            }
        }
        let of_project = |(&(benchmark, project), bugs): (&(&String, &str), &Vec<_>)| ProjectCounts {
            benchmark: benchmark.clone(),
            project: project.to_owned(),
            counts: counts(bugs),
        };
        ToolCounts {
            tool: tool.tool.clone(),
            projects: projects.iter().map(of_project).collect(),
            total: counts(&projects.values().flatten().copied().collect::<Vec<_>>()),
            left_out: counts(&left_out),
            left_out_bugs,
            judged: tool.attempts.iter().flatten().count(),
            good: tool.attempts.iter().flatten().filter(|attempt| attempt.good).count(),
        }
    };
    outcomes.tools.iter().map(of_tool).collect()
}

impl ToolCounts {
    /// Whether the results may be a list that leaves out the patches that only pass the tests.
    pub fn has_only_correct_patches(&self) -> bool {
        self.total.plausible.is_none() && self.total.correct.or(self.total.matches_fix).is_some()
    }

    pub fn summary(&self) -> Value {
        json!({ "tool": self.tool, "tried": self.judged, "good": self.good })
    }

    pub fn text(&self) -> String {
        let line = format!("  {}: good on {} of {}\n", self.tool, self.good, counted(self.judged, "bug"));
        let mut rows = self.groups();
        let has_grades = self.total.correct.or(self.total.matches_fix).is_some();
        if rows.is_empty() && self.left_out.tried == 0 && !has_grades {
            return line;
        }
        rows.push(("total".to_owned(), self.total));
        if self.left_out.tried > 0 {
            rows.push(("not in the study".to_owned(), self.left_out));
            rows.push(("together".to_owned(), self.total.plus(self.left_out)));
        }
        let told = self.total.columns().into_iter().filter(|(_, count)| count.is_some());
        let header: Vec<&str> = std::iter::once("").chain(told.map(|(name, _)| name)).collect();
        let cells = |(name, counts): (String, Counts)| {
            let counts = counts.columns().into_iter().filter_map(|(_, count)| Some(count?.to_string()));
            std::iter::once(name).chain(counts).collect()
        };
        line + &aligned(&header, rows.into_iter().map(cells), 0..1, 4)
    }

    /// The projects or else the benchmarks, unless there is only one.
    fn groups(&self) -> Vec<(String, Counts)> {
        let by_project = self.projects.len() <= MOST_PROJECTS && self.projects.len() < self.total.tried;
        let has_one_benchmark = self.projects.iter().all(|project| project.benchmark == self.projects[0].benchmark);
        let mut groups = BTreeMap::<String, Counts>::new();
        for ProjectCounts { benchmark, project, counts } in &self.projects {
            let name = match by_project && project != benchmark {
                true if has_one_benchmark => project.clone(),
                true => format!("{benchmark}/{project}"),
                false => benchmark.clone(),
            };
            groups.entry(name).and_modify(|sum| *sum = sum.plus(*counts)).or_insert(*counts);
        }
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(name, _)| name.to_lowercase());
        if groups.len() > 1 { groups } else { Vec::new() }
    }
}

impl Counts {
    fn plus(self, other: Self) -> Self {
        let add = |a: Option<usize>, b: Option<usize>| Some(a? + b?);
        Self {
            tried: self.tried + other.tried,
            plausible: add(self.plausible, other.plausible),
            correct: add(self.correct, other.correct),
            matches_fix: add(self.matches_fix, other.matches_fix),
        }
    }

    fn columns(self) -> [(&'static str, Option<usize>); 4] {
        [
            ("tried", Some(self.tried)),
            ("plausible", self.plausible),
            ("correct", self.correct),
            ("matches-fix", self.matches_fix),
        ]
    }
}
