//! Compiling many candidates of one file with one run of javac.
//!
//! Each becomes a copy of its method, placed after the original. An error's line tells which copy to drop.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use eapr_base::Result;
use eapr_jvm::{Build, Copies, Validator};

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
        let (mut by_file, mut alone) = (BTreeMap::<usize, Group>::new(), Vec::new());
        for (number, candidate) in candidates.iter().enumerate() {
            match candidate.sites().all(|site| site.host.mark.is_some()) {
                true => by_file.entry(candidate.site.file).or_default().push((number, candidate)),
                false => alone.push(number),
            }
        }
        // A file has several versions only if its copies do not fit in one class.
        let mut programs: Vec<(Build, Vec<usize>)> = Vec::new();
        for group in by_file.into_values() {
            for (version, (build, group)) in compile_file(group, &mut alone, validator)?.into_iter().enumerate() {
                programs.resize_with(programs.len().max(version + 1), Default::default);
                programs[version].0.classes.extend(build.classes);
                programs[version].1.extend(group.iter().map(|&(number, _)| number));
            }
        }
        let batch = |(build, mut members): (Build, Vec<usize>)| {
            members.sort_unstable();
            Batch { copies: Arc::new(Copies { classes: build.classes, first_classes: first_classes.into() }), members }
        };
        Ok(Self { shared: programs.into_iter().map(batch).collect(), alone })
    }
}

fn compile_file<'a>(
    all: Group<'a>,
    alone: &mut Vec<usize>,
    validator: &mut Validator,
) -> Result<Vec<(Build, Group<'a>)>> {
    let Validator { project, runner, counts, .. } = validator;
    let file = &project.files[all[0].1.site.file];
    let (mut groups, mut versions) = (vec![all], Vec::new());
    while let Some(mut group) = groups.pop().filter(|_| !runner.is_late()) {
        let (text, copies) = with_copies(&file.text, &group);
        counts.compilations += 1;
        let errors = match runner.compile(&[(&file.path, &text)])? {
            Ok(build) => {
                versions.push((build, group));
                continue;
            }
            Err(errors) => errors,
        };
        let holder = |line: u32| copies.get(copies.partition_point(|(lines, _)| lines.end <= line));
        let blamed = errors.iter().filter_map(|error| holder(error.line).filter(|copy| copy.0.contains(&error.line)));
        let blamed: Vec<usize> = blamed.map(|&(_, number)| number).collect();
        group.retain(|(number, _)| !blamed.contains(number));
        // No copy is to blame when the class as a whole grows too large, or javac crashes.
        match group.len() {
            1 if blamed.is_empty() => alone.push(group.remove(0).0),
            count if blamed.is_empty() => groups.push(group.split_off(count / 2)),
            _ => {}
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    Ok(versions)
}

/// The file with the copies, and the lines and number of each, in order.
fn with_copies(source: &str, group: &Group) -> (String, Vec<(Range<u32>, usize)>) {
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
    (text, copies)
}
