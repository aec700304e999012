//! Compiling many generated test methods with few runs of javac.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use eapr_base::{Random, Result};
use eapr_jvm::{Build, Runner, TestId, TestLimits};

/// javac may report errors a phase at a time.
const ATTEMPTS: usize = 4;
/// The most that a draft may spend on the buggy program.
pub const LIMITS: TestLimits = TestLimits { steps: 200_000, millis: 2000 };

/// A test class with a gap for more methods.
pub struct TestClass {
    pub path: String,
    /// A binary name.
    pub class: String,
    pub before: String,
    pub after: String,
}

pub struct Draft {
    pub host: Rc<TestClass>,
    pub method: String,
    pub code: String,
    /// By which its source knows it.
    pub number: usize,
}

/// What the buggy program made of a draft.
pub struct Feedback {
    /// The line of the draft's code, from 0, at which an exception ended it.
    pub threw_at: Option<usize>,
    /// It reached the patched members, by a path that no earlier draft took.
    pub is_new: bool,
}

pub trait Generator {
    fn draft(&mut self, random: &mut Random) -> Option<Draft>;

    /// Not called for a draft that did not compile or did not end.
    fn learn(&mut self, draft: &Draft, feedback: &Feedback);
}

#[derive(Default)]
pub struct CompiledDrafts {
    pub build: Build,
    /// Where each draft that compiled begins in its file.
    pub first_lines: BTreeMap<TestId, u32>,
}

impl Draft {
    pub fn test(&self) -> TestId {
        TestId { holder: self.host.class.clone(), name: format!("{}#{}", self.host.class, self.method) }
    }
}

/// Drops each draft that has an error, and all of a file's if the error is in none of them.
pub fn compile(mut drafts: Vec<&Draft>, runner: &mut Runner) -> Result<CompiledDrafts> {
    for _ in 0..ATTEMPTS {
        if drafts.is_empty() {
            break;
        }
        let (files, lines) = written(&drafts);
        let sources: Vec<_> = files.iter().map(|(path, text)| (*path, &**text)).collect();
        let errors = match runner.compile(&sources)? {
            Ok(build) => {
                let first_lines = drafts.iter().zip(lines).map(|(draft, lines)| (draft.test(), lines.start)).collect();
                return Ok(CompiledDrafts { build, first_lines });
            }
            Err(errors) => errors,
        };
        let mut is_sound = vec![true; drafts.len()];
        for error in errors {
            let in_file = || (0..drafts.len()).filter(|&index| drafts[index].host.path == error.path);
            match in_file().find(|&index| lines[index].contains(&error.line)) {
                Some(index) => is_sound[index] = false,
                None => in_file().for_each(|index| is_sound[index] = false),
            }
        }
        drafts = drafts.into_iter().zip(is_sound).filter_map(|(draft, is_sound)| is_sound.then_some(draft)).collect();
    }
    Ok(CompiledDrafts::default())
}

/// The text of each file by its path, and the lines of each draft.
fn written<'a>(drafts: &[&'a Draft]) -> (BTreeMap<&'a str, String>, Vec<Range<u32>>) {
    let count_lines = |text: &str| text.matches('\n').count() as u32;
    let mut files: BTreeMap<&str, (&TestClass, String, u32)> = BTreeMap::new();
    let mut lines = Vec::new();
    for Draft { host, code, .. } in drafts {
        let (_, text, line) = files
            .entry(&host.path)
            .or_insert_with(|| (host, format!("{}\n", host.before), count_lines(&host.before) + 2));
        text.extend([code, "\n"]);
        let first = std::mem::replace(line, *line + count_lines(code) + 1);
        lines.push(first..*line);
    }
    (files.into_iter().map(|(path, (host, text, _))| (path, text + &host.after)).collect(), lines)
}
