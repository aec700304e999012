//! Looking at the values of an angelic site: one where some edit has made the failing tests pass.

use std::sync::Arc;

use eapr_base::{Error, Memo, Result};
use eapr_jvm::{Counts, TestRun, TestValues, reporting_block};
use serde::{Deserialize, Serialize};

use super::candidate::{Edit, Site};
use super::synthesis::{Condition, Term, TermSort, separating};
use super::trial::Subject;

const MOST_PASSING_TESTS: usize = 100;
const MOST_STEPS: u64 = 20_000_000;
/// javac may report errors a phase at a time.
const COMPILATIONS: usize = 3;
/// Stands in an [`Outlook::insertion`] for the statement that is inserted.
pub const HOLE: &str = "eapr$hole";

/// What can be seen at a site.
#[derive(Serialize)]
pub struct Outlook {
    pub site: Arc<Site>,
    /// Of a statement before the site's.
    pub insertion: Edit,
    pub terms: Vec<Term>,
    /// Passing tests count only where this decides as it did for the failing ones.
    pub own_condition: Option<String>,
}

#[derive(Serialize)]
pub struct Survey<'a> {
    pub subject: Subject<'a>,
    pub outlook: &'a Outlook,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SurveyResult {
    pub conditions: Vec<Condition>,
    pub counts: Counts,
}

impl Memo for Survey<'_> {
    type Output = SurveyResult;
    type Error = Error;
    const NAME: &'static str = "survey";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<SurveyResult> {
        let (Outlook { site, insertion, terms, own_condition }, tests) = (self.outlook, self.tests());
        let (file, validator) = (&self.subject.project.files[site.file], &mut self.subject.validator());
        let (before, after) = insertion.text.split_once(HOLE).unwrap_or_default();
        let before = [&file.text[..insertion.range.start], before].concat();
        let first_line = before.matches('\n').count() as u32 + 2;
        let own = own_condition.as_deref().unwrap_or("true").replace(['\n', '\r'], " ");
        let mut terms = terms.clone();
        for _ in 0..COMPILATIONS {
            // The sign makes a number of a character.
            let sign = |term: &Term| if matches!(term.sort, TermSort::Truth { .. }) { "" } else { "+" };
            let texts = Vec::from_iter(terms.iter().map(|term| format!("{}({})", sign(term), term.text)));
            let block = reporting_block(texts.iter().chain([&own]).map(String::as_str));
            let text = [&before, &block, after, &file.text[insertion.range.end..]].concat();
            match validator.values(&file.path, &text, &tests)? {
                Ok(runs) => {
                    return Ok(SurveyResult { conditions: conditions(&terms, runs, &tests), counts: validator.counts });
                }
                // Such as a variable that has no value yet.
                Err(errors) => {
                    let mut lines = first_line..;
                    terms.retain(|_| lines.next().is_some_and(|line| errors.iter().all(|error| error.line != line)));
                }
            }
        }
        Ok(SurveyResult { conditions: Vec::new(), counts: validator.counts })
    }
}

impl<'a> Survey<'a> {
    /// The failing tests that run the site, and the shortest of the passing ones.
    fn tests(&self) -> Vec<&'a TestRun> {
        let all = self.outlook.site.tests.iter().map(|&test| &self.subject.spectrum.0.tests[test]);
        let (mut tests, mut passing): (Vec<_>, Vec<_>) = all.partition(|run| run.verdict.is_failure());
        passing.sort_by_key(|run| run.steps);
        let mut steps = 0;
        tests.extend(passing.into_iter().take(MOST_PASSING_TESTS).take_while(|run| {
            steps += run.steps;
            steps < MOST_STEPS
        }));
        tests
    }
}

fn conditions(terms: &[Term], runs: Vec<TestValues>, first_runs: &[&TestRun]) -> Vec<Condition> {
    let (mut failing, mut passing) = (Vec::new(), Vec::new());
    for TestValues { test, mut rows } in runs {
        match first_runs.iter().any(|first| first.test == test && first.verdict.is_failure()) {
            true => failing.extend(rows.pop()),
            false => passing.extend(rows),
        }
    }
    passing.retain(|row| failing.iter().any(|other| other.last() == row.last()));
    if failing.is_empty() { Vec::new() } else { separating(terms, &failing, &passing) }
}
