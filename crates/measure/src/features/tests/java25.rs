//! What Java 22 to 25 added, against what javac 25 makes of it.

use std::collections::BTreeMap;
use std::process::Command;

use super::*;

fn samples() -> PathBuf {
    eapr_testing::checkout("crates/measure/tests/fixtures/java25")
}

#[test]
fn new_syntax_gives_no_warning_and_the_values_of_its_old_spelling() {
    let program = open(&samples());
    assert_eq!(program.subject.problems().unwrap(), [""; 0]);
    assert_eq!(program.subject.unresolved().unwrap().references, 0);
    let of_file = |name: &str| row(&open(&samples().join(name)));
    let of_text = |text: &str| row(&open(folder(&[("Old.java", text)]).path()));
    assert_eq!(of_file("ModImport.java"), of_file("PlainImport.java"));
    let members = fs::read_to_string(samples().join("Compact.java")).unwrap();
    assert_eq!(of_file("Compact.java"), of_text(&format!("final class Compact {{ {members} }}")));
    // Both patterns count: the class is coupled to each record.
    assert_eq!(metric(&program.subject.class_rows().unwrap(), "MultiPattern", "CE"), 4.0);
}

#[test]
fn compact_files_of_one_content_are_two_classes() {
    let program = folder(&[("A.java", "void main() {}"), ("B.java", "void main() {}")]);
    let rows = open(program.path()).subject.class_rows().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &*row.class)), ["A", "B"]);
}

#[test]
fn classes_and_their_methods_are_those_that_javac_25_writes() {
    let home = std::env::var_os("EAPR_TEST_JDK25").map(PathBuf::from);
    let Some(home) = eapr_testing::need("a JDK 25 named by EAPR_TEST_JDK25", home) else { return };
    let classes = tempfile::tempdir().unwrap();
    let run = |tool: &str, options: &[&str], folder: &Path| {
        let files = folder.read_dir().unwrap().map(|file| file.unwrap().path());
        let output = Command::new(home.join("bin").join(tool)).args(options).args(files).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    run("javac", &["--release", "25", "-d", classes.path().to_str().unwrap()], &samples());
    let mut written = BTreeMap::new();
    for class in run("javap", &["-private"], classes.path()).split_terminator("\n}\n") {
        let name = class.split_whitespace().skip_while(|word| !matches!(*word, "class" | "interface")).nth(1).unwrap();
        written.insert(name.to_owned(), class.lines().filter(|line| line.contains('(')).count() as f64);
    }
    let rows = open(&samples()).subject.class_rows().unwrap();
    let measured = rows.iter().map(|row| (row.class.to_string(), metric(&rows, &row.class, "WMC")));
    assert_eq!(BTreeMap::from_iter(measured), written);

    let user = folder(&[("User.java", "class User { int f(Flex flex) { return flex.x; } }")]);
    let options = ProgramOptions { classpath: vec![classes.path().into()], ..ProgramOptions::default() };
    let program = BuggyProgram::open(user.path(), &options, &Measurer::default()).unwrap();
    assert_eq!(program.subject.unresolved().unwrap().references, 0);
}

#[test]
fn statements_before_super_count_as_those_after_it() {
    let class = |body: &str| {
        let text =
            format!("class A extends Exception {{ int n = 1; A(int v) {{ {body} }} A() {{ int k = 3; this(k); }} }}");
        let rows = open(folder(&[("A.java", text)]).path()).subject.class_rows().unwrap();
        format!("{:?}", rows[0].values)
    };
    let (check, call) = ("if (v < 0) throw new Error();", "super(String.valueOf(v));");
    assert_eq!(class(&format!("{check} {call}")), class(&format!("{call} {check}")));
}
