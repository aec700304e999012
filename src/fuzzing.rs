//! What the targets in `fuzz/` call, since the parsers are private. Each function gives the same bytes to
//! several parsers. An error is a fine answer; a panic, a hang or a broken promise is a finding.

use std::path::Path;

use eapr_base::text;
use eapr_measure::localise::formats::{ranking, spectrum};
use eapr_measure::localise::trace::Trace;
use eapr_source::{BUILD_FILES, Layout, project};
use eapr_study::pipeline::{Override, PipelineFile, edit};
use eapr_tables::{Formula, InputFile, OutcomeParams, RankedLine, Unit};

use crate::host::Eapr;

fn file(bytes: &[u8]) -> InputFile {
    InputFile { name: "fuzz".to_owned(), bytes: bytes.to_vec().into() }
}

/// Manifests, failures, suspicious lines, metadata and outcomes.
pub fn tables(bytes: &[u8]) {
    let file = file(bytes);
    let manifest = |file: &InputFile| eapr_tables::read_manifest(file, Path::new("/absent"), "B");
    let _ = manifest(&file);
    let mut bugs = manifest(&self::file(b"bug,path\nD/Lang/1,a\nD/Lang/2,a\nmatrix,a\n")).expect("it is a manifest").0;
    let _ = eapr_tables::read_failures(&file, &mut bugs);
    let _ = eapr_tables::read_suspicious(&file, &mut bugs);
    let _ = eapr_tables::read_metadata(&file);
    let _ = eapr_source::import::read_ids(&file);

    let ids: Vec<String> = bugs.into_iter().map(|bug| bug.id).collect();
    let Ok(rows) = eapr_tables::read_outcomes(&file) else { return };
    let params: OutcomeParams = toml::from_str("good = '>= 0.5'").expect("it is a threshold");
    let _ = eapr_tables::join_outcomes(&ids, std::slice::from_ref(&rows), &OutcomeParams::default());
    if let Ok((outcomes, _)) = eapr_tables::join_outcomes(&ids, std::slice::from_ref(&rows), &params) {
        let attempts = outcomes.tools.iter().flat_map(|tool| tool.attempts.iter().flatten());
        assert!(attempts.filter_map(|attempt| attempt.cost).all(|cost| cost >= 0.0));
        rows.to_csv(&ids).expect("a table that joins can be written");
    }
}

/// What other tools write: rankings, spectra, test reports, build files, stack traces and diffs.
pub fn reports(bytes: &[u8]) {
    if let Ok(ranking::Content::Ranking(lines)) = ranking::parse(&file(bytes), Formula::Ochiai) {
        assert!(lines.iter().filter_map(|line| line.score).all(f64::is_finite));
    }
    let elements = (1..4).map(|line| RankedLine { unit: Unit::Class("A".to_owned()), line, score: None });
    let _ = spectrum::score("fuzz", bytes, elements.collect(), Formula::Dstar);
    for build in BUILD_FILES {
        Layout::of(&[build, "src/A.java", "test/ATest.java"], &|_| Some(bytes.to_vec()));
    }
    let (text, _) = text(bytes);
    project::junit_xml(&text, "Fuzz");
    project::failing_tests(&text);
    let _ = Trace::parse("fuzz", &text).map(|trace| trace.direct_cause(|_| false).is_ok());
    for diff in eapr_jvm::diff::parse(&text) {
        let _ = diff.apply("class A {\n    int f() {\n        return 1;\n    }\n}\n");
    }
}

/// The pipeline file, `--set`, and adding to the file.
pub fn pipeline(bytes: &[u8]) {
    let (text, _) = text(bytes);
    let path = Some(Path::new("fuzz.toml"));
    if let Ok(setting) = text.parse::<Override>() {
        let _ = PipelineFile::parse(&Eapr, "[[benchmark]]\nbugs = 'bugs.csv'", path)
            .expect("it is a pipeline")
            .with(&[setting]);
    }
    if let Ok(before) = PipelineFile::parse(&Eapr, &text, path) {
        let edited = edit::append(&text, "results", &[("outcomes", "new.csv".to_owned())]);
        let after = PipelineFile::parse(&Eapr, &edited, path).expect("adding keeps a pipeline valid");
        assert_eq!(after.pipeline.results.len(), before.pipeline.results.len() + 1);
    }
}

/// Mending, parsing, resolving, ranking and measuring one Java file.
pub fn java(bytes: &[u8]) {
    eapr_measure::features::fuzz(bytes);
}
