//! The figures and tables for papers.

use super::{TOOLS, finished};
use crate::sandbox::{Sandbox, files_under, parse_csv};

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
        // A wide table comes in bands, each with every row.
        let latex = sandbox.read(&format!("out/tables/{id}.tex"));
        let lines = latex.matches("\\\\\n").count() - latex.matches("\\toprule").count();
        assert!(lines > 0 && lines.is_multiple_of(rows), "{id}");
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
        sandbox.read("out/tables/upset.tex").contains(r"a\_b 5\% \texttt{\char34}q\texttt{\char34} \$x\$ ремонт &")
    );
    let links = Vec::from_iter(ids("<a href=\"").into_iter().filter(|link| !link.starts_with('#')));
    assert!(links.len() > 40 && links.iter().all(|link| files.contains_key(*link)), "{links:?}");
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

#[test]
fn a_run_that_stops_at_the_footprints_draws_what_it_has_and_leaves_a_fuller_report_alone() {
    let sandbox = finished(64);
    let whole = files_under(&sandbox.path("out"));
    for out in ["out", "early"] {
        sandbox.eapr(&["run", "--until", "footprints", "--out", out]).exits(0).says("The outputs are in");
        sandbox.eapr(&["verify", "--out", out]).exits(0);
    }
    assert!(files_under(&sandbox.path("out")) == whole);
    let early = files_under(&sandbox.path("early"));
    for name in
        ["figures/tool-footprints.pdf", "figures/upset.svg", "tables/comparisons.tex", "tables/explanations.csv"]
    {
        assert!(early[name] == whole[name], "{name}");
    }
    assert!(
        !early.contains_key("tables/scores.csv") && sandbox.read("early/report.html").contains("there is no selector")
    );
    sandbox.eapr(&["run", "--until", "projection", "--open"]).exits(2).says("no report to open");
}

#[test]
fn the_pipeline_chooses_tools_and_columns_and_a_wrong_name_is_refused() {
    let sandbox = finished(64);
    let choice = format!("[report]\ntools = ['{}']\ncompare = '=1+1'\ncolumns.comparisons = ['Wins', 'p']\n", TOOLS[0]);
    sandbox.write("eapr.toml", sandbox.read("eapr.toml") + &choice);
    sandbox.eapr(&["run", "--out", "out"]).exits(0);
    let shown = files_under(&sandbox.path("out"))
        .into_iter()
        .filter(|(name, _)| name.contains('/') && !name.contains("parameters"));
    let with_third = shown.filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains("ремонт")).map(|(name, _)| name);
    assert_eq!(Vec::from_iter(with_third), [""; 0]);
    assert!(sandbox.read("out/tables/comparisons.tex").contains("Wins & p \\\\\n\\midrule\n15 & 1.000 \\\\\n"));
    assert_eq!(parse_csv(&sandbox.read("out/tables/comparisons.csv"))[0]["Tool"], "'=1+1");

    let run = |setting| sandbox.eapr(&["run", "--out", "out", "--set", setting]).exits(2);
    run("report.compare==1+2").says("no outcome of the tool `=1+2`").says("did you mean `=1+1`?");
    run("report.columns.comparisons=Win").says("no column `Win`").says("did you mean `Wins`?");
    run("report.columns.footprint=Tool").says("did you mean `footprints`?");
    run("report.width=3cm").says("a width from 7cm");
}

#[test]
fn every_benchmark_has_its_own_name_and_one_colour() {
    let (sandbox, mut pipeline) =
        (Sandbox::new(), "selection = { method = 'fixed', features = ['x', 'y'] }\n".to_owned());
    for benchmark in 0..9 {
        let rows = (0..5).map(|bug| format!("b{benchmark}-{bug},{},{},{}\n", benchmark + bug, bug * bug, bug % 2));
        sandbox.write(
            &format!("{benchmark}/metadata.csv"),
            format!("instances,feature_x,feature_y,algo_t\n{}", String::from_iter(rows)),
        );
        pipeline += &format!("[[benchmark]]\nmetadata = '{benchmark}/metadata.csv'\n");
    }
    sandbox.write("eapr.toml", pipeline);
    sandbox.eapr(&["run", "--until", "footprints", "--out", "out"]).exits(0);
    // A benchmark's dots are the last path before its name in a legend, and the last of its panel.
    let colour = |svg: &str| svg.rsplit_once(" stroke=\"").unwrap().1[..7].to_owned();
    let [whole, panels] =
        ["instance-space", "benchmark-footprints"].map(|name| sandbox.read(&format!("out/figures/{name}.svg")));
    let colours = (0..9).map(|benchmark| {
        let name = format!(">{benchmark}/metadata.csv<");
        let in_legend = colour(whole.split_once(&name).unwrap().0);
        assert_eq!(in_legend, colour(panels.split_once(&name).unwrap().1.split_once("</g>").unwrap().0));
        in_legend
    });
    assert_eq!(std::collections::BTreeSet::from_iter(colours).len(), 9);
}
