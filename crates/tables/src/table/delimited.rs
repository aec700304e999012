//! Tables saved as text. The separator is the one under which the header has the names that we expect:
//! counting characters would be fooled by decimal commas and by lists inside a cell.

use std::io::Read;

use eapr_base::{Error, Result, text, unix_lines};

use super::TableShape;
use super::grid::Grid;
use crate::{limits, write};

const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

/// For a table of one column, whose cells may hold commas with no quotes, as GZoltar's signatures do.
const NO_SEPARATOR: u8 = 0x1f;

/// A last row that we add. The `csv` crate lets an open quote run to the end, and then this row goes missing.
const LAST_ROW: &str = "\n\u{4}";

/// The file's cells and the index of its header.
pub fn read(name: &str, bytes: &[u8], shape: &TableShape) -> Result<(Grid, usize)> {
    let (text, _) = text(bytes);
    let text = unix_lines(&text);
    let mut best: Option<(u8, usize, usize)> = None;
    for separator in SEPARATORS {
        let (top, _) = split(name, &text, separator, limits::TITLE_ROWS + 1)?;
        if let Some((header, names)) = shape.header_in(&top)
            && best.is_none_or(|(_, _, most)| names > most)
        {
            best = Some((if top.width(header) == 1 { NO_SEPARATOR } else { separator }, header, names));
        }
    }
    let Some((separator, header, _)) = best else {
        return Err(shape.no_header(name, text.lines().map(str::trim).find(|line| !line.is_empty())));
    };
    match split(name, &text, separator, usize::MAX)? {
        (grid, None) => Ok((grid, header)),
        (_, Some(line)) => Err(Error::new(format!("{name}:{line}: a double quote opens a cell and never closes"))
            .help("close the quote; a quote inside a quoted cell is written twice")),
    }
}

/// Up to `rows` rows, and the line of a row whose quote never closes.
fn split(name: &str, text: &str, separator: u8, rows: usize) -> Result<(Grid, Option<u32>)> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes().chain(LAST_ROW.as_bytes()));
    let mut grid = Grid::new(Some(separator));
    let mut record = csv::StringRecord::new();
    let unreadable =
        |cause| Error::new(format!("{name} cannot be read as a table: {cause}")).help("save it again as CSV");
    while grid.rows() < rows && reader.read_record(&mut record).map_err(unreadable)? {
        let (start, line) = record.position().map_or((0, 1), |at| (at.byte() as usize, at.line() as usize));
        // The reader's position is where the last row ended, before any empty lines.
        let empty_lines = text.as_bytes().iter().skip(start).take_while(|&&byte| byte == b'\n').count();
        let line = (line + empty_lines) as u32;
        if reader.position().byte() as usize == text.len() + LAST_ROW.len() {
            let is_ours = record.len() == 1 && record[0] == LAST_ROW[1..];
            return Ok((grid, (!is_ours).then_some(line)));
        }
        grid.push(name, line, record.iter().map(unwrap))?;
    }
    Ok((grid, None))
}

/// A cell without what only guards it: quotes after padding, Excel's `="007"`, or our own mark for text.
fn unwrap(cell: &str) -> &str {
    if !cell.starts_with([' ', '=', '\'']) {
        return cell;
    }
    let inside = cell.trim().trim_start_matches('=').strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|inside| !inside.contains('"')).unwrap_or_else(|| write::unguard(cell))
}
