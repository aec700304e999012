use std::fs;

use eapr_testing::fixtures::{commit, folder_of};

use super::*;

fn source(location: Location, main: &[&str], test: &[&str]) -> Source {
    let owned = |roots: &[&str]| roots.iter().map(|root| root.to_string()).collect();
    Source { location, source_roots: owned(main), test_roots: owned(test) }
}

fn open(path: &Path) -> Tree {
    Sources::new(None).open(&source(Location::Folder(path.into()), &[], &[])).unwrap()
}

pub fn paths(tree: &Tree, role: Role) -> Vec<String> {
    tree.files(role).unwrap().into_iter().map(|file| file.path).collect()
}

const PROJECT: [(&str, &str); 7] = [
    ("pom.xml", "<project/>"),
    ("README", ""),
    ("src/main/java/a b/Café.java", "class Café {}"),
    ("src/main/java/x/target/Aim.java", "package x.target; class Aim {}"),
    ("src/test/java/ATest.java", "class ATest {}"),
    ("target/generated-sources/x/Made.java", "package x; class Made {}"),
    (".bugs-dot-jar/Fixed.java", "class Fixed {}"),
];

#[test]
fn git_and_a_folder_give_the_same_files() {
    let Some(_) = eapr_testing::program("git") else { return };
    let folder = folder_of(&PROJECT);
    let (in_git, sources) = (commit(folder.path()), Sources::new(None));
    for (main, test) in [
        (&[][..], &[][..]),
        (&["."], &["src/test"]),
        (&["src/main/java/x", "src/main/java/a b/Café.java"], &["src/test"]),
    ] {
        let trees = [in_git.clone(), Location::Folder(folder.path().into())]
            .map(|at| sources.open(&source(at, main, test)).unwrap());
        assert_eq!(trees[0].files(Role::Main), trees[1].files(Role::Main));
        for tree in &trees {
            assert_eq!(paths(tree, Role::Main), [PROJECT[2].0, PROJECT[3].0]);
            assert_eq!(paths(tree, Role::Test), [PROJECT[4].0]);
            assert_eq!(tree.read(&tree.files(Role::Main).unwrap()[0]).unwrap(), PROJECT[2].1.as_bytes());
        }
    }
}

#[test]
fn a_fingerprint_follows_the_roots_contents_alone() {
    let Some(_) = eapr_testing::program("git") else { return };
    let (folder, copy) = (folder_of(&PROJECT), folder_of(&PROJECT));
    let fingerprints = || {
        [commit(folder.path()), Location::Folder(folder.path().into())].map(|at| {
            Sources::new(None).open(&source(at, &["src/main/java"], &["src/test/java"])).unwrap().fingerprint()
        })
    };
    let first = fingerprints();
    assert_eq!(open(copy.path()).fingerprint(), first[1]);
    fs::write(folder.path().join("README"), "more").unwrap();
    assert_eq!(fingerprints(), first);
    fs::write(folder.path().join(PROJECT[4].0), "class ATest { }").unwrap();
    assert!(fingerprints().iter().zip(first).all(|(new, old)| *new != old));
}

#[test]
fn an_absent_object_or_revision_is_named() {
    let Some(_) = eapr_testing::program("git") else { return };
    let folder = folder_of(&[("A.java", "class A {}"), ("B.java", "class B {}")]);
    let location = commit(folder.path());
    let id = format!("{:?}", BlobId::of(b"class A {}"));
    fs::remove_file(folder.path().join(".git/objects").join(&id[..2]).join(&id[2..])).unwrap();
    let tree = Sources::new(None).open(&source(location, &["."], &[])).unwrap();
    let files = tree.files(Role::Main).unwrap();
    assert!(tree.read(&files[0]).unwrap_err().to_string().starts_with("A.java is absent from"));
    assert_eq!(tree.read(&files[1]).unwrap(), b"class B {}");

    let elsewhere = Location::of_revision(folder.path().to_str().unwrap(), "1".repeat(40));
    let error = Sources::new(None).open(&source(elsewhere, &["."], &[])).err().unwrap();
    assert!(error.to_string().contains("lacks the revision") && error.remedy().unwrap().contains("eapr fetch"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_once() {
    use std::os::unix::fs::symlink;
    let folder =
        folder_of(&[("project/p/A.java", "class A {}"), ("library/B.java", "class B {}"), ("Outside.java", "")]);
    let project = folder.path().join("project");
    let links = [
        (".", "p/loop"),
        ("..", "above"),
        ("p", "again"),
        ("../library", "lib"),
        ("../library", "lib2"),
        ("gone", "C.java"),
    ];
    for (target, link) in links {
        symlink(target, project.join(link)).unwrap();
    }
    let tree = open(&project);
    assert_eq!(paths(&tree, Role::Main), ["lib/B.java", "p/A.java"]);
    assert_eq!(tree.notes(), ["C.java cannot be read: entity not found"]);
}

#[test]
fn an_oversized_or_changed_file_is_refused_alone() {
    let folder = folder_of(&[("A.java", "class A {}"), ("B.java", "class B {}")]);
    fs::File::create(folder.path().join("Huge.java")).unwrap().set_len(200 << 20).unwrap();
    let tree = open(folder.path());
    fs::write(folder.path().join("B.java"), "class C {}").unwrap();
    let read: Vec<_> =
        tree.files(Role::Main).unwrap().iter().map(|file| tree.read(file).map_err(|error| error.to_string())).collect();
    let too_large = "Huge.java has 200 MiB, over the limit of 16 MiB for a source file";
    assert_eq!(
        read,
        [Ok(b"class A {}".to_vec()), Err("B.java changed while eapr was reading it".into()), Err(too_large.into())]
    );
}
