//! GZoltar's D* gives 0 to a line that every failing test and no other ran, where the quotient has no value. That is
//! the most suspicious kind of line, and the file alone cannot tell it from one that no failing test ran.

use std::collections::HashSet;
use std::path::Path;

use eapr_base::text;
use eapr_tables::rankings::with_finite_scores;
use eapr_tables::table::unpack;
use eapr_tables::{Formula, InputFile, RankedLine};

const HEADER: &str = "name;suspiciousness_value";

/// The formulas that give 1 to just such a line.
pub const WITNESSES: [Formula; 2] = [Formula::Ochiai, Formula::Jaccard];

/// Whether a ranking by D* is GZoltar's, and has a line that it may have scored wrongly.
pub fn may_hide_lines(file: &InputFile, lines: &[RankedLine]) -> bool {
    let is_gzoltars = || unpack(&file.name, &file.bytes).is_ok_and(|bytes| text(&bytes).0.starts_with(HEADER));
    lines.iter().any(|line| line.score == Some(0.0)) && is_gzoltars()
}

/// Puts the lines to which `witness` gives 1 above all others.
pub fn restore(mut lines: Vec<RankedLine>, witness: &[RankedLine]) -> Vec<RankedLine> {
    let perfect = witness.iter().filter(|line| line.score.is_some_and(|score| score > 1.0 - 1e-12));
    let perfect: HashSet<_> = perfect.map(|line| (&line.unit, line.line)).collect();
    for line in lines.iter_mut().filter(|line| perfect.contains(&(&line.unit, line.line))) {
        line.score = Some(f64::INFINITY);
    }
    with_finite_scores(lines)
}

pub fn warning(path: &Path) -> String {
    format!(
        "{} is GZoltar's D*, which gives 0 to a line that only the failing tests ran, so the best lines may be left \
         out; keep matrix.txt and spectra.csv, or ochiai.ranking.csv, beside it",
        path.display()
    )
}
