//! A stack of items that is searched in a time that does not grow with its height.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// This many items are scanned, which in most classes is every one. Only those above them have keys.
const SCANNED: usize = if cfg!(test) { 2 } else { 128 };

/// An item is filed under keys, and a search looks under others. Two keys may be equal by chance.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u32);

impl Key {
    pub fn of(value: impl Hash) -> Self {
        Self(FxBuildHasher.hash_one(value) as u32)
    }
}

pub struct Index<T> {
    /// Each item, with how many had been pushed before it.
    items: Vec<(T, u32)>,
    pushes: u32,
    /// The last link under each key.
    heads: FxHashMap<Key, u32>,
    links: Vec<Link>,
    answers: RefCell<FxHashMap<u64, Answer>>,
}

struct Link {
    key: Key,
    height: u32,
    /// The link before it under the same key; the first has its own place.
    previous: u32,
}

#[derive(Default)]
struct Answer {
    /// None of this many first pushes answers the question.
    passed: u32,
    /// The height and the push of one that does.
    found: Option<(usize, u32)>,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        let (items, pushes, heads, links, answers) = Default::default();
        Self { items, pushes, heads, links, answers }
    }
}

impl<T> Index<T> {
    pub fn of(items: impl IntoIterator<Item = T>, keys: impl Fn(&T) -> Vec<Key>) -> Self {
        let mut index = Self::default();
        items.into_iter().for_each(|item| index.push(item, &keys));
        index
    }

    pub fn push(&mut self, item: T, keys: impl FnOnce(&T) -> Vec<Key>) {
        if self.items.len() >= SCANNED {
            for key in keys(&item) {
                let place = self.links.len() as u32;
                let previous = self.heads.insert(key, place).unwrap_or(place);
                self.links.push(Link { key, height: self.items.len() as u32, previous });
            }
        }
        self.items.push((item, self.pushes));
        self.pushes += 1;
    }

    pub fn pop(&mut self) {
        self.items.pop();
        while let Some(link) = self.links.pop_if(|link| link.height as usize == self.items.len()) {
            if link.previous as usize == self.links.len() {
                self.heads.remove(&link.key);
            } else {
                self.heads.insert(link.key, link.previous);
            }
        }
    }

    /// The candidates if they are few, and the stack is too tall to scan. They may then serve in place of another search.
    pub fn few_candidates(&self, keys: impl FnOnce() -> Vec<Key>) -> Option<Vec<&T>> {
        let candidates = (self.items.len() > SCANNED).then(|| self.candidates(keys).take(2 * SCANNED + 1))?;
        Some(candidates.collect::<Vec<_>>()).filter(|few| few.len() <= 2 * SCANNED)
    }

    /// Every item under one of the keys, perhaps more than once, and perhaps others.
    pub fn candidates(&self, keys: impl FnOnce() -> Vec<Key>) -> impl Iterator<Item = &T> {
        let keys = if self.items.len() > SCANNED { keys() } else { Vec::new() };
        let filed = keys.into_iter().flat_map(|key| self.under(key)).map(|height| &self.items[height]);
        self.items.iter().take(SCANNED).chain(filed).map(|item| &item.0)
    }

    /// Whether `holds` is true of a candidate. Equal questions must have the same keys and the same `holds`, as each
    /// goes on where the last one stopped.
    pub fn any(&self, question: impl Hash, keys: impl FnOnce() -> Vec<Key>, holds: impl Fn(&T) -> bool) -> bool {
        if self.items.iter().take(SCANNED).any(|item| holds(&item.0)) {
            return true;
        } else if self.items.len() <= SCANNED {
            return false;
        }
        let mut answers = self.answers.borrow_mut();
        let answer = answers.entry(FxBuildHasher.hash_one(question)).or_default();
        answer.found.take_if(|&mut (height, push)| self.items.get(height).is_none_or(|item| item.1 != push));
        if answer.found.is_none() && answer.passed < self.pushes {
            let new = |key| self.under(key).take_while(|&height| self.items[height].1 >= answer.passed);
            match keys().into_iter().flat_map(new).find(|&height| holds(&self.items[height].0)) {
                Some(height) => answer.found = Some((height, self.items[height].1)),
                None => answer.passed = self.pushes,
            }
        }
        answer.found.is_some()
    }

    /// The heights of the items under a key, from the top.
    fn under(&self, key: Key) -> impl Iterator<Item = usize> {
        let before = |&place: &u32| Some(self.links[place as usize].previous).filter(|&previous| previous != place);
        std::iter::successors(self.heads.get(&key).copied(), before)
            .map(|place| self.links[place as usize].height as usize)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_answers_as_a_scan_does(steps in prop::collection::vec((prop::option::weighted(0.6, 0..12u8), 0..12u8), 0..60)) {
            let (mut index, mut plain) = (Index::default(), Vec::new());
            let keys = |item: &u8| vec![Key::of(item % 3), Key::of(item % 3)];
            for (pushed, sought) in steps {
                match pushed {
                    Some(item) => (index.push(item, keys), plain.push(item)),
                    None => (index.pop(), plain.truncate(plain.len().saturating_sub(1))),
                };
                prop_assert_eq!(index.any(sought, || keys(&sought), |&item| item == sought), plain.contains(&sought));
                prop_assert_eq!(index.candidates(|| keys(&sought)).any(|&item| item == sought), plain.contains(&sought));
            }
        }
    }
}
