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

fn patched(mut location: Location, diffs: &[&[u8]], roots: &[&str]) -> Result<Tree> {
    let Location::Git { patches, .. } = &mut location else { panic!("a commit is in git") };
    patches.list.extend(diffs.iter().map(|&diff| TreePatch::Loaded { name: "x.patch".into(), bytes: diff.into() }));
    Sources::new(None).open(&source(location, roots, &[]))
}

#[test]
fn a_patched_revision_has_the_files_of_the_commit_that_the_patch_leads_to() {
    let Some(_) = eapr_testing::program("git") else { return };
    let folder = folder_of(&PROJECT);
    let write = |path: &str, bytes: &[u8]| {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), bytes).unwrap();
    };
    write("src/main/java/Latin.java", b"// \xe9\r\nclass Latin {}\r\n");
    let mut commits = vec![commit(folder.path())];
    write("src/main/java/Latin.java", b"// \xe9\r\nclass Latin { }\n");
    write(PROJECT[2].0, b"class Caf { int a; }");
    for added in ["src/main/java/x/build/New.java", "target/Made.java", ".hidden/H.java", "lib/src/main/java/L.java"] {
        write(added, format!("// {added}\n").as_bytes());
    }
    fs::rename(folder.path().join(PROJECT[3].0), folder.path().join("src/main/java/Aim.java")).unwrap();
    commits.push(commit(folder.path()));
    write("lib/src/main/java/L.java", b"class L {}\n");
    fs::remove_file(folder.path().join(PROJECT[4].0)).unwrap();
    commits.push(commit(folder.path()));

    let diff = |range: [&str; 2]| {
        let mut git = std::process::Command::new("git");
        git.current_dir(folder.path()).args(["diff", "-M"]).args(range).output().unwrap().stdout
    };
    let diffs = [&*diff(["HEAD~2", "HEAD~"]), &*diff(["HEAD~", "HEAD"])];
    for roots in [&[][..], &["."], &["lib/src/main/java", "src/main/java/Aim.java"]] {
        let (made, committed) = (patched(commits[0].clone(), &diffs, roots), patched(commits[2].clone(), &[], roots));
        let contents = |tree: Tree| {
            let files = [Role::Main, Role::Test].map(|role| tree.files(role).unwrap());
            (Vec::from_iter(files.iter().flatten().map(|file| tree.read(file).unwrap())), files)
        };
        assert_eq!(contents(made.unwrap()), contents(committed.unwrap()));
    }
}

#[test]
fn a_patch_applies_whatever_its_prefixes_and_line_ends_and_the_file_keeps_its_own() {
    let Some(_) = eapr_testing::program("git") else { return };
    for file_end in ["\n", "\r\n"] {
        let folder = folder_of(&[("s/A.java", "moved\nkept\nold\n".replace('\n', file_end))]);
        let location = commit(folder.path());
        for (old, new, end) in [
            ("a/s/A.java", "b/s/A.java", "\r\n"),
            ("b/s/A.java", "a/s/A.java", "\n"),
            ("s/A.java.orig", "s/A.java", "\n"),
        ] {
            let diff = format!("--- {old}\n+++ {new}\n@@ -1,2 +1,2 @@\n kept\n-old\n+new\n").replace('\n', end);
            for saved in [&diff, diff.trim_end(), &format!("\u{feff}{diff}")] {
                let tree = patched(location.clone(), &[saved.as_bytes()], &["s"]).unwrap();
                let bytes = tree.read(&tree.files(Role::Main).unwrap()[0]).unwrap();
                assert_eq!(bytes, "moved\nkept\nnew\n".replace('\n', file_end).as_bytes());
            }
        }
    }
}

#[test]
fn a_patch_that_does_not_fit_is_refused_with_its_cause() {
    let Some(_) = eapr_testing::program("git") else { return };
    let folder = folder_of(&[("s/A.java", "a\nb\n")]);
    let location = commit(folder.path());
    let adds = |path: &str| format!("--- /dev/null\n+++ {path}\n@@ -0,0 +1 @@\n+x\n");
    for (diff, cause) in [
        (String::new(), "is not a patch"),
        ("--- a/s/A.java\n+++ b/s/A.java\n@@ -1 +1 @@\n-c\n+d\n".into(), "hunk #1 of s/A.java"),
        ("--- a/s/A.java\n+++ b/s/A.java\n@@ -1,2 +1,2 @@\n-a\n".into(), "is not a patch"),
        ("--- a/s/B.java\n+++ b/s/B.java\n@@ -1 +1 @@\n-a\n+b\n".into(), "there is no s/B.java"),
        ("--- a/s/A.java\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n".into(), "s/A.java has lines that"),
        ("--- a/s/A.java\n+++ b/s/A.java\n".into(), "has no hunk"),
        (adds("b/s/A.java"), "s/A.java is already there"),
        (adds("b/s"), "s is already there"),
        (adds("b/s/A.java/B.java"), "s/A.java is a file"),
        (adds("b/../B.java"), "lies outside the project"),
        (adds("b/.git/config"), "lies outside the project"),
        ("diff --git a/p b/p\nBinary files a/p and b/p differ\n".into(), "p is a binary file"),
    ] {
        let error = patched(location.clone(), &[diff.as_bytes()], &["s"]).err().unwrap();
        assert!(error.to_string().starts_with("x.patch") && error.to_string().contains(cause), "{error}");
        assert!(error.remedy().is_some());
    }
}

/// Records and stored rows hold these.
#[test]
fn the_hashes_of_a_revision_never_change() {
    let Some(_) = eapr_testing::program("git") else { return };
    let folder = folder_of(&[("s/A.java", "class A {}\n")]);
    let (location, diff) = (commit(folder.path()), b"--- a/s/A.java\n+++ b/s/A.java\n@@ -1 +1 @@\n-class A {}\n+b\n");
    let hashes = [&[][..], &[&diff[..]]].map(|diffs| {
        let tree = patched(location.clone(), diffs, &["s"]).unwrap();
        let mut source = tree.source().unwrap();
        let Location::Git { revision, .. } = &mut source.location else { panic!("a commit is in git") };
        *revision = "1".repeat(40);
        format!("{:.12} {:.12}", tree.fingerprint(), source.pinned().unwrap())
    });
    assert_eq!(hashes, ["c65c6376e306 257f14516e31", "52d32b361f23 983249a96e92"]);
}
