//! The held-out skill that goes into the saved model.

use eapr_base::Result;
use eapr_select::selector::{HeldOutSkill, Predicted, Protocol, Split, beats_usual_rates};
use eapr_tables::Outcomes;
use serde::Serialize;

use super::folds::CrossValidation;
use crate::nodes::{Database, Halt, Query, Stored};
use crate::stages::inputs::StageInputs;

pub fn judge(
    db: &Database,
    validations: &[(&CrossValidation, &Stored<Vec<Predicted>>)],
    inputs: &StageInputs,
) -> Result<HeldOutSkill, Halt> {
    let under = |wanted: Protocol| {
        let Some((CrossValidation { data, folds, .. }, predicted)) =
            validations.iter().find(|it| it.0.protocol == wanted)
        else {
            return Ok(None);
        };
        let query = BeatsUsualRates {
            predicted: Stored::clone(predicted),
            splits: Stored::new(folds.iter().map(|it| it.fold.split.clone()).collect()),
            outcomes: data.outcomes.clone(),
            units: Stored::new(if wanted.holds_out_projects() { data.groups.units() } else { data.table.bugs.clone() }),
            seed: data.seed,
        };
        db.get(format!("skill {}", wanted.name()), query).map(|beats| Some(*beats))
    };
    let [known, new] = [Protocol::KFold, Protocol::LeaveProjectOut].map(under);
    let classes = inputs.records.iter().flat_map(|record| &record.suspicious).map(|position| position.class.as_str());
    Ok(HeldOutSkill { on_known_projects: known?, on_new_projects: new?, packages: HeldOutSkill::packages_of(classes) })
}

#[derive(Serialize)]
struct BeatsUsualRates {
    #[serde(rename = "the predictions")]
    predicted: Stored<Vec<Predicted>>,
    #[serde(rename = "the folds")]
    splits: Stored<Vec<Split>>,
    #[serde(rename = "the outcomes")]
    outcomes: Stored<Outcomes>,
    #[serde(rename = "the projects")]
    units: Stored<Vec<String>>,
    #[serde(rename = "`seed`")]
    seed: u64,
}

impl Query for BeatsUsualRates {
    type Output = bool;

    fn compute(&self) -> Result<bool> {
        Ok(beats_usual_rates(&self.predicted, &self.splits, &self.outcomes, &self.units, self.seed))
    }
}
