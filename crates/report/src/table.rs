//! A table, as the page shows it and as CSV and LaTeX files for a paper.

use eapr_tables::csv_out::CsvWriter;

use super::words;

pub struct Table {
    /// The file's name under `tables/`, and its anchor in the page.
    pub id: &'static str,
    pub title: String,
    pub caption: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// Whether the page hides it until asked.
    pub folded: bool,
}

#[derive(Clone)]
pub enum Cell {
    Text(String),
    /// The exact value, for CSV, and how people read it.
    Number(f64, String),
    Missing,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn count(count: usize) -> Self {
        Self::Number(count as f64, words::count(count))
    }

    pub fn number(value: impl Into<Option<f64>>) -> Self {
        Self::shown_by(value.into(), words::number)
    }

    pub fn decimal(value: impl Into<Option<f64>>, places: usize) -> Self {
        Self::shown_by(value.into(), |value| words::decimal(value, places))
    }

    pub fn percent(share: impl Into<Option<f64>>) -> Self {
        Self::shown_by(share.into(), words::percent)
    }

    fn shown_by(value: Option<f64>, show: impl Fn(f64) -> String) -> Self {
        value.filter(|value| value.is_finite()).map_or(Self::Missing, |value| Self::Number(value, show(value)))
    }

    pub fn shown(&self) -> &str {
        match self {
            Self::Text(text) | Self::Number(_, text) => text,
            Self::Missing => "–",
        }
    }
}

impl Table {
    pub fn new(id: &'static str, title: impl Into<String>, columns: &[impl AsRef<str>]) -> Self {
        let columns = columns.iter().map(|name| name.as_ref().to_owned()).collect();
        Self { id, title: title.into(), caption: String::new(), columns, rows: Vec::new(), folded: false }
    }

    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn rows(self, rows: impl IntoIterator<Item = Vec<Cell>>) -> Self {
        Self { rows: rows.into_iter().collect(), ..self }
    }

    pub fn folded(self) -> Self {
        Self { folded: true, ..self }
    }

    /// Drops the columns that would be blank in every row.
    pub fn without_blank_columns(mut self) -> Self {
        let blank = |cell: &Cell| matches!(cell, Cell::Missing) || cell.shown().is_empty();
        for column in (0..self.columns.len()).rev() {
            if self.rows.iter().all(|row| blank(&row[column])) {
                self.columns.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        !self.rows.iter().any(|row| matches!(row[column], Cell::Text(_)))
    }

    pub fn csv(&self) -> String {
        let mut csv = CsvWriter::new(&self.columns);
        for row in &self.rows {
            for cell in row {
                match cell {
                    Cell::Text(text) => csv.text(text),
                    Cell::Number(value, _) => csv.number(*value),
                    Cell::Missing => csv.text(""),
                };
            }
            csv.end_row();
        }
        csv.finish()
    }

    /// A bare `tabular`, so that the paper supplies the float and the caption.
    pub fn latex(&self) -> String {
        let line = |cells: &mut dyn Iterator<Item = &str>| cells.map(latex).collect::<Vec<_>>().join(" & ") + " \\\\\n";
        let alignment: String =
            (0..self.columns.len()).map(|column| if self.is_numeric(column) { 'r' } else { 'l' }).collect();
        let header = line(&mut self.columns.iter().map(String::as_str));
        let body: String = self.rows.iter().map(|row| line(&mut row.iter().map(Cell::shown))).collect();
        format!(
            "% {}. Needs \\usepackage{{booktabs}}.\n\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{header}\\midrule\n\
             {body}\\bottomrule\n\\end{{tabular}}\n",
            latex(&self.title)
        )
    }
}

/// Text that LaTeX prints as it stands.
fn latex(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        '"' => "\\texttt{\\char34}".to_owned(),
        // At a row's start, these would be read as options of the rule or line break before it.
        '[' | '*' | '(' => format!("{{{letter}}}"),
        '−' => "$-$".to_owned(),
        '–' => "--".to_owned(),
        '²' => "$^2$".to_owned(),
        _ if letter.is_control() => " ".to_owned(),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_numbers_stay_exact() {
        let rows =
            [vec![Cell::text("=1+1"), Cell::percent(0.12345)], vec![Cell::text("[a_b] 5% \\x\n"), Cell::Missing]];
        let table = Table::new("test", "Test", &["Tool", "Share"]).rows(rows);
        assert_eq!(table.csv(), "Tool,Share\n'=1+1,0.12345\n\"[a_b] 5% \\x\n\",\n");
        assert!(table.latex().contains("{lr}\n\\toprule\nTool & Share \\\\\n\\midrule\n=1+1 & 12\\% \\\\\n"));
        assert!(table.latex().contains("{[}a\\_b] 5\\% \\textbackslash{}x  & -- \\\\\n"));
    }
}
