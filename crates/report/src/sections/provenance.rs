//! What a reviewer needs to check the study: the lock file's hashes and parameters.

use eapr_base::Hash;
use eapr_study::Finished;

use crate::page::Section;
use crate::table::{Cell, ReportTable};

pub fn section(study: &Finished) -> Section {
    let (provenance, mut section) = (&study.provenance, Section::new("provenance", "Provenance"));
    section.say(format!(
        "eapr {} computed this study with the seed {}. The same inputs and parameters give the same bytes, and the \
         command “eapr verify” recomputes them and names the first value that differs. Each figure and table here is \
         also in the folders figures (SVG, PDF) and tables (CSV, LaTeX) beside this page.",
        provenance.eapr_version, study.pipeline.seed,
    ));
    let hashes = |id, title: &str, hashes: &[(String, Hash)]| {
        let rows = hashes.iter().map(|(name, hash)| vec![Cell::text(name), Cell::text(hash.to_string())]);
        ReportTable::new(id, title, &["Name", "BLAKE3 hash"]).rows(rows)
    };
    let parameters = provenance.parameters.iter().map(|(key, value)| vec![Cell::text(key), Cell::text(value)]);
    section.table(hashes("inputs", "Inputs", &provenance.inputs));
    section.table(ReportTable::new("parameters", "Parameters", &["Key", "Value"]).rows(parameters).folded());
    section.table(hashes("outputs", "Outputs", &provenance.outputs).folded());
    section
}
