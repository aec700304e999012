//! One answer, apart from the report.

use eapr_base::{Error, Result, near_or_all};
use eapr_study::pipeline::PaperWidth;
use serde_json::Value;

use crate::block::{Account, Block};
use crate::paper::Paper;
use crate::table::ReportTable;

pub struct Excerpt {
    pub json: Value,
    pub(crate) blocks: Vec<Block>,
}

impl Excerpt {
    /// The sentences, and the tables that the report shows unasked.
    pub fn text(&self) -> String {
        let paragraph = |block: &Block| match block {
            Block::Paragraph(text) | Block::Warning(text) => Some(format!("{text}\n")),
            Block::Account(Account { summary, remarks }) => {
                let lines = remarks.iter().map(|remark| {
                    let heading =
                        if remark.heading.is_empty() { String::new() } else { format!("\n{}\n", remark.heading) };
                    let aside = if remark.aside.is_empty() { String::new() } else { format!("    {}\n", remark.aside) };
                    format!("{heading}  {}\n{aside}", remark.text)
                });
                Some(format!("{summary}\n{}", String::from_iter(lines)))
            }
            Block::Table(table) if !table.folded && !table.rows.is_empty() => Some(table.text()),
            Block::Table(_) | Block::Figure(_) => None,
        };
        Vec::from_iter(self.blocks.iter().filter_map(paragraph)).join("\n")
    }

    /// The table called `name`, or else the first.
    pub fn table(&self, name: Option<&str>) -> Result<&ReportTable> {
        let tables =
            || self.blocks.iter().filter_map(|block| if let Block::Table(it) = block { Some(it) } else { None });
        tables().find(|table| name.is_none_or(|name| name == table.id)).ok_or_else(|| {
            let (name, known) = (name.unwrap_or_default(), Vec::from_iter(tables().map(|table| table.id)));
            Error::new(format!("this answer has no table `{name}`")).help(near_or_all(name, &known))
        })
    }

    /// Its figure as SVG and as PDF, if it has anything to show.
    pub fn figure(&self, width: &PaperWidth) -> Option<(String, Vec<u8>)> {
        self.blocks.iter().find_map(|block| match block {
            Block::Figure(figure) if !figure.panels.is_empty() => {
                let sheet = figure.sheet(Paper::new(width));
                Some((sheet.svg(), sheet.pdf()))
            }
            _ => None,
        })
    }
}
