//! Tables saved as xlsx. Cells are streamed, since a sheet with one far cell is huge as a rectangle.

use std::io::{Cursor, Read};

use calamine::{Data, Reader, Xlsx};
use eapr_base::{Error, Result};

use super::grid::Grid;
use super::{TableShape, quoted};
use crate::limits;

/// Excel's own limit.
const COLUMNS: usize = 16_384;

/// Whether `bytes` start as a zip archive or an old binary Office file does.
pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0])
}

/// The cells of the one sheet that has a header of this shape, and the index of that header.
pub fn read(name: &str, bytes: &[u8], shape: &TableShape, warnings: &mut Vec<String>) -> Result<(Grid, usize)> {
    check_size(name, bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|cause| unreadable(name, cause))?;
    let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet);
    let sheets: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();

    let (mut headed, mut first_line) = (Vec::new(), None);
    for sheet in &sheets {
        let grid = read_sheet(name, &mut workbook, sheet)?;
        if first_line.is_none() && grid.rows() > 0 {
            first_line = Some(grid.cells(0).collect::<Vec<_>>().join(","));
        }
        headed.extend(shape.header_in(&grid).map(|(header, names)| (quoted(sheet), grid, header, names)));
    }
    headed.sort_by_key(|(_, grid, header, names)| std::cmp::Reverse((grid.rows() > header + 1, *names)));
    let mut headed = headed.into_iter();
    let (sheet, grid, header, most) = headed.next().ok_or_else(|| shape.no_header(name, first_line.as_deref()))?;
    for (rival, _, _, names) in headed.filter(|(_, grid, header, _)| grid.rows() > header + 1) {
        // A sheet that shares only the key is most likely another kind of table about the same bugs.
        if names > 1 || names == most {
            return Err(Error::new(format!("{name}: the sheets {sheet} and {rival} both look like {}", shape.kind))
                .help("put all the rows on one sheet, or save each sheet as CSV"));
        }
        warnings.push(format!("{name}: the sheet {sheet} is read as {}, and not the sheet {rival}", shape.kind));
    }
    Ok((grid, header))
}

fn read_sheet(name: &str, workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<Grid> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|cause| unreadable(name, cause))?;
    let mut grid = Grid::new(None);
    let (mut line, mut row) = (0, Vec::<String>::new());
    while let Some(cell) = cells.next_cell().map_err(|cause| unreadable(name, cause))? {
        let (index, column) = (cell.get_position().0, cell.get_position().1 as usize);
        if index.saturating_add(1) != line {
            grid.push(name, line, row.iter().map(String::as_str))?;
            row.clear();
            line = index.saturating_add(1);
        }
        let text = spell(cell.get_value().clone().into());
        if !text.is_empty() && column < COLUMNS {
            row.resize(row.len().max(column + 1), String::new());
            row[column] = text;
        }
    }
    grid.push(name, line, row.iter().map(String::as_str))?;
    Ok(grid)
}

/// A cell as the sheet shows it. Dates stay dates, so that a `3/10` that Excel turned into one is no number.
fn spell(cell: Data) -> String {
    match cell {
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let milliseconds = (time.as_f64() * 86_400_000.0).round() as u64;
            let (minutes, seconds) = (milliseconds / 60_000, (milliseconds % 60_000) as f64 / 1000.0);
            format!("{}:{:02}:{seconds:06.3}", minutes / 60, minutes % 60)
        }
        Data::DateTime(date) if date.as_f64() < 3e6 => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        other => other.to_string(),
    }
}

/// Unpacks every part once, to nowhere, since the sizes that an archive declares may be false.
fn check_size(name: &str, bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|cause| unreadable(name, cause))?;
    let mut size = 0;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|cause| unreadable(name, cause))?;
        let mut part = part.take(limits::TABLE_BYTES + 1 - size);
        size += std::io::copy(&mut part, &mut std::io::sink()).map_err(|cause| unreadable(name, cause))?;
        if size > limits::TABLE_BYTES {
            return Err(limits::too_large(name));
        }
    }
    Ok(())
}

fn unreadable(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("{name} cannot be read as an xlsx workbook: {cause}"))
        .help("save it as xlsx with no password, or as CSV; eapr reads neither xls nor ods")
}
