//! Unified diffs as tools really write them: among other output, with any line ends.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, PartialEq)]
pub struct FileDiff<'a> {
    /// `None` for `/dev/null`.
    pub old_path: Option<&'a str>,
    pub new_path: Option<&'a str>,
    pub hunks: Vec<Hunk<'a>>,
}

#[derive(Debug, PartialEq)]
pub struct Hunk<'a> {
    pub header: &'a str,
    /// How many lines of the old file it claims come before it.
    start: usize,
    lines: Vec<(LineChange, &'a str)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum LineChange {
    Kept,
    Removed,
    Added,
}

pub fn parse(text: &str) -> Vec<FileDiff<'_>> {
    static HEADER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@").unwrap());
    let mut files: Vec<FileDiff> = Vec::new();
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some((old, new)) = line.strip_prefix("--- ").zip(lines.peek().and_then(|next| next.strip_prefix("+++ ")))
        {
            files.push(FileDiff { old_path: path(old), new_path: path(new), hunks: Vec::new() });
        } else if let Some((header, file)) = HEADER.captures(line).zip(files.last_mut()) {
            let number = |group| header.get(group).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(1usize);
            let (mut old_left, mut new_left) = (number(2), number(3));
            let start = number(1).saturating_sub(usize::from(old_left > 0));
            let mut hunk = Hunk { header: &line[..header[0].len()], start, lines: Vec::new() };
            // An editor may have trimmed the space that opens a blank line.
            let is_body = |line: &&str| line.is_empty() || line.starts_with([' ', '-', '+', '\\']);
            while let Some(line) = lines.next_if(|line| old_left + new_left > 0 && is_body(line)) {
                let change = match line.chars().next() {
                    Some('\\') => continue,
                    Some('-') => LineChange::Removed,
                    Some('+') => LineChange::Added,
                    _ => LineChange::Kept,
                };
                old_left = old_left.saturating_sub(usize::from(change != LineChange::Added));
                new_left = new_left.saturating_sub(usize::from(change != LineChange::Removed));
                hunk.lines.push((change, line.get(1..).unwrap_or("")));
            }
            file.hunks.push(hunk);
        }
    }
    files.retain(|file| !file.hunks.is_empty());
    files
}

/// A header's path, without the date that may follow it.
fn path(header: &str) -> Option<&str> {
    let end = header.find('\t').or_else(|| header.rfind(".java ").map(|at| at + ".java".len()));
    Some(header[..end.unwrap_or(header.len())].trim().trim_matches('"')).filter(|path| *path != "/dev/null")
}

impl<'a> FileDiff<'a> {
    /// The new text, or the first hunk that fits nowhere. A hunk may have moved, and its spacing may differ.
    pub fn apply(&self, old: &str) -> Result<String, &Hunk<'a>> {
        let lines: Vec<_> = old.split_inclusive('\n').collect();
        let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut new, mut next) = (String::new(), 0);
        for hunk in &self.hunks {
            let start = hunk.find(&lines, next).ok_or(hunk)?;
            new.extend(lines[next..start].iter().copied());
            next = start;
            for &(change, text) in &hunk.lines {
                if change != LineChange::Removed && !new.is_empty() && !new.ends_with('\n') {
                    new += line_end;
                }
                match change {
                    LineChange::Kept => new += lines[next],
                    LineChange::Added => new.extend([text, line_end]),
                    LineChange::Removed => {}
                }
                next += usize::from(change != LineChange::Added);
            }
        }
        new.extend(lines[next..].iter().copied());
        Ok(new)
    }
}

impl Hunk<'_> {
    /// The matching place at or after `from` that is nearest to the one that the header gives.
    fn find(&self, lines: &[&str], from: usize) -> Option<usize> {
        let old: Vec<_> =
            self.lines.iter().filter(|(change, _)| *change != LineChange::Added).map(|(_, text)| text).collect();
        let words = |line| str::trim_start_matches(line, '\u{feff}').split_whitespace();
        let fits = |start: &usize| old.iter().zip(&lines[*start..]).all(|(a, b)| words(a).eq(words(b)));
        (from..=lines.len().checked_sub(old.len())?).filter(fits).min_by_key(|start| start.abs_diff(self.start))
    }
}

/// A diff that `git apply` takes. `old_bytes` are what `old` was decoded from: lines that are kept or removed are
/// quoted from them, and new ones are written by `encode`.
pub fn write(path: &str, old_bytes: Option<&[u8]>, old: &str, new: &str, encode: impl Fn(&str) -> Vec<u8>) -> Vec<u8> {
    const CONTEXT: usize = 3;
    let (old_lines, new_lines): (Vec<_>, Vec<_>) =
        (old.split_inclusive('\n').collect(), new.split_inclusive('\n').collect());
    let raw: Vec<_> = old_bytes.unwrap_or_default().split_inclusive(|&byte| byte == b'\n').collect();
    let quoted = |line: usize| raw.get(line).copied().unwrap_or(old_lines[line].as_bytes()).to_vec();
    // A tab shows where a name with spaces ends.
    let tab = if path.contains(' ') { "\t" } else { "" };
    let from = old_bytes.map_or("/dev/null".into(), |_| format!("a/{path}{tab}"));
    let mut diff = format!("--- {from}\n+++ b/{path}{tab}\n").into_bytes();
    let changes = similar::capture_diff_slices(similar::Algorithm::Myers, &old_lines, &new_lines);
    for group in similar::group_diff_ops(changes, CONTEXT) {
        diff.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&group)).bytes());
        for (tag, olds, news) in group.iter().map(similar::DiffOp::as_tag_tuple) {
            let kept = tag == similar::DiffTag::Equal;
            let olds = olds.map(|line| (if kept { b' ' } else { b'-' }, quoted(line)));
            for (sign, line) in olds.chain(news.filter(|_| !kept).map(|line| (b'+', encode(new_lines[line])))) {
                diff.push(sign);
                diff.extend(&line);
                if !line.ends_with(b"\n") {
                    diff.extend(b"\n\\ No newline at end of file\n");
                }
            }
        }
    }
    diff
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_moved_hunk_with_other_line_ends_and_spacing_applies() {
        let diff = "log line\r\n--- /tmp/x/A.java\t2018-11-28\r\n+++ A.java 2018\r\n@@ -1,3 +1,3 @@\r\n a\r\n\r\n-  b\r\n+c\r\n-- \r\n";
        let files = parse(diff);
        assert_eq!((files[0].old_path, files[0].new_path), (Some("/tmp/x/A.java"), Some("A.java")));
        assert_eq!(files[0].apply("new\na\n\n\tb\nz"), Ok("new\na\n\nc\nz".into()));
        assert_eq!(files[0].apply("a\n\nother\n").unwrap_err().header, "@@ -1,3 +1,3 @@");
    }

    #[test]
    fn kept_lines_are_quoted_in_the_files_own_bytes() {
        let diff = write("A.java", Some(b"// \xe9\r\nx"), "// \u{fffd}\r\nx", "// \u{fffd}\r\ny", |line| line.into());
        let no_newline = "\n\\ No newline at end of file\n";
        let expected = [
            b"--- a/A.java\n+++ b/A.java\n@@ -1,2 +1,2 @@\n // \xe9\r\n",
            format!("-x{no_newline}+y{no_newline}").as_bytes(),
        ]
        .concat();
        assert_eq!(diff, expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_written_diff_applies(old in "([ab-]{0,2}\n){0,20}", new in "([ab+]{0,2}\n){0,20}") {
            let diff = String::from_utf8(write("A.java", Some(old.as_bytes()), &old, &new, |line| line.into())).unwrap();
            let applied = parse(&diff).first().map_or(old.clone(), |file| file.apply(&old).unwrap());
            prop_assert_eq!(applied, new);
        }
    }
}
