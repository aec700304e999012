//! The text of a file with its candidates in it.
//!
//! Each method is followed by copies of it. The candidates that have a slot share one, in which they take turns. Any other
//! has a copy of its own. An error's line tells whose it is.

use std::collections::BTreeMap;
use std::ops::Range;

use eapr_jvm::{CompileError, Copies, JavaFile};

use super::candidate::{Candidate, CopyMark, EnclosingMember, Slot};

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub number: usize,
    pub candidate: &'a Candidate,
    /// `None` if it needs a copy of its own.
    pub slot: Option<&'a Slot>,
}

pub struct FileWithCopies<'a> {
    pub path: &'a str,
    pub text: String,
    /// The number of the copy of each candidate that shares one.
    pub shared: BTreeMap<usize, usize>,
    /// The lines of each candidate, with its number, in order.
    candidates: Vec<(Range<u32>, usize)>,
    /// The same of each shared copy.
    copies: Vec<(Range<u32>, usize)>,
    source: &'a str,
    line: u32,
}

/// Whom an error is due to.
pub enum Blame {
    Candidate(usize),
    /// One of those that share this copy.
    Copy(usize),
}

impl<'a> FileWithCopies<'a> {
    pub fn of(JavaFile { path, text: source, .. }: &'a JavaFile, members: &[Member]) -> Self {
        let mut copies = BTreeMap::<_, (&EnclosingMember, Vec<Member>)>::new();
        for member in members {
            for site in member.candidate.sites() {
                let own = member.slot.is_none().then_some(member.number);
                copies.entry((site.host.range.end, own)).or_insert((&site.host, Vec::new())).1.push(*member);
            }
        }
        let (text, shared, candidates, lines_of_copies) = Default::default();
        let mut file = Self { path, text, shared, candidates, copies: lines_of_copies, source, line: 1 };
        let mut copied = 0;
        for (host, members) in copies.into_values() {
            file.push(&source[copied..host.range.end]);
            copied = host.range.end;
            file.push_copy(host, members);
        }
        file.push(&source[copied..]);
        file
    }

    pub fn blame(&self, error: &CompileError) -> Option<Blame> {
        let owner = |all: &[(Range<u32>, usize)]| {
            let (lines, number) = all.get(all.partition_point(|(lines, _)| lines.end <= error.line))?;
            (self.path == error.path && lines.contains(&error.line)).then_some(*number)
        };
        owner(&self.candidates).map(Blame::Candidate).or_else(|| owner(&self.copies).map(Blame::Copy))
    }

    /// Gives the line on which the text then ends.
    fn push(&mut self, part: &str) -> u32 {
        self.text += part;
        self.line += part.matches('\n').count() as u32;
        self.line
    }

    fn push_copy(&mut self, EnclosingMember { range: host, mark }: &EnclosingMember, mut members: Vec<Member>) {
        let (source, Member { number, candidate, slot }) = (self.source, members[0]);
        let (mut copied, mark) = match *mark {
            Some(CopyMark::AfterName(at)) => (at, Copies::name_suffix(number)),
            Some(CopyMark::AfterParameters { at, has_any }) => {
                (at, format!("{}{}", if has_any { ", " } else { "" }, Copies::last_parameters(number)))
            }
            None => return,
        };
        let first = self.push("\n");
        self.push(&source[host.start..copied].replace("@Override", "").replace("@java.lang.Override", ""));
        self.push(&mark);
        if slot.is_none() {
            self.push(&candidate.applied(source, copied..host.end));
            let lines = first..self.push("\n");
            return self.candidates.push((lines, number));
        }
        self.shared.extend(members.iter().map(|member| (member.number, number)));
        members.sort_by_key(|member| member.slot.map(|slot| (slot.range().start, slot.range().end)));
        for rivals in members.chunk_by(|a, b| a.slot == b.slot) {
            let Some(slot) = rivals[0].slot else { continue };
            self.push(&source[copied..slot.range().start]);
            copied = slot.range().end;
            self.push_slot(slot, rivals);
        }
        self.push(&source[copied..host.end]);
        let lines = first..self.push("\n");
        self.copies.push((lines, number));
    }

    fn push_slot(&mut self, slot: &Slot, rivals: &[Member]) {
        let [open, test, then, otherwise, close] = match slot {
            Slot::Statements(_) => ["\n{\n", "if (", ") {", "\n} else\n", "}"],
            Slot::Condition(_) => ["\n(\n", "", " ? (", "\n) :\n", ")"],
        };
        let Range { start, end } = slot.range();
        let mut line = self.push(open);
        for Member { number, candidate: Candidate { edit, .. }, .. } in rivals {
            let edited = [&self.source[*start..edit.range.start], &edit.text, &self.source[edit.range.end..*end]];
            let next = self.push(&[test, &Copies::is_on(*number), then, &edited.concat(), otherwise].concat());
            self.candidates.push((std::mem::replace(&mut line, next)..next, *number));
        }
        self.push(&[open, &self.source[*start..*end], close, close].concat());
    }
}
