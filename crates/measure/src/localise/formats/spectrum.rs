//! A spectrum's matrix: a row a test, a 0 or 1 for each line, then `+` if it passed or `-` if it failed.
//! Real ones run to hundreds of megabytes, so it is counted as it streams by.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use eapr_base::{Error, Result};
use eapr_tables::table::is_gzip;
use eapr_tables::{Formula, RankedLine, limits};

/// Whether the file starts as a matrix does.
pub fn is_matrix(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = path.is_file() && open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok();
    let start = start.trim_ascii_start();
    is_read
        && matches!(start, [b'0' | b'1', b' ' | b'\t', ..])
        && start.iter().take(6).all(|byte| b"01+- \t\r\n".contains(byte))
}

/// Scores `elements` by the matrix at `path`.
pub fn score_file(path: &Path, elements: Vec<RankedLine>, formula: Formula) -> Result<Vec<RankedLine>> {
    score(&path.display().to_string(), open(path).map_err(|error| Error::io(path, error))?, elements, formula)
}

/// Scores `elements` by the matrix called `name`.
pub fn score(
    name: &str,
    matrix: impl BufRead,
    mut elements: Vec<RankedLine>,
    formula: Formula,
) -> Result<Vec<RankedLine>> {
    let mut counts = SpectrumCounts::new(elements.len());
    let mut matrix = matrix.take(limits::MATRIX_BYTES);
    let misshapen = |counts: &SpectrumCounts, problem: String| {
        Error::new(format!("{name}:{}: {problem}", counts.line)).help(
            "a row has a 0 or 1 for each listed line, then + or -; take the matrix and the list from the same run",
        )
    };
    loop {
        let bytes = matrix.fill_buf().map_err(|error| Error::io(name, error))?;
        let length = bytes.len();
        if length == 0 {
            break;
        }
        bytes.iter().try_for_each(|&byte| counts.take(byte)).map_err(|problem| misshapen(&counts, problem))?;
        matrix.consume(length);
    }
    if matrix.limit() == 0 {
        return Err(Error::new(format!(
            "{name} is over the limit of {} for a matrix",
            limits::mebibytes(limits::MATRIX_BYTES)
        ))
        .help("give the tool's ranking instead"));
    }
    counts.take(b'\n').map_err(|problem| misshapen(&counts, problem))?;
    if counts.failed == 0 {
        return Err(Error::new(format!("{name} has no failing test, so no line is suspicious"))
            .help("record the spectrum on the buggy program, with its failing tests"));
    }
    for (element, [ef, ep]) in elements.iter_mut().zip(counts.ran) {
        element.score = Some(formula.score(ef, ep, counts.failed, counts.passed));
    }
    Ok(elements)
}

/// The file's bytes, unpacked and without a byte-order mark.
fn open(path: &Path) -> io::Result<Box<dyn BufRead>> {
    let mut file = BufReader::new(File::open(path)?);
    let mut reader: Box<dyn BufRead> = match is_gzip(file.fill_buf()?) {
        true => Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(file))),
        false => Box::new(file),
    };
    let mark = "\u{feff}".as_bytes();
    if reader.fill_buf()?.starts_with(mark) {
        reader.consume(mark.len());
    }
    Ok(reader)
}

struct SpectrumCounts {
    /// For each element, the failing and the passing tests that ran it.
    ran: Vec<[u32; 2]>,
    failed: u32,
    passed: u32,
    line: u64,
    previous: u8,
    /// The width of the row so far, and the elements that it ran.
    width: usize,
    row: Vec<usize>,
}

impl SpectrumCounts {
    fn new(elements: usize) -> Self {
        Self { ran: vec![[0; 2]; elements], failed: 0, passed: 0, line: 1, previous: b'\n', width: 0, row: Vec::new() }
    }

    fn take(&mut self, byte: u8) -> Result<(), String> {
        let previous = std::mem::replace(&mut self.previous, byte);
        match byte {
            b' ' | b'\t' => {}
            b'0' | b'1' if !previous.is_ascii_digit() => {
                if byte == b'1' && self.width < self.ran.len() {
                    self.row.push(self.width);
                }
                self.width += 1;
            }
            b'+' | b'-' if self.width == self.ran.len() => {
                *if byte == b'-' { &mut self.failed } else { &mut self.passed } += 1;
                self.row.drain(..).for_each(|element| self.ran[element][usize::from(byte == b'+')] += 1);
                self.width = 0;
            }
            b'+' | b'-' => {
                return Err(format!("the row has {} columns, but {} lines are listed", self.width, self.ran.len()));
            }
            b'\n' | b'\r' if self.width > 0 => return Err("the row does not end in + or -".to_owned()),
            b'\n' | b'\r' => self.line += u64::from((previous, byte) != (b'\r', b'\n')),
            _ => return Err(format!("column {} is not 0 or 1", self.width + usize::from(!previous.is_ascii_digit()))),
        }
        Ok(())
    }
}
