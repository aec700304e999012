//! Studies in which it is known what causes what.

use eapr_analysis::benchmarks;
use eapr_analysis::explanation::{Contrast, Explainer, Explanation};
use eapr_analysis::inference::LEVEL;
use eapr_analysis::subset::FeatureSpace;
use eapr_base::Random;
use eapr_tables::{Attempt, Ending, FeatureTable, Groups, ToolOutcomes};

const SEEDS: u64 = 200;
const PROJECTS: usize = 12;
const FEATURES: usize = 30;
/// The first features: one that varies within projects, a copy of it with noise, one that is a project's ease, and one
/// that follows that ease loosely. Of the rest, every other is a rare flag.
const PLAIN: usize = 0;
const ECHO: usize = 1;
const MARKER: usize = 2;
const LOOSE_MARKER: usize = 3;

struct Study {
    table: FeatureTable,
    groups: Groups,
    random: Random,
}

/// 510 bugs, in projects of 15 to 70. The even projects are one benchmark, and the odd ones another.
fn study(seed: u64) -> Study {
    let (mut table, mut groups, mut random) = (FeatureTable::default(), Groups::default(), Random::new(seed, "study"));
    table.features = (0..FEATURES).map(|feature| format!("f{feature}")).collect();
    for project in 0..PROJECTS {
        let ease = random.unit();
        for bug in 0..15 + 5 * project {
            let plain = random.unit();
            table.values.extend([plain, plain + 0.5 * random.unit(), ease, ease + 0.2 * random.unit()]);
            let noise = |feature: usize| {
                if feature.is_multiple_of(2) { random.unit() } else { f64::from(random.unit() < 0.03) }
            };
            table.values.extend((4..FEATURES).map(noise));
            table.bugs.push(format!("p{project}-{bug}"));
            groups.projects.push(format!("p{project}"));
            groups.benchmarks.push(["even", "odd"][project % 2].to_owned());
        }
    }
    Study { table, groups, random }
}

impl Study {
    /// `chances` gives a bug's chance of an error, and that of a success if there is none.
    fn tool(&mut self, chances: impl Fn(&[f64], &str) -> (f64, f64)) -> ToolOutcomes {
        let attempt = |bug: usize| {
            let (error, success) = chances(self.table.row(bug), &self.groups.projects[bug]);
            let ending = if self.random.unit() < error { Ending::Error } else { Ending::Finished };
            let good = self.random.unit() < success && ending == Ending::Finished;
            Some(Attempt { good, ending, value: None, cost: None })
        };
        ToolOutcomes { attempts: (0..self.table.bugs.len()).map(attempt).collect(), ..ToolOutcomes::default() }
    }
}

/// The share of the seeds whose explanation `holds` accepts.
fn share(chances: impl Fn(&[f64], &str) -> (f64, f64), holds: impl Fn(&Explanation) -> bool) -> f64 {
    let explain = |seed| {
        let mut study = study(seed);
        Explainer::new(&study.table, &study.groups).explain(&study.tool(&chances))
    };
    let share = (0..SEEDS).map(explain).filter(holds).count() as f64 / SEEDS as f64;
    println!("{share}");
    share
}

fn features(contrasts: &[Contrast]) -> Vec<usize> {
    contrasts.iter().map(|contrast| contrast.feature).collect()
}

#[test]
fn a_planted_cause_is_found_alone_with_an_interval_that_holds_its_effect() {
    let planted = |row: &[f64], _: &str| (0.0, 0.3 * row[MARKER] + if row[PLAIN] > 0.75 { 0.4 } else { 0.0 });
    assert!(share(planted, |found| features(&found.findings) == [PLAIN]) >= 0.95);
    let is_right = |found: &Contrast| {
        found.alike.contains(&ECHO)
            && found.effect.and_then(|it| it.interval).is_some_and(|it| (it.0..it.1).contains(&0.4))
    };
    assert!(share(planted, |found| found.findings.iter().any(is_right)) >= 0.85);
}

#[test]
fn neither_noise_nor_a_mark_of_the_project_is_a_finding() {
    for rate in [0.02, 0.3] {
        assert!(share(|_, _| (0.0, rate), |found| !found.findings.is_empty()) <= 0.05);
    }
    let by_project = |row: &[f64], _: &str| (0.0, 0.7 * row[MARKER] * row[MARKER]);
    assert!(share(by_project, |found| !found.findings.is_empty()) <= 0.05);
    let is_marker = |contrast: &Contrast| [MARKER, LOOSE_MARKER].contains(&contrast.feature);
    assert!(share(by_project, |found| found.project_effects.iter().any(is_marker)) >= 0.9);
}

#[test]
fn what_stops_the_tool_from_running_is_said_apart() {
    let crashing = |row: &[f64], _: &str| (if row[PLAIN] > 0.5 { 0.9 } else { 0.1 }, 0.4);
    assert!(share(crashing, |found| !found.findings.is_empty()) <= 0.05);
    assert!(share(crashing, |found| features(&found.error_marks).first() == Some(&PLAIN)) >= 0.95);
}

#[test]
fn a_cause_in_one_project_is_that_projects_own() {
    let local = |row: &[f64], project: &str| (0.0, if project == "p11" && row[PLAIN] > 0.5 { 0.95 } else { 0.01 });
    assert!(share(local, |found| !found.findings.is_empty()) <= 0.05);
    let is_local = |contrast: &Contrast| contrast.rests_on.as_deref() == Some("p11");
    assert!(share(local, |found| found.project_effects.iter().any(is_local)) >= 0.9);
}

#[test]
fn benchmarks_differ_only_by_more_than_their_projects_do() {
    let compare =
        |Study { table, groups, .. }: Study| benchmarks::compare(&table, &groups, &[["even", "odd"]], 1).remove(0);
    let false_alarms = (0..SEEDS).filter(|&seed| compare(study(seed)).p_value.unwrap() <= LEVEL).count();
    assert!(false_alarms <= 18, "{false_alarms} is over the 99th percentile of a test at 5%");

    let mut shifted = study(1);
    for bug in (0..shifted.table.bugs.len()).filter(|&bug| shifted.groups.benchmarks[bug] == "odd") {
        (4..12).for_each(|feature| shifted.table.values[bug * FEATURES + feature] += 0.5);
    }
    let compared = compare(shifted);
    let mut found = Vec::from_iter(compared.features.iter().filter(|it| it.p_value <= LEVEL).map(|it| it.feature));
    found.sort_unstable();
    assert_eq!((compared.p_value, found), (Some(compared.least_p_value), Vec::from_iter(4..12)));
}

#[test]
fn a_project_in_both_benchmarks_is_set_against_itself() {
    let Study { mut table, mut groups, .. } = study(1);
    for bug in 0..table.bugs.len() {
        groups.benchmarks[bug] = ["even", "odd"][bug % 2].to_owned();
        table.values[bug * FEATURES + PLAIN] += 0.5 * (bug % 2) as f64;
    }
    let compared = benchmarks::compare(&table, &groups, &[["even", "odd"]], 1).remove(0);
    assert_eq!((compared.projects, compared.least_p_value), ([PROJECTS; 2], 1.0 / 2000.0));
    let found = Vec::from_iter(compared.features.iter().filter(|it| it.p_value <= LEVEL).map(|it| it.feature));
    assert_eq!(found, [PLAIN]);
}

#[test]
fn a_subset_has_its_size_reads_no_outcome_and_heeds_no_order_of_rows() {
    let mut study = study(1);
    let tools = [0.1, 0.2, 0.4].map(|rate| study.tool(|_, _| (0.0, rate)));
    let (space, bugs) = (FeatureSpace::new(&study.table), study.table.bugs.len());
    let reversed = study.table.subset(&Vec::from_iter((0..bugs).rev()), &Vec::from_iter(0..FEATURES));
    for size in [1, 2, 7, 64, bugs - 1, bugs] {
        let subset = space.subset(size, &tools, 1);
        assert!(subset.bugs.len() == size && subset.bugs.is_sorted_by(|a, b| a < b));
        let other = FeatureSpace::new(&reversed).subset(size, &[], 2);
        assert!(other.order.is_none() && other.bugs.iter().rev().map(|bug| bugs - 1 - bug).eq(subset.bugs));
    }
    assert_eq!(space.subset(bugs, &tools, 1).order.unwrap().value, 1.0);
    assert!(space.subset(20, &tools, 1).distance.unwrap().beats > 0.9);
}

#[test]
fn a_subset_gives_each_kind_of_bug_its_share() {
    let kind = |bug: usize| [0.0, 0.0, 1.0, 2.0][bug % 4];
    let table = FeatureTable {
        bugs: (0..400).map(|bug| bug.to_string()).collect(),
        features: vec!["kind".to_owned()],
        values: (0..400).map(kind).collect(),
    };
    let chosen = FeatureSpace::new(&table).subset(12, &[], 1).bugs;
    assert_eq!([0.0, 1.0, 2.0].map(|wanted| chosen.iter().filter(|&&bug| kind(bug) == wanted).count()), [6, 3, 3]);
}
