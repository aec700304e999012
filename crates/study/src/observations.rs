//! What was observed of a study's bugs. Comparing and explaining tools needs no more, so it waits for no map or model.

use eapr_base::Result;
use eapr_tables::FeatureTable;
use eapr_tables::outcomes::Achievement;

use crate::inputs::Inputs;
use crate::pipeline::{Pipeline, PipelineFile, ReportParams};
use crate::stages::inputs::StudyData;

pub struct Observations {
    pub pipeline: Pipeline,
    pub data: StudyData,
    /// For each tool and bug, how far the attempt got, if its status says.
    pub achievements: Vec<Vec<Option<Achievement>>>,
    pub input_warnings: Vec<String>,
}

impl Observations {
    /// With no feature, so that no program is read.
    pub fn of_outcomes(file: &PipelineFile) -> Result<Self> {
        let (inputs, pipeline) = (Inputs::load(file)?, &file.pipeline);
        let table = FeatureTable { bugs: inputs.ids.clone(), ..FeatureTable::default() };
        let data = StudyData::new(table, inputs.groups.clone(), inputs.outcomes.clone(), pipeline.seed);
        Ok(Self::new(pipeline, &inputs, data))
    }

    pub fn tool_names(&self) -> Vec<&str> {
        self.data.tools.iter().map(|tool| tool.tool.as_str()).collect()
    }

    /// The places of the tools that figures and tables are to show.
    pub fn shown_tools(&self) -> Vec<usize> {
        let ReportParams { tools, compare, .. } = &self.pipeline.report;
        let is_named = |name: &String| tools.is_empty() || tools.iter().chain(compare).any(|it| it == name);
        (0..self.data.tools.len()).filter(|&tool| is_named(&self.data.tools[tool].tool)).collect()
    }

    pub(crate) fn new(pipeline: &Pipeline, inputs: &Inputs, data: StudyData) -> Self {
        let mut achievements = vec![vec![None; inputs.ids.len()]; data.tools.len()];
        for attempt in &inputs.written {
            if let Ok(tool) = data.tools.binary_search_by(|other| other.tool.cmp(&attempt.tool)) {
                achievements[tool][attempt.bug] = attempt.achievement;
            }
        }
        let input_warnings = [&inputs.mishaps[..], &inputs.warnings].concat();
        Self { pipeline: pipeline.clone(), data, achievements, input_warnings }
    }
}
