//! What a patch changes: which lines of the buggy program survive it, and which members it touches.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use eapr_jvm::{Line, Patch, Project};
use similar::{Algorithm, DiffTag};

/// The patched members. Patches with one scope share their tests.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    /// By index in the project's files: the first and last line of each member, in the buggy program.
    pub files: BTreeMap<usize, Vec<(u32, u32)>>,
}

pub struct Change {
    pub scope: Scope,
    /// By file, then by line of the patched program: its number in the buggy one, or 0 if it is new.
    pub old_lines: BTreeMap<usize, Vec<u32>>,
}

const WHOLE_FILE: (u32, u32) = (1, u32::MAX);

impl Change {
    pub fn of(patch: &Patch, project: &Project) -> Self {
        let mut change = Self { scope: Scope::default(), old_lines: BTreeMap::new() };
        for changed in &patch.files {
            if let Some(file) = project.files.iter().position(|file| file.path == changed.path) {
                let (old_lines, members) = compare(&project.files[file].text, &changed.text);
                change.old_lines.insert(file, old_lines);
                change.scope.files.insert(file, members);
            }
        }
        change
    }
}

impl Scope {
    pub fn holds(&self, file: usize, line: u32) -> bool {
        self.files.get(&file).is_some_and(|members| members.iter().any(|&(first, last)| (first..=last).contains(&line)))
    }

    pub fn holds_line(&self, line: &Line, project: &Project) -> bool {
        project.file_of(&line.class).is_some_and(|file| self.holds(file, line.number))
    }

    /// For a patch that changes no code that a failing test runs, but a constant, or adds an override.
    pub fn widened(&self) -> Self {
        Self { files: self.files.keys().map(|&file| (file, vec![WHOLE_FILE])).collect() }
    }
}

/// Spacing is ignored, so a statement that is only indented under a new `if` is still itself.
fn compare(old: &str, new: &str) -> (Vec<u32>, Vec<(u32, u32)>) {
    let bare = |text: &str| text.lines().map(|line| line.split_whitespace().collect()).collect::<Vec<String>>();
    let (old_bare, new_bare) = (bare(old), bare(new));
    let mut old_lines = vec![0; new_bare.len() + 1];
    let mut edits: Vec<RangeInclusive<usize>> = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old_bare, &new_bare) {
        let (tag, olds, news) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            news.zip(olds).for_each(|(new, old)| old_lines[new + 1] = old as u32 + 1);
        } else if old_bare[olds.clone()].iter().chain(&new_bare[news]).any(|line| !line.is_empty()) {
            edits.push(olds.start + 1..=olds.end);
        }
    }
    // An insertion is an empty range, and touches only a member that has lines on both sides of it.
    let is_touched = |&(first, last): &(u32, u32)| {
        edits.iter().any(|edit| *edit.start() <= last as usize && *edit.end() >= first as usize)
    };
    let syntax = eapr_java::parse(old.as_bytes());
    let lines = |node| (syntax.line(node), syntax.last_line(node));
    (old_lines, syntax.members().map(lines).filter(is_touched).collect())
}

#[cfg(test)]
mod tests {
    use super::compare;

    const OLD: &str = "class A {\n int x = 1;\n A() {\n  a();\n }\n class B {\n  void m() {\n   b();\n  }\n }\n}\n";

    #[test]
    fn a_guarded_statement_keeps_its_number() {
        let (old_lines, members) = compare(OLD, &OLD.replace("   b();\n", "   if (x > 0)\r\n\t\tb();\r\n"));
        assert_eq!(old_lines[7..11], [7, 0, 8, 9]);
        assert_eq!(members, [(7, 9)]);
    }

    #[test]
    fn fields_and_constructors_are_members_and_a_new_method_touches_none() {
        assert_eq!(compare(OLD, &OLD.replace("= 1", "= 2").replace("  a();\n", "")).1, [(2, 2), (3, 5)]);
        assert_eq!(compare(OLD, &OLD.replace(" A() {", " void n() {}\n A() {")).1, []);
    }
}
