//! A plan's tests, divided among the JVMs that must run them.

use std::collections::BTreeSet;

use super::plan::{TestId, TestLimits, TestPlan, TestSelection};
use super::pool::JvmPool;

/// A class that stands in for one of its tests may need this many times that test's limits for each of the others.
const ROOM_FOR_OTHERS: u64 = 100;

/// What a class that needs more time gets, as a multiple of the usual.
const MORE_TIME: u64 = 6;

/// Tests that run in one class loader.
pub struct Batch {
    pub suite: usize,
    pub selections: Vec<TestSelection>,
    pub in_new_jvm: bool,
    /// The tests for which their whole class runs.
    stood_for: BTreeSet<TestId>,
}

impl Batch {
    /// In the order of their first tests. `usual` is the suite for a class that is not the project's.
    pub fn all(pool: &JvmPool, plan: &TestPlan, usual: usize) -> Vec<Self> {
        let (mut batches, needs) = (Vec::<Self>::new(), pool.needs());
        for TestSelection { test, limits } in &plan.selections {
            let need = needs.get(&test.holder).copied().unwrap_or_default();
            let millis = limits.millis.saturating_mul(if need.more_time { MORE_TIME } else { 1 });
            let selection = &TestSelection { test: test.clone(), limits: TestLimits { millis, ..*limits } };
            for &suite in pool.suites_of.get(&test.holder).map_or(&[usual][..], Vec::as_slice) {
                let is_apart = pool.suites[suite].declared.jvm_for_each_class && (plan.in_new_jvm || need.new_jvm);
                let fits = |batch: &Self| {
                    batch.suite == suite && (!is_apart || batch.selections[0].test.holder == test.holder)
                };
                let place = batches.iter().rposition(fits).unwrap_or_else(|| {
                    batches.push(Self {
                        suite,
                        selections: Vec::new(),
                        in_new_jvm: plan.in_new_jvm,
                        stood_for: BTreeSet::new(),
                    });
                    batches.len() - 1
                });
                batches[place].in_new_jvm |= need.new_jvm;
                batches[place].add(selection, need.whole_class && !test.name.is_empty());
            }
        }
        batches
    }

    fn add(&mut self, selection @ TestSelection { test, limits }: &TestSelection, with_its_class: bool) {
        if !with_its_class {
            return self.selections.push(selection.clone());
        }
        self.stood_for.insert(test.clone());
        let (whole, steps) = (TestId::whole(&test.holder), limits.steps.saturating_mul(ROOM_FOR_OTHERS));
        let limits = TestLimits { steps, millis: limits.millis.max(2000) };
        match self.selections.iter_mut().find(|known| known.test == whole) {
            Some(known) => {
                known.limits =
                    TestLimits { steps: known.limits.steps.max(steps), millis: known.limits.millis.max(limits.millis) }
            }
            None => self.selections.push(TestSelection { test: whole, limits }),
        }
    }

    /// Whether a test that ran is more than a companion of another.
    pub fn was_asked_for(&self, test: &TestId) -> bool {
        let next = self.stood_for.range(TestId::whole(&test.holder)..).next();
        test.name.is_empty() || self.stood_for.contains(test) || next.is_none_or(|other| other.holder != test.holder)
    }
}
