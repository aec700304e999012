//! Each feature against its definition, and the catalogue against the manual.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::*;

fn statement_value(rows: &[StatementRow], line: u32, id: &str) -> String {
    let row =
        rows.iter().find(|row| row.statement.line == line).unwrap_or_else(|| panic!("no statement on line {line}"));
    let (index, feature) = statement_features().enumerate().find(|(_, feature)| feature.id == id).expect(id);
    match (row.values[index], feature.words) {
        (number, []) => ((number * 1e4).round() / 1e4).to_string(),
        (0.0, _) => "none".into(),
        (place, words) => words[place as usize - 1].into(),
    }
}

/// The ids that a fixture's label stands for.
fn ids(label: &str) -> Vec<String> {
    let Some(fact) = label.strip_prefix("*_") else { return vec![label.into()] };
    let acronym = match fact {
        "PRIMITIVE_NORMAL_GUARD" => "SPTWNG",
        "OBJECT_JUST_ASSIGNED" => "OUIA",
        "PRIMITIVE_JUST_ASSIGNED" => "PUIA",
        _ => "",
    };
    statement_features().map(|feature| feature.id.clone()).filter(|id| id == acronym || id[2..] == *fact).collect()
}

#[test]
fn each_statement_feature_holds_where_it_should_and_nowhere_else() {
    let path = fixture("Definitions.java");
    let rows = open(&path).subject.statement_rows(&Ranking::default()).unwrap();
    let mut tested = BTreeSet::new();
    let mut wrong = Vec::new();
    for (text, line) in fs::read_to_string(path).unwrap().lines().zip(1..).filter(|(text, _)| !text.starts_with("//")) {
        for label in text.split_once("// ").into_iter().flat_map(|(_, labels)| labels.split(' ')) {
            let (name, expected) =
                label.split_once('=').unwrap_or((&label[1..], if label.starts_with('-') { "0" } else { "+" }));
            for id in ids(name) {
                let found = statement_value(&rows, line, &id);
                if if expected == "+" { found == "0" } else { found != expected } {
                    wrong.push(format!("line {line}: {id} is {found}, not {expected}"));
                }
                tested.insert((id, !matches!(expected, "0" | "none" | "other")));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
    let untested = statement_features().flat_map(|feature| [true, false].map(|holds| (feature.id.clone(), holds)));
    assert_eq!(untested.filter(|case| !tested.contains(case)).collect::<Vec<_>>(), []);
}

#[test]
fn tricky_java_has_the_expected_class_values() {
    let program = open(&fixture("tricky"));
    assert_eq!(program.subject.problems().unwrap(), [""; 0]);
    assert_eq!(program.subject.unresolved().unwrap().references, 0);
    let rows = program.subject.class_rows().unwrap();
    let expected = read_csv(&fixture("tricky/expected.csv"));
    let classes: BTreeSet<&str> = expected.iter().map(|record| &record[1]).collect();
    assert!(rows.iter().map(|row| &*row.class).eq(classes));
    for record in &expected {
        let found = metric(&rows, &record[1], &record[2]);
        assert!((found - record[3].parse::<f64>().unwrap()).abs() < 1e-4, "{record:?}: {found}");
    }
}

#[test]
fn the_worked_statements_have_the_expected_values() {
    let rows = open(&fixture("tricky/Statements.java")).subject.statement_rows(&Ranking::default()).unwrap();
    for record in read_csv(&fixture("tricky/expected-statements.csv")) {
        assert_eq!(statement_value(&rows, record[1].parse().unwrap(), &record[2]), &record[3], "{record:?}");
    }
}

#[test]
fn each_kind_of_inheritance_link_counts() {
    let source = "
        class Base { int size; int read() { return size; } void run() { step(); } void step() {} void add(int n) {} }
        class Writes extends Base { void grow() { size = 1; } }
        class Redefines extends Base { void step() {} }
        class Passes extends Base { int read() { add(1); return 0; } }
        class Hashes extends Writes { void step() {} public int hashCode() { return 0; } }
        class Apart extends Base { void other() { add(1); } }";
    let rows = open(folder(&[("Base.java", source)]).path()).subject.class_rows().unwrap();
    let links = ["Writes", "Redefines", "Passes", "Hashes", "Apart"]
        .map(|class| ["IC", "CBM"].map(|id| metric(&rows, class, id)));
    assert_eq!(links, [[1.0, 1.0], [1.0, 1.0], [1.0, 1.0], [2.0, 2.0], [0.0, 0.0]]);
}

#[test]
fn the_catalogue_has_the_papers_features_and_unique_columns() {
    let count = |family| catalogue().iter().filter(|feature| feature.family == family).count();
    assert_eq!([Family::Class, Family::Method, Family::Statement].map(count), [18, 22, 142]);
    let statements = ExtractionParams { families: vec![Family::Statement] };
    assert_eq!(columns(&statements, &AggregationParams::default()).len(), 204);

    let all = AggregationParams {
        statistics: vec![Statistic::Maximum, Statistic::Mean],
        classes: ClassSelection::Suspicious,
    };
    let names = columns(&ExtractionParams::default(), &all);
    assert_eq!(names.iter().map(|name| name.to_lowercase()).collect::<BTreeSet<_>>().len(), names.len());
    assert!(names.iter().all(|name| describe(name).is_some_and(|feature| feature.id == *name)));
    assert_eq!(describe("S_KIND_RETURN_max").unwrap().name, "kind: return (maximum)");
    let meaning = |column| crate::features::meaning_for_a_bug(column, &all).unwrap();
    assert_eq!(
        meaning("DIT_max"),
        "The maximum over the suspicious classes. For one class: the number of superclasses, counting Object."
    );
    assert_eq!(
        meaning("S_KIND_RETURN"),
        "The share of the suspicious statements for which the kind of the statement is: return."
    );
}

/// `EAPR_BLESS=1 cargo test` rewrites the list.
#[test]
fn the_manual_lists_the_catalogue() {
    const MARK: &str = "<!-- Generated from the catalogue. -->\n";
    let mut list = String::from(MARK);
    for family in catalogue().chunk_by(|a, b| a.family == b.family) {
        writeln!(list, "\n### The `{}` family\n\n| id | name | meaning |\n|---|---|---|", family[0].family).unwrap();
        for Feature { id, name, meaning, .. } in family {
            writeln!(list, "| `{id}` | {name} | {} |", meaning.replace('|', "\\|")).unwrap();
        }
    }
    let path = eapr_testing::checkout("docs/features.md");
    let manual = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let fresh = manual.split(MARK).next().unwrap().to_owned() + &list;
    if std::env::var_os("EAPR_BLESS").is_some() {
        fs::write(path, fresh).unwrap();
    } else {
        assert!(manual == fresh, "docs/features.md is stale; run this test with EAPR_BLESS=1");
    }
}
