//! The table of stages. A stage's file uses nothing that is defined here.

pub mod bugs;
pub mod footprints;
pub mod inputs;
pub mod projection;
mod selection;
mod table;
pub mod training;

use eapr_measure::features::{AggregationParams, ExtractionParams};
use eapr_measure::localise::LocalisationParams;
use eapr_select::selector::TrainingParams;
use eapr_select::space::{FootprintParams, ProjectionParams, SelectionParams};

use crate::outputs::{features, map};

// In the order in which they run: `Name [what it reads], its table in the pipeline file => its work, its outputs;`.
// The first three run for each bug, in `bugs.rs`. Any other with no work only counts some nodes: of the one before it,
// or of the user's own commands.
table::stages! {
    Localisation [], localisation: LocalisationParams;
    Extraction [Localisation], extraction: ExtractionParams;
    Aggregation [Extraction], aggregation: AggregationParams
        => |_, inputs| Ok(inputs.records.clone()), |data, records| features::features(data, records);
    Features [];
    Selection [Aggregation, Features], selection: SelectionParams => selection::run, |_, selection| map::selection(selection);
    Projection [Selection], projection: ProjectionParams => projection::run, map::projection;
    Footprints [Projection], footprints: FootprintParams => footprints::run, map::footprints;
    Overlaps [Footprints];
    Training [Aggregation, Features], training: TrainingParams
        => training::run, |_, trained| crate::outputs::training::training(trained);
    Scores [Training];
    Portfolio [Projection, Training];
    Steps [Overlaps, Scores, Portfolio];
}
