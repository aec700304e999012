//! The figures and tables for papers.

use super::{TOOLS, finished};
use crate::sandbox::{files_under, parse_csv};

#[test]
fn every_figure_and_table_has_both_its_files_and_names_stay_text_in_each() {
    let sandbox = finished(64);
    let (page, files) = (sandbox.read("out/report.html"), files_under(&sandbox.path("out")));
    let ids = |prefix: &str| page.split(prefix).skip(1).map(|rest| rest.split('"').next().unwrap()).collect::<Vec<_>>();
    let (figures, tables) = (ids("id=\"figure-"), ids("id=\"table-"));
    for wanted in ["tool-footprints", "overlaps", "feature-footprints", "benchmark-footprints", "projection", "scores"]
    {
        assert!(figures.contains(&wanted), "no {wanted} in {figures:?}");
    }
    for id in figures {
        roxmltree::Document::parse(&sandbox.read(&format!("out/figures/{id}.svg"))).unwrap();
        assert!(files[&format!("figures/{id}.pdf")].starts_with(b"%PDF"));
    }
    for id in tables {
        let rows = parse_csv(&sandbox.read(&format!("out/tables/{id}.csv"))).len();
        assert_eq!(sandbox.read(&format!("out/tables/{id}.tex")).matches("\\\\\n").count(), rows + 1, "{id}");
    }

    let svg = sandbox.read("out/figures/overlaps.svg");
    let drawing = roxmltree::Document::parse(&svg).unwrap();
    for tool in TOOLS {
        assert!(drawing.descendants().any(|node| node.text() == Some(tool)), "no {tool} in {svg}");
    }
    let mut names: Vec<String> =
        parse_csv(&sandbox.read("out/tables/footprints.csv")).iter().map(|row| row["Tool"].clone()).collect();
    names.sort();
    assert_eq!(names, ["'=1+1", TOOLS[0], TOOLS[2]]);
    assert!(
        sandbox
            .read("out/tables/footprints.tex")
            .contains(r"a\_b 5\% \texttt{\char34}q\texttt{\char34} \$x\$ ремонт &")
    );
    assert!(!page.contains("<b>x") && !page.contains("<img"));
}

#[test]
fn a_study_of_one_bug_has_a_report_that_says_why_there_is_no_map() {
    let page = finished(1).read("out/report.html");
    assert!(page.contains("There is no map, since it needs a feature that differs between two bugs."));
    assert!(!page.contains("figure-tool-footprints"));
}

#[test]
fn a_sweep_has_a_page_that_lists_every_point_and_warns_of_its_winner() {
    let sandbox = finished(64);
    sandbox.eapr(&["sweep", "eapr.toml", "--vary", "seed=71,72,73", "--out", "swept"]).exits(0);
    let page = sandbox.read("swept/sweep.html");
    assert!(page.contains("is optimistic: it is the best of 3 settings"));
    assert!(["71", "72", "73"].iter().all(|seed| page.contains(&format!("<tr><td>{seed}</td>"))));
}
