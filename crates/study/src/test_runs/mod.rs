//! The inputs that come from running a benchmark's tests: coverage and probes.

mod coverage;
mod probes;
mod recording;

use std::collections::HashSet;

use coverage::CoverageRecord;
use eapr_base::Result;
use eapr_source::Sources;
use probes::ProbeRecord;

use crate::inputs::Inputs;
use crate::nodes::RunSettings;
use crate::pipeline::PipelineFile;

/// Makes the records that are missing or stale, unless the run only looks, and attaches those that are current.
pub fn update(file: &PipelineFile, inputs: &mut Inputs, sources: &Sources, run: &RunSettings) -> Result<()> {
    let among = |ids: &HashSet<String>| Vec::from_iter(inputs.programs.iter().filter(|bug| ids.contains(&bug.id)));
    let (uncovered, of_coverage) = recording::record::<CoverageRecord>(file, &among(&inputs.to_cover), sources, run)?;
    let (unprobed, of_probes) = recording::record::<ProbeRecord>(file, &among(&inputs.to_probe), sources, run)?;
    inputs.mishaps.extend([of_coverage, of_probes].concat());
    attach(file, inputs, &|record| !uncovered.contains(record) && !unprobed.contains(record))
}

/// Attaches the records whose files `is_current` takes. This runs nothing.
pub fn attach(file: &PipelineFile, inputs: &mut Inputs, is_current: &dyn Fn(&str) -> bool) -> Result<()> {
    coverage::attach(file, inputs, is_current)?;
    probes::attach(file, inputs, is_current)
}
