//! A paper's own numbers, checked against the recomputed tables.

use eapr_tables::write::unguard;
use serde::Serialize;

use super::compare::cells;
use crate::outputs::OutputFile;
use crate::pipeline::Claim;
use crate::stages::Stage;

#[derive(Serialize)]
pub struct ClaimResult {
    pub name: String,
    pub held: bool,
    pub claimed: f64,
    pub tolerance: f64,
    pub found: Option<f64>,
    /// Why no value was found.
    pub problem: Option<String>,
}

pub fn check(claim: &Claim, outputs: &[(Stage, OutputFile)]) -> ClaimResult {
    let found = find(claim, outputs);
    let row: Vec<_> = claim.row.values().map(plain).collect();
    // So that 0.84 is within 0.01 of 0.85, as it is on paper.
    let slack = claim.value.abs() * 4.0 * f64::EPSILON;
    ClaimResult {
        name: claim
            .name
            .clone()
            .unwrap_or_else(|| format!("{} of {} in {}", claim.column, row.join(", "), claim.table)),
        held: found.as_ref().is_ok_and(|found| (found - claim.value).abs() <= claim.tolerance + slack),
        claimed: claim.value,
        tolerance: claim.tolerance,
        found: found.clone().ok(),
        problem: found.err(),
    }
}

fn find(claim: &Claim, outputs: &[(Stage, OutputFile)]) -> Result<f64, String> {
    let name = &claim.table;
    let tables = || outputs.iter().map(|(_, file)| file).filter(|file| file.name.ends_with(".csv"));
    let file = tables().find(|file| file.name == *name).ok_or_else(|| {
        format!(
            "there is no table {name}; the tables are {}",
            tables().map(|file| file.name.as_str()).collect::<Vec<_>>().join(", ")
        )
    })?;
    let table = cells(&file.bytes);
    let (header, rows) = table.split_first().ok_or(format!("{name} is empty"))?;
    let column = |wanted: &str| {
        header.iter().position(|have| unguard(have) == wanted).ok_or_else(|| format!("{name} has no column `{wanted}`"))
    };
    let wanted =
        claim.row.iter().map(|(key, value)| Ok((column(key)?, plain(value)))).collect::<Result<Vec<_>, String>>()?;
    let matching: Vec<_> =
        rows.iter().filter(|row| wanted.iter().all(|(column, value)| unguard(&row[*column]) == value)).collect();
    let [row] = matching[..] else {
        return Err(format!("{} rows of {name} match `row`, and one must", matching.len()));
    };
    let cell = &row[column(&claim.column)?];
    cell.parse().map_err(|_| format!("the cell holds `{cell}`, which is no number"))
}

fn plain(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
