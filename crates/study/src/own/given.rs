//! What a user's commands gave their author, for a study that may not run them.

use std::collections::BTreeMap;

use eapr_base::Result;
use eapr_tables::InputFile;

use crate::lock::Lock;
use crate::pipeline::Pipeline;

/// Another person's commands are code, so neither a bundle nor `eapr verify` runs them unasked.
pub struct GivenOutputs {
    pub lock: Lock,
    /// Those that are there, by their names among the outputs.
    pub files: BTreeMap<String, InputFile>,
}

impl GivenOutputs {
    pub fn new(pipeline: &Pipeline, lock: Lock, read: impl Fn(&str) -> Result<InputFile>) -> Self {
        let of_features = pipeline.feature_commands().map(|it| it.output_name());
        let of_steps = pipeline.steps.iter().flat_map(|step| step.writes.iter().map(|name| step.output_name(name)));
        let files = of_features.chain(of_steps).filter_map(|name| Some((name.clone(), read(&name).ok()?)));
        Self { lock, files: files.collect() }
    }
}
