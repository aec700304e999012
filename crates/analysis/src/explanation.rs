//! What marks the bugs on which a tool succeeds.
//!
//! A tool's rate differs from project to project, and so does nearly every feature, which makes most features look
//! like a cause. So bugs are only set against others of their own project.

use std::collections::{BTreeMap, BTreeSet};

use eapr_learn::folds::numbered;
use eapr_tables::{Attempt, FeatureTable, Groups, ToolOutcomes};

use crate::inference::{Estimate, LEVEL, Tally, holm};
use crate::splits::{Case, Splits};
use crate::strata::{self, Excess, Fourfold};

/// The chance of any false finding for one tool. It is under the usual level, since a study explains many tools.
pub const FINDING_LEVEL: f64 = 0.01;
const MOST_FINDINGS: usize = 5;
const MOST_ASIDES: usize = 3;

/// All that explaining one study's tools shares.
pub struct Explainer {
    /// One for each feature.
    splits: Vec<Splits>,
    /// A project that is in two benchmarks is two strata, since each may have built and measured it in its own way.
    stratum_of: Vec<usize>,
    /// For each stratum, its place in `projects`.
    project_of: Vec<usize>,
    projects: Vec<String>,
}

pub struct Explanation {
    /// The projects in which the tool tried a bug, by name.
    pub projects: Vec<ProjectRecord>,
    /// Of all the bugs that it tried, and of those on which it ran.
    pub tried: Tally,
    pub ran: Tally,
    /// How many features could be tested, and at how many thresholds in all.
    pub features: usize,
    pub tests: usize,
    /// What marks its successes where it ran. Each holds beside those before it.
    pub findings: Vec<Contrast>,
    /// What seems to mark them, until the projects are told apart.
    pub project_effects: Vec<Contrast>,
    /// What marks the bugs on which it failed to run, within projects.
    pub error_marks: Vec<Contrast>,
}

pub struct ProjectRecord {
    pub name: String,
    pub tried: Tally,
    pub errors: usize,
}

/// The bugs whose value of a feature is above a threshold, set against the rest.
#[derive(Clone)]
pub struct Contrast {
    pub feature: usize,
    pub threshold: f64,
    /// Over all projects.
    pub sides: Fourfold,
    /// The difference of the two rates within projects, if any project has bugs on both sides. It has no interval
    /// unless the test finds it, since a handful of bugs would give one that is far too narrow.
    pub effect: Option<Estimate>,
    /// Of the test within projects: as it is, and corrected for all the tests.
    pub p_value: f64,
    pub corrected: f64,
    /// The project without which it would not hold.
    pub rests_on: Option<String>,
    /// Features that hold too, but add nothing to this one and those before it.
    pub alike: Vec<usize>,
    split: usize,
}

/// One split, tested within projects and across them.
struct Test {
    feature: usize,
    split: usize,
    within: f64,
    across: f64,
}

impl Explainer {
    /// In a study with no projects, the benchmarks stand in for them.
    pub fn new(table: &FeatureTable, groups: &Groups) -> Self {
        let names = Vec::from_iter((0..table.bugs.len()).map(|bug| groups.project_or_benchmark(bug)));
        let (project_of_bug, count) = numbered(&names);
        let (stratum_of, strata) = numbered(&Vec::from_iter(names.iter().zip(&groups.benchmarks)));
        let (mut projects, mut project_of) = (vec![String::new(); count], vec![0; strata]);
        for (bug, &project) in project_of_bug.iter().enumerate() {
            names[bug].clone_into(&mut projects[project]);
            project_of[stratum_of[bug]] = project;
        }
        let splits = (0..table.features.len()).map(|feature| Splits::new(&Vec::from_iter(table.column(feature))));
        Self { splits: splits.collect(), stratum_of, project_of, projects }
    }

    pub fn explain(&self, tool: &ToolOutcomes) -> Explanation {
        let successes = self.cases(tool, |attempt| (!attempt.is_error()).then_some(attempt.good));
        let errors = self.cases(tool, |attempt| Some(attempt.is_error()));
        let projects = self.project_records(&successes, &errors);
        let tried = projects.iter().fold(Tally::default(), |sum, project| sum.plus(project.tried));

        let tests = self.test_all(&successes);
        let (holding, local): (Vec<_>, Vec<_>) =
            self.significant(&tests, &successes, |test| test.within).into_iter().partition(|it| it.rests_on.is_none());
        let mut project_effects = self.significant(&tests, &successes, |test| test.across);
        project_effects.retain(|contrast| contrast.p_value > LEVEL);
        project_effects.splice(0..0, local.into_iter().take(1));
        project_effects.retain(|contrast| holding.iter().all(|found| found.feature != contrast.feature));

        let mut error_marks = self.significant(&self.test_all(&errors), &errors, |test| test.within);
        error_marks.retain(|contrast| contrast.rests_on.is_none());
        Explanation {
            projects,
            tried,
            ran: Tally { bugs: successes.len(), hits: tried.hits },
            features: tests.chunk_by(|a, b| a.feature == b.feature).count(),
            tests: tests.len(),
            findings: self.independent(holding, &successes, MOST_FINDINGS),
            project_effects: first_of_each_feature(project_effects, MOST_ASIDES),
            error_marks: self.independent(error_marks, &errors, MOST_ASIDES),
        }
    }

    /// The attempts of which `is_hit` has an answer.
    fn cases(&self, tool: &ToolOutcomes, is_hit: fn(&Attempt) -> Option<bool>) -> Vec<Case> {
        let case = |(bug, attempt): (usize, &Option<Attempt>)| {
            Some(Case { bug, stratum: self.stratum_of[bug], is_hit: is_hit(attempt.as_ref()?)? })
        };
        tool.attempts.iter().enumerate().filter_map(case).collect()
    }

    fn project_records(&self, successes: &[Case], errors: &[Case]) -> Vec<ProjectRecord> {
        let record = |name: &String| ProjectRecord { name: name.clone(), tried: Tally::default(), errors: 0 };
        let mut records: Vec<ProjectRecord> = self.projects.iter().map(record).collect();
        successes.iter().for_each(|case| records[self.project_of[case.stratum]].tried.add(case.is_hit));
        for case in errors.iter().filter(|case| case.is_hit) {
            records[self.project_of[case.stratum]].tried.add(false);
            records[self.project_of[case.stratum]].errors += 1;
        }
        records.retain(|record| record.tried.bugs > 0);
        records
    }

    fn test_all(&self, cases: &[Case]) -> Vec<Test> {
        let mut tests = Vec::new();
        if cases.iter().all(|case| case.is_hit == cases[0].is_hit) {
            return tests;
        }
        for (feature, splits) in self.splits.iter().enumerate() {
            for (split, tables) in splits.tabulate(cases, self.project_of.len()).iter().enumerate() {
                let pooled = Fourfold::pooled(tables);
                if pooled.above.bugs > 0 && pooled.rest.bugs > 0 {
                    tests.push(Test { feature, split, within: p_value(tables), across: p_value(&[pooled]) });
                }
            }
        }
        tests
    }

    /// The tests whose `p_value` survives correction, the surest first.
    fn significant(&self, tests: &[Test], cases: &[Case], p_value: fn(&Test) -> f64) -> Vec<Contrast> {
        let [corrected, corrected_within] =
            [p_value, |test: &Test| test.within].map(|of| holm(&Vec::from_iter(tests.iter().map(of))));
        let mut places = Vec::from_iter((0..tests.len()).filter(|&place| corrected[place] <= FINDING_LEVEL));
        places.sort_by(|&a, &b| p_value(&tests[a]).total_cmp(&p_value(&tests[b])));
        let contrast = |place: usize| {
            let Test { feature, split, within, .. } = tests[place];
            let tables = self.splits[feature].tabulate(cases, self.project_of.len()).swap_remove(split);
            Contrast {
                feature,
                threshold: self.splits[feature].thresholds[split],
                sides: Fourfold::pooled(&tables),
                effect: strata::difference(&tables)
                    .map(|it| Estimate { interval: it.interval.filter(|_| within <= LEVEL), ..it }),
                p_value: within,
                corrected: corrected_within[place],
                rests_on: self.sole_support(&tables).filter(|_| within <= LEVEL),
                alike: Vec::new(),
                split,
            }
        };
        places.into_iter().map(contrast).collect()
    }

    /// The project without which the others show nothing, if there are others.
    fn sole_support(&self, tables: &[Fourfold]) -> Option<String> {
        let mut of_project = BTreeMap::<usize, Vec<Fourfold>>::new();
        for (table, &project) in tables.iter().zip(&self.project_of).filter(|(it, _)| it.above.bugs + it.rest.bugs > 0)
        {
            of_project.entry(project).or_default().push(*table);
        }
        let all = Excess::of(tables);
        let doubt = |(&project, own): (&usize, &Vec<Fourfold>)| match all.without(Excess::of(own)) {
            rest if rest.hits * all.hits > 0.0 => (project, rest.p_value()),
            _ => (project, 1.0),
        };
        let (project, doubt) = of_project.iter().map(doubt).max_by(|a, b| a.1.total_cmp(&b.1))?;
        (of_project.len() > 1 && doubt > LEVEL).then(|| self.projects[project].clone())
    }

    /// Takes the surest of `candidates`, and then of those that still hold among bugs that it does not tell apart.
    fn independent(&self, mut candidates: Vec<Contrast>, cases: &[Case], most: usize) -> Vec<Contrast> {
        let (mut taken, mut cases, level) = (Vec::new(), cases.to_vec(), FINDING_LEVEL / candidates.len() as f64);
        while taken.len() < most && !candidates.is_empty() {
            let mut best = candidates.remove(0);
            let side = |case: &Case| (case.stratum, self.splits[best.feature].is_above(best.split, case.bug));
            let (finer, count) = numbered(&Vec::from_iter(cases.iter().map(side)));
            cases.iter_mut().zip(finer).for_each(|(case, stratum)| case.stratum = stratum);
            let adds = |other: &Contrast| {
                let tables = &self.splits[other.feature].tabulate(&cases, count)[other.split];
                let is_same_way = other.effect.is_some_and(|effect| effect.value * Excess::of(tables).hits > 0.0);
                is_same_way && p_value(tables) <= level
            };
            let (kept, spent): (Vec<_>, Vec<_>) =
                candidates.into_iter().filter(|other| other.feature != best.feature).partition(adds);
            let spent = first_of_each_feature(spent, usize::MAX).into_iter().map(|other| other.feature);
            best.alike = spent.filter(|&feature| kept.iter().all(|other| other.feature != feature)).collect();
            candidates = kept;
            taken.push(best);
        }
        taken
    }
}

/// The exact test is slow, and cannot matter where the rough one is far from significant.
fn p_value(tables: &[Fourfold]) -> f64 {
    match Excess::of(tables).p_value() {
        rough if rough > LEVEL => rough,
        _ => strata::p_value(tables),
    }
}

fn first_of_each_feature(contrasts: Vec<Contrast>, most: usize) -> Vec<Contrast> {
    let mut seen = BTreeSet::new();
    contrasts.into_iter().filter(|contrast| seen.insert(contrast.feature)).take(most).collect()
}
