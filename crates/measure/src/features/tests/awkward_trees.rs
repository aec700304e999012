//! Source as people really save it, and source past the limits.

use eapr_source::Sources;
use eapr_tables::Source;
use eapr_testing::fixtures::commit;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const GOOD: (&str, &str) = ("Good.java", "class Good { int one() { return 1; } }");

/// Measures everything, and gives the problems and the classes.
fn measure(files: &[(&str, &str)]) -> (Vec<String>, Vec<ClassRow>) {
    let source = folder(files);
    let program = open(source.path());
    row(&program);
    (program.subject.problems().unwrap(), program.subject.class_rows().unwrap())
}

#[test]
fn encodings_and_line_ends_read_like_the_clean_file() {
    let clean = "class A { // café\n  String s = \"é\";\n  int f() {\n    return s.length();\n  }\n}\n";
    let latin1: Vec<u8> = clean.chars().map(|character| character as u8).collect();
    let utf16 = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let saved = [clean.replace('\n', "\r"), clean.replace('\n', "\r\n"), format!("\u{feff}{clean}\u{1a}")];
    let seen = |bytes: &[u8]| {
        let source = folder(&[("año 1/A.java", bytes)]);
        let program = open(source.path());
        let rows = program.subject.statement_rows(&Ranking::default()).unwrap();
        (
            rows.iter().map(|row| row.statement.line).collect::<Vec<_>>(),
            program.subject.problems().unwrap(),
            row(&program),
        )
    };
    let expected = seen(clean.as_bytes());
    assert_eq!((&expected.0[..], expected.1.len()), (&[2, 4][..], 0));
    for bytes in saved.map(String::into_bytes).into_iter().chain([latin1, utf16]) {
        assert!(seen(&bytes) == expected, "{bytes:?}");
    }
}

#[test]
fn a_syntax_error_is_reported_and_the_rest_is_measured() {
    for broken in ["int x = ;", "foo(1, ;", "if (true) {", "int y = 2", "String s = \"open;", "} }"] {
        let text = format!("class A {{\n void a() {{}}\n void b() {{\n {broken}\n }}\n}}");
        let (problems, rows) = measure(&[("A.java", &text), GOOD]);
        assert!(
            problems.len() == 1 && problems[0].starts_with("A.java has a syntax error near line"),
            "{broken}: {problems:?}"
        );
        assert_eq!((metric(&rows, "A", "MC"), metric(&rows, "Good", "MC")), (2.0, 1.0), "{broken}");
    }
}

#[test]
fn a_duplicate_class_counts_once() {
    let (problems, rows) = measure(&[GOOD, ("old/Good.java", "class Good { class In {} } class Extra {}")]);
    assert_eq!(problems, ["old/Good.java declares Good again; only the one in Good.java is measured"]);
    assert_eq!(rows.iter().map(|row| &*row.class).collect::<Vec<_>>(), ["Extra", "Good"]);
    assert_eq!(metric(&rows, "Good", "MC"), 1.0);
}

#[test]
fn cycles_end() {
    let text =
        "class A<T extends U, U extends T> extends B.C { T t; static final int X = B.Y; int f() { return t.g(x); } }
        class B extends A implements I { static final int Y = A.X; class C extends B {} } interface I extends I {}";
    let (problems, rows) = measure(&[("A.java", text)]);
    assert_eq!(problems.len(), 4, "{problems:?}");
    assert!(problems[0].contains("declares A, which inherits from itself"));
    assert_eq!(metric(&rows, "A", "DIT"), 3.0);
}

#[test]
fn deep_code_is_measured() {
    let method = |body: String| format!("class A {{ A a; int f(int n, boolean b) {{ {body} return 0; }} }}");
    for (body, size) in [
        (format!("n = n{};", " + n".repeat(9_999)), 20_001),
        (format!("{}n++;{}", "{".repeat(10_000), "}".repeat(10_000)), 2),
        (format!("n = {}1{};", "(".repeat(10_000), ")".repeat(10_000)), 3),
        (format!("n = {}n{};", "f(".repeat(1_000), ", b)".repeat(1_000)), 3_003),
        (format!("b = b{};", " && b".repeat(5_000)), 10_003),
        (format!("{}n++;", "if (b) n--; else ".repeat(1_000)), 5_002),
        (format!("a = a{};", ".a".repeat(5_000)), 5_003),
    ] {
        let (problems, rows) = measure(&[("A.java", &method(body))]);
        assert_eq!((problems.len(), metric(&rows, "A", "LOC")), (0, f64::from(size + 8)));
    }
}

#[test]
fn a_file_past_a_limit_is_refused_by_name() {
    let nested = format!("class A {{ {}{} }}", "{".repeat(20_000), "}".repeat(20_000));
    let classes = format!("{}{}", "class A {".repeat(200), "}".repeat(200));
    let table = format!("class A {{ int[] a = {{ {} }}; }}", "1,".repeat(800_000));
    for (text, cause) in [(nested, "code nests"), (classes, "classes nest"), (table, "tokens")] {
        let (problems, rows) = measure(&[("A.java", &text), GOOD]);
        assert!(problems[0].starts_with("A.java is left out") && problems[0].contains(cause), "{problems:?}");
        assert_eq!(rows.len(), 1);
    }
    let source = folder(&[GOOD]);
    fs::File::create(source.path().join("Huge.java")).unwrap().set_len(200 << 20).unwrap();
    assert!(open(source.path()).subject.problems().unwrap()[0].starts_with("Huge.java is left out"));
}

#[test]
fn an_oversized_file_in_git_costs_only_its_own_values() {
    let Some(_) = eapr_testing::program("git") else { return };
    let files = folder(&[GOOD]);
    fs::File::create(files.path().join("Huge.java")).unwrap().set_len(17 << 20).unwrap();
    let source = Source { location: commit(files.path()), source_roots: Vec::new(), test_roots: Vec::new() };
    let problems = Measurer::default().subject(Sources::new(None).open(&source).unwrap()).problems().unwrap();
    assert!(problems.len() == 1 && problems[0].starts_with("Huge.java is left out"), "{problems:?}");
}

#[test]
fn what_cannot_be_measured_is_missing() {
    let source = folder(&[("I.java", "interface I { void f(); }")]);
    let (extraction, aggregation) = Default::default();
    let measured = open(source.path()).measure(&LocalisationParams::default(), &extraction).unwrap();
    for (column, value) in columns(&extraction, &aggregation).iter().zip(aggregate(&measured.extraction, &aggregation))
    {
        let feature = describe(column).unwrap();
        let is_missing = feature.family == Family::Statement || feature.needs_evidence || column == "F_TEST_FILES";
        assert_eq!(value.is_nan(), is_missing, "{column}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damage_to_one_file_never_stops_the_others(
        file in prop::sample::select(vec!["Patterns", "Nesting", "Sealed", "Literals", "Records", "Enums", "Lambdas"]),
        cuts in prop::collection::vec((any::<prop::sample::Index>(), 0..30usize, "[-(){};,.<>@\"'\\\\:=?a ]{0,3}"), 1..5),
    ) {
        let mut bytes = fs::read(fixture(&format!("tricky/{file}.java"))).unwrap();
        for (at, length, inserted) in cuts {
            let at = at.index(bytes.len());
            bytes.splice(at..bytes.len().min(at + length), inserted.bytes());
        }
        let (_, rows) = measure(&[("A.java", &String::from_utf8_lossy(&bytes)), GOOD]);
        prop_assert_eq!(metric(&rows, "Good", "MC"), 1.0);
    }
}
