//! A finished study as HTML, SVG and tables.
//!
//! Each file under `sections` turns one part of the results into sentences, figures and tables. Those become both the
//! page and the files for a paper. Those under `answers` also serve a command.

pub mod answers;
mod block;
mod cost;
mod draw;
mod explorer;
mod figure;
mod findings;
mod meaning;
mod page;
mod paper;
mod recommendation;
mod sections;
mod sweep;
mod table;
mod terms;
mod words;

use std::collections::BTreeSet;

use eapr_base::{Error, Result, near_or_all};
use eapr_study::Finished;
use eapr_study::outputs::OutputFile;

use self::block::Block;
use self::page::Page;
use self::paper::Paper;
pub use self::recommendation::recommendation;
pub use self::sweep::{SweepPoint, sweep};
pub use self::table::ReportTable;

/// `report.html`, `figures/` and `tables/`.
pub fn render(study: &Finished) -> Result<Vec<OutputFile>> {
    let prices = sections::prices::of(study);
    let explained = answers::explanation::explain(study, &Vec::from_iter(0..study.data.tools.len()));
    let (explorer, sections) =
        rayon::join(|| explorer::explorer(study, &explained), || sections::sections(study, &prices, &explained));
    let page = Page {
        title: "Where each repair tool works".to_owned(),
        subtitle: subtitle(study),
        findings: findings::findings(study, &prices),
        terms: terms::terms(study),
        explorer: Some(explorer),
        sections,
    };
    let mut files = vec![OutputFile::new("report.html", page.html(&study.provenance.eapr_version)?)];
    let (params, mut tables) = (&study.pipeline.report, Vec::new());
    for block in page.sections.iter().flat_map(|section| &section.blocks) {
        match block {
            Block::Figure(figure) => {
                let sheet = figure.sheet(Paper::of(study));
                files.push(OutputFile::new(format!("figures/{}.svg", figure.id), sheet.svg()));
                files.push(OutputFile::new(format!("figures/{}.pdf", figure.id), sheet.pdf()));
            }
            Block::Table(table) => {
                files.push(OutputFile::new(format!("tables/{}.csv", table.id), table.csv()));
                let chosen = table.with_columns(params.columns.get(table.id).map_or(&[], Vec::as_slice))?;
                files.push(OutputFile::new(format!("tables/{}.tex", table.id), chosen.latex(&params.width)));
                tables.push(table.id);
            }
            Block::Paragraph(_) | Block::Warning(_) | Block::Account(_) => {}
        }
    }
    // A run that stops early has not made every table yet.
    match params.columns.keys().find(|name| !tables.contains(&name.as_str()) && study.trained.is_some()) {
        Some(name) => Err(Error::new(format!("`report.columns` names the table `{name}`, which the report lacks"))
            .help(near_or_all(name, &tables))),
        None => Ok(files),
    }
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
