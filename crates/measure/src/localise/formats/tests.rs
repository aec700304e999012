use std::collections::BTreeMap;
use std::fs;

use eapr_tables::Unit;

use super::*;

const FORMULAS: [Formula; 5] = [Formula::Ochiai, Formula::Tarantula, Formula::Dstar, Formula::Op2, Formula::Jaccard];

/// LineScores by file name and line, to nine decimals.
type LineScores = BTreeMap<(String, u32), i64>;

fn scores(lines: impl IntoIterator<Item = (String, u32, f64)>) -> LineScores {
    let file = |name: &str| {
        name.trim_end_matches(".java").rsplit(['.', '/', '\\']).next().unwrap().split('$').next().unwrap().to_owned()
    };
    let positive = lines.into_iter().filter(|(.., score)| *score > 0.0);
    positive.map(|(name, line, score)| ((file(&name), line), (score * 1e9).round() as i64)).collect()
}

fn read_scores(path: &Path, formula: Formula) -> LineScores {
    scores(
        read(path, formula, &mut Vec::new())
            .unwrap()
            .into_iter()
            .map(|RankedLine { unit: Unit::Class(name) | Unit::File(name), line, score }| (name, line, score.unwrap())),
    )
}

fn expected(samples: &Path, formula: Formula) -> LineScores {
    let rows = csv::Reader::from_path(samples.join("expected-scores.csv"))
        .unwrap()
        .into_deserialize::<BTreeMap<String, String>>();
    scores(
        rows.map(Result::unwrap)
            .map(|row| (row["class"].clone(), row["line"].parse().unwrap(), row[formula.name()].parse().unwrap())),
    )
}

#[test]
fn every_sample_gives_the_reference_scores() {
    let samples = eapr_testing::checkout("crates/measure/tests/fixtures/fault-localisation");
    for spectrum in
        ["gzoltar-1.7-spectrum", "fl-data-spectrum", "fl-data-spectrum/matrix", "gzoltar-1.7-spectrum/spectra.csv"]
    {
        for formula in FORMULAS {
            assert_eq!(
                read_scores(&samples.join(spectrum), formula),
                expected(&samples, formula),
                "{spectrum} {formula:?}"
            );
        }
    }
    let rankings = [
        "gzoltar-1.7-ranking",
        "gzoltar-1.6-ranking/spectra",
        "fl-data-ranking/stmt-susps.txt",
        "flacoco",
        "flacoco/flacoco_results.json",
        "tbar-scored/Ochiai.txt",
        "simfix/1.txt",
        "table/plain.csv",
        "table/decimal-comma.csv",
    ];
    for ranking in rankings {
        assert_eq!(
            read_scores(&samples.join(ranking), Formula::Ochiai),
            expected(&samples, Formula::Ochiai),
            "{ranking}"
        );
    }
}

/// The lines of the folder that holds `files`, as `unit:line=score`.
fn spelled(files: &[(&str, &str)], formula: Formula) -> Result<String, String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let lines = read(folder.path(), formula, &mut Vec::new())
        .map_err(|error| error.to_string().replace(&format!("{}/", folder.path().display()), ""))?;
    let spell = |RankedLine { unit: Unit::Class(name) | Unit::File(name), line, score }| {
        format!("{name}:{line}{}", score.map_or(String::new(), |score| format!("={score}")))
    };
    Ok(lines.into_iter().map(spell).collect::<Vec<_>>().join(" "))
}

#[test]
fn the_traps_of_each_format_are_read() {
    let cases = [
        ("name;suspiciousness_value\np.q$A$B#f(int,long):3;9.5E-4\n$C#<clinit>():4;NaN\n", "p.q.A$B:3=0.00095 C:4=0"),
        ("Component,OCHIAI\np[A.java<p.A$1{f([Lp/A;I)V#3,0.5\n", "p.A$1:3=0.5"),
        ("Line,Suspiciousness\np/A.java#3,Infinity\np/A.java#4,2.5\n", "p/A.java:3=3.5 p/A.java:4=2.5"),
        ("p.A$B#19,0.63,(3,10)\r\n\r\np.A#2,0,5\r\n", "p.A$B:19=0.63 p.A:2=0.5"),
        ("\u{feff}p.A@9\rp.A@2\r", "p.A:9 p.A:2"),
        ("\"p.A\"; \"9\"; \"0,5\";\n", "p.A:9=0.5"),
        ("sep=;\nMy ranking;;\np.A;9.0;1\n", "p.A:9=1"),
        ("Rank,Line,Class\n2,9,p.A\n1,4,p.B\n", "p.B:4 p.A:9"),
        ("class,line,tarantula,ochiai\np.A,9,0.1,0.2\n", "p.A:9=0.2"),
        (r#"[{"className": "p.A", "lineNumber": 9, "suspiciousness": "NaN"}]"#, "p.A:9=0"),
    ];
    for (text, expected) in cases {
        assert_eq!(spelled(&[("renamed", text)], Formula::Ochiai).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn a_folder_gives_its_spectrum_or_else_the_formulas_ranking() {
    let rankings = [("ochiai.ranking.csv", "A#1,0.5\n"), ("opt.ranking.csv", "A#1,0.25\n")];
    assert_eq!(spelled(&rankings, Formula::Op2).unwrap(), "A:1=0.25");
    assert!(spelled(&rankings, Formula::Dstar).unwrap_err().contains("several rankings"));
    let spectrum = [("grid", "1 0 -\r\n1 1 +\r\n"), ("lines", "name\n$A#f(int,int):1\n$A#g():2\n")];
    assert_eq!(spelled(&[rankings, spectrum].concat(), Formula::Jaccard).unwrap(), "A:1=0.5 A:2=0");
}

#[test]
fn the_line_that_gzoltars_dstar_scores_0_for_being_perfect_comes_first() {
    let dstar = ("dstar.ranking.csv", "name;suspiciousness_value\n$A#f():2;1.0\n$A#f():1;0.0\n$A#f():3;0.0\n");
    let scores_beside = |others: &[(&str, &str)]| {
        let (folder, mut warnings) = (eapr_testing::fixtures::folder_of(&[&[dstar], others].concat()), Vec::new());
        let lines = read(&folder.path().join(dstar.0), Formula::Ochiai, &mut warnings).unwrap();
        let by_line = BTreeMap::from_iter(lines.iter().map(|line| (line.line, line.score.unwrap())));
        (Vec::from_iter(by_line.into_values()), warnings.len())
    };
    let ochiai = ("ochiai.ranking.csv", "name;suspiciousness_value\n$A#f():1;1.0\n$A#f():2;0.71\n$A#f():3;0.0\n");
    let spectrum = [("matrix.txt", "1 1 0 -\n0 1 1 +\n"), ("spectra.csv", "name\n$A#f():1\n$A#f():2\n$A#f():3\n")];
    assert_eq!(scores_beside(&[ochiai]), (vec![2.0, 1.0, 0.0], 0));
    assert_eq!(scores_beside(&spectrum), (vec![2.0, 1.0, 0.0], 0));
    assert_eq!(scores_beside(&[]), (vec![0.0, 1.0, 0.0], 1));
}

#[test]
fn what_is_no_ranking_is_refused() {
    let error = |files: &[(&str, &str)]| spelled(files, Formula::Ochiai).unwrap_err();
    assert!(error(&[("a", "Chart_1@source/p/A.java@1797,1798\n")]).contains("would give the fix away"));
    assert!(error(&[("a", "p.A#17\n")]).contains("lists lines with no scores"));
    assert!(error(&[("a", "file,line\nA.java,1\n")]).ends_with("no `score` or `rank` column"));
    let matrix = |text| error(&[("matrix", text), ("spectra", "A#1\nA#2\n")]);
    assert_eq!(matrix("1 0 -\r\n1 +\r\n"), "matrix:2: the row has 1 columns, but 2 lines are listed");
    assert_eq!(matrix("1 0 -\n1 1"), "matrix:2: the row does not end in + or -");
    assert_eq!(matrix("1 0 +\n"), "matrix has no failing test, so no line is suspicious");
}
