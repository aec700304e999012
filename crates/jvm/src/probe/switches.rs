//! A program with switches on some of its lines, in a class loader that is kept between runs.
//! `Switches.java` and `KeptLoader.java` are the JVM's half.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::Result;
use eapr_tables::SwitchKind;

use crate::plan::{Line, LineRecording, TestPlan, TestRun};
use crate::runner::{Build, Runner};
use crate::wire::{Request, request};

#[derive(Clone, Debug)]
pub struct Switch {
    pub number: u32,
    pub kind: SwitchKind,
    pub line: Line,
}

/// Its JVMs are never given back to the project.
pub struct SwitchedProgram<'a> {
    runner: Runner<'a>,
    /// Those that are initialised before any test, in their order.
    first_classes: Vec<String>,
    lines: BTreeMap<String, Vec<u32>>,
    generation: usize,
}

/// The values that each variable had, by its slot.
pub type SeenValues = BTreeMap<u32, BTreeSet<String>>;

impl Drop for SwitchedProgram<'_> {
    fn drop(&mut self) {
        self.runner.end_testers();
    }
}

impl<'a> SwitchedProgram<'a> {
    pub fn new(runner: Runner<'a>, first_classes: Vec<String>, with_switches: &BTreeSet<Line>) -> Self {
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        with_switches.iter().for_each(|line| lines.entry(line.class.clone()).or_default().push(line.number));
        Self { runner, first_classes, lines, generation: 0 }
    }

    /// The next run loads the classes afresh.
    pub fn reload(&mut self) {
        self.generation += 1;
    }

    /// With [`LineRecording::Reports`] and no switch on, each run's lines are the switches that would have changed it.
    pub fn run(&mut self, on: Option<u32>, plan: &TestPlan) -> Result<Vec<TestRun>> {
        let records = on.is_none() && matches!(plan.record, LineRecording::Reports);
        let mut message = Request::new(request::KEEP);
        message
            .count(self.generation)
            .index(on)
            .count(records.into())
            .strings(&self.first_classes)
            .count(self.lines.len());
        for (class, lines) in &self.lines {
            lines.iter().fold(message.bytes(class).count(lines.len()), |message, &line| message.count(line as usize));
        }
        self.runner.preface = Some(message);
        self.runner.run(&Build::default(), plan)
    }

    /// The switch that one of a run's lines stands for.
    pub fn switch(&self, line: u32) -> Option<Switch> {
        let Line { class: name, number } = &self.runner.lines()[line as usize];
        let [kind, line, class] = Vec::from_iter(name.splitn(3, ' ')).try_into().ok()?;
        Some(Switch {
            number: *number,
            kind: kind.parse().ok()?,
            line: Line { class: class.into(), number: line.parse().ok()? },
        })
    }

    /// What the variables in scope hold whenever `plan` reaches `condition`. `None` if that is too much to tell.
    pub fn watch(&mut self, condition: &Switch, plan: TestPlan) -> Result<Option<SeenValues>> {
        // The switch that watches comes after those of its jump.
        let is_watch = |line: &&Line| line.number > condition.number && line.class.starts_with("watch ");
        let number = self.runner.lines().iter().filter(is_watch).map(|line| line.number).min();
        let runs = self.run(number, &TestPlan { record: LineRecording::Reports, ..plan })?;
        let mut seen = SeenValues::new();
        for line in runs.iter().flat_map(|run| &run.lines).map(|&line| &self.runner.lines()[line as usize]) {
            let Some(value) = line.class.strip_prefix("seen ") else { return Ok(None) };
            seen.entry(line.number).or_default().insert(value.to_owned());
        }
        Ok(Some(seen))
    }
}
