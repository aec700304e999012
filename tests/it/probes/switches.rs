//! What each kind of switch finds.

use super::*;

#[test]
fn a_moved_boundary_survives_and_a_forced_condition_has_a_separating_variable() {
    let Some(sandbox) = java_sandbox() else { return };
    let members = "static int fee(int days) {\nif (days > 7)\nreturn 50;\nreturn 10;\n}";
    program(&sandbox, "p", members, &["assert A.fee(7) == 50;", "assert A.fee(6) == 10;", "assert A.fee(9) == 50;"]);
    let report = probed(&sandbox, &[]);
    assert_eq!(angelic(&report), ["boundary 3 true", "force 3 false"]);
    let row = &report["rows"][0];
    let expected =
        [("P_CONDITION_SCORE", 1), ("P_SURVIVORS", 1), ("P_SEPARABLE", 1), ("P_DELETIONS", 0), ("P_TESTS", 1)];
    assert!(expected.iter().all(|(id, value)| row[id] == *value), "{row}");
    assert_eq!(probed(&sandbox, &["--cache", "other", "--failing", "ATest#t1"])["probe"], report["probe"]);
}

#[test]
fn calls_stores_assignments_and_results_of_every_width_can_be_skipped() {
    let Some(sandbox) = java_sandbox() else { return };
    let members = "long total; double[] parts = {0}; static String name;
        static long twice(long n, double unused) { return 2 * n; }
        long f(long n) {
            total = twice(n, 1.0);
            parts[0] = n;
            long more = 0;
            more = n;
            add(new StringBuilder().append(n).toString(), n);
            return total * (long) parts[0] * more * (name == null ? 0 : 1);
        }
        void add(String text, long n) { name = text; }";
    program(&sandbox, "p", members, &["assert new A().f(3) == 0;"]);
    let found = angelic(&probed(&sandbox, &[]));
    for switch in ["value 5", "store 5", "store 6", "local 8", "call 9", "return 5", "force 10", "store 12"] {
        assert!(found.contains(&format!("{switch} true")), "{switch}: {found:?}");
    }
    assert!(!found.contains(&"local 7 true".to_owned()), "{found:?}");
}

#[test]
fn each_trial_starts_from_the_same_statics_so_code_that_fills_a_cache_is_probed() {
    let Some(sandbox) = java_sandbox() else { return };
    let members = "static java.util.Map<Integer, Integer> cache = new java.util.HashMap<>(); static int[] calls = {0};
        static class Lazy { static int uses; }
        static int f(int n) {
            if (!cache.containsKey(n))
                cache.put(n, n > 7 ? 50 : 10);
            return cache.get(n);
        }";
    let fresh = "assert A.calls[0]++ == 0 && A.Lazy.uses++ == 0; assert A.f(7) == 50;";
    program(&sandbox, "p", members, &[fresh]);
    assert_eq!(angelic(&probed(&sandbox, &[])), ["boundary 6 true", "force 6 true"]);
}

#[test]
fn an_endless_test_and_a_switch_that_ends_the_jvm_stop_no_probe() {
    let Some(sandbox) = java_sandbox() else { return };
    let members = "static int f(int n) throws Exception {
            if (n < 0) Runtime.class.getMethod(\"halt\", int.class).invoke(Runtime.getRuntime(), 0);
            while (n != 0)
                n -= 2;
            return 1;
        }";
    program(&sandbox, "p", members, &["try { assert A.f(1) == 1; } catch (Exception e) { assert false; }"]);
    assert_eq!(angelic(&probed(&sandbox, &["--failing", "ATest#t1"])), ["force 4 true"]);
}

#[test]
fn a_probe_needs_a_failing_test_and_confinement() {
    let Some(sandbox) = java_sandbox() else { return };
    program(&sandbox, "p", "static int one() { return 1; }", &["assert A.one() == 1;"]);
    eapr(&sandbox, &["features", "p", "--probe"]).exits(2).says("nothing to probe");
    eapr(&sandbox, &["features", "p", "--probe", "--failing", "ATest#t1"])
        .exits(2)
        .says("none of the tests that should fail");
    let mut bare = crate::repair::command(&sandbox, &["recommend", "p", "--probe"]);
    crate::sandbox::Ran::of(bare.env("EAPR_CONFINEMENT", "none")).exits(2).says("--unconfined");
}

#[test]
fn recommend_follows_the_bug_and_names_a_line_to_check() {
    let Some(sandbox) = java_sandbox() else { return };
    example(&sandbox, "bank-account");
    let ran = eapr(&sandbox, &["recommend", "bank-account", "--probe"]).exits(0).says("not a right one");
    ran.says("at src/main/java/example/Account.java:32 makes the failing test pass, and breaks none of the");
    program(&sandbox, "p", "static int f(int n) { return n + 1; }", &["assert A.f(1) == 7919;"]);
    let [mended, unmended] = ["bank-account", "p"].map(|folder| {
        let advice = eapr(&sandbox, &["recommend", folder, "--probe", "--json"]).exits(0).json();
        assert_eq!(advice["bugs"][0]["usual_rates"], false);
        // This tool only deletes.
        let kali = advice["tools"].as_array().unwrap().iter().find(|attempt| attempt["tool"] == "Kali-A").unwrap();
        [&advice["bugs"][0], kali].map(|it| it["chance"].as_f64().unwrap())
    });
    assert!(mended[0] > unmended[0] && mended[1] > 2.0 * unmended[1], "{mended:?} {unmended:?}");
}

#[test]
fn localise_lifts_an_angelic_line_above_one_that_only_the_failing_test_runs() {
    let Some(sandbox) = java_sandbox() else { return };
    let members = "static int fee(int days) {\nif (days > 7)\nreturn 50;\nreturn 10;\n}";
    program(&sandbox, "p", members, &["assert A.fee(7) == 50;", "assert A.fee(9) == 50;"]);
    let lines = |table: &str| Vec::from_iter(parse_csv(table).into_iter().map(|row| row["line"].clone()));
    assert_eq!(lines(&eapr(&sandbox, &["localise", "p"]).exits(0).stdout), ["5", "3"]);
    let lifted = eapr(&sandbox, &["localise", "p", "--probe"]).exits(0).stdout.clone();
    assert_eq!(lines(&lifted), ["3", "5"]);
    sandbox.write("ranking.csv", lifted);
    let read = sandbox.eapr(&["features", "p", "--suspicious", "ranking.csv", "--level", "statement"]).exits(0);
    assert_eq!(lines(&read.stdout), ["3", "5"]);
}
