//! `eapr features`, as a user runs it.

use crate::sandbox::{Sandbox, parse_csv};

const TILL: &str = "package shop;
public class Till {
    int add(int a, int b) {
        int sum = a - b;
        return sum;
    }
    class Drawer { org.absent.Key key = null; }
}";

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("shop/src/main/java/shop/Till.java", TILL);
    sandbox.write(
        "shop/src/test/java/shop/TillTest.java",
        "package shop; class TillTest { void adds() { new Till().add(1, 2); } }",
    );
    sandbox
}

fn column(csv: &str, name: &str) -> Vec<String> {
    parse_csv(csv).iter().map(|row| row[name].clone()).collect()
}

#[test]
fn each_level_has_its_keys_and_then_its_features() {
    let sandbox = shop();
    let bug = sandbox.eapr(&["features", "shop"]).exits(0).says("Unresolved classes: 1 (org.absent.Key)").stdout;
    assert!(bug.starts_with("bug,WMC,"));
    assert_eq!([column(&bug, "MC"), column(&bug, "F_TESTS")], [["0.5"], [""]]);
    assert_eq!(sandbox.eapr(&["features", "shop", "--jobs", "1"]).stdout, bug);

    let classes = sandbox.eapr(&["features", "shop", "--level", "class"]).exits(0).stdout;
    assert_eq!(column(&classes, "class"), ["shop.Till", "shop.Till$Drawer"]);

    let statements = sandbox.eapr(&["features", "shop", "--level", "statement"]).exits(0).stdout;
    assert!(statements.starts_with("rank,file,class,line,score,S_KIND,"));
    assert_eq!(column(&statements, "S_KIND"), ["declare", "return", "declare"]);
}

#[test]
fn a_ranking_or_a_failing_test_narrows_the_statements() {
    let sandbox = shop();
    sandbox.write("ranking.csv", "file,line,score\nshop/Till.java,4,0.2\nshop/Till.java,5,0.9\nshop/Till.java,6,0.9\n");
    let ranked = sandbox.eapr(&["features", "shop", "--level", "statement", "--suspicious", "ranking.csv"]).exits(0);
    assert_eq!(column(&ranked.says("1 in no statement").stdout, "line"), ["5", "4"]);

    let json = sandbox
        .eapr(&["features", "shop", "--level", "statement", "--failing", "shop.TillTest#adds", "--json"])
        .exits(0)
        .json();
    assert_eq!(json["localisation"]["origin"], "failures");
    assert_eq!(json["rows"].as_array().unwrap().iter().map(|row| &row["line"]).collect::<Vec<_>>(), [4, 5]);
}

#[test]
fn the_list_has_every_feature() {
    let list = Sandbox::new().eapr(&["features", "--list"]).exits(0).stdout;
    let count = |names: &[&str]| column(&list, "family").iter().filter(|it| names.contains(&it.as_str())).count();
    assert_eq!([count(&["class", "method", "statement"]), count(&["failure"]), count(&["probe"])], [182, 22, 10]);
}

#[test]
fn a_broken_file_is_named_and_source_with_no_class_is_refused() {
    let sandbox = shop();
    sandbox.write("shop/src/main/java/Broken.java", "class Broken {\n int x = ;\n}");
    sandbox.eapr(&["features", "shop"]).exits(0).says("src/main/java/Broken.java has a syntax error near line 2");
    sandbox.write("notes/Notes.java", "// Nothing yet.");
    sandbox.eapr(&["features", "notes"]).exits(2).says("no Java class to measure");
}
