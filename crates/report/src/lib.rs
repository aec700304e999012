//! A finished study as HTML, SVG and tables.
//!
//! Each file under `sections` turns one part of the results into sentences, figures and tables. Those become both the
//! page and the files for a paper.

mod draw;
mod explorer;
mod figure;
mod findings;
mod meaning;
mod page;
mod recommendation;
mod sections;
mod sweep;
mod table;
mod words;

use std::collections::BTreeSet;

use eapr_base::Result;
use eapr_study::Finished;
use eapr_study::outputs::OutputFile;

use self::page::{Block, Page};
pub use self::recommendation::recommendation;
pub use self::sweep::{SweepPoint, sweep};

/// `report.html`, `figures/` and `tables/`.
pub fn render(study: &Finished) -> Result<Vec<OutputFile>> {
    let prices = sections::prices::of(study);
    let page = Page {
        title: "Where each repair tool works".to_owned(),
        subtitle: subtitle(study),
        findings: findings::findings(study, &prices),
        explorer: Some(explorer::explorer(study)),
        sections: sections::sections(study, &prices),
    };
    let mut files = vec![OutputFile::new("report.html", page.html(&study.provenance.eapr_version)?)];
    for block in page.sections.iter().flat_map(|section| &section.blocks) {
        match block {
            Block::Figure(figure) => {
                let sheet = figure.sheet();
                files.push(OutputFile::new(format!("figures/{}.svg", figure.id), sheet.svg()));
                files.push(OutputFile::new(format!("figures/{}.pdf", figure.id), sheet.pdf()));
            }
            Block::Table(table) => {
                files.push(OutputFile::new(format!("tables/{}.csv", table.id), table.csv()));
                files.push(OutputFile::new(format!("tables/{}.tex", table.id), table.latex()));
            }
            Block::Paragraph(_) | Block::Warning(_) => {}
        }
    }
    Ok(files)
}

fn subtitle(study: &Finished) -> String {
    let data = &study.data;
    let distinct = |names: &[String]| names.iter().filter(|name| !name.is_empty()).collect::<BTreeSet<_>>().len();
    let attempts = data.tools.iter().map(|tool| tool.attempts.iter().flatten().count()).sum();
    [
        (data.table.bugs.len(), "bug"),
        (distinct(&data.groups.benchmarks), "benchmark"),
        (distinct(&data.groups.projects), "project"),
        (data.table.features.len(), "feature"),
        (data.tools.len(), "tool"),
        (attempts, "recorded attempt"),
    ]
    .into_iter()
    .filter(|&(number, noun)| number > 0 || noun != "project")
    .map(|(number, noun)| words::counted(number, noun))
    .collect::<Vec<_>>()
    .join(" · ")
}
