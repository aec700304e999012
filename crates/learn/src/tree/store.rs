//! Trees kept for a later fit that differs only in how many it wants.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use eapr_base::{Hash, Random};
use serde::Serialize;

use super::binned::BinnedTree;
use crate::encoding::Matrix;

/// About 500 MB. Later trees are grown each time.
const MOST_NODES: usize = 30_000_000;

/// The default keeps nothing. No result depends on what it holds.
#[derive(Clone, Default)]
pub struct TreeStore(Option<Arc<Mutex<KeptTrees>>>);

#[derive(Default)]
struct KeptTrees {
    /// By series, and by place in it.
    trees: HashMap<(Hash, usize), BinnedTree>,
    nodes: usize,
}

/// One ensemble's trees, in order.
pub struct TreeSeries<'a>(Option<(&'a Mutex<KeptTrees>, Hash)>);

/// Whether they are the very same store.
impl PartialEq for TreeStore {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

impl TreeStore {
    pub fn keeping() -> Self {
        Self(Some(Arc::default()))
    }

    /// `recipe` is all else that decides the trees, but for their number.
    pub(crate) fn series(&self, matrix: &Matrix, random: &Random, recipe: impl Serialize) -> TreeSeries<'_> {
        let key = || Hash::of(&(matrix.hash_of_bins(), random.clone().unit(), recipe));
        TreeSeries(self.0.as_deref().map(|kept| (kept, key())))
    }

    #[cfg(test)]
    pub(crate) fn count(&self) -> usize {
        self.0.as_ref().map_or(0, |kept| kept.lock().unwrap().trees.len())
    }
}

impl TreeSeries<'_> {
    pub fn tree(&self, place: usize, grow: impl FnOnce() -> BinnedTree) -> BinnedTree {
        let Some((kept, series)) = self.0 else { return grow() };
        let lock = || kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tree) = lock().trees.get(&(series, place)) {
            return tree.clone();
        }
        let (tree, mut kept) = (grow(), lock());
        if kept.nodes < MOST_NODES {
            kept.nodes += tree.size();
            kept.trees.insert((series, place), tree.clone());
        }
        tree
    }
}
