//! `eapr attempt`.

use super::portfolio::{SOURCE, tool, with_patches};
use super::{command, eapr, eventually, example};
use crate::sandbox::{Sandbox, checkout, files_under, parse_csv};
use crate::study::cluster::cluster;

const BENCHMARK: &str = "[[benchmark]]\nbugs = 'bugs.csv'\n";

fn outcomes(sandbox: &Sandbox) -> Vec<String> {
    let rows = parse_csv(&sandbox.read("attempts/outcomes.csv"));
    rows.iter().map(|row| format!("{} {} {}", row["bug"], row["tool"], row["status"])).collect()
}

#[test]
fn attempts_are_recorded_and_a_changed_argument_reruns_that_tool_alone() {
    let Some(sandbox) = with_patches() else { return };
    example(&sandbox, "leap-year");
    sandbox.git("binary-search", &["init", "-q", "-b", "main"]);
    sandbox.git("binary-search", &["add", "."]);
    sandbox.git("binary-search", &["commit", "-qm", "Start"]);
    sandbox.write("bugs.csv", "bug,path,repository,revision\nsearch,,./binary-search,main\nyear,leap-year,,\n");
    let in_place =
        format!("echo a >> \"$0/runs\"; sed \"s/low < high/low <= high/\" {SOURCE} > new && mv new {SOURCE}; true");
    let tools = [tool("in-place", &in_place, ""), tool("other", "echo b >> \"$0/runs\"; cat \"$0/bad.patch\"", "")];
    sandbox.write("eapr.toml", format!("{BENCHMARK}{}", tools.concat()));

    eapr(&sandbox, &["attempt"]).exits(0);
    assert_eq!(
        outcomes(&sandbox),
        ["search in-place patched", "search other no-patch", "year in-place no-patch", "year other no-patch"]
    );
    assert!(sandbox.read("eapr.toml").ends_with("[[results]]\noutcomes = \"attempts/outcomes.csv\"\n"));
    let table = sandbox.read("attempts/outcomes.csv");
    std::fs::remove_file(sandbox.path("attempts/outcomes.csv")).unwrap();
    let report = eapr(&sandbox, &["attempt", "--json", "--cache", "emptied"]).exits(0).json();
    assert_eq!(sandbox.read("attempts/outcomes.csv"), table);
    assert_eq!((&report["computed"], &report["reused"]), (&0.into(), &4.into()));

    sandbox.edit("eapr.toml", "bad.patch", "good.patch");
    eapr(&sandbox, &["attempt"]).exits(0);
    assert_eq!(sandbox.read("runs").replace('\n', ""), "ababbb");
    eapr(&sandbox, &["attempt", "--tools", "eapr", "--bugs", "y*"]).exits(0);
    let expected = [
        "search in-place patched",
        "search other patched",
        "year eapr patched",
        "year in-place no-patch",
        "year other no-patch",
    ];
    assert_eq!(outcomes(&sandbox), expected);
    assert_eq!(sandbox.read("eapr.toml").matches("[[results]]").count(), 1);
    eapr(&sandbox, &["attempt", "--tools", "othre"]).exits(2).says("did you mean `other`?");

    let record = files_under(&sandbox.path("attempts/in-place")).into_keys().find(|name| name.ends_with(".json"));
    sandbox.edit(&format!("attempts/in-place/{}", record.unwrap()), "\"version\": 2", "\"version\": 99");
    eapr(&sandbox, &["attempt"]).exits(2).says("upgrade eapr");
}

#[test]
fn a_killed_benchmark_resumes_and_a_bug_that_does_not_build_is_tried_again() {
    let Some(sandbox) = with_patches() else { return };
    example(&sandbox, "leap-year");
    sandbox.write("leap-year/src/main/java/Broken.java", "class Broken {");
    sandbox.write("bugs.csv", "bug,path\nsearch,binary-search\nyear,leap-year\n");
    let waits = "touch \"$0/started\"; while [ -e \"$0/hold\" ]; do sleep 0.1; done";
    sandbox.write(
        "eapr.toml",
        format!("{BENCHMARK}{}{}", tool("quick", "echo a >> \"$0/runs\"", ""), tool("waits", waits, "")),
    );
    sandbox.write("hold", "");
    let mut child = command(&sandbox, &["attempt", "--quiet"]).env("TMPDIR", sandbox.path("")).spawn().unwrap();
    eventually("the second attempt", || sandbox.path("started").exists());
    child.kill().and_then(|()| child.wait()).unwrap();
    std::fs::remove_file(sandbox.path("hold")).unwrap();

    eapr(&sandbox, &["attempt"]).exits(0).says("Broken.java:1");
    assert_eq!(sandbox.read("runs"), "a\n");
    assert_eq!(
        outcomes(&sandbox),
        ["search quick no-patch", "search waits no-patch", "year quick not-tried", "year waits not-tried"]
    );
    std::fs::remove_file(sandbox.path("leap-year/src/main/java/Broken.java")).unwrap();
    eapr(&sandbox, &["attempt"]).exits(0);
    assert_eq!(outcomes(&sandbox)[2..], ["year quick no-patch", "year waits no-patch"]);
}

#[test]
fn attempts_on_a_cluster_are_recorded_like_local_ones() {
    let Some(sandbox) = cluster().and_then(|()| with_patches()) else { return };
    example(&sandbox, "leap-year");
    sandbox.write("bugs.csv", "bug,path\nsearch,binary-search\nyear,leap-year\n");
    let in_a_job = "[ -n \"$SLURM_JOB_ID\" ] && cat \"$0/good.patch\"";
    sandbox.write("eapr.toml", format!("{BENCHMARK}{}", tool("remote", in_a_job, "")));
    eapr(&sandbox, &["attempt", "--executor", "slurm"]).exits(0).says("Slurm job");
    assert_eq!(outcomes(&sandbox), ["search remote patched", "year remote no-patch"]);
    eapr(&sandbox, &["attempt"]).exits(0).says("0 attempts to make");
}

#[test]
fn the_built_in_repairer_is_the_twelfth_tool_of_a_shipped_study() {
    let (sandbox, pipeline) = (Sandbox::new(), checkout("pipelines/twelve-tools.toml"));
    let run = ["run", pipeline.to_str().unwrap(), "--cache", "cache", "--out", "out", "--until", "footprints"];
    let fixed = ["--set", "selection.method=fixed", "--set", "selection.features=WMC,CBO,LOC,CAM"];
    sandbox.eapr(&[&run[..], &fixed].concat()).exits(0);
    let footprints = parse_csv(&sandbox.read("out/footprints.csv"));
    let own = footprints.iter().find(|row| row["tool"] == "eapr").unwrap();
    assert!(footprints.len() == 12 && own["area"].parse::<f64>().unwrap() > 0.0, "{footprints:?}");
}

#[test]
fn an_attempt_on_some_bugs_or_on_one_that_is_away_keeps_the_other_rows() {
    let Some(sandbox) = with_patches() else { return };
    example(&sandbox, "leap-year");
    sandbox.write("bugs.csv", "bug,path\nsearch,binary-search\nyear,leap-year\n");
    sandbox.write("eapr.toml", format!("{BENCHMARK}{}", tool("T", "cat \"$0/good.patch\"", "")));
    eapr(&sandbox, &["attempt"]).exits(0);
    eapr(&sandbox, &["attempt", "--bugs", "year", "--budget", "10m"]).exits(0);
    assert_eq!(outcomes(&sandbox), ["search T patched", "year T no-patch"]);
    std::fs::rename(sandbox.path("binary-search"), sandbox.path("away")).unwrap();
    eapr(&sandbox, &["attempt"]);
    assert_eq!(outcomes(&sandbox), ["search T patched", "year T no-patch"]);
}

#[cfg(unix)]
#[test]
fn an_attempt_is_made_again_when_the_tools_program_or_a_resource_changes() {
    let Some(sandbox) = with_patches() else { return };
    let program = sandbox.path("tool.sh");
    sandbox.write("tool.sh", "#!/bin/sh\n");
    sandbox.write("bugs.csv", "bug,path\nsearch,binary-search\n");
    sandbox.write("eapr.toml", format!("{BENCHMARK}[[tool]]\nname = 'T'\ncommand = ['{}']\n", program.display()));
    eapr(&sandbox, &["attempt"]).exits(2).says("tool.sh");
    assert!(!sandbox.path("attempts/T").exists(), "a program that cannot start made a record");

    std::fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let made = || eapr(&sandbox, &["attempt", "--json"]).exits(0).json()["computed"].clone();
    assert_eq!([made(), made()], [1, 0]);
    sandbox.write("tool.sh", format!("#!/bin/sh\ncat '{}'\n", sandbox.path("good.patch").display()));
    assert_eq!((made(), outcomes(&sandbox)), (1.into(), vec!["search T patched".to_owned()]));
    sandbox.write("binary-search/src/test/resources/wanted.txt", "1");
    assert_eq!([made(), made()], [1, 0]);
}

#[test]
fn the_shipped_bugs_that_did_not_build_are_no_failures() {
    let rows = parse_csv(&std::fs::read_to_string(checkout("datasets/attempts/outcomes.csv")).unwrap());
    let untried = rows.iter().filter(|row| row["status"] == "not-tried").map(|row| row["bug"].as_str());
    assert!(untried.eq(["QuixBugs/MINIMUM_SPANNING_TREE", "QuixBugs/REVERSE_LINKED_LIST"]));
    assert!(rows.iter().all(|row| row["status"] != "error"));
}
