//! A table, as the page shows it and as CSV and LaTeX files for a paper.

use eapr_base::{Error, Result, near_or_all};
use eapr_study::pipeline::PaperWidth;
use eapr_tables::write;
pub use eapr_tables::write::Cell;

#[derive(Clone)]
pub struct ReportTable {
    /// The file's name under `tables/`, and its anchor in the page.
    pub id: &'static str,
    pub title: String,
    pub caption: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Whether the page hides it until asked.
    pub folded: bool,
    /// Whether the page shows it in a box that scrolls.
    pub is_long: bool,
}

impl ReportTable {
    pub fn new(id: &'static str, title: impl Into<String>, columns: &[impl AsRef<str>]) -> Self {
        let columns = columns.iter().map(|name| name.as_ref().to_owned()).collect();
        Self {
            id,
            title: title.into(),
            caption: String::new(),
            columns,
            rows: Vec::new(),
            folded: false,
            is_long: false,
        }
    }

    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn rows(self, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self { rows: rows.into_iter().collect(), ..self }
    }

    pub fn folded(self) -> Self {
        Self { folded: true, is_long: true, ..self }
    }

    pub fn long(self) -> Self {
        Self { is_long: true, ..self }
    }

    /// Drops the columns that would be blank in every row.
    pub fn without_blank_columns(mut self) -> Self {
        let blank = |cell: &Cell| matches!(cell, Cell::Missing) || cell.shown().is_empty();
        for column in (0..self.columns.len()).rev() {
            if !self.rows.is_empty() && self.rows.iter().all(|row| blank(&row[column])) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// Only the `wanted` columns, in that order; all if there are none.
    pub fn with_columns(&self, wanted: &[String]) -> Result<Self> {
        let place = |name: &String| {
            self.columns.iter().position(|column| column.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
                let help = near_or_all(name, &Vec::from_iter(self.columns.iter().map(String::as_str)));
                Error::new(format!("the table `{}` has no column `{name}`", self.id)).help(help)
            })
        };
        let (places, mut table) = (wanted.iter().map(place).collect::<Result<Vec<_>>>()?, self.clone());
        if !places.is_empty() {
            table.columns = places.iter().map(|&place| self.columns[place].clone()).collect();
            table.rows.iter_mut().for_each(|row| *row = places.iter().map(|&place| row[place].clone()).collect());
        }
        Ok(table)
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        Cell::are_numbers(&self.rows, column)
    }

    pub fn csv(&self) -> String {
        write::csv(&self.columns, &self.rows)
    }

    pub fn latex(&self, width: &PaperWidth) -> String {
        write::latex(&self.title, &self.columns, &self.rows, width.points())
    }

    /// For a terminal, under its title and caption.
    pub fn text(&self) -> String {
        let rows = self.rows.iter().map(|row| row.iter().map(Cell::shown).collect());
        let names = (0..self.columns.len()).take_while(|&column| !self.is_numeric(column)).count();
        let heading = format!("{}. {}", self.title, self.caption);
        format!("{}\n{}", heading.trim_end(), write::aligned(&self.columns, rows, 0..names, 2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_numbers_stay_exact() {
        let rows =
            [vec![Cell::text("=1+1"), Cell::percent(0.12345)], vec![Cell::text("[a_b] 5% \\x\n"), Cell::Missing]];
        let table = ReportTable::new("test", "Test", &["Tool", "Share"]).rows(rows);
        assert_eq!(table.csv(), "Tool,Share\n'=1+1,0.12345\n\"[a_b] 5% \\x\n\",\n");
        let latex = table.latex(&eapr_study::pipeline::ReportParams::default().width);
        assert!(latex.contains("{lr}\n\\toprule\nTool & Share \\\\\n\\midrule\n=1+1 & 12\\% \\\\\n"));
        assert!(latex.contains("{[}a\\_b] 5\\% \\textbackslash{}x  & -- \\\\\n"));
    }
}
