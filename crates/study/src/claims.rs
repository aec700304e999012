//! A paper's own numbers, checked against the recomputed tables.

use eapr_tables::write::unguard;
use serde::Serialize;

use crate::outputs::OutputFile;
use crate::pipeline::Claim;

#[derive(Clone, Serialize, serde::Deserialize)]
pub struct ClaimResult {
    pub name: String,
    pub held: bool,
    pub claimed: f64,
    pub tolerance: f64,
    pub found: Option<f64>,
    /// Why no value was found.
    pub problem: Option<String>,
}

impl std::fmt::Display for ClaimResult {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { name, held, claimed, tolerance, found, problem } = self;
        let found = found.map(|found| format!("found {found}")).or(problem.clone()).unwrap_or_default();
        write!(
            f,
            "{:<9} {name}: claimed {claimed} within {tolerance}, {found}",
            if *held { "held" } else { "not held" }
        )
    }
}

pub fn check(claim: &Claim, outputs: &[OutputFile]) -> ClaimResult {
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

fn find(claim: &Claim, outputs: &[OutputFile]) -> Result<f64, String> {
    let name = &claim.table;
    let tables = || outputs.iter().filter(|file| file.name.ends_with(".csv"));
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
    let matching: Vec<_> = rows
        .iter()
        .filter(|row| wanted.iter().all(|(column, value)| row.get(*column).is_some_and(|cell| unguard(cell) == value)))
        .collect();
    let [row] = matching[..] else {
        return Err(format!("{} rows of {name} match `row`, and one must", matching.len()));
    };
    let cell = &row[column(&claim.column)?];
    cell.parse().map_err(|_| format!("the cell holds `{cell}`, which is no number"))
}

fn plain(value: &toml::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The rows of a CSV file that eapr wrote, the header first.
pub fn cells(bytes: &[u8]) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(bytes);
    reader.records().flatten().map(|row| row.iter().map(str::to_owned).collect()).collect()
}
