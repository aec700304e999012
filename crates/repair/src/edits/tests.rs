use std::collections::BTreeMap;

use eapr_java::{Codebase, CompilationUnit, Library};
use strum::IntoEnumIterator;

use super::{Editor, Reach, sites};
use crate::candidate::Likeness;

/// Every edit at the statement on the first line marked `// here`: the method after it, on one line, and its likeness.
fn edits(members: &str) -> Vec<(String, Likeness)> {
    let text = format!("import java.util.*; class A {{ {members} }}");
    let line = text.lines().position(|line| line.contains("// here")).unwrap() as u32 + 1;
    let code = Codebase::new(vec![CompilationUnit::new("A.java", text.as_bytes(), false)], Library::default());
    let mut editor = Editor::without_sites(&code);
    let marked = text.lines().zip(1..).filter(|(line, _)| line.contains("// here")).map(|(_, line)| (line, vec![0]));
    for (statement, site) in sites::of_file(editor.unit(0), &BTreeMap::from_iter(marked), &[true]) {
        editor.add(statement, site);
    }
    let site = editor.sites().iter().position(|site| site.line == line).unwrap();
    let host = editor.sites()[site].host.range.clone();
    let flat = |text: String| text.replace("// here", "").split_whitespace().collect::<Vec<_>>().join(" ");
    let all = Reach::iter().flat_map(|reach| editor.candidates(site, reach));
    all.map(|it| (flat(it.applied(&text, host.clone())), it.edit.likeness)).collect()
}

#[track_caller]
fn check(members: &str, made: &[&str], never: &[&str]) {
    let edits = edits(members);
    let has = |part: &str| edits.iter().any(|(text, _)| text.contains(part));
    made.iter().for_each(|part| assert!(has(part), "no edit gives `{part}`"));
    never.iter().for_each(|part| assert!(!has(part), "an edit gives `{part}`"));
}

#[track_caller]
fn likeness(members: &str, part: &str) -> Likeness {
    let inserted =
        edits(members).into_iter().find(|(text, likeness)| text.contains(part) && *likeness != Likeness::Unknown);
    inserted.unwrap_or_else(|| panic!("no insertion gives `{part}`")).1
}

#[test]
fn expressions_change_within_their_types_and_keep_their_brackets() {
    check(
        "int f(int a, int b, String s, long big) {
            return a * (b - 2); // here
        }",
        &["a + (b - 2)", "a * (2 - b)", "b * (b - 2)", "(a + 1) * (b - 2)", "a * (b - 3)", "return b - 2;"],
        &["s * (", "big * (", "a + 1 * ("],
    );
}

#[test]
fn a_method_gives_way_to_one_of_its_type_but_never_to_one_that_touches_files() {
    check(
        "boolean f(java.io.File file, int a, int b) {
            return file.exists() && Math.max(a, b) > 0; // here
        }",
        &["Math.min(a, b)", "Math.max(b, a)", "file != null && file.exists()"],
        &["delete", "mkdir", "Math.abs(a, b)"],
    );
}

#[test]
fn donors_need_their_variables_a_loop_to_leave_and_the_right_result() {
    check(
        "int f(List<String> xs, List<String> ys, int n) {
            n++; // here
            for (String x : xs) { if (n > 1) { break; } xs.remove(x); }
            xs.clear();
            return n;
        }
        String g(String name) { return name; }",
        &["n++; xs.clear(); for", "ys.clear(); n++;", "n) { for"],
        &["n++; break;", "n++; xs.remove(x);", "return name", "n++; return n; for"],
    );
}

#[test]
fn a_bare_body_gains_braces_and_a_static_method_sees_no_instance_field() {
    check(
        "int own; static int shared;
        static void f(int a) {
            if (a > 0)
                a--; // here
            shared = a;
        }",
        &["{ a--; shared = a; }", "if (a > 0) {} shared", "shared--;"],
        &["own"],
    );
}

#[test]
fn literals_types_and_casts_change() {
    check(
        "double f(int a, int b, Object o, String s) {
            int c = a * b / 2 + (int) 0.5 + (s == o ? ((String) o).length() : 7); // here
            return c;
        }",
        &[
            "long c =",
            "(long) a * b",
            "/ 2.0 +",
            "/ 7 +",
            "(long) 0.5",
            "s.equals(o) ?",
            "if (!(o instanceof String)) { return 0; } int c",
        ],
        &["float c", "a.equals("],
    );
}

#[test]
fn a_call_gains_or_loses_an_argument_only_where_an_overload_takes_it() {
    check(
        "void g() {} void g(int a) {} void g(int a, boolean b) {} void g(String s, int a) {}
        void f(int n, String name, long big) {
            g(n); // here
        }",
        &["{ g(); }", "g(n, true)", "g(name, n)", "g(null, n)"],
        &["g(n, name)", "g(big, n)", "g(n, n)"],
    );
}

#[test]
fn private_helpers_are_called_and_a_static_method_calls_only_static_ones() {
    check(
        "private static int clamp(int a) { return a; } private static void check(int a) {} private void own() {}
        private static boolean isOdd(int a) { return true; }
        static int f(int n) {
            if (n > 1) // here
                return 1;
            return 0;
        }",
        &["clamp(n) > 1", "check(n); if", "n > 1 && !isOdd(n)"],
        &["own()", "f(n)"],
    );
}

#[test]
fn a_missing_break_or_throw_is_put_in_and_a_branch_is_unwrapped() {
    check(
        "void g(int n) { if (n > 9) { throw new ArithmeticException(\"big\"); } }
        void f(int n) { switch (n) { case 1:
            n++; // here
            case 2: n--; } }",
        &["n++; break; case 2", "if (n < 0) { throw new ArithmeticException(\"big\"); } n++;"],
        &["continue"],
    );
    check("void f(int n) {\n if (n > 1) { // here\n n++; n *= 2; } }", &["(int n) { n++; n *= 2; }"], &[]);
    check(
        "boolean f(int n) { switch (n) { case 1:\n n++; // here\n case 2: n--; } return n > 0; }",
        &["n++; return false; case 2"],
        &[],
    );
}

#[test]
fn a_statement_moves_within_its_block_and_a_null_check_takes_in_what_needs_a_declaration() {
    check(
        "int a, b, c; int f(String s) { a = 1; b = 2;
            s.trim(); // here
            c = 3; a = 4; return a; }",
        &["{ s.trim(); a = 1; b = 2; c = 3;", "b = 2; c = 3; a = 4; s.trim(); return a;"],
        &["return a; s.trim();"],
    );
    check(
        "int a; int f(String s) {
            int n = s.length(); // here
            int m = n + 1; a = m; return a; }",
        &["if (s != null) { int n = s.length(); int m = n + 1; a = m; } return a;"],
        &["{ int n = s.length(); }", "int m = n + 1; }"],
    );
}

#[test]
fn code_that_needs_an_object_goes_only_where_there_is_one() {
    let others = "boolean on; boolean isOn() { return on; } void g() { if (isOn()) { this.on = false; } }";
    let site = "int f(int a) {\n return a; // here\n }";
    check(&format!("{others} {site}"), &["this.on = false;", "if (isOn())"], &[]);
    check(&format!("{others} static {site}"), &["return 0;"], &["this.on", "isOn()"]);
    check(&format!("{others} class B {{ {site} }}"), &["if (isOn())"], &["this.on"]);
}

#[test]
fn sites_that_read_the_same_get_the_same_edit() {
    check(
        "int f(int a, int b) {
            if (a < b) { a++; } // here
            if (a < b) { b++; } // here
            if (a < 3) { b--; } // here
            return a;
        }",
        &["if (a <= b) { a++; } if (a <= b) { b++; } if (a < 3)", "if (a <= b) { a++; } if (a < b)"],
        &["a <= 3", "a--; } if (a < b) { b--"],
    );
}

#[test]
fn a_store_is_dead_only_if_no_path_reads_it() {
    let method = |rest: &str| format!("int f(int a, int b) {{ a = b + 1; \n{rest} }}");
    let is_dead = |rest: &str| likeness(&method(rest), "g(); a = b + 1;") == Likeness::DeadCode;
    assert!(is_dead("g(); // here\n return b;"));
    assert!(is_dead("g(); // here\n a = 0; return a;"));
    assert!(!is_dead("g(); // here\n return a;"));
    assert!(!is_dead("g(); // here\n if (b > 0) { a = 0; } return a;"));
    assert!(!is_dead("while (a < 9) {\n g(); // here\n } return b;"));
    assert!(!is_dead("try {\n g(); // here\n h(); a = 0; } catch (Error e) { return a; } return b;"));
}

#[test]
fn insertions_share_a_class_only_across_statements_that_commute_with_them() {
    let commutes = |statement: &str, donor: &str| {
        let members = format!(
            "int total; static int sq(int x) {{ return x * x; }} private void bump() {{ total++; }}
            int f(int a, int b, int[] xs) {{ \n{statement} // here\n g(); {donor} return a + b; }}"
        );
        likeness(&members, &format!("{donor} {statement}")) == likeness(&members, &format!("{statement} {donor} g"))
    };
    assert!(commutes("b = sq(b);", "a++;"));
    assert!(commutes("xs[0] = b;", "a++;"));
    assert!(commutes("bump();", "a++;"));
    assert!(!commutes("b = a;", "a++;"));
    assert!(!commutes("bump();", "total = a;"));
    assert!(!commutes("b = 1 / b;", "total = a;"));
    assert!(!commutes("xs[0] = b;", "a = xs[1];"));
    assert!(!commutes("System.out.println();", "a++;"));
}
