//! What a repair starts from, and what it has found so far.

use std::collections::HashMap;
use std::path::PathBuf;

use eapr_jvm::Patch;
use serde::Serialize;

use super::site::RewriteSite;
use crate::code::{FileLine, MethodId};
use crate::jml::SpecificationVerdict;

/// What a person adds.
#[derive(Default)]
pub struct Guidance {
    pub report: Option<String>,
    pub at: Option<FileLine>,
    /// A file's name and text.
    pub specification: Option<(String, String)>,
    pub diff: Option<(String, Vec<u8>)>,
    pub openjml: Option<PathBuf>,
}

#[derive(Default)]
pub struct Trials {
    /// By the file and the tokens of the patched method.
    pub outcomes: HashMap<(usize, String), Outcome>,
    pub plausible: Vec<Plausible>,
    /// With the number of tests that it passed before one failed.
    pub closest: Option<(usize, Patch)>,
    /// What a person's patch was, and how it failed.
    pub given: Option<(String, String)>,
}

pub struct Plausible {
    pub patch: Patch,
    /// Where the model wrote what. `None` for a person's patch.
    pub written: Option<(RewriteSite, String)>,
    pub with_specification: bool,
}

/// A failure holds a sentence for the model.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Plausible,
    Fails(String),
    /// It changes nothing, does not compile or is not allowed.
    Unusable(String),
}

#[derive(Serialize)]
pub struct Specified {
    #[serde(skip)]
    pub method: MethodId,
    /// `FILE:LINE`.
    pub at: String,
    pub jml: String,
    #[serde(flatten)]
    pub verdict: SpecificationVerdict,
    pub unchecked: Vec<String>,
    /// How many times the model was asked: 0 for a person's.
    pub rounds: usize,
}

#[derive(Serialize)]
pub struct GeneratedTests {
    /// Beside the failing test.
    pub path: String,
    pub source: String,
    /// The tests that fail on the bug. The source holds no others.
    pub kept: Vec<String>,
    #[serde(skip)]
    pub class: String,
}
