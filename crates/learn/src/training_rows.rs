//! The rows that models may learn from.

use crate::encoding::Matrix;
use crate::tree::TreeStore;

pub struct TrainingRows {
    pub matrix: Matrix,
    /// Rows of one group, such as a project, are held out together.
    pub groups: Vec<usize>,
    /// Rows from this one on are synthetic: they are learnt from, but judge nothing.
    pub real: usize,
    pub trees: TreeStore,
}

impl TrainingRows {
    /// Real rows, each a group of its own.
    pub fn new(matrix: Matrix) -> Self {
        let real = matrix.height();
        Self { matrix, groups: (0..real).collect(), real, trees: TreeStore::default() }
    }

    /// Some of the real rows.
    pub fn only(&self, rows: &[usize]) -> Self {
        let groups = rows.iter().map(|&row| self.groups[row]).collect();
        Self { matrix: self.matrix.only(rows), groups, real: rows.len(), trees: self.trees.clone() }
    }
}
