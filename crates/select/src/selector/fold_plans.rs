//! All that one fold's training bugs say to do with its test bugs.

use std::collections::BTreeMap;

use eapr_base::Random;
use eapr_learn::folds::numbered;
use serde::{Deserialize, Serialize};

use super::evaluation::Prediction;
use super::fold::Encoded;
use super::planner::{Planner, PlannerParams, ToolOrders};
use crate::portfolio::adaptive::{Learning, Signals};
use crate::portfolio::{Forecast, TrialTable, cascade};

#[derive(Serialize, Deserialize)]
pub struct FoldPlans {
    pub fixed: ToolOrders,
    /// For each project that has bugs on both sides: its training bugs, and its own fixed orders.
    pub known_projects: BTreeMap<String, (usize, ToolOrders)>,
    pub learning: Learning,
    /// `None` unless it was asked for.
    pub cascade: Option<Vec<usize>>,
    pub bugs: Vec<BugPlans>,
}

#[derive(Serialize, Deserialize)]
pub struct BugPlans {
    /// In the feature table.
    pub row: usize,
    pub orders: ToolOrders,
    pub priors: Vec<Signals>,
}

/// A fold's training bugs.
pub struct TrainingBugs<'a> {
    pub history: TrialTable,
    pub projects: Vec<&'a str>,
}

pub struct TestBug<'a> {
    /// In the feature table, and among the fold's test rows.
    pub row: usize,
    pub place: usize,
    pub project: &'a str,
    pub predictions: &'a [Option<Prediction>],
}

impl FoldPlans {
    /// `None` if no training bug was tried.
    pub fn new(
        params: &PlannerParams,
        rows: &Encoded,
        train: &TrainingBugs,
        test: &[TestBug],
        wants_cascade: bool,
        random: &mut Random,
    ) -> Option<Self> {
        let sample = Planner::sample_for_a_fold(&train.history);
        let (history, projects) =
            (train.history.only(&sample), Vec::from_iter(sample.iter().map(|&bug| train.projects[bug])));
        let sampled_rows = (sample.len() < rows.train.real).then(|| rows.train.only(&sample));
        let planner = Planner::fit(
            params,
            sampled_rows.as_ref().unwrap_or(&rows.train),
            &history,
            &numbered(&projects).0,
            random,
        )?;
        let (learning, tools) = (planner.learning(), Vec::from_iter(0..history.tools));

        let plan = |bug: &TestBug| {
            let forecast = |one: &Option<Prediction>| one.map(|one| Forecast { chance: one.chance, cost: one.cost });
            let row = rows.test.row(bug.place);
            let joint = planner.joint_forecast(row, &Vec::from_iter(bug.predictions.iter().map(forecast)));
            BugPlans {
                row: bug.row,
                orders: ToolOrders::for_a_bug(&joint, &tools),
                priors: planner.priors(row, &joint, &learning),
            }
        };
        let mut sizes: BTreeMap<&str, usize> = test.iter().map(|bug| (bug.project, 0)).collect();
        projects.iter().for_each(|project| sizes.get_mut(project).into_iter().for_each(|size| *size += 1));
        let known = sizes.into_iter().filter(|&(_, size)| size > 0).map(|(name, size)| {
            (name.to_owned(), (size, ToolOrders::of_project(planner.outcomes(), projects.iter().map(|&it| it == name))))
        });
        Some(Self {
            fixed: ToolOrders::fixed(planner.outcomes()),
            known_projects: known.collect(),
            cascade: wants_cascade.then(|| cascade::cheapest(&history)),
            bugs: test.iter().map(plan).collect(),
            learning: learning.into_owned(),
        })
    }
}
