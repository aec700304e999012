//! What a learner is given, and what it gives back.

use eapr_base::{Parameters, Random};

use crate::encoding::{EncodedRow, Matrix};
use crate::training_rows::TrainingRows;
use crate::tree::{Sample, TreeStore};

/// The parameters of a way to learn a chance from rows. A model's origin hashes their `Debug` form.
pub trait Learner: Parameters + Sized {
    /// Saved in `model.eapr` under its fields' names.
    type Model: Predict;

    /// The same examples and random stream give the same bytes, on every machine.
    fn fit(&self, examples: &Examples, random: &mut Random) -> Fit<Self::Model>;

    /// The settings that tuning compares, this one first.
    fn candidates(&self) -> Vec<Self>;
}

pub trait Predict {
    /// From 0 to 1, before calibration.
    fn predict(&self, row: EncodedRow) -> f64;
}

/// Weighted rows with targets of 0 and 1. Both occur, and the matrix has a column.
pub struct Examples<'a> {
    pub matrix: &'a Matrix,
    /// For each row of the matrix: rows of one group are held out together.
    pub groups: &'a [usize],
    pub samples: Vec<Sample>,
    pub trees: &'a TreeStore,
}

impl<'a> Examples<'a> {
    pub fn new(rows: &'a TrainingRows, samples: Vec<Sample>) -> Self {
        Self { matrix: &rows.matrix, groups: &rows.groups, samples, trees: &rows.trees }
    }

    /// Each sample's row.
    pub fn rows(&self) -> impl Iterator<Item = EncodedRow<'_>> {
        self.samples.iter().map(|sample| self.matrix.row(sample.row as usize))
    }
}

pub struct Fit<M> {
    pub model: M,
    /// Each example's score by a model that did not see its group, where that comes free.
    pub held_out: Option<Vec<f64>>,
}

impl<M> From<M> for Fit<M> {
    fn from(model: M) -> Self {
        Self { model, held_out: None }
    }
}
