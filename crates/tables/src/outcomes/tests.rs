use eapr_base::{Parameters, Result};

use super::*;
use crate::{Attempt, CostUnit, Ending, InputFile, Outcomes};

fn join(table: &str, params: &str) -> Result<(Outcomes, Vec<String>)> {
    let params: OutcomeParams = toml::from_str(params).unwrap();
    params.check().unwrap();
    let rows = read_outcomes(&InputFile { name: "o.csv".into(), bytes: table.as_bytes().to_vec().into() })?;
    join_outcomes(&["D/Lang/1", "D/Lang/2", "D/Lang/3"].map(String::from), &[rows], &params)
}

/// Each tool's attempts: `+` good, `-` not, `.` not tried.
fn marks(table: &str, params: &str) -> String {
    let mark = |attempt: &Option<Attempt>| attempt.as_ref().map_or('.', |attempt| if attempt.good { '+' } else { '-' });
    let tools = join(table, params).unwrap().0.tools;
    let tools =
        tools.iter().map(|tool| format!("{} {}", tool.tool, tool.attempts.iter().map(mark).collect::<String>()));
    tools.collect::<Vec<_>>().join(", ")
}

fn first(table: &str, params: &str) -> Attempt {
    join(table, params).unwrap().0.tools[0].attempts[0].clone().unwrap()
}

fn error(table: &str, params: &str) -> String {
    join(table, params).unwrap_err().to_string()
}

#[test]
fn every_spelling_of_an_outcome_gives_the_same_attempts() {
    let table =
        |yes: &str, no: &str, none: &str| format!("bug,tool,status\nLang-1,A,{yes}\nlang_2,A,{no}\nLang 3,A,{none}\n");
    let clean = join(&table("patched", "no-patch", ""), "").unwrap().0;
    let spellings = [
        ("1", "0", "NA"),
        ("yes", "No", "NaN"),
        ("TRUE", "FALSE", "-"),
        ("plausible", "No patch.", "n/a"),
        ("✔️", "✗", "null"),
        ("1.0", "0.0", "not run"),
    ];
    for (yes, no, none) in spellings {
        assert_eq!(join(&table(yes, no, none), "").unwrap().0, clean, "{yes}");
    }
    assert_eq!(
        join("Bug;Project;A;Added\nLang-1;Lang;✓;2024-05-01\nLang-2;Lang;0;\nLang-3;Lang;\n", "").unwrap().0,
        clean
    );
    assert_eq!(marks(&table("patched", "no-patch", ""), ""), "A +-.");
}

#[test]
fn a_better_patch_meets_a_lower_standard() {
    let table = "bug,A\nLang-1,plausible\nLang-2,correct\nLang-3,matches-fix\n";
    assert_eq!(marks(table, ""), "A +++");
    assert_eq!(marks(table, "good = ['correct']"), "A -++");
    assert_eq!(marks(table, "good = 'matches-fix'"), "A -.+");
    let assessed = table.replace("matches-fix", "passes-assessment");
    assert_eq!([marks(&assessed, ""), marks(&assessed, "good = 'passes-assessment'")], ["A +++", "A -++"]);
}

#[test]
fn errors_can_count_as_not_tried() {
    let table = "bug,A\nLang-1,error\nLang-2,timeout\nLang-3,crashed\n";
    assert_eq!(first(table, "").ending, Ending::Error);
    assert_eq!(marks(table, "missing = ['error']"), "A .-.");
}

#[test]
fn a_strange_status_needs_a_decision() {
    let table = "bug,A\nLang-1,green\nLang-2,red\n";
    assert_eq!(error(table, ""), "o.csv:2, column `A`: `green` is not a status that eapr knows");
    assert_eq!(marks(table, "good = ['Green']"), "A +-.");
    assert!(
        join(table, "good = ['green']")
            .unwrap()
            .1
            .contains(&"o.csv:3: the status `red` counts as a failure".to_owned())
    );
    assert_eq!(marks(table, "bad = ['red']\nmissing = ['green']"), "A .-.");
}

#[test]
fn numbers_and_samples_meet_a_threshold() {
    let numbers = "instances,feature_x,algo_B,algo_A\nLang-1,5,0.2,1e10\nLang-2,5,0.3,0\nLang-3,5,NaN,0.1\n";
    assert_eq!(marks(numbers, "good = '<= 0.2'"), "A -++, B +-.");
    assert_eq!(marks(numbers, "good = '> 0,2'"), "A +--, B -+.");
    assert_eq!(error(numbers, ""), "o.csv:2, column `algo_A`: the study does not say whether 10000000000 is good");
    for samples in [
        "bug,A\nLang-1,3/10\nLang-2,0 of 10\nLang-3,5 / 10\n",
        "bug,tool,successes,samples\nLang-1,A,3,10\nLang-2,A,0,10\nLang-3,A,5,10\n",
    ] {
        assert_eq!((marks(samples, ""), first(samples, "").value), ("A +-+".to_owned(), Some(0.3)));
        assert_eq!(marks(samples, "good = '>= 50%'"), "A --+");
    }
}

#[test]
fn costs_are_read_in_their_units() {
    for (heading, cell) in [
        ("seconds", "5400"),
        ("Time (min)", "90"),
        ("hours", "1.5"),
        ("runtime_ms", "5.4e6"),
        ("duration", "1:30:00"),
        ("time", "1h 30m"),
    ] {
        assert_eq!(
            first(&format!("bug,tool,status,{heading}\nLang-1,A,yes,{cell}\n"), "").cost,
            Some(5400.0),
            "{heading}"
        );
    }
    assert_eq!(first("bug,A,A seconds\nLang-1,yes,7\n", "").cost, Some(7.0));
    let table = "bug,tool,status,tokens,cost\nLang-1,A,yes,900,$0.25\n";
    assert_eq!(join(table, "").unwrap().0.cost_unit, Some(CostUnit::Tokens));
    assert_eq!(first(table, "cost = 'money'").cost, Some(0.25));
    assert!(error(table, "cost = 'seconds'").contains("no outcomes table has a `seconds` column"));
    assert_eq!(error("bug,tool,status,time\nLang-1,A,yes,1:30\n", ""), "o.csv:2, column `time`: `1:30` is not a cost");
}

#[test]
fn times_are_read_as_slurm_pandas_and_python_write_them() {
    let table = |cell: &str| format!("bug,tool,status,elapsed\nLang-1,A,yes,\"{cell}\"\n");
    for (cell, seconds) in [
        ("1-02:03:04", 93_784.0),
        ("0 days 01:02:03", 3723.0),
        ("1 days 02:03:04.500000", 93_784.5),
        ("1 day, 2:03:04", 93_784.0),
        ("2 days, 0:00:00.25", 172_800.25),
    ] {
        assert_eq!(first(&table(cell), "").cost, Some(seconds), "{cell}");
    }
    for cell in ["-1 day, 23:59:59", "-1 days +23:59:59", "-02:03:04", "1-24:00:00", "2026-01-02 03:04:05"] {
        assert!(error(&table(cell), "").ends_with("is not a cost"), "{cell}");
    }
}

#[test]
fn a_question_mark_is_a_missing_value() {
    assert_eq!(marks("bug,A\nLang-1,0.1\nLang-2,?\nLang-3,0.3\n", "good = '<= 0.2'"), "A +.-");
    assert_eq!(first("bug,tool,status,seconds\nLang-1,A,yes,?\n", "").cost, None);
}

#[test]
fn seeds_combine_by_the_stated_rule_and_contradictions_do_not() {
    let table = "bug,tool,seed,status,seconds\nLang-1,A,1,error,1\nLang-1,A,2,yes,2\nLang-1,A,3,yes,4\nLang-2,A,1,yes,\nLang-2,A,2,no,\n";
    assert_eq!(first(table, ""), Attempt { good: true, ending: Ending::Finished, value: None, cost: Some(7.0) });
    assert_eq!(
        ["any", "majority", "all"].map(|rule| marks(table, &format!("seeds = '{rule}'"))),
        ["A ++.", "A +-.", "A --."]
    );
    assert_eq!(marks("bug,tool,status\nLang-1,A,yes\nlang_1,A,patched\n", ""), "A +..");
    assert_eq!(
        error("bug,tool,status\nLang-1,A,yes\nlang_1,A,no\n", ""),
        "o.csv:3 contradicts o.csv:2 about `A` on `D/Lang/1`"
    );
}

#[test]
fn a_tool_that_was_given_the_fault_is_marked() {
    let table = "bug,tool,status,given_location\nLang-1,A,yes,yes\nLang-1,B,yes,no\nLang-1,C,yes,\nLang-1,D,yes,\n";
    let tools = join(table, "given_location = ['D']").unwrap().0.tools;
    assert_eq!(
        tools.iter().map(|tool| tool.given_location).collect::<Vec<_>>(),
        [Some(true), Some(false), None, Some(true)]
    );
}

#[test]
fn a_senseless_choice_of_good_is_refused() {
    for params in ["good = []", "good = '0.2'", "good = '<= much'", "good = ['error']\nmissing = ['Error']"] {
        assert!(toml::from_str::<OutcomeParams>(params).unwrap().check().is_err(), "{params}");
    }
}

#[test]
fn a_patch_that_nobody_judged_is_unknown() {
    let table = |statuses: [&str; 3]| {
        format!("bug,A\nLang-1,{}\nLang-2,{}\nLang-3,{}\n", statuses[0], statuses[1], statuses[2])
    };
    for (statuses, expected) in [
        (["patched", "no-patch", "correct"], "A .-+"),
        (["plausible", "no-patch", "matches-fix"], "A .-+"),
        (["plausible", "overfitting", "correct"], "A .-+"),
        (["plausible", "no-patch", "correct"], "A --+"),
        (["passes-assessment", "fails-assessment", "timeout"], "A ..-"),
    ] {
        assert_eq!(marks(&table(statuses), "good = 'correct'"), expected, "{statuses:?}");
    }
    let assessed = table(["patched", "fails-assessment", "passes-assessment"]);
    assert_eq!([marks(&assessed, ""), marks(&assessed, "good = 'passes-assessment'")], ["A +++", "A .-+"]);
    assert_eq!(marks(&table(["patched", "no", "no"]), "good = 'correct'\nbad = ['patched']"), "A ---");
    let seeds = "bug,tool,seed,status\nLang-1,A,1,patched\nLang-1,A,2,no\nLang-2,A,1,patched\nLang-2,A,2,correct\n";
    assert_eq!(marks(seeds, "good = 'correct'"), "A .+.");
}

#[test]
fn every_column_of_outcomes_is_read_and_they_must_agree() {
    for table in [
        "bug,tool,plausible,correct\nLang-1,A,yes,yes\nLang-2,A,yes,no\nLang-3,A,yes,\n",
        "bug,tool,correct,status\nLang-1,A,1,patched\nLang-2,A,0,patched\nLang-3,A,,patched\n",
        "bug,tool,Plausible,Correctness\nLang-1,A,3,correct\nLang-2,A,2,incorrect\nLang-3,A,1,\n",
    ] {
        assert_eq!([marks(table, ""), marks(table, "good = 'correct'")], ["A +++", "A +-."], "{table}");
    }
    assert_eq!(marks("bug,tool,plausible\nLang-1,A,yes\nLang-2,A,no\n", "good = 'correct'"), "A .-.");
    assert_eq!(first("bug,tool,status,plausible,correct\nLang-1,A,timeout,no,no\n", "").ending, Ending::Timeout);
    for table in [
        "bug,tool,plausible,correct\nLang-1,A,no,yes\n",
        "bug,tool,status,result\nLang-1,A,patched,failed\n",
        "bug,tool,status,plausible\nLang-1,A,done,yes\n",
        "bug,tool,value,score\nLang-1,A,1,0\n",
        "bug,tool,status,successes,samples\nLang-1,A,no-patch,3,10\n",
        "bug,tool,status,wall_time,runtime\nLang-1,A,yes,3,10\n",
    ] {
        assert!(error(table, "").contains("disagrees with"), "{table}");
    }
    assert!(error("bug,tool,model,status\nLang-1,A,x,yes\nLang-2,A,y,no\n", "").contains("and `x` on line 2"));
    let wide = InputFile { name: "o.csv".into(), bytes: b"bug,ARJA,result\nLang-1,no-patch,patched\n".into() };
    assert!(OutcomeRows::read(&wide, Some("o")).unwrap_err().to_string().contains("both `result` and `ARJA`"));
}

#[test]
fn a_failure_is_no_success_under_a_threshold() {
    let table = "bug,tool,status,value\nLang-1,A,error,0\nLang-2,A,timeout,0\nLang-3,A,no-patch,0\n\
                 Lang-1,B,patched,0.1\nLang-2,B,1,0.3\nLang-3,B,patched,\n";
    assert_eq!((marks(table, "good = '<= 0.2'"), first(table, "good = '<= 0.2'").value), ("A ---, B +-.".into(), None));
}

#[test]
fn times_are_known_by_their_ordinary_headings() {
    for (heading, cell) in [
        ("Time (hh:mm:ss)", "1:30:00"),
        ("Time (hh:mm)", "1:30"),
        ("Time (mm:ss)", "90:00"),
        ("Execution time (s)", "5400"),
        ("wall_time", "5400"),
        ("cpu_time_s", "5400"),
        ("Repair time (min)", "90"),
        ("time_taken", "5400"),
        ("total_seconds", "5400"),
        ("cpu_time,Wall-clock time", "9,5400"),
    ] {
        assert_eq!(
            first(&format!("bug,tool,status,{heading}\nLang-1,A,yes,{cell}\n"), "").cost,
            Some(5400.0),
            "{heading}"
        );
    }
    let (outcomes, warnings) = join("bug,tool,status,compile_time\nD/Lang/1,A,yes,7\n", "").unwrap();
    assert!(outcomes.cost_unit.is_none() && warnings[0].contains("`compile_time` is not read"), "{warnings:?}");
}

#[test]
fn a_number_beside_a_project_is_that_projects_bug() {
    assert_eq!(marks("project,bug,tool,status\nLang,1,A,yes\nChart,1,A,no\nChart,2,A,yes\n", ""), "A +..");
}
