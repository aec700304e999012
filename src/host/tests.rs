use std::path::Path;

use eapr_study::pipeline::{Pipeline, PipelineFile};

use super::Eapr;

fn parse(text: &str) -> eapr_base::Result<PipelineFile> {
    PipelineFile::parse(&Eapr, text, Some(Path::new("study/eapr.toml")))
}

fn set(file: &PipelineFile, setting: &str) -> eapr_base::Result<Pipeline> {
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
        assert_eq!(PipelineFile::read(&Eapr, &path).unwrap().pipeline, parse(text).unwrap().pipeline);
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

#[test]
fn the_shipped_models_are_of_todays_tables_and_code() {
    use eapr_select::selector::SelectorModel;
    use eapr_study::nodes::{Database, RunSettings};
    use eapr_study::stages::Stage;
    use eapr_study::{SourceOptions, run};

    let cache = tempfile::tempdir().unwrap();
    let store = eapr_base::Store::open(cache.path());
    let db = Database::new(RunSettings { store, jobs: 1, look_only: false, show_progress: false });
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let measured = |file| run(&db, file, &SourceOptions::default(), Some(Stage::Aggregation)).unwrap();
    let shipped_origin = |name: &str| {
        let bytes = std::fs::read(root.join(format!("datasets/models/{name}.eapr"))).unwrap();
        SelectorModel::from_bytes(name, &bytes).unwrap().origin
    };
    let with_own_attempts = |name: &str| {
        let results = "results=[{outcomes='../datasets/attempts/outcomes.csv'}]".parse().unwrap();
        PipelineFile::read(&Eapr, &root.join("pipelines").join(name)).unwrap().with(&[results]).unwrap()
    };
    let probes = with_own_attempts("probes.toml");
    let today = measured(&probes).model_origin(&probes.pipeline).unwrap();
    assert_eq!(shipped_origin("probe"), today, "run `just regenerate SOURCES`");

    let built_in = with_own_attempts("e-apr.toml");
    let study = measured(&built_in);
    for (input, evidence) in [("source", "best"), ("failures", "failures"), ("ranking", "best")] {
        let settings = [format!("training.input={input}"), format!("localisation.evidence={evidence}")];
        let pipeline = built_in.with(&settings.map(|setting| setting.parse().unwrap())).unwrap().pipeline;
        let mut today = study.model_origin(&pipeline).unwrap();
        let shipped = shipped_origin(input);
        if evidence != "best" {
            // Its rows for the ranked bugs do not ship, so only its versions can be checked.
            today.inputs = shipped.inputs;
        }
        assert_eq!(shipped, today, "run `just regenerate SOURCES`");
    }
}
