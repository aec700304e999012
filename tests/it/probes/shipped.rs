//! `pipelines/probes.toml`, from its shipped rows.

use eapr_learn::scores::average_precision;

use crate::sandbox::{Row, Sandbox, checkout, parse_csv};

fn run(sandbox: &Sandbox, until: &str, settings: &[&str]) {
    let pipeline = checkout("pipelines/probes.toml");
    let mut args = vec!["run", pipeline.to_str().unwrap(), "--cache", "cache", "--out", "out", "--until", until];
    args.extend(settings.iter().flat_map(|setting| ["--set", setting]));
    sandbox.eapr(&args).exits(0);
}

fn corpus(name: &str) -> String {
    std::fs::read_to_string(checkout(&format!("datasets/corpus/{name}.csv"))).unwrap()
}

/// Its project, if that is Chart, Closure, Lang, Math or Time.
fn of_the_five(row: &Row) -> Option<&str> {
    row["bug"].strip_prefix("Defects4J/")?.split('/').next().filter(|&project| project != "Mockito")
}

#[test]
fn probes_foretell_patches_on_new_projects_and_those_of_a_neighbour_do_not() {
    let sandbox = Sandbox::new();
    let outcomes = parse_csv(&corpus("outcomes"));
    let patched = Vec::from_iter(outcomes.iter().filter(|row| row["status"] == "patched"));
    let held_out_precision = |table: String| {
        sandbox.write("probes.csv", table);
        let settings = [
            &format!("benchmark.0.probes={}", sandbox.path("probes.csv").display()),
            "selection={method='fixed',features=['P_CONDITIONS','P_DELETIONS']}",
            "training.protocols=leave-project-out",
            "training.learners=logistic",
            "training.without=class,method,statement,failure",
        ];
        run(&sandbox, "training", &settings);
        let is_good = |row: &Row| patched.iter().any(|it| it["bug"] == row["bug"] && it["tool"] == row["tool"]);
        let mut rows = parse_csv(&sandbox.read("out/predictions.csv"));
        rows.retain(|row| row["learner"] == "chosen" && of_the_five(row).is_some());
        assert_eq!(rows.len(), 357 * 11);
        average_precision(&Vec::from_iter(rows.iter().map(|row| (row["chance"].parse().unwrap(), is_good(row)))))
            .unwrap()
    };
    assert!(held_out_precision(corpus("probes")) >= 0.32);

    // Each bug gets the probe of the one that is halfway round its project.
    let table = corpus("probes");
    let (header, rows) = table.split_once('\n').unwrap();
    let rows = Vec::from_iter(rows.lines().filter_map(|row| row.split_once(',')));
    let project = |bug: &str| bug.rsplit_once('/').unwrap().0.to_owned();
    let moved = rows.chunk_by(|a, b| project(a.0) == project(b.0)).flat_map(|own| {
        own.iter().zip(own.iter().cycle().skip(own.len() / 2)).map(|(row, other)| format!("{},{}\n", row.0, other.1))
    });
    // The tools' usual rates score 0.18.
    assert!(held_out_precision(format!("{header}\n{}", moved.collect::<String>())) < 0.2);
}

#[test]
fn the_map_is_of_bugs_more_than_of_projects_and_holds_kalis_patches_together() {
    let sandbox = Sandbox::new();
    run(&sandbox, "footprints", &["selection.seeds=1"]);
    let mut places = parse_csv(&sandbox.read("out/coordinates.csv"));
    places.retain(|row| of_the_five(row).is_some());
    let spread = |rows: &[Row]| {
        let of_axis = |axis: &str| {
            let values = Vec::from_iter(rows.iter().map(|row| row[axis].parse::<f64>().unwrap()));
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            values.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
        };
        of_axis("z1") + of_axis("z2")
    };
    let within_projects: f64 = places.chunk_by(|a, b| of_the_five(a) == of_the_five(b)).map(spread).sum();
    assert!(within_projects >= spread(&places) / 2.0);

    let kali = parse_csv(&sandbox.read("out/footprints.csv")).into_iter().find(|row| row["tool"] == "Kali-A").unwrap();
    let [purity, base_rate, inside, good] =
        ["purity", "base_rate", "inside", "good"].map(|column| kali[column].parse::<f64>().unwrap());
    assert!(purity >= 2.0 * base_rate && purity * inside >= good / 2.0, "{kali:?}");
}
