use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::*;
use crate::{Hash, Result};

fn write(folder: &Path, inputs: &[PathBuf], files: &[(&str, &str)]) -> Result<()> {
    let files: Vec<_> = files.iter().map(|(name, text)| OutputFile::new(*name, *text)).collect();
    OutputFolder::open(folder, inputs)?.replace("set", &files, Value::Null)
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

#[test]
fn a_set_replaces_and_removes_only_its_own_unedited_files() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("mine"), "mine").unwrap();
    write(folder, &[], &[("a", "1\n"), ("in/b", "1")]).unwrap();
    fs::write(folder.join("a"), "1\r\n").unwrap();
    write(folder, &[], &[("a", "2")]).unwrap();
    assert!(read(folder, "a") == "2" && !folder.join("in").exists());

    let refusal = |inputs: &[PathBuf], files| write(folder, inputs, files).unwrap_err().to_string();
    assert!(refusal(&[], &[("a", "3"), ("mine", "3")]).contains("mine is in the way"));
    assert!(refusal(&[folder.join("a")], &[("a", "3")]).contains("one of the inputs"));
    assert_eq!([read(folder, "a"), read(folder, "mine")], ["2", "mine"]);
    fs::write(folder.join("a"), "edited").unwrap();
    assert!(refusal(&[], &[("a", "3")]).contains("was edited"));
    assert!(refusal(&[], &[]).contains("was edited"));
    assert_eq!(read(folder, "a"), "edited");
}

#[test]
fn a_list_cannot_claim_a_file_outside_its_folder() {
    let top = tempfile::tempdir().unwrap();
    fs::write(top.path().join("thesis"), "x").unwrap();
    let mut folder = OutputFolder::open(&top.path().join("out"), &[]).unwrap();
    folder.vouch("set", [("../thesis".to_owned(), Hash::of_bytes(b"x"))]);
    folder.replace("set", &[], Value::Null).unwrap();
    assert_eq!(read(top.path(), "thesis"), "x");
}

#[test]
fn one_kind_of_output_does_not_replace_another() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    for text in ["1", "2"] {
        SingleOutput::claim("page", &path, &[], None).unwrap().write(text).unwrap();
    }
    assert!(SingleOutput::claim("rows", &path, &[], None).is_err() && create(&path, b"3").is_err());
    assert_eq!(read(folder.path(), "file"), "2");
}

#[cfg(unix)]
#[test]
fn an_edit_keeps_the_mode_and_both_kinds_of_link() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let [real, soft, hard] = ["real", "soft", "hard"].map(|name| folder.path().join(name));
    fs::write(&real, "a").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink(&real, &soft).unwrap();
    edit(&soft, b"a", b"ab").unwrap();
    fs::hard_link(&real, &hard).unwrap();
    edit(&soft, b"ab", b"abc").unwrap();
    assert!(edit(&soft, b"ab", b"abd").is_err());
    assert!(soft.is_symlink() && read(folder.path(), "hard") == "abc");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
