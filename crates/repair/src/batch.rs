//! Compiling many candidates of one file with one run of javac.
//!
//! Each becomes a renamed copy of its method, placed after the original. An error's line tells
//! which copy to drop, and the runner makes a class for each copy that is left.

use std::collections::BTreeMap;
use std::ops::Range;

use eapr_base::Result;
use eapr_jvm::{Build, Validator, copy_name};

use super::candidate::Candidate;

/// A constructor cannot be renamed, so its candidates are compiled one at a time.
pub fn can_share(candidate: &Candidate) -> bool {
    candidate.site.host.name.is_some()
}

/// Compiles those of `candidates` that [`can_share`], and gives their builds by index. One that does not compile is absent.
pub fn compile(candidates: &[Candidate], validator: &mut Validator) -> Result<BTreeMap<usize, Build>> {
    let Validator { project, runner, counts, .. } = validator;
    let (file, mut builds) = (&project.files[candidates[0].site.file], BTreeMap::new());
    let mut shared: Vec<_> = candidates.iter().enumerate().filter(|(_, candidate)| can_share(candidate)).collect();
    shared.sort_by_key(|(_, candidate)| candidate.site.host.range.end);
    let mut groups = vec![shared];
    while let Some(mut group) = groups.pop().filter(|_| !runner.is_late()) {
        if group.is_empty() {
            continue;
        }
        let (text, lines) = with_copies(&file.text, &group);
        counts.compilations += 1;
        let errors = match runner.compile_copies(&file.path, &text)? {
            Ok(compiled) => {
                builds.extend(compiled);
                continue;
            }
            Err(errors) => errors,
        };
        let before = group.len();
        let mut lines = lines.into_iter();
        group.retain(|_| lines.next().is_some_and(|copy| !errors.iter().any(|error| copy.contains(&error.line))));
        // No copy is to blame when the class as a whole grows too large, or javac crashes.
        if group.len() == before {
            groups.push(group.split_off(before.div_ceil(2)));
        }
        if before > 1 {
            groups.push(group);
        }
    }
    Ok(builds)
}

/// The file with the copies, and the lines of each. `candidates` are in the order of their hosts' ends.
fn with_copies(source: &str, candidates: &[(usize, &Candidate)]) -> (String, Vec<Range<u32>>) {
    let (mut text, mut lines) = (String::new(), Vec::new());
    let (mut copied, mut line) = (0, 1);
    let mut push = |part: &str| {
        text += part;
        line += part.matches('\n').count() as u32;
        line
    };
    for &(number, Candidate { site, edit }) in candidates {
        let (host, Some(name)) = (&site.host.range, &site.host.name) else { continue };
        push(&source[copied..host.end]);
        copied = host.end;
        let first = push("\n");
        push(&source[host.start..name.start].replace("@Override", "").replace("@java.lang.Override", ""));
        push(&copy_name(&source[name.clone()], number));
        push(&edit.applied(source, name.end..host.end));
        lines.push(first..push("\n"));
    }
    push(&source[copied..]);
    (text, lines)
}
