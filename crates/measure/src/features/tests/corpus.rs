//! Agreement with other tools on real programs. These need the clones that `EAPR_SOURCES` names, and print the
//! manual's tables: `cargo test -p eapr-measure features::tests::corpus -- --ignored --nocapture`.

use std::collections::{BTreeMap, BTreeSet};

use eapr_source::Sources;
use eapr_tables::{InputFile, Location, Source, Suspicious};

use super::*;

/// Each value's rank, ties taking their mean, less the mean rank.
fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let balance = |value: &f64| values.iter().map(|other| f64::from(value.total_cmp(other) as i8)).sum();
    values.iter().map(balance).collect()
}

fn spearman(a: &[f64], b: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (a, b) = (centred_ranks(a), centred_ranks(b));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

fn sources() -> Sources {
    Sources::new(Some(std::env::var_os("EAPR_SOURCES").expect("EAPR_SOURCES names the folder of clones").into()))
}

#[test]
#[ignore = "needs clones of apache/commons-lang and jfree/jfreechart"]
fn class_metrics_agree_with_ckjm() {
    for (name, repository, revision) in [
        ("commons-lang", "apache/commons-lang", "105a350b154eac7c3f3a6bac94ec2cfb0fbe232b"),
        ("jfreechart", "jfree/jfreechart", "09e374f617c3a5c2e68d260f17a03f1e3f584121"),
    ] {
        let path = eapr_testing::checkout(&format!("crates/measure/tests/fixtures/ckjm-{name}.csv.gz"));
        let mut table = csv::Reader::from_reader(flate2::read::GzDecoder::new(fs::File::open(path).unwrap()));
        let location = Location::of_revision(repository, revision);
        let source = Source { location, source_roots: vec!["src/main/java".into()], test_roots: vec![] };
        let rows = Measurer::default().subject(sources().open(&source).unwrap()).class_rows().unwrap();
        let reference: Vec<_> = table.records().map(Result::unwrap).collect();
        assert_eq!(rows.len(), reference.len());
        for (column, id) in table.headers().unwrap().iter().enumerate().skip(1) {
            let theirs: Vec<f64> = reference.iter().map(|record| record[column].parse().unwrap()).collect();
            let ours: Vec<f64> =
                reference.iter().map(|record| (metric(&rows, &record[0], id) * 1e4).round() / 1e4).collect();
            let equal =
                ours.iter().zip(&theirs).filter(|(a, b)| (*a - *b).abs() < 1.01e-4).count() as f64 / ours.len() as f64;
            let correlation = spearman(&ours, &theirs);
            println!("{name} | {id} | {:.1}% | {correlation:.3}", equal * 100.0);
            assert!(match id {
                "WMC" | "DIT" | "NOC" | "NPM" | "DAM" | "MOA" | "CAM" => equal >= 0.97,
                "CE" | "CBO" => correlation >= 0.90,
                "IC" | "CBM" => correlation >= 0.75,
                _ => correlation >= 0.95,
            });
        }
    }
}

#[test]
#[ignore = "needs the clone of Defects4J's revisions"]
fn call_distance_finds_more_of_the_real_rankings_than_chance() {
    let corpus = eapr_testing::checkout("datasets/corpus");
    let read = |name: &str| InputFile::read(&corpus.join(name)).unwrap();
    let mut bugs = eapr_tables::read_manifest(&read("bugs.csv"), &corpus, "").unwrap().0;
    eapr_tables::read_failures(&read("failures.csv"), &mut bugs).unwrap();
    eapr_tables::read_suspicious(&read("suspicious.csv.gz"), &mut bugs).unwrap();
    let (sources, measurer, params) = (sources(), Measurer::default().in_parallel(), LocalisationParams::default());

    // For each bug: the share of the real statements found, the share that chance would find, and the top class found.
    let mut projects: BTreeMap<&str, Vec<[f64; 3]>> = BTreeMap::new();
    for bug in &bugs {
        let Some(Suspicious::Lines(lines)) = &bug.suspicious else { continue };
        let subject = measurer.subject(sources.open(&bug.source).unwrap());
        let real = subject.localise(&[], Some(lines), &params).unwrap().statements;
        let guessed = subject.localise(&bug.failures, None, &params).unwrap().statements;
        let places: BTreeSet<_> = guessed.iter().map(|statement| (&statement.file, statement.node)).collect();
        let found = real.iter().filter(|statement| places.contains(&(&statement.file, statement.node))).count();
        let statements: usize = subject.classes().unwrap().iter().map(|(_, class)| class.statements).sum();
        let has_top_class = guessed.iter().any(|statement| statement.class == real[0].class);
        let figures =
            [found as f64 / real.len() as f64, guessed.len() as f64 / statements as f64, has_top_class.into()];
        [&*bug.project, "all"].into_iter().for_each(|project| projects.entry(project).or_default().push(figures));
    }
    for (project, bugs) in projects {
        let [found, chance, top] =
            [0, 1, 2].map(|figure| 100.0 * bugs.iter().map(|bug| bug[figure]).sum::<f64>() / bugs.len() as f64);
        println!("{project} | {} | {found:.0}% | {chance:.1}% | {top:.0}%", bugs.len());
        assert!(found > 2.0 * chance);
    }
}
