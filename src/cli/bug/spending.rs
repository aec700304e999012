//! Spends a total on a study's bugs in the adaptive queue's order, here or on a cluster.

use std::sync::mpsc;
use std::thread;

use eapr_base::words::counted;
use eapr_base::{Error, Result, STACK_BYTES, interrupt};
use eapr_repair::{AttemptRecord, AttemptStatus, BugAttempts, Campaign, RepairTool};
use eapr_select::portfolio::adaptive::{Dispatcher, Outcome};
use eapr_select::selector::wording;
use eapr_study::cluster::MAX_TASKS;
use eapr_tables::Bug;
use serde_json::{Value, json};

use super::portfolio::outcome;
use super::total::Total;
use crate::cli::Context;

/// A bug and a tool, by their places.
pub type Pair = (usize, usize);

pub struct Spending<'a> {
    dispatcher: Dispatcher,
    total: Total,
    bugs: Vec<&'a Bug>,
    tools: &'a [RepairTool],
    context: &'a Context,
    /// This run's attempts as they ended, each with what had then been spent and patched.
    pub ended: Vec<(AttemptRecord, f64, usize)>,
}

impl<'a> Spending<'a> {
    /// The attempts that are `known` already count towards the total.
    pub fn new(
        dispatcher: Dispatcher,
        total: Total,
        known: &[BugAttempts<'a>],
        tools: &'a [RepairTool],
        context: &'a Context,
    ) -> Self {
        let bugs = known.iter().map(|attempts| attempts.bug).collect();
        let mut spending = Self { dispatcher, total, bugs, tools, context, ended: Vec::new() };
        for (bug, attempts) in known.iter().enumerate() {
            let recorded = attempts.records().enumerate().filter_map(|(tool, record)| Some((tool, record?)));
            recorded.for_each(|(tool, record)| spending.take_in((bug, tool), record));
        }
        spending
    }

    /// Keeps `--jobs` attempts running. After a fault it starts no more, and waits for the others.
    pub fn here(&mut self, campaign: &Campaign) -> Result<()> {
        let ((sender, ended), mut made, mut running) = (mpsc::channel(), Ok(()), 0);
        thread::scope(|scope| {
            loop {
                while running < self.context.jobs()
                    && made.is_ok()
                    && let Some(pair) = self.dispatcher.start_next(self.total.amount)
                {
                    let (bug, sender) = (self.bugs[pair.0], sender.clone());
                    let attempt = std::panic::AssertUnwindSafe(move || {
                        interrupt::check().and_then(|()| campaign.run_one(bug, pair.1))
                    });
                    let report = move || drop(sender.send((pair, std::panic::catch_unwind(attempt))));
                    match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, report) {
                        Ok(_) => running += 1,
                        Err(cause) => {
                            made =
                                Err(Error::environment(format!("no thread could be started: {cause}"))
                                    .help("lower --jobs"))
                        }
                    }
                }
                let Some(Ok((pair, record))) = (running > 0).then(|| ended.recv()) else { return made };
                running -= 1;
                match record.unwrap_or_else(|panic| std::panic::resume_unwind(panic)) {
                    Ok(record) => self.end(pair, record),
                    Err(error) => made = made.and(Err(error)),
                }
            }
        })
    }

    /// In rounds of `--jobs` attempts, which `submit` runs and records. Each round learns from those before it.
    pub fn in_rounds(&mut self, campaign: &mut Campaign, submit: impl Fn(&[Pair]) -> Result<()>) -> Result<()> {
        loop {
            let next = std::iter::from_fn(|| self.dispatcher.start_next(self.total.amount));
            let round = Vec::from_iter(next.take(self.context.jobs().min(MAX_TASKS)));
            if round.is_empty() {
                return Ok(());
            }
            let submitted = submit(&round);
            campaign.refresh();
            for (bug, tool) in round {
                let attempts = campaign.recorded(self.bugs[bug])?;
                let name = &self.tools[tool].declared.name;
                let untried =
                    || campaign.untried(&attempts, NOT_ON_THE_CLUSTER).into_iter().find(|it| it.tool == *name);
                let record =
                    attempts.records().nth(tool).flatten().cloned().or_else(|| untried().filter(|_| submitted.is_ok()));
                record.into_iter().for_each(|record| self.end((bug, tool), record));
            }
            submitted?;
        }
    }

    /// As in `2.5 h of 8.0 h, 14 bugs patched`.
    pub fn progress(&self) -> String {
        format!(
            "{}, {} patched",
            self.total.share_in_words(self.dispatcher.spent()),
            counted(self.dispatcher.patched(), "bug")
        )
    }

    pub fn as_json(&self) -> Value {
        let step = |(record, spent, patched): &(AttemptRecord, f64, usize)| json!({ "bug": record.bug, "tool": record.tool, "status": record.status, "spent": spent, "patched": patched });
        json!({
            "unit": self.total.unit,
            "amount": self.total.amount,
            "spent": self.dispatcher.spent(),
            "patched": self.dispatcher.patched(),
            "queue": Vec::from_iter(self.ended.iter().map(step)),
        })
    }

    fn end(&mut self, pair: Pair, record: AttemptRecord) {
        self.take_in(pair, &record);
        let AttemptRecord { tool, bug, status, seconds, note, .. } = &record;
        self.context.note(format_args!("[{}] {tool} on {bug}: {}", self.progress(), outcome(*status, *seconds, note)));
        if *status != AttemptStatus::NotTried && self.total.cost_of(&record, &self.tools[pair.1]).is_none() {
            let unit = wording::unit_name(self.total.unit);
            self.context.warn(format_args!("{tool} reported no {unit} on {bug}, so it is charged its usual cost"));
        }
        self.ended.push((record, self.dispatcher.spent(), self.dispatcher.patched()));
    }

    fn take_in(&mut self, (bug, tool): Pair, record: &AttemptRecord) {
        if record.status == AttemptStatus::NotTried {
            return self.dispatcher.abandon(bug);
        }
        let (good, is_error) = (record.status == AttemptStatus::Patched, record.status == AttemptStatus::Error);
        self.dispatcher.finish(
            bug,
            tool,
            Outcome { good, is_error, cost: self.total.cost_of(record, &self.tools[tool]) },
        );
    }
}

pub const NOT_ON_THE_CLUSTER: &str = "it could not be tried on the cluster; attempt it without --executor to see why";
