//! Parsing and resolution, from text to types.

use super::*;

const PRELUDE: &str = "package p; import java.util.*; import java.util.function.*; import java.util.stream.*;
    import static java.lang.Math.*; import static q.Tools.make; import org.absent.Thing;";
const TOOLS: &str =
    "package q; import java.util.List; public class Tools { public static <T> List<T> make(T... all) { return null; }
    public static class Box<T extends Number & Comparable<T>> { public T item; public class Lid {} } }";

/// Each `see(x)` in `members` is followed by a comment that gives the erased type of `x`.
#[track_caller]
fn check_types_with(library: Library, members: &str) {
    let text = format!("{PRELUDE} class A {{ static void see(Object any) {{}} {members} }}");
    let files = [&*text, TOOLS].map(|text| CompilationUnit::new("", text.as_bytes(), false));
    let code = Codebase::new(files.into(), library);
    let Ok((resolved, _)) = code.resolve(0);
    let syntax = resolved.syntax;
    assert_eq!(syntax.outline.problem, None);
    let calls: Vec<_> =
        syntax.all().filter(|&node| syntax[node].kind.is_call() && &*syntax[node].name == "see").collect();
    assert!(!calls.is_empty());
    for call in calls {
        let expected = text[syntax.span(call).end..].split("/*").nth(1).unwrap().split("*/").next().unwrap().trim();
        let found = resolved.ty(call + 1).to_string();
        assert_eq!(found.replace("java.lang.", "").replace("java.util.", ""), expected, "{}", &text[syntax.span(call)]);
    }
}

#[track_caller]
fn check_types(members: &str) {
    check_types_with(Library::default(), members);
}

#[test]
fn operators_promote() {
    check_types(
        "void f(byte b, char c, Long big, int[][] grid) {
            see(b + c); /* int */ see(big * 2); /* long */ see(b / 2f); /* float */ see(b << big); /* int */
            see(1 + 2 + \"\"); /* String */ see(b > 0 ? c : 0); /* char */ see(b > 0 ? null : 1); /* Integer */
            see(grid[0]); /* int[] */ see(grid.length); /* int */ see(grid.clone()); /* int[][] */ see(0x1p3); /* double */
            see(b > 0 ? new ArrayList<>() : new LinkedList<>()); /* AbstractList */
            see(switch (b) { case 1 -> 1L; default -> { yield 2L; } }); /* long */ }",
    );
}

#[test]
fn overloads_are_chosen_as_javac_does() {
    check_types(
        "int g(long n) {} char g(Integer n) {} byte g(Object n) {} short g(String... n) {}
        float h(Runnable r) {} double h(Supplier<String> s) {}
        void f(List<String> names) {
            see(g(1)); /* int */ see(g((Integer) 1)); /* char */ see(g(\"\")); /* byte */ see(g(\"\", \"\")); /* short */
            see(g()); /* short */ see(max(1, 2L)); /* long */ see(names.remove(0)); /* String */
            see(names.remove(\"\")); /* boolean */ see(h(() -> {})); /* float */ see(h(() -> toString())); /* double */ }",
    );
}

#[test]
fn generics_flow_through_chains_and_lambdas() {
    check_types(
        "class Names extends HashMap<String, int[]> {}
        <N extends Number & Comparable<N>> void f(Names names, List raw, q.Tools.Box<?> box, N n) {
            see(names.entrySet().iterator().next().getValue()); /* int[] */ see(raw.get(0)); /* Object */
            see(box.item); /* Number */ see(n.compareTo(n)); /* int */ see(make(1, 2).get(0)); /* Integer */
            see(names.keySet().stream().map(String::length).map(it -> it * 2.0).findFirst().get()); /* Double */
            names.forEach((key, value) -> see(value) /* int[] */);
            for (var entry : new TreeMap<>(names).entrySet()) see(entry.getKey()); /* String */
            Comparator<Thread> byName = Comparator.comparing(thread -> { see(thread); /* Thread */ return 1; }); }",
    );
}

#[test]
fn names_follow_scope() {
    check_types(
        "long x; class Inner extends Thread { char x; void f() { see(x); /* char */ see(A.this.x); /* long */ see(State.NEW); /* Thread$State */ } }
        void f(Object o, q.Tools.Box<Long> box) {
            { int x; see(x); /* int */ } see(x); /* long */ see(PI); /* double */ see(java.io.File.separator); /* String */
            if (o instanceof String x) see(x); /* String */ else see(x); /* long */
            try {} catch (ArithmeticException | ArrayStoreException e) { see(e); /* RuntimeException */ }
            class List {} see(new List()); /* p.A$1List */ see(box.new Lid()); /* q.Tools$Box$Lid */
            see(new Object() { short n; }.n); /* short */
            if (!(o instanceof Byte x)) return; see(x); /* Byte */ }",
    );
}

#[test]
fn what_the_jdk_gained_after_java_21_has_types() {
    check_types(
        "void f(List<String> names, java.time.Instant now, java.io.BufferedReader reader) {
            see(IO.readln()); /* String */ see(now.until(now)); /* java.time.Duration */
            see(names.stream().gather(Gatherers.windowFixed(2))); /* stream.Stream */
            see(reader.readAllLines().get(0)); /* String */ see(powExact(2L, 3)); /* long */ }",
    );
}

#[test]
fn a_modules_classes_give_way_to_every_other_import() {
    let user = "import module java.sql; import module java.desktop; import module org.shop; import java.util.*;
        import module.odd.Thing; class A { Connection a; Logger b; List c; Box d; Tools e; Thing f; Path g; }";
    let files = [user, TOOLS].map(|text| CompilationUnit::new("", text.as_bytes(), false));
    let code = Codebase::new(files.into(), Library::default());
    assert_eq!(code.symbols.outline(0).problem, None);
    let fields = &Lookup::new(&code.symbols).own_class(0, 0).fields;
    assert_eq!(
        Vec::from_iter(fields.iter().map(|field| field.ty.erased.to_string())).join(" "),
        "java.sql.Connection java.util.logging.Logger java.util.List javax.swing.Box q.Tools module.odd.Thing Path"
    );
}

#[test]
fn several_patterns_in_a_case_keep_their_places() {
    let text = "class A { void f(Object o) { switch (o) {\n case B _,\n  C(int _) when ok() -> g(); } } }";
    let syntax = parse(text.as_bytes());
    let labels = syntax.all().find(|&node| syntax[node].kind == Kind::Labels).unwrap();
    let parts = Vec::from_iter(syntax.children(labels).map(|node| (syntax.line(node), &text[syntax.span(node)])));
    assert_eq!(parts, [(2, "_"), (3, "C(int _)"), (3, "when ok()")]);
}

#[test]
fn the_unknown_stays_unknown() {
    check_types(
        "void f(Thing t) { see(t); /* org.absent.Thing */ see(t.size()); /* ? */ see(t.toString()); /* String */ see(gone + 1); /* ? */ }",
    );
}

#[test]
fn a_jar_adds_its_signatures() {
    let (Some(javac), Some(jar)) = (eapr_testing::program("javac"), eapr_testing::program("jar")) else { return };
    let folder = tempfile::tempdir().unwrap();
    let thing =
        "package org.absent; public class Thing<T> extends java.util.ArrayList<T[]> { public static class Part {} }";
    std::fs::write(folder.path().join("Thing.java"), thing).unwrap();
    for (tool, arguments) in [(javac, ["-d", ".", "Thing.java"]), (jar, ["cf", "thing.jar", "org"])] {
        assert!(std::process::Command::new(tool).args(arguments).current_dir(&folder).status().unwrap().success());
    }
    for entry in ["thing.jar", "org"] {
        let library = Library::with_class_path(&[folder.path().join(entry)]).unwrap();
        check_types_with(
            library,
            "void f(Thing<Long> t) { see(t.get(0)); /* Long[] */ see(new Thing.Part()); /* org.absent.Thing$Part */ }",
        );
    }
    let error = Library::with_class_path(&[folder.path().join("Thing.java")]).err().unwrap();
    assert!(error.to_string().contains("Thing.java is not a jar"));
}

#[test]
fn valid_java_that_the_grammar_lacks_parses() {
    for member in [
        "boolean f(Object o) { return o instanceof Outer.Point(final int x, Outer.Pair(var a, var b)); }",
        "int f(Object o) { return switch (o) { case final String s -> 1; case null, default -> 0; }; }",
        "void f() { for (When when : all) { When other = when; when.run(); } When when = null; }",
        "int f() { When when = g(); return switch (when) { case A a when a.ok -> 1; case B(int n) when n > 0 -> 2; }; }",
        "int f(Object o) { return switch (o) { case p.A<?, ?> _, p.B(C _, _), D() when ok -> 1; case E(var _), F _-> 2; }; }",
        "void f(Object o) { switch (o) { case A _, /* or */ B _: break; case (1), (2): case 'a', 'b': } }",
        "void f() { var _ = g((_, _) -> 1); for (var _ : all) try (var _ = g()) {} catch (Error _) {} }",
        "E(int n) { if (n < 0) { n = 0; } <String>this(); } E(A a) { g(); a.super(); }",
        "void f(String @A @B(1) ... args) {}",
        "int a = 0_7, \\u0061b = 1__0; String s = \"\\uuu0041 \\\\u \0 \\{\"; char q = '\\u005c'';",
        "int gr\u{fffd}\u{fffd}e, €uro, é1;",
        "void f() { Enumeration enum = null; enum.next(); }",
        "void f() { assert(1 > g(1, 2), \"why\"); }",
        "void assert(boolean b) { this.assert(b); }",
        "String s = \"\"\"\n  a \"\" \\\"\"\" \"b\"\\\n  \"\"\";",
    ] {
        let syntax = parse(format!("enum E {{ A; {member} }}").as_bytes());
        assert_eq!((&syntax.outline.problem, syntax.outline.classes.len()), (&None, 1), "{member}");
    }
}

#[test]
fn positions_are_those_of_the_saved_text() {
    let text =
        "class A { /* é */\r\n  void \\u0066() {\r\n\r\n    g(\"long é\",\r\n      0x1F /* n */); // end\r\n  }\r\n}";
    let syntax = parse(text.as_bytes());
    let statement = syntax.statements().next().unwrap();
    let texts: Vec<&str> = syntax.subtree(statement).map(|node| &text[syntax.span(node)]).collect();
    assert_eq!(texts[0], "g(\"long é\",\r\n      0x1F /* n */);");
    assert_eq!(texts[2..], ["\"long é\"", "0x1F"]);
    let lines: Vec<_> = (2..=6).map(|line| (syntax.has_code(line), syntax.statement_at(line).is_some())).collect();
    assert_eq!(lines, [(true, false), (false, false), (true, true), (true, true), (true, false)]);
}
