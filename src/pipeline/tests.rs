use std::path::Path;

use super::*;

fn parse(text: &str) -> crate::error::Result<PipelineFile> {
    PipelineFile::parse(text, Some(Path::new("study/eapr.toml")))
}

fn set(file: &PipelineFile, setting: &str) -> crate::error::Result<Pipeline> {
    Ok(file.with(&[setting.parse().unwrap()])?.pipeline)
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let text = "seed = 7\n[[benchmark]]\nname = \"Größe\"\nbugs = \"bugs.csv\"\n";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("eapr.toml");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [text.replace('\n', "\r\n").into(), text.replace('\n', "\r").into(), format!("\u{feff}{text}").into(), utf16]
    {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(PipelineFile::read(&path).unwrap().pipeline, parse(text).unwrap().pipeline);
    }
}

#[test]
fn an_override_needs_no_quotes_or_brackets() {
    let file = parse("[[benchmark]]\nbugs = \"bugs.csv\"").unwrap();
    assert_eq!(set(&file, "seed=9").unwrap().seed, 9);
    assert_eq!(set(&file, "benchmark.0.outcomes=a=b.csv").unwrap().benchmarks[0].outcomes.as_deref(), Some("a=b.csv"));
    for list in ["A,B", "[A, B]", "[\"A\", \"B\"]"] {
        assert_eq!(set(&file, &format!("benchmark.0.only={list}")).unwrap().benchmarks[0].only, ["A", "B"]);
    }
    assert_eq!(set(&file, "sead=9").unwrap_err().remedy(), Some("did you mean `seed`?"));
    assert!(set(&file, "benchmark.1.bugs=x").unwrap_err().to_string().contains("no item `1`"));
}

#[test]
fn a_study_that_extends_the_built_in_one_adds_its_benchmarks_last() {
    let own = parse("extends = \"built-in\"\nseed = 5\n[[benchmark]]\nbugs = \"mine.csv\"").unwrap().pipeline;
    let manifests: Vec<_> = own.benchmarks.iter().map(|benchmark| benchmark.bugs.as_deref().unwrap()).collect();
    assert_eq!(manifests, ["built-in:bugs.csv", "mine.csv"]);
    assert_eq!((own.seed, own.cache), (5, None));
}

#[test]
fn a_newer_format_is_named_before_its_unknown_keys() {
    let error = parse("version = 2\nnovelty = 1").err().unwrap();
    assert_eq!(error.remedy(), Some("upgrade eapr"));
}
