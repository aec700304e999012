//! A result that is reused, from memory or from the store, is the one that a cold run gives.

use eapr_base::Store;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// `User.java` never changes, yet each of these changes what it means.
const USER: &str = "package p; import q.*; class User extends Base {
    static final int SIZE = Other.LIMIT; List items; Helper helper;
    Object use(Other other) { if (other.get(SIZE) != null) return other.get(count).toString(); return new Helper(); } }";
const VARIANTS: [(&str, &[&str]); 4] = [
    (
        "p/Base.java",
        &[
            "",
            "package p; class Base { int count; }",
            "package p; class Base extends Thread { long count; class Helper {} }",
        ],
    ),
    (
        "p/Other.java",
        &[
            "package p; class Other { static final int LIMIT = Far.MOST; String get(int at) { return null; } }",
            "package p; class Other { static final int LIMIT = 1; Base get(long at) { return null; } User get(int at) { return null; } }",
        ],
    ),
    (
        "p/Far.java",
        &["package p; class Far { static final int MOST = 1; }", "package p; class Far { static int MOST = 1; }"],
    ),
    ("q/List.java", &["", "package q; public class List {} ", "package p; class Helper {} class Base {}"]),
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn after_any_edits_reuse_gives_the_cold_result(edits in prop::collection::vec((0..4usize, 0..3usize), 16)) {
        let cache = tempfile::tempdir().unwrap();
        let store = Store::open(cache.path());
        let remembering = Measurer::default();
        let mut files: Vec<(&str, &str)> = VARIANTS.iter().map(|(path, texts)| (*path, texts[0])).chain([("p/User.java", USER)]).collect();
        for (file, variant) in edits {
            files[file].1 = VARIANTS[file].1[variant % VARIANTS[file].1.len()];
            let source = folder(&files);
            let cold = row(&open(source.path()));
            for measurer in [&remembering, &Measurer::new(Some(store.clone())).in_parallel()] {
                prop_assert!(cold == row(&BuggyProgram::open(source.path(), &ProgramOptions::default(), measurer).unwrap()));
            }
        }
    }
}

#[test]
fn an_edit_rereads_only_the_files_that_it_can_affect() {
    let source = folder(&[
        ("A.java", "class A { int f(B b) { return b.g(); } }"),
        ("B.java", "class B { int g() { return 1; } }"),
    ]);
    let cache = tempfile::tempdir().unwrap();
    let store = Store::open(cache.path());
    // `A.java` is taken away once it has been listed, so measuring fails if it is read again.
    let reads_a = |b: &str| {
        fs::write(source.path().join("B.java"), b).unwrap();
        let program =
            BuggyProgram::open(source.path(), &ProgramOptions::default(), &Measurer::new(Some(store.clone()))).unwrap();
        fs::rename(source.path().join("A.java"), source.path().join("away")).unwrap();
        let measured = program.measure(&LocalisationParams::default(), &ExtractionParams::default());
        fs::rename(source.path().join("away"), source.path().join("A.java")).unwrap();
        measured.is_err()
    };
    row(&BuggyProgram::open(source.path(), &ProgramOptions::default(), &Measurer::new(Some(store.clone()))).unwrap());
    assert!(!reads_a("class B { int g() { return 2 + 2; } }"));
    assert!(reads_a("class B { short g() { return 1; } }"));
}

/// Shipped rows and models name these versions, so values may change only together with one.
#[test]
fn values_are_pinned_to_the_versions() {
    let options = ProgramOptions { failing: vec!["shop.TillTest#adds".into()], ..ProgramOptions::default() };
    let shop = localising::shop();
    let rows =
        (row(&open(&fixture(""))), row(&BuggyProgram::open(shop.path(), &options, &Measurer::default()).unwrap()));
    let versions = (crate::localise::VERSION, EXTRACTION_VERSION, AGGREGATION_VERSION);
    assert_eq!((versions, eapr_base::Hash::of(&rows).to_u64()), ((2, 1, 1), 14983978824845869795));
}
