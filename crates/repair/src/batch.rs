//! Compiling many candidates with one run of javac, and one more without those that have errors.

use std::collections::BTreeSet;
use std::sync::Arc;

use eapr_base::Result;
use eapr_jvm::{CompileError, Copies, Validator};

use super::candidate::Candidate;
use super::copied::{Blame, FileWithCopies, Member};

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
        let members = candidates.iter().enumerate().map(|(number, candidate)| Member {
            number,
            candidate,
            slot: candidate.edit.slot.as_ref().filter(|_| candidate.siblings.is_empty()),
        });
        let (mut all, alone): (Vec<_>, Vec<_>) =
            members.partition(|it| it.candidate.sites().all(|site| site.host.mark.is_some()));
        let mut batches = Self { shared: Vec::new(), alone: numbers(&alone) };
        all.sort_by_key(|member| member.candidate.site.file);
        let mut groups = vec![all];
        while let Some(mut group) = groups.pop().filter(|_| !runner.is_late()) {
            let written = |part: &[Member]| FileWithCopies::of(&project.files[part[0].candidate.site.file], part);
            let files =
                Vec::from_iter(group.chunk_by(|a, b| a.candidate.site.file == b.candidate.site.file).map(written));
            if files.is_empty() {
                continue;
            }
            counts.compilations += 1;
            match runner.compile_with_runner(&Vec::from_iter(files.iter().map(|file| (file.path, &*file.text))))? {
                Ok(build) => {
                    let shared = files.into_iter().flat_map(|file| file.shared).collect();
                    let copies = Copies { classes: build.classes, first_classes: first_classes.into(), shared };
                    batches.shared.push(Batch { copies: Arc::new(copies), members: numbers(&group) });
                }
                Err(errors) if heed(&errors, &files, &mut group) => groups.push(group),
                // No copy is to blame when a class as a whole grows too large, or javac crashes.
                Err(_) if group.len() == 1 => batches.alone.push(group[0].number),
                Err(_) => groups.extend([group.split_off(group.len() / 2), group]),
            }
        }
        Ok(batches)
    }
}

/// Drops each member that has an error, and parts those that share one. False if none has any.
fn heed(errors: &[CompileError], files: &[FileWithCopies], group: &mut Vec<Member>) -> bool {
    let (mut dropped, mut parted) = (BTreeSet::new(), BTreeSet::new());
    for (error, file) in errors.iter().flat_map(|error| files.iter().map(move |file| (error, file))) {
        match file.blame(error) {
            Some(Blame::Candidate(number)) => _ = dropped.insert(number),
            Some(Blame::Copy(copy)) => parted.extend(file.shared.iter().filter(|it| *it.1 == copy).map(|it| *it.0)),
            None => {}
        }
    }
    group.retain(|member| !dropped.contains(&member.number));
    group.iter_mut().filter(|member| parted.contains(&member.number)).for_each(|member| member.slot = None);
    !(dropped.is_empty() && parted.is_empty())
}

/// In their order.
fn numbers(group: &[Member]) -> Vec<usize> {
    Vec::from_iter(BTreeSet::from_iter(group.iter().map(|member| member.number)))
}
