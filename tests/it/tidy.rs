//! Rules about the code itself, which docs/architecture.md states.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::sandbox::{checkout, files_under};

/// Each crate, and the highest that it may use; it may use what they may, too.
const LAYERS: &[(&str, &[&str])] = &[
    ("base", &[]),
    ("tables", &["base"]),
    ("source", &["tables"]),
    ("java", &["source"]),
    ("measure", &["java"]),
    ("learn", &["base"]),
    ("select", &["learn", "tables"]),
    ("study", &["select", "measure"]),
    ("analysis", &["learn", "tables"]),
    ("report", &["study", "analysis"]),
    ("jvm", &["java"]),
    ("assess", &["jvm"]),
    ("repair", &["assess"]),
    ("llm", &["repair"]),
];

/// Words of code, and the only place that may hold them.
const OWNERS: &[(&str, &str)] = &[
    ("salsa::", "crates/study/src/nodes/database.rs"),
    ("bincode::", "crates/base/src/store/codec.rs"),
    ("clap::", "src/"),
    ("comfy_table", "crates/tables/src/write/"),
    ("csv::Writer", "crates/tables/src/write/"),
    ("tree_sitter", "crates/java/"),
    ("smartcore", "crates/learn/"),
    ("fs::rename", "crates/base/"),
    ("File::create", "crates/base/"),
    ("ThreadPoolBuilder", "crates/base/src/threads.rs"),
    (".spawn()", "crates/base/src/process.rs"),
    (".output()", "crates/base/src/process.rs"),
];

/// Each file of the product by its path, without its comments and tests.
fn product() -> BTreeMap<String, String> {
    let folders = LAYERS.iter().map(|(name, _)| format!("crates/{name}/src")).chain(["src".to_owned()]);
    let files = folders.flat_map(|folder| {
        files_under(&checkout(&folder)).into_iter().map(move |(name, bytes)| (format!("{folder}/{name}"), bytes))
    });
    let not_code = Regex::new(r"//.*|#\[cfg\(test\)\]\n(pub )?mod tests \{(?s:.*)").unwrap();
    let code = |bytes| not_code.replace_all(&String::from_utf8(bytes).unwrap(), "").into_owned();
    files
        .filter(|(path, _)| path.ends_with(".rs") && !path.contains("tests"))
        .map(|(path, bytes)| (path, code(bytes)))
        .collect()
}

#[test]
fn a_crate_uses_only_those_below_it() {
    fn may_use(user: &str, used: &str) -> bool {
        let (_, below) = LAYERS.iter().find(|layer| layer.0 == user).unwrap();
        below.iter().any(|&name| name == used || may_use(name, used))
    }
    for (name, _) in LAYERS {
        let manifest = std::fs::read_to_string(checkout(&format!("crates/{name}/Cargo.toml"))).unwrap();
        let manifest: toml::Table = manifest.parse().unwrap();
        for used in manifest["dependencies"].as_table().unwrap().keys().filter_map(|key| key.strip_prefix("eapr-")) {
            assert!(may_use(name, used), "{name} uses {used}");
        }
    }
}

#[test]
fn a_shared_job_has_one_owner() {
    let files = product();
    let mut strays = Vec::new();
    for (word, owner) in OWNERS {
        let users = files.iter().filter(|(_, code)| code.contains(word)).map(|(path, _)| path);
        let (own, others): (Vec<_>, Vec<_>) = users.partition(|path| path.starts_with(owner));
        assert!(!own.is_empty(), "{owner} has no {word}");
        strays.extend(others.iter().map(|path| format!("{path} has {word}")));
    }
    assert_eq!(strays, [""; 0]);
}

/// A file that a user names or may keep is written through `eapr_base::guard`.
#[test]
fn only_caches_and_scratch_folders_are_written_unguarded() {
    let allowed = [
        "base/",
        "jvm/",
        "llm/src/jml/openjml.rs",
        "study/src/cluster/folder.rs",
        "study/src/history.rs",
        "study/src/own/command.rs",
    ];
    let is_allowed = |path: &str| allowed.iter().any(|start| path.starts_with(&format!("crates/{start}")));
    let writes = Regex::new(r"write_atomically|fs::(write|copy|remove_file|remove_dir_all)\b").unwrap();
    let writers = product().into_iter().filter(|(_, code)| writes.is_match(code)).map(|(path, _)| path);
    let (allowed, strays): (Vec<_>, Vec<_>) = writers.partition(|path| is_allowed(path));
    assert!(!allowed.is_empty());
    assert_eq!(strays, [""; 0]);
}

/// On Windows the standard library's real paths start with `\\?\`, which Java and the build tools refuse.
#[test]
fn paths_for_java_are_made_real_by_dunce() {
    let is_for_java = |path: &str| path.starts_with("crates/jvm/") && !path.contains("confinement/");
    let (files, call) = (product(), Regex::new(r"(\.|fs::)canonicalize\(").unwrap());
    assert!(call.is_match(&files["crates/jvm/src/confinement/mounts.rs"]));
    let strays = files.iter().filter(|(path, code)| is_for_java(path) && call.is_match(code)).map(|(path, _)| path);
    assert_eq!(Vec::from_iter(strays), [""; 0]);
}

/// The paths that a `use` names, such as `a::b` and `a::c` for `a::{b, c}`.
fn used_paths(code: &str) -> Vec<Vec<&str>> {
    static TREE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(?:pub\S* )?use ([\w:]+)(?:\{([^;]*)\})?").unwrap());
    let mut paths = Vec::new();
    for found in TREE.captures_iter(code) {
        let leaves = found.get(2).map_or("", |leaves| leaves.as_str().trim_end_matches([',', '\n'])).split(',');
        let parts =
            |leaf| [found.get(1).unwrap().as_str(), str::trim(leaf)].into_iter().flat_map(|path| path.split("::"));
        paths.extend(leaves.map(|leaf| parts(leaf).filter(|part| !part.is_empty()).collect()));
    }
    paths
}

/// The file that declares what `path` means in `file`, if the same crate has it.
fn declarer<'a>(files: &'a BTreeMap<String, String>, file: &str, path: &[&str]) -> Option<&'a str> {
    let file_of = |module: &str| {
        let found = [".rs", "/mod.rs", "/lib.rs"].iter().find_map(|end| files.get_key_value(&format!("{module}{end}")));
        found.map(|(path, _)| path.as_str())
    };
    let mut module = file.trim_end_matches(".rs").trim_end_matches("/mod").trim_end_matches("/lib").to_owned();
    for (place, &part) in path.iter().enumerate() {
        match part {
            "self" => {}
            "crate" => module.truncate(module.find("src")? + 3),
            "super" => module.truncate(module.rfind('/')?),
            _ if file_of(&format!("{module}/{part}")).is_some() => module += &format!("/{part}"),
            _ if place == 0 => return None,
            _ => {
                let holder = file_of(&module)?;
                let again = used_paths(&files[holder]).into_iter().find(|path| path.last() == Some(&part));
                return again.map_or(Some(holder), |path| declarer(files, holder, &path));
            }
        }
    }
    file_of(&module)
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let files = product();
    let (child, reexport) =
        (Regex::new(r"(?m)^(?:pub\S* )?mod (\w+);").unwrap(), Regex::new(r"(?m)^pub\S* use [^;]*;").unwrap());
    let in_full = Regex::new(r"\b(?:crate|super)(?:::\w+)+[^:\w]").unwrap();
    let imports_of = |file, code| {
        // A parent needs no `use` to name a child.
        let body = reexport.replace_all(code, "");
        let children = child.captures_iter(code).map(|found| found.extract::<1>().1.to_vec());
        let named = children.filter(|path| body.contains(&format!("{}::", path[0])));
        let spelt = in_full.find_iter(code).map(|found| code[found.start()..found.end() - 1].split("::").collect());
        named.chain(spelt).chain(used_paths(code)).filter_map(|path| declarer(&files, file, &path)).collect()
    };
    let mut imports: BTreeMap<&str, BTreeSet<&str>> =
        files.iter().map(|(file, code)| (file.as_str(), imports_of(file, code))).collect();
    assert!(imports["crates/report/src/draw/bars.rs"].contains("crates/report/src/draw/axes.rs"));
    // A file that imports none of those left, or that none of them imports, is on no circle.
    loop {
        let left = imports.clone();
        imports.retain(|file, used| {
            used.retain(|other| other != file && left.contains_key(other));
            !used.is_empty() && left.values().any(|used| used.contains(file))
        });
        if imports == left {
            break;
        }
    }
    assert!(imports.is_empty(), "{imports:#?}");
}

#[test]
fn every_link_in_the_docs_leads_to_a_file() {
    let link = Regex::new(r"\]\(([^)#:]+)[)#]").unwrap();
    let docs = files_under(&checkout("docs")).into_keys().map(|name| format!("docs/{name}"));
    let mut broken = Vec::new();
    for page in docs.chain(["README.md", "CHANGELOG.md"].map(String::from)).filter(|page| page.ends_with(".md")) {
        let (path, text) = (checkout(&page), std::fs::read_to_string(checkout(&page)).unwrap());
        let dead = link.captures_iter(&text).filter(|found| !path.with_file_name(&found[1]).exists());
        broken.extend(dead.map(|found| format!("{page}: {}", &found[1])));
    }
    assert_eq!(broken, [""; 0]);
}
