//! Diffs as people save them.

use super::*;

#[test]
fn every_form_of_a_diff_gets_the_same_verdict() {
    let Some(sandbox) = address_book() else { return };
    let plain = sandbox.read("fix.patch");
    let utf16 = format!("\u{feff}{}", plain.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [(&str, Vec<u8>); 7] = [
        (
            "mail",
            format!("From 1234\nSubject: Fix\n---\n A | 2 +-\n\ndiff --git a b\nindex 1..2\n{plain}-- \n2.39\n").into(),
        ),
        ("deep", plain.replace(" a/", " /home/me/old/").replace(".java\n", ".java\t2020-01-01 10:00:00\n").into()),
        ("bare", plain.replace("address-book/src/main/java/example/", "").into()),
        ("windows", plain.replace('/', "\\").replace('\n', "\r\n").into()),
        ("classic-mac", plain.replace('\n', "\r").into()),
        ("powershell", utf16),
        ("tabs", plain.replace("\n     ", "\n \t").into()),
    ];
    forms.iter().for_each(|(name, bytes)| sandbox.write(name, bytes));
    let names = forms.each_ref().map(|(name, _)| *name);
    let patches = assessed(&sandbox, &[&["address-book", "--patch", "fix.patch"], &names[..]].concat(), 0);
    assert_eq!(patches.len(), 8);
    assert!(patches.iter().all(|patch| patch["tests"] == patches[0]["tests"]));

    let mut piped = crate::repair::command(&sandbox, &["assess", "address-book", "--patch", "-"]);
    crate::sandbox::Ran::of(piped.stdin(std::fs::File::open(sandbox.path("fix.patch")).unwrap()))
        .exits(0)
        .says("kept        -");
}

#[test]
fn a_diff_that_cannot_be_used_is_named_with_the_cause() {
    let Some(sandbox) = address_book() else { return };
    let fails = |patch| eapr(&sandbox, &["assess", "address-book", "--patch", "fix.patch", patch]).exits(2);
    let plain = sandbox.read("fix.patch");
    let header = plain.lines().find(|line| line.starts_with("@@")).unwrap();
    sandbox.write("stale.patch", plain.replace("contact.email", "contact.mail"));
    fails("stale.patch")
        .says(&format!("stale.patch: the hunk `{header}` does not apply to src/main/java/example/AddressBook.java"));
    sandbox.write("notes.txt", "Check for null.\n");
    fails("notes.txt").says("notes.txt holds no unified diff");
    fails("absent.patch").says("absent.patch");
}
