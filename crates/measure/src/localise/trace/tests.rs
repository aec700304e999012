use proptest::prelude::*;

use super::*;

/// Each sample's text, and the rest of its row of `expected.csv`.
fn samples() -> Vec<(String, String)> {
    let folder = eapr_testing::checkout("tests/fixtures/triage/traces");
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let expected = read("expected.csv");
    let rows = expected.lines().skip(1).map(|row| row.split_once(',').unwrap());
    rows.map(|(file, row)| (read(file), row.to_owned())).collect()
}

fn row(text: &str) -> String {
    let trace = Trace::parse("trace", text).unwrap_or_else(|error| panic!("{error}:\n{text}"));
    let StackFrame { class, method, line, .. } = trace.direct_cause(|_| false).unwrap();
    let (outer, root) = (&trace.outermost().class, trace.root_cause());
    let line = line.map(|line| line.to_string()).unwrap_or_default();
    format!("{outer},{},{},{class},{method},{line}", root.class, root.depth)
}

fn classes(text: &str) -> Vec<String> {
    Trace::parse("trace", text).unwrap().chain.into_iter().map(|exception| exception.class).collect()
}

#[test]
fn every_sample_reads_the_same_in_any_wrapping() {
    fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
        text.lines().map(|line| change(line) + "\n").collect()
    }
    type Wrap = fn(&str) -> String;
    let wrappings: [Wrap; 12] = [
        str::to_owned,
        |text| text.replace('\t', "  "),
        |text| text.replace('\t', "\u{a0}\u{a0}"),
        |text| each_line(text, |line| line.trim_start().to_owned()),
        |text| text.replace("\r\n", "\n").replace('\n', "\r"),
        |text| each_line(text, |line| format!("\x1b[1;31m{line}\x1b[m")),
        |text| each_line(text, |line| format!("> {line}")),
        |text| text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;").replace('\n', "&#10;"),
        |text| serde_json::json!({ "level": "ERROR", "stack": text }).to_string(),
        |text| text.replace('\n', "#012").replace('\t', "#011"),
        |text| format!("It throws java.io.IOException\n\n```\n{text}```\nCaused by: my own mistake?"),
        |text| text.replace("at org.example.ledger.", "at org.example.ledger.\n  "),
    ];
    for (text, expected) in samples() {
        for (number, wrap) in wrappings.iter().enumerate() {
            // A break inside a JSON string or a prefixed line is not one that a mail makes.
            if number < 11 || !text.starts_with(['{', 'l']) {
                assert_eq!(row(&wrap(&text)), expected, "wrapping {number}:\n{}", wrap(&text));
            }
        }
    }
}

#[test]
fn a_bare_trace_reads_the_same_on_one_line_and_under_any_prefix() {
    for (text, expected) in samples().into_iter().filter(|(text, _)| text.starts_with(['E', 'j'])) {
        let one_line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(row(&format!("shop.CartTest#adds,FAIL,1234,{one_line}")), expected);
        for prefix in ["    [junit] ", "03-05 09:14:02.140 E/AndroidRuntime( 812): ", "09:14 ERROR shop.Main - "] {
            assert_eq!(row(&text.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>()), expected);
        }
    }
}

#[test]
fn omitted_frames_are_restored_through_every_cause() {
    let trace = Trace::parse("trace", &samples()[1].0).unwrap();
    let lines: Vec<_> = trace.root_cause().frames.iter().filter_map(|frame| frame.line).collect();
    assert_eq!(lines, [67, 668, 786, 51, 19, 10, 75, 10, 13, 14]);
}

#[test]
fn the_root_cause_may_come_first() {
    let text = "java.io.IOException: full\n\tat a.Disk.write(Disk.java:3)\n\t... 1 common frames omitted\n\
                Wrapped by: a.Failed: no\n\tat a.Job.run(Job.java:9)\n\tat a.Main.main(Main.java:5)\n";
    assert_eq!(row(text), "a.Failed,java.io.IOException,2,a.Disk,write,3");
}

#[test]
fn a_true_cause_may_follow_a_suppressed_exception() {
    let text = "a.Outer: no\n\tat a.Job.run(Job.java:9)\n\tat a.Main.main(Main.java:5)\n\
                \tSuppressed: a.Closing\n\t\tat a.Job.close(Job.java:20)\n\t\t... 1 more\n\
                Caused by: a.Root\n\tat a.Disk.write(Disk.java:3)\n\tat a.Job.run(Job.java:7)\n\t... 1 more\n";
    assert_eq!(classes(text), ["a.Outer", "a.Root"]);
    assert_eq!(classes(&text.replace('\t', "")), ["a.Outer", "a.Root"]);
    let unsure = Trace::parse("trace", &text.replace('\t', "").replace("run(Job.java:7", "go(Job.java:7")).unwrap();
    assert!(unsure.warnings[0].contains("lost its indentation"));
}

#[test]
fn other_names_near_the_frames_are_not_the_exception() {
    for (above, expected) in [
        ("ERROR shop.Main: java.io.IOException: closed", "java.io.IOException"),
        (
            "java.io.IOException: closed\njava.io.UncheckedIOException: java.io.IOException: closed",
            "java.io.UncheckedIOException",
        ),
        ("shop.BeanException: could not start:\njava.io.IOException: closed", "shop.BeanException"),
        ("shop.BeanException: could not start. Caused by: java.io.IOException: closed", "shop.BeanException"),
        ("shop.BeanException: found a, b ... 7 more", "shop.BeanException"),
        ("Exception in thread \"pool 1\" Oops", "Oops"),
        ("CartException: in C:\\temp\\new", "CartException"),
        ("Caused by: shop.Größe: pasted from the middle", "shop.Größe"),
    ] {
        assert_eq!(classes(&format!("{above}\n\tat shop.Cart.add(Cart.java:42)")), [expected], "{above}");
    }
}

#[test]
fn a_log_line_among_the_frames_ends_nothing_but_a_second_trace_does() {
    let text = "a.Oops\n\tat a.B.c(B.java:1)\n09:14 INFO a.Pool: idle\n\tat a.B.d(B.java:2)\n";
    let trace = Trace::parse("log", &text.repeat(3)).unwrap();
    assert_eq!((trace.root_cause().depth, &*trace.warnings[0]), (2, "log holds 3 traces, and the first is used"));
}

#[test]
fn a_frame_keeps_its_hidden_class_and_loses_its_loader() {
    let trace = Trace::parse("trace", &samples()[3].0).unwrap();
    let hidden = "org.example.ledger.Ledger$$Lambda$2/0x0000000800c01c48.test(Unknown Source)";
    assert_eq!(trace.root_cause().frames[1].to_string(), hidden);
    let proxy = Trace::parse("trace", "a.B\n at jdk.proxy2/jdk.proxy2.$Proxy9.go(Unknown Source)").unwrap();
    assert_eq!(proxy.root_cause().frames[0].class, "jdk.proxy2.$Proxy9");
}

#[test]
fn text_with_no_usable_frame_gets_its_remedy() {
    for (text, remedy) in [
        ("", "give a Java stack trace"),
        ("java.lang.ArithmeticException at LedgerTest.java:13", "exceptionFormat"),
        ("java.lang.NullPointerException\n", "OmitStackTraceInFastThrow"),
        ("\tat a.B.c(B.java:1)", "start from the line that names it"),
        ("java.lang.Error\n\tat java.lang.Thread.run(Thread.java:1)", "give the whole trace"),
    ] {
        let error = Trace::parse("trace", text).and_then(|trace| trace.direct_cause(|_| false).cloned()).unwrap_err();
        assert!(error.remedy().unwrap().contains(remedy), "{text}: {error:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default()
    })]
    #[test]
    fn any_jumble_of_parts_is_an_error_or_a_trace_with_a_frame(parts in prop::collection::vec(prop::sample::select(vec![
        "\n", "\t", " ", "a.B", ": é", "Caused by:", "Suppressed:", "Wrapped by:", "... 3 more", "at a.B.c(B.java:1)",
        "Exception in thread \"", "\" ", "&#xd800;", "\\tat ", "é",
    ]), 0..40)) {
        if let Ok(trace) = Trace::parse("trace", &parts.concat()) {
            prop_assert!(trace.frames().next().is_some());
            prop_assert!(trace.chain.iter().all(|exception| exception.frames.len() <= exception.depth));
        }
    }
}
