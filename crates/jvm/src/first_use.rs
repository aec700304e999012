//! Lines that only the first test to need them runs, such as a static initialiser's or a cache's.
//!
//! Which test that is depends on the order of the tests. So each such line of a failing test is counted for every
//! test that would run it in a JVM of its own, as far as the other lines tell.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::{Line, TestRun};

/// Each such line, with the signs that a test needs it.
#[derive(Default)]
pub struct FirstUses(BTreeMap<u32, Signs>);

#[derive(Default)]
struct Signs {
    /// The lines that run just before and just after it.
    beside: BTreeSet<u32>,
    /// It runs before the rest of its class, so any line of that class is a sign.
    starts_class: bool,
}

impl FirstUses {
    /// `cold` and `warm` are the lines of a test's first and second run in one class loader, as they were first met.
    pub fn add(&mut self, cold: &[u32], warm: &[u32], lines: &[Line]) {
        let warm: BTreeSet<u32> = warm.iter().copied().collect();
        let (mut before, mut pending, mut started) = (None, Vec::new(), BTreeSet::new());
        for &line in cold {
            let class = &lines[line as usize].class;
            if warm.contains(&line) {
                pending.drain(..).for_each(|once| _ = self.0.entry(once).or_default().beside.insert(line));
                before = Some(line);
                started.insert(class);
            } else {
                let signs = self.0.entry(line).or_default();
                signs.beside.extend(before);
                signs.starts_class |= !started.contains(class);
                pending.push(line);
            }
        }
    }

    pub fn share_out(&self, tests: &mut [TestRun], lines: &[Line]) {
        let (mut by_line, mut by_class) = (BTreeMap::<u32, Vec<u32>>::new(), BTreeMap::<&str, Vec<u32>>::new());
        for (&once, signs) in &self.0 {
            signs.beside.iter().for_each(|&sign| by_line.entry(sign).or_default().push(once));
            if signs.starts_class {
                by_class.entry(&lines[once as usize].class).or_default().push(once);
            }
        }
        for run in tests.iter_mut().filter(|_| !self.0.is_empty()) {
            let classes: BTreeSet<&str> = run.lines.iter().map(|&line| &*lines[line as usize].class).collect();
            let signs = run
                .lines
                .iter()
                .filter_map(|line| by_line.get(line))
                .chain(classes.iter().filter_map(|class| by_class.get(class)));
            run.lines.extend(signs.flatten().copied().collect::<BTreeSet<u32>>());
        }
    }
}
