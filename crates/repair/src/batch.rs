//! Compiling many candidates with one run of javac.
//!
//! Each becomes a copy of its method, placed after the original. An error's line tells which copy to drop.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use eapr_base::Result;
use eapr_jvm::{CompileError, Copies, JavaFile, Validator};

use super::candidate::{Candidate, CopyMark, EnclosingMember};

/// Each with its number.
type Group<'a> = Vec<(usize, &'a Candidate)>;

/// Candidates that share a program, and so a class loader.
pub struct Batch {
    pub copies: Arc<Copies>,
    pub members: Vec<usize>,
}

/// The candidates that compile as copies, and those that must be compiled alone. The rest do not compile.
#[derive(Default)]
pub struct Batches {
    pub shared: Vec<Batch>,
    pub alone: Vec<usize>,
}

impl Batches {
    pub fn compile(candidates: &[Candidate], first_classes: &[String], validator: &mut Validator) -> Result<Self> {
        let Validator { project, runner, counts, .. } = validator;
        let can_be_copied =
            |(_, candidate): &(usize, &Candidate)| candidate.sites().all(|site| site.host.mark.is_some());
        let (mut all, alone): (Group, Group) = candidates.iter().enumerate().partition(can_be_copied);
        let mut batches = Self { shared: Vec::new(), alone: numbers(&alone) };
        all.sort_by_key(|(_, candidate)| candidate.site.file);
        let mut groups = vec![all];
        while let Some(mut group) = groups.pop().filter(|_| !runner.is_late()) {
            let written = |part: &[(usize, &Candidate)]| FileWithCopies::of(&project.files[part[0].1.site.file], part);
            let files = Vec::from_iter(group.chunk_by(|a, b| a.1.site.file == b.1.site.file).map(written));
            if files.is_empty() {
                continue;
            }
            counts.compilations += 1;
            match runner.compile(&Vec::from_iter(files.iter().map(|file| (file.path, &*file.text))))? {
                Ok(build) => {
                    let copies = Arc::new(Copies { classes: build.classes, first_classes: first_classes.into() });
                    batches.shared.push(Batch { copies, members: numbers(&group) });
                }
                Err(errors) => {
                    let blamed = errors.iter().filter_map(|error| files.iter().find_map(|file| file.copy_with(error)));
                    let blamed = BTreeSet::from_iter(blamed);
                    group.retain(|(number, _)| !blamed.contains(number));
                    // No copy is to blame when a class as a whole grows too large, or javac crashes.
                    match group.len() {
                        1 if blamed.is_empty() => batches.alone.push(group.remove(0).0),
                        count if blamed.is_empty() => groups.push(group.split_off(count / 2)),
                        _ => {}
                    }
                    groups.push(group);
                }
            }
        }
        Ok(batches)
    }
}

/// In their order.
fn numbers(group: &Group) -> Vec<usize> {
    Vec::from_iter(BTreeSet::from_iter(group.iter().map(|&(number, _)| number)))
}

struct FileWithCopies<'a> {
    path: &'a str,
    text: String,
    /// The lines and number of each, in order.
    copies: Vec<(Range<u32>, usize)>,
}

impl<'a> FileWithCopies<'a> {
    fn copy_with(&self, error: &CompileError) -> Option<usize> {
        let (lines, number) = self.copies.get(self.copies.partition_point(|(lines, _)| lines.end <= error.line))?;
        (self.path == error.path && lines.contains(&error.line)).then_some(*number)
    }

    fn of(JavaFile { path, text: source, .. }: &'a JavaFile, group: &[(usize, &Candidate)]) -> Self {
        let mut wanted: Vec<(&EnclosingMember, usize, &Candidate)> = Vec::new();
        for &(number, candidate) in group {
            wanted.extend(candidate.sites().map(|site| (&site.host, number, candidate)));
        }
        wanted.sort_by_key(|&(host, number, _)| (host.range.end, number));
        wanted.dedup_by_key(|&mut (host, number, _)| (host.range.end, number));
        let (mut text, mut copies) = (String::new(), Vec::new());
        let (mut copied, mut line) = (0, 1);
        let mut push = |part: &str| {
            text += part;
            line += part.matches('\n').count() as u32;
            line
        };
        for (EnclosingMember { range: host, mark }, number, candidate) in wanted {
            let (at, mark) = match *mark {
                Some(CopyMark::AfterName(at)) => (at, Copies::name_suffix(number)),
                Some(CopyMark::AfterParameters { at, has_any }) => {
                    (at, format!("{}{}", if has_any { ", " } else { "" }, Copies::last_parameters(number)))
                }
                None => continue,
            };
            push(&source[copied..host.end]);
            copied = host.end;
            let first = push("\n");
            push(&source[host.start..at].replace("@Override", "").replace("@java.lang.Override", ""));
            push(&mark);
            push(&candidate.applied(source, at..host.end));
            copies.push((first..push("\n"), number));
        }
        push(&source[copied..]);
        Self { path, text, copies }
    }
}
