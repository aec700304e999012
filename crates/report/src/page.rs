//! The frame that every page shares: sections of text, figures and tables, poured into the templates.

use eapr_base::{Error, Result};
use minijinja::{Environment, Value, context};

use super::block::{Account, Block, Remark};
use super::figure::Figure;
use super::table::ReportTable;

const TEMPLATES: [(&str, &str); 2] =
    [("page.html", include_str!("assets/page.html")), ("explorer.html", include_str!("assets/explorer.html"))];
/// The page shows this many rows of a table; its CSV file has them all.
const MOST_ROWS: usize = 1_000;

pub struct Page {
    pub title: String,
    pub subtitle: String,
    /// A heading and a sentence or two each.
    pub findings: Vec<(&'static str, String)>,
    /// Words, each with its meaning.
    pub terms: Vec<(&'static str, String)>,
    /// What explorer.html needs, on the page that has the interactive map. Only its figures and tables have files.
    pub explorer: Option<Value>,
    pub sections: Vec<Section>,
}

pub struct Section {
    id: &'static str,
    title: &'static str,
    pub blocks: Vec<Block>,
}

impl Section {
    pub fn new(id: &'static str, title: &'static str) -> Self {
        Self { id, title, blocks: Vec::new() }
    }

    pub fn say(&mut self, paragraph: impl Into<String>) {
        self.blocks.push(Block::Paragraph(paragraph.into()));
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.blocks.push(Block::Warning(warning.into()));
    }

    pub fn figure(&mut self, figure: Figure) {
        self.extend([Block::Figure(figure)]);
    }

    pub fn table(&mut self, table: ReportTable) {
        self.extend([Block::Table(table)]);
    }

    /// A figure with no panel is left out, and so is a table with no row.
    pub fn extend(&mut self, blocks: impl IntoIterator<Item = Block>) {
        self.blocks.extend(blocks.into_iter().filter(|block| match block {
            Block::Figure(figure) => !figure.panels.is_empty(),
            Block::Table(table) => !table.rows.is_empty(),
            _ => true,
        }));
    }
}

impl Page {
    /// The templates escape every value but those marked safe: the style, the scripts and the drawings.
    pub fn html(&self, eapr_version: &str) -> Result<String> {
        let section = |section: &Section| {
            context! { id => section.id, title => section.title, blocks => each(&section.blocks, block) }
        };
        let headed = |(heading, text): &(&str, String)| context! { heading => *heading, text => text.as_str() };
        let page = context! {
            title => self.title.as_str(),
            subtitle => self.subtitle.as_str(),
            findings => each(&self.findings, headed),
            terms => each(&self.terms, headed),
            explorer => self.explorer.clone(),
            sections => each(&self.sections, section),
            style => safe(include_str!("assets/style.css")),
            theme_script => safe(include_str!("assets/theme.js")),
            tables_script => safe(include_str!("assets/tables.js")),
            version => eapr_version,
        };
        let mut templates = Environment::new();
        (TEMPLATES.iter().try_for_each(|(name, text)| templates.add_template(name, text)))
            .and_then(|()| templates.get_template("page.html")?.render(page))
            .map_err(|cause| Error::new(format!("cannot fill in the page: {cause}")))
    }
}

pub fn safe(markup: impl Into<String>) -> Value {
    Value::from_safe_string(markup.into())
}

fn each<T>(items: impl IntoIterator<Item = T>, value: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(value).collect()
}

fn block(block: &Block) -> Value {
    match block {
        Block::Paragraph(text) => context! { kind => "paragraph", text => text.as_str() },
        Block::Warning(text) => context! { kind => "warning", text => text.as_str() },
        Block::Account(Account { summary, remarks }) => context! {
            kind => "remarks",
            summary => summary.as_str(),
            remarks => each(remarks, |Remark { heading, text, aside, .. }| {
                context! { heading => *heading, text => text.as_str(), aside => aside.as_str() }
            }),
        },
        Block::Figure(figure) => context! {
            kind => "figure",
            id => figure.id,
            title => figure.title.as_str(),
            caption => figure.caption.as_str(),
            legend => each(&figure.legend.0, |(swatch, meaning)| {
                context! { svg => safe(swatch.draw().inline_svg()), meaning => meaning.as_str() }
            }),
            panels => each(&figure.panels, |(label, drawing)| {
                context! { svg => safe(drawing.inline_svg()), label => label.as_str(), width => drawing.width as u32 }
            }),
        },
        Block::Table(table) => {
            let numeric: Vec<bool> = (0..table.columns.len()).map(|column| table.is_numeric(column)).collect();
            let cell = |(text, &numeric): (String, &bool)| context! { text => text, numeric => numeric };
            context! {
                kind => "table",
                long => table.is_long,
                id => table.id,
                title => table.title.as_str(),
                caption => table.caption.as_str(),
                folded => table.folded,
                columns => each(table.columns.iter().cloned().zip(&numeric), cell),
                rows => each(table.rows.iter().take(MOST_ROWS), |row| each(row.iter().map(|one| one.shown()).zip(&numeric), cell)),
                row_count => table.rows.len(),
            }
        }
    }
}
