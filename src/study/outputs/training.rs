//! The selector's files, and its part of the summary.

use super::Outputs;
use crate::stages::training::Trained;

pub fn training(_trained: &Trained) -> Outputs {
    Outputs::default()
}
