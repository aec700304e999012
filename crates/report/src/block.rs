//! What a page and a command's answer are both made of.

use serde::Serialize;

use super::figure::Figure;
use super::table::ReportTable;

pub enum Block {
    Paragraph(String),
    /// Something that a reader must not miss.
    Warning(String),
    Account(Account),
    Figure(Figure),
    Table(ReportTable),
}

/// A summary, and what the page shows under it when asked.
#[derive(Serialize)]
pub struct Account {
    pub summary: String,
    pub remarks: Vec<Remark>,
}

/// A sentence or two of an explanation or a comparison.
#[derive(Clone, Default, Serialize)]
pub struct Remark {
    /// Empty unless it starts a new topic.
    pub heading: &'static str,
    pub text: String,
    /// Small print, or empty.
    pub aside: String,
    /// The id of the feature that it is about.
    pub feature: Option<String>,
}

impl Remark {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// `remarks`, with a heading over the first.
pub fn under(heading: &'static str, remarks: impl IntoIterator<Item = Remark>) -> Vec<Remark> {
    let mut remarks = Vec::from_iter(remarks);
    remarks.iter_mut().take(1).for_each(|first| first.heading = heading);
    remarks
}
