//! A table for a paper, fitted to its page. It needs only the package booktabs.
//!
//! A table that is too large as it stands is set smaller, and its headings and long text wrap. If it is still too wide,
//! its last columns go into a second table below it; if too long, into parts of a page each.

use std::ops::Range;

use super::cell::Cell;
use super::latex_text::{escaped, unbroken_width, width, wrappable};

/// Type sizes and the gaps beside a column, in points: of a paper's own text at the most, and of a fitted table.
const OWN: Type = Type { size: 11.0, gap: 6.0 };
const SMALL: Type = Type { size: 8.0, gap: 3.0 };
const TIGHT: Type = Type { size: 8.0, gap: 1.8 };
/// How many lines of each a page takes, with room for a caption.
const OWN_LINES: usize = 36;
const SMALL_LINES: usize = 50;
/// Text is wrapped no narrower than this many ems, unless the second spares the table from being split.
const TEXT_WIDTHS: [f64; 2] = [12.0, 7.0];
/// It does nothing unless the paper defines it, as docs/report.md shows.
const PAGE_BREAK: &str = "\\csname eaprbreak\\endcsname\\par\n";

#[derive(Clone, Copy)]
struct Type {
    size: f64,
    gap: f64,
}

/// Its widths are in ems.
#[derive(Clone, Copy)]
struct Column {
    place: usize,
    is_numeric: bool,
    /// With nothing wrapped.
    natural: f64,
    /// Of its widest cell, the heading aside.
    cells: f64,
    width: f64,
}

/// With no float, so that the paper supplies that and the caption. `room` is the width, in points.
pub fn latex(title: &str, columns: &[String], rows: &[Vec<Cell>], room: f64) -> String {
    let mut headings = columns.to_vec();
    let mut shown: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(Cell::shown).collect()).collect();
    let [loose, tight] = TEXT_WIDTHS.map(|text_width| {
        let column = |place| Column::narrowest(place, &headings, &shown, Cell::are_numbers(rows, place), text_width);
        Vec::from_iter((0..columns.len()).map(column))
    });
    let comment = format!("% {}. Needs \\usepackage{{booktabs}}.\n", escaped(title));
    let natural = Vec::from_iter(loose.iter().map(|column| Column { width: column.natural, ..*column }));
    if OWN.points(&natural) + 2.0 * OWN.gap <= room && rows.len() <= OWN_LINES {
        return comment + &tabular(&natural, &headings, &shown, "");
    }
    let whole =
        [(SMALL, &loose), (SMALL, &tight), (TIGHT, &tight)].into_iter().find(|(kind, all)| kind.points(all) <= room);
    let (kind, bands) =
        match (whole, tight.split_at(tight.iter().take_while(|column| !column.is_numeric).count().max(1))) {
            (Some((kind, all)), _) => (kind, vec![all.clone()]),
            (None, (names, rest)) if SMALL.points(names) <= 0.6 * room => (SMALL, bands(names, rest, room)),
            // The names would leave no room beside them, so numbers tell the rows apart.
            (None, _) => {
                headings.push("Row".to_owned());
                shown.iter_mut().zip(1..).for_each(|(row, number): (_, usize)| row.push(number.to_string()));
                (SMALL, bands(&[Column::narrowest(columns.len(), &headings, &shown, true, 0.0)], &tight, room))
            }
        };
    let (mut text, mut lines_on_page) = (comment, 0);
    for mut band in bands {
        kind.widen(&mut band, room, |column| column.cells);
        kind.widen(&mut band, room, |column| column.natural);
        let heading = lines(&band, &headings) + 2;
        for part in parts(&band, &shown, SMALL_LINES.saturating_sub(heading)) {
            let height = heading + shown[part.clone()].iter().map(|row| lines(&band, row)).sum::<usize>();
            if lines_on_page + height > SMALL_LINES && lines_on_page > 0 {
                (text, lines_on_page) = (text + PAGE_BREAK, 0);
            } else if lines_on_page > 0 {
                text += "\\par\\medskip\n";
            }
            lines_on_page += height;
            text += &format!(
                "\\noindent{{\\fontsize{{{}}}{{9.5}}\\selectfont\\setlength{{\\tabcolsep}}{{{}pt}}%\n{}}}\n",
                kind.size,
                kind.gap,
                tabular(&band, &headings, &shown[part], "@{}").trim_end()
            );
        }
    }
    text
}

impl Type {
    fn points(&self, columns: &[Column]) -> f64 {
        columns.iter().map(|column| self.size * column.width + 2.0 * self.gap).sum::<f64>() - 2.0 * self.gap
    }

    /// Shares the spare room among the columns that are narrower than `wanted`, the most modest first.
    fn widen(&self, band: &mut [Column], room: f64, wanted: fn(&Column) -> f64) {
        let lack = |column: &Column| (wanted(column) - column.width).max(0.0);
        let mut order = Vec::from_iter((0..band.len()).filter(|&at| lack(&band[at]) > 0.0));
        order.sort_by(|&a, &b| lack(&band[a]).total_cmp(&lack(&band[b])));
        for (done, &at) in order.iter().enumerate() {
            let spare = (room - self.points(band)).max(0.0) / self.size;
            band[at].width = wanted(&band[at]).min(band[at].width + spare / (order.len() - done) as f64);
        }
    }
}

impl Column {
    fn narrowest(place: usize, headings: &[String], rows: &[Vec<String>], is_numeric: bool, text_width: f64) -> Self {
        let (cells, heading) = (rows.iter().map(|row| width(&row[place])).fold(0.0, f64::max), &headings[place]);
        let of_cells = if is_numeric { cells } else { cells.min(text_width) };
        Self {
            place,
            is_numeric,
            natural: cells.max(width(heading)),
            cells,
            width: of_cells.max(unbroken_width(heading)),
        }
    }
}

/// The fewest sets of columns that each fit in `room`, about equally full. Each starts with `names`.
fn bands(names: &[Column], rest: &[Column], room: f64) -> Vec<Vec<Column>> {
    let fill = |limit: f64| {
        let mut bands = vec![names.to_vec()];
        for column in rest {
            let last = bands.last_mut().expect("there is a first band");
            if last.len() > names.len() && SMALL.points(&[last, &[*column][..]].concat()) > limit {
                bands.push([names, &[*column]].concat());
            } else {
                last.push(*column);
            }
        }
        bands
    };
    let fewest = fill(room).len();
    (10..20)
        .map(|step| fill(room * f64::from(step) / 20.0))
        .find(|bands| bands.len() == fewest)
        .unwrap_or_else(|| fill(room))
}

/// About how many lines a row takes.
fn lines(band: &[Column], row: &[String]) -> usize {
    let of_cell = |column: &Column| match width(&row[column.place]) / column.width {
        filled if filled > 1.0 => (1.1 * filled).ceil() as usize,
        _ => 1,
    };
    band.iter().map(of_cell).max().unwrap_or(1)
}

/// Runs of rows that take at most `most` lines.
fn parts(band: &[Column], rows: &[Vec<String>], most: usize) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut taken) = (Vec::new(), 0, 0);
    for (place, row) in rows.iter().enumerate() {
        if taken > 0 && taken + lines(band, row) > most {
            parts.push(start..place);
            (start, taken) = (place, 0);
        }
        taken += lines(band, row);
    }
    parts.push(start..rows.len());
    parts
}

/// `edge` goes before the first column and after the last.
fn tabular(band: &[Column], headings: &[String], rows: &[Vec<String>], edge: &str) -> String {
    let line = |row: &[String], anchor: char| {
        let cell = |column: &Column| match &row[column.place] {
            text if width(text) <= column.width => escaped(text),
            text => format!(
                "\\parbox[{anchor}]{{{:.1}pt}}{{\\ragged{}\\strut {}\\strut}}",
                (10.0 * SMALL.size * column.width).floor() / 10.0,
                if column.is_numeric { "left" } else { "right" },
                wrappable(text, column.width),
            ),
        };
        band.iter().map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n"
    };
    let alignment: String = band.iter().map(|column| if column.is_numeric { 'r' } else { 'l' }).collect();
    let body: String = rows.iter().map(|row| line(row, 't')).collect();
    format!(
        "\\begin{{tabular}}{{{edge}{alignment}{edge}}}\n\\toprule\n{}\\midrule\n{body}\\bottomrule\n\\end{{tabular}}\n",
        line(headings, 'b')
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_that_is_split_keeps_every_cell_once_beside_the_name_of_its_row() {
        let columns = Vec::from_iter((0..14).map(|column| format!("heading {column}")));
        let row = |row: usize| {
            let numbers = (1..14).map(|column| Cell::decimal((100 * row + column) as f64, 1));
            [Cell::text(format!("row{row}"))].into_iter().chain(numbers).collect()
        };
        let text = latex("Title", &columns, &Vec::from_iter((0..70).map(row)), 228.0);
        assert!(text.contains(PAGE_BREAK));
        for (row, column) in (0..70).flat_map(|row| (1..14).map(move |column| (row, column))) {
            let cell = format!("& {}.0 ", 100 * row + column);
            let holders = Vec::from_iter(text.lines().filter(|line| line.contains(&cell)));
            assert!(holders.len() == 1 && holders[0].starts_with(&format!("row{row} &")), "{holders:?}");
        }
    }
}
