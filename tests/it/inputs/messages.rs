//! What a newcomer is told about each kind of unusable input. Every message must say what to do next.

use crate::sandbox::Sandbox;

/// Writes each case as `file` in a small study, runs `command`, and gives all that was said.
fn refusals(file: &str, command: &[&str], cases: &[&str]) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("p/A.java", "class A { int f() { return 1; } }");
    sandbox.write("bugs.csv", "bug,path\nLang-1,p\nLang-2,p\n");
    sandbox.write("failures.csv", "bug,test\n");
    sandbox.write("eapr.toml", "[[benchmark]]\nbugs = 'bugs.csv'\nfailures = 'failures.csv'\n");
    sandbox.write("ready.toml", "[[benchmark]]\nmetadata = 'metadata.csv'\n");
    let refusal = |case: &&str| {
        sandbox.write(file, case);
        let said = sandbox.eapr(&[command, &["--quiet"]].concat()).exits(2).stderr;
        assert!(said.contains("help: "), "no remedy in {said}");
        format!("{case:?}\n{}\n", said.trim_end())
    };
    cases.iter().map(refusal).collect::<Vec<_>>().join("\n")
}

#[test]
fn manifests() {
    insta::assert_snapshot!(refusals(
        "bugs.csv",
        &["run"],
        &[
            "",
            "title,where\nx,y\n",
            "bug,project\na,b\n",
            "bug,path\n",
            "bug,path\na,p\na,q\n",
            "bug,path\n,(folder)\n",
            "bug,repository,revision\na,o/n,\n",
            "bug,repository,revision\na,o/n,fix it\n",
            "bug,path,source_roots\na,p,../src\n",
            "bug,path\na,\"p\nb,q\n",
        ]
    ));
}

#[test]
fn outcomes() {
    insta::assert_snapshot!(refusals(
        "o.csv",
        &["add", "tool", "o.csv"],
        &[
            "bug,tool\nLang-1,A\n",
            "bug,tool,status\nLang-1,A,pached\n",
            "bug,tool,status\nLnag-1,A,patched\n",
            "bug,tool,status\nLang-1,A,yes\nlang_1,A,no\n",
            "bug,tool,status\nLang-1,Arja,yes\nLang-2,ARJA,no\n",
            "bug,tool,status,seconds\nLang-1,A,yes,12,5\n",
            "bug;tool;status;seconds\nLang-1;A;yes;1,234\n",
            "bug,tool,status,seconds\nLang-1,A,yes,-3\n",
            "bug,A\nLang-1,0.3\n",
            "bug,A\nLang-1,11/10\n",
            "bug,A\nLang-1,#DIV/0!\n",
            "Lang-1\nLang-2\n",
        ]
    ));
}

#[test]
fn failures() {
    let cases = ["bug,test\nLang-1,the first test\n", "bug,test,frames\nLang-1,ATest#f,at A.f(A.java:1)\n"];
    insta::assert_snapshot!(refusals("failures.csv", &["run"], &cases));
}

#[test]
fn metadata() {
    insta::assert_snapshot!(refusals(
        "metadata.csv",
        &["run", "ready.toml"],
        &[
            "instances,size,algo_A\na,1,1\n",
            "instances,feature_size,algo_A\na,big,1\n",
            "instances,feature_size,algo_A\na,inf,1\n",
            "instances,feature_size,feature_size\na,1,1\n",
        ]
    ));
}

#[test]
fn rankings() {
    insta::assert_snapshot!(refusals(
        "ranking",
        &["features", "p", "--suspicious", "ranking"],
        &[
            "",
            "A#1\n",
            "A#1,high\n",
            "A@1\nand so on\n",
            "Chart_1@A.java@1,2\n",
            "file,line,score\nA.java,1.5,1\n",
            "[{\"className\": \"A\"}]",
            "1 0 -\n",
        ]
    ));
}
