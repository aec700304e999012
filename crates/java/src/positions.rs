//! The way back from mended text to the lines and bytes of the file as it was saved.

use std::ops::Range;

#[derive(Default)]
pub struct Positions {
    /// From the text with its Unicode escapes translated, to the original.
    pub unescaping: Shifts,
    /// From the mended text to the unescaped one.
    pub mending: Shifts,
    /// Where each line of the original starts.
    pub line_starts: Vec<u32>,
    /// The line breaks of the mended text, which stand for runs of space and comments.
    pub breaks: Vec<u32>,
    pub mended_length: u32,
}

/// Pairs of offsets, new and old. The texts run in step from each pair to the next.
#[derive(Default)]
pub struct Shifts(Vec<(u32, u32)>);

impl Shifts {
    pub fn push(&mut self, new: usize, old: usize) {
        let (last_new, last_old) = self.0.last().copied().unwrap_or_default();
        if new - last_new as usize != old - last_old as usize {
            self.0.push((new as u32, old as u32));
        }
    }

    fn old(&self, offset: u32) -> u32 {
        match self.0.partition_point(|shift| shift.0 <= offset).checked_sub(1) {
            Some(index) => self.0[index].1 + (offset - self.0[index].0),
            None => offset,
        }
    }

    /// The first new offset that comes from `offset` or later.
    fn new_from(&self, offset: u32) -> u32 {
        let next = self.0.partition_point(|shift| shift.1 <= offset);
        let (new, old) = next.checked_sub(1).map_or((0, 0), |index| self.0[index]);
        (new + (offset - old)).min(self.0.get(next).map_or(u32::MAX, |shift| shift.0))
    }
}

impl Positions {
    pub fn original(&self, mended: Range<u32>) -> Range<usize> {
        let back = |offset: u32| self.unescaping.old(self.mending.old(offset.min(self.mended_length))) as usize;
        back(mended.start)..back(mended.end)
    }

    pub fn line(&self, original: usize) -> u32 {
        self.line_starts.partition_point(|&start| start as usize <= original).max(1) as u32
    }

    pub fn lines(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// The part of the mended text that comes from a line.
    pub fn code_on(&self, line: u32) -> Option<Range<u32>> {
        let forth = |&start: &u32| self.mending.new_from(self.unescaping.new_from(start)).min(self.mended_length);
        let start = self.line_starts.get(line.checked_sub(1)? as usize).map(forth)?;
        Some(start..self.line_starts.get(line as usize).map_or(self.mended_length, forth))
    }

    pub fn has_code(&self, line: u32) -> bool {
        self.code_on(line).is_some_and(|mut code| code.any(|offset| self.breaks.binary_search(&offset).is_err()))
    }

    pub fn weight(&self) -> usize {
        8 * (self.unescaping.0.capacity() + self.mending.0.capacity())
            + 4 * (self.line_starts.capacity() + self.breaks.capacity())
    }
}

/// A line ends with LF, CRLF or CR.
pub fn line_starts(text: &str) -> Vec<u32> {
    let mut starts = vec![0];
    if text.contains('\r') {
        let bytes = text.as_bytes();
        let ends_line = |at: usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        starts.extend((0..bytes.len()).filter(|&at| ends_line(at)).map(|at| at as u32 + 1));
    } else {
        starts.extend(text.match_indices('\n').map(|(at, _)| at as u32 + 1));
    }
    if starts.last() == Some(&(text.len() as u32)) {
        starts.pop();
    }
    starts
}
