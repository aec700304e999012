//! The values that tests give some expressions at one place. `Values.java` is the JVM's half.

use eapr_base::Result;

use super::plan::{LineRecording, TestId, TestPlan, TestRun};
use super::runner::Compiled;
use super::validator::{Allowance, Validator};

const CLASS: &str = "eapr.runner.Values";

/// One value for each expression: 0 or 1 for a boolean, and `None` if it threw.
pub type ValueRow = Vec<Option<f64>>;

pub struct TestValues {
    pub test: TestId,
    /// The distinct ones, in the order in which they first came.
    pub rows: Vec<ValueRow>,
}

/// A block that reports `expressions`, each a number or a boolean. Each is on its own line, from the block's second.
pub fn reporting_block<'a>(expressions: impl IntoIterator<Item = &'a str>) -> String {
    let report = |text: &str| {
        format!("try {{ eapr$.append({text}); }} catch (java.lang.Throwable eapr$$) {{}} eapr$.append(',');\n")
    };
    let reports = String::from_iter(expressions.into_iter().map(report));
    format!(
        "{{ java.lang.StringBuffer eapr$ = {CLASS}.begin(); if (eapr$ != null) {{\n{reports}{CLASS}.end(eapr$); }} }}"
    )
}

impl<'a> Validator<'a> {
    /// Runs `tests` with `text`, which holds a [`reporting_block`], as the file `path`.
    pub fn values(&mut self, path: &str, text: &str, tests: &[&'a TestRun]) -> Result<Compiled<Vec<TestValues>>> {
        self.counts.compilations += 1;
        let build = match self.runner.compile_with_runner(&[(path, text)])? {
            Ok(build) => build,
            Err(errors) => return Ok(Err(errors)),
        };
        let selections = tests.iter().map(|test| self.select(test, Allowance::OneEdit)).collect();
        let runs = self.run(&build, &TestPlan { selections, record: LineRecording::Reports, ..TestPlan::default() })?;
        let row = |&index: &u32| self.runner.lines()[index as usize].class.split_terminator(',').map(value).collect();
        Ok(Ok(runs
            .into_iter()
            .map(|run| TestValues { rows: run.lines.iter().map(row).collect(), test: run.test })
            .collect()))
    }
}

fn value(text: &str) -> Option<f64> {
    text.parse::<bool>().map(f64::from).ok().or_else(|| text.parse().ok())
}
