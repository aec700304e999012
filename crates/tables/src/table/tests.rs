use std::io::Write;

use eapr_base::Result;
use proptest::prelude::*;

use super::*;
use crate::limits;
use crate::write::CsvWriter;

static SHAPE: TableShape = TableShape { kind: "a table", key: &["bug"], others: &[&["time"]], example: "bug,time" };

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<(String, Option<f64>)>> {
    let table = Table::parse("t.csv", bytes.as_ref(), &SHAPE)?;
    let (bug, times) = (table.required(&["bug"])?, table.numbers(table.required(&["time"])?));
    table.rows().map(|row| Ok((row.id(bug)?.into(), Some(times.get(row)?).filter(|time| !time.is_nan())))).collect()
}

fn clean() -> Vec<(String, Option<f64>)> {
    vec![("007".into(), Some(1234.5)), ("1e5".into(), None), ("Zoë".into(), Some(0.25))]
}

fn times(cells: &[&str]) -> Result<Vec<f64>> {
    let rows: String = cells.iter().map(|cell| format!("x;{cell}\n")).collect();
    Ok(read(format!("bug;time\n{rows}"))?.into_iter().filter_map(|(_, time)| time).collect())
}

fn error(bytes: impl AsRef<[u8]>) -> String {
    read(bytes).unwrap_err().to_string()
}

const CLEAN: &str = "bug,time\n007,1234.5\n1e5,\nZoë,0.25\n";

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let saved = [
        CLEAN,
        "\u{feff}bug,time\r\n007,1234.5\r\n1e5,NA\r\nZoë,0.25",
        "bug,time\r007,1234.5\r1e5,NaN\rZoe\u{308},25%\r",
        "sep=;\nResults, May\n;\nTime ; BUG\n1.234,5;007\n;;\nn/a;1e5\n0,25;Zoë\n",
        "# Exported: today\nBug\n\nbug\ttime\tnote\n007\t1 234,5\ta, b; c\n   \n1e5\n Zoë \t2.5E-1\t\n",
        "```csv\n\"bug\", \"time\",\n=\"007\",\"1,234.5\",\n\"1e5\", \"null\",\nZoë,０.２５,\n```\n",
        "bug,time\n007,1234.5\nbug,time\n1e5,#N/A\nZoë,.25\nTotal,1234.75\n",
    ];
    for text in saved {
        assert_eq!(read(text), Ok(clean()), "{text:?}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16), Ok(clean()));
    assert_eq!(read(gzip(CLEAN.as_bytes())), Ok(clean()));
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

/// A workbook with a sheet for each list of `(reference, text or number)`.
fn workbook(sheets: &[&[(&str, &str)]]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let mut part = |name: &str, xml: String| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let each = |item: &dyn Fn(usize) -> String| (1..=sheets.len()).map(item).collect::<String>();
    let relation =
        |n, kind, target: &str| format!(r#"<Relationship Id="rId{n}" Type="{RELATIONS}/{kind}" Target="{target}"/>"#);
    part("_rels/.rels", format!("<Relationships>{}</Relationships>", relation(1, "officeDocument", "xl/workbook.xml")));
    let names = each(&|n| format!(r#"<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>"#));
    part("xl/workbook.xml", format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{names}</sheets></workbook>"#));
    let targets = each(&|n| relation(n, "worksheet", &format!("worksheets/sheet{n}.xml")));
    part("xl/_rels/workbook.xml.rels", format!("<Relationships>{targets}</Relationships>"));
    for (n, cells) in (1..).zip(sheets) {
        let cell = |(at, value): &(&str, &str)| match value.strip_prefix('\'') {
            Some(text) => format!(r#"<row><c r="{at}" t="inlineStr"><is><t>{text}</t></is></c></row>"#),
            None => format!(r#"<row><c r="{at}"><v>{value}</v></c></row>"#),
        };
        let cells: String = cells.iter().map(cell).collect();
        part(&format!("xl/worksheets/sheet{n}.xml"), format!("<worksheet><sheetData>{cells}</sheetData></worksheet>"));
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_gives_the_sheet_that_has_the_header() {
    let notes = [("A1", "'About these runs"), ("XFD1048576", "1")];
    let data = [
        ("B1", "'Results"),
        ("B3", "'Bug"),
        ("C3", "'Time"),
        ("B4", "'007"),
        ("C4", "1234.5"),
        ("B5", "'1e5"),
        ("B7", "'Zoë"),
        ("C7", "0.25"),
    ];
    assert_eq!(read(workbook(&[&notes, &data])), Ok(clean()));
    assert_eq!(error(workbook(&[&data, &data])), "t.csv: the sheets `Sheet1` and `Sheet2` both look like a table");
}

#[test]
fn the_rest_of_a_column_settles_a_number_with_two_readings() {
    assert_eq!(times(&["1,234", "0,5"]), Ok(vec![1.234, 0.5]));
    assert_eq!(times(&["1,234", "0.5"]), Ok(vec![1234.0, 0.5]));
    assert_eq!(times(&["1.234", "0,5"]), Ok(vec![1234.0, 0.5]));
    assert_eq!(times(&["1.234", "5.678"]), Ok(vec![1.234, 5.678]));
    assert_eq!(times(&["1,234", "1,234,567", "−2", "$3", "1'000"]), Ok(vec![1234.0, 1_234_567.0, -2.0, 3.0, 1000.0]));
    for unsettled in [&["1,234", "950"][..], &["1.234", "950"], &["1,234", "0,5", "0.5"]] {
        assert!(times(unsettled).unwrap_err().to_string().ends_with("may mean 1.234 or 1234"), "{unsettled:?}");
    }
    for text in ["1,2,3", "12 5", "about 3", "#DIV/0!", "1e", ".", "1.2.3"] {
        assert!(times(&[text]).unwrap_err().to_string().ends_with("is not a number"), "{text}");
    }
}

#[test]
fn the_rest_of_the_file_settles_what_a_column_leaves_open() {
    for separator in [";", "\t", ","] {
        let with = |time: &str, other: &str| {
            let text = format!("bug|time|other\nx|\"{time}\"|\"{other}\"\n").replace('|', separator);
            read(text).map(|rows| rows[0].1.unwrap())
        };
        assert_eq!([with("7.200", "0,25"), with("7,200", "0.25")], [Ok(7200.0), Ok(7200.0)], "{separator}");
        assert_eq!([with("7.200", "0.25"), with("7,200", "0,25"), with("7.200", "a, b")], [Ok(7.2), Ok(7.2), Ok(7.2)]);
    }
}

#[test]
fn no_row_or_sheet_gives_way_to_a_rival() {
    for text in ["bug,x\na,1\nbug,time\nb,2\n", "bug,time\na,1\ntime,bug\n2,b\n"] {
        assert_eq!(error(text), "t.csv: lines 1 and 3 are both headers, with different columns");
    }
    assert!(error("a,1\nbug,time\nc,2\n").starts_with("t.csv:1 looks like data"));
    let (fuller, lesser) =
        ([("A1", "'bug"), ("B1", "'time"), ("A2", "'a")], [("A1", "'time"), ("B1", "'bug"), ("B2", "'b")]);
    assert!(error(workbook(&[&fuller, &lesser])).contains("both look like"));
}

#[test]
fn a_row_that_sums_up_is_no_bug() {
    let bugs = |text: &str| read(text).unwrap().into_iter().map(|(bug, _)| bug).collect::<Vec<_>>();
    assert_eq!(bugs("bug,time\nmedian,1\nSubtotal,1\nb,3\nMin,1\nMean,2\nMax,3\n"), ["median", "b"]);
    assert!(error("bug,time\na,1\nb,3\nMedian,2\n").contains("may be a bug, or sum up the others"));
}

#[test]
fn errors_count_lines_as_an_editor_does() {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = ["Title", "", "bug,time,note", "a,1,\"two", "lines\"", "", "", "b,x"].join(line_end);
        assert_eq!(error(text), "t.csv:8, column `time`: `x` is not a number");
    }
}

#[test]
fn rows_that_would_be_misread_are_refused() {
    assert_eq!(error("bug,time\na,1,5\n"), "t.csv:2: the row has 3 cells, but the header has 2");
    assert_eq!(error("bug,time,note\na,1,\"open\nb,2,\n"), "t.csv:2: a double quote opens a cell and never closes");
    assert_eq!(error("bug,time,Time\na,1,2\n"), "t.csv:1: columns 2 and 3 are both named `time`");
    assert_eq!(error(b"bug,time\nZo\xeb,1\n"), "t.csv:2, column `bug`: `Zo\u{fffd}` has bytes that are not UTF-8");
    assert!(error(&gzip(CLEAN.as_bytes())[..20]).starts_with("t.csv is a damaged gzip file"));
}

#[test]
fn a_small_file_that_unpacks_past_the_limit_is_refused() {
    let member = gzip(&[b'0'; 1 << 20]);
    assert!(error(member.repeat((limits::TABLE_BYTES >> 20) as usize + 1)).starts_with("t.csv is too large"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_the_writer_writes_the_reader_reads(rows in prop::collection::vec(("[=+@'\",;é#a1-][=+@'\",;é#a1 -]{0,6}[a\"']", prop::num::f64::NORMAL), 1..6)) {
        let mut csv = CsvWriter::new(["bug", "time"]);
        rows.iter().for_each(|(bug, time)| csv.text(bug).number(*time).end_row());
        let expected: Vec<_> = rows.into_iter().map(|(bug, time)| (bug, Some(time))).collect();
        prop_assert_eq!(read(csv.finish()), Ok(expected));
    }
}
