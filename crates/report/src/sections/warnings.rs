//! All that `eapr run` warned of, for a reader who has only the report.

use eapr_study::Finished;

use crate::page::Section;
use crate::table::{Cell, ReportTable};

pub fn section(study: &Finished) -> Section {
    listed(&study.warnings)
}

pub fn listed(warnings: &[String]) -> Section {
    let mut section = Section::new("run-warnings", "Warnings");
    let rows = warnings.iter().map(|warning| vec![Cell::text(warning)]);
    section.table(ReportTable::new("warnings", "What the run warned of", &["Warning"]).rows(rows));
    section
}
