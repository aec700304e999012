//! A table for a paper.

use super::cell::Cell;

/// A bare `tabular`, so that the paper supplies the float and the caption.
pub fn latex(title: &str, columns: &[String], rows: &[Vec<Cell>]) -> String {
    let line = |cells: Vec<String>| cells.iter().map(|cell| escaped(cell)).collect::<Vec<_>>().join(" & ") + " \\\\\n";
    let alignment: String =
        (0..columns.len()).map(|column| if Cell::are_numbers(rows, column) { 'r' } else { 'l' }).collect();
    let header = line(columns.to_vec());
    let body: String = rows.iter().map(|row| line(row.iter().map(Cell::shown).collect())).collect();
    format!(
        "% {}. Needs \\usepackage{{booktabs}}.\n\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{header}\\midrule\n\
         {body}\\bottomrule\n\\end{{tabular}}\n",
        escaped(title)
    )
}

/// Text that LaTeX prints as it stands.
fn escaped(text: &str) -> String {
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
