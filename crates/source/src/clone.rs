//! Opening a clone and reading its branches, in each of git's formats. gix reads objects of SHA-1 and SHA-256, and
//! branches that are kept as files. `git` is asked for those in a reftable.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use eapr_base::{Error, Result, process};
use eapr_tables::repository::git_folder;
use gix::ObjectId;

/// What git says of a clone in a format that is newer than itself.
pub const UNKNOWN_FORMAT: &str = "unknown repository extension";

/// `git`, set to work on the repository in `git_folder`. Naming it satisfies `safe.bareRepository=explicit`.
pub fn git_command(git_folder: Option<&Path>) -> Command {
    let mut command = Command::new("git");
    if let Some(folder) = git_folder {
        command.arg("--git-dir").arg(folder);
    }
    // In English, since its complaints are read; and with no prompt, which a misspelt GitHub name would bring up.
    command.env("LC_ALL", "C").env("GIT_TERMINAL_PROMPT", "0").env_remove("GIT_WORK_TREE");
    command
}

/// The first of git's complaints that starts with one of `labels`, with the indented lines that belong to it.
pub fn git_complaint(said: &str, labels: &[&str]) -> String {
    let mut lines = said.lines().skip_while(|line| !labels.iter().any(|label| line.starts_with(label)));
    let Some(first) = lines.next() else { return said.trim().to_owned() };
    lines.take_while(|line| line.starts_with('\t')).fold(first.to_owned(), |all, line| all + " " + line.trim())
}

/// A format that eapr cannot read is the machine's fault, and so never the reason for a bug's missing values.
pub fn open(folder: &Path) -> Result<gix::ThreadSafeRepository> {
    check_format(folder)?;
    // Isolated, so that the user's git configuration cannot change what is read.
    gix::ThreadSafeRepository::open_opts(folder, gix::open::Options::isolated()).map_err(|cause| {
        Error::new(format!("{} is not a git repository that eapr can read: {cause}", folder.display()))
            .help("move it away and run `eapr fetch`")
    })
}

pub fn check_format(folder: &Path) -> Result<()> {
    const KNOWN: [(&str, [&str; 2]); 3] = [
        ("core.repositoryFormatVersion", ["0", "1"]),
        ("extensions.objectFormat", ["sha1", "sha256"]),
        ("extensions.refStorage", ["files", "reftable"]),
    ];
    let read = |clone: std::path::PathBuf| {
        gix::config::File::from_path_no_includes(clone.join("config"), gix::config::Source::Local).ok()
    };
    let Some(config) = git_folder(folder).and_then(read) else { return Ok(()) };
    for (key, known) in KNOWN {
        let value = config.string(key).map(|value| value.to_string().to_lowercase());
        if let Some(value) = value.filter(|value| !known.contains(&value.as_str())) {
            let fact = format!("{} has a format that eapr cannot read: {key} is {value}", folder.display());
            return Err(Error::environment(fact).help(format!("use a clone in which it is {}", known.join(" or "))));
        }
    }
    Ok(())
}

/// The object that a branch, tag or short hash names, perhaps with steps such as `~2`.
pub fn resolve(clone: &gix::Repository, revision: &str) -> Result<Option<ObjectId>> {
    if !has_reftable(clone) {
        return Ok(clone.rev_parse_single(revision).ok().map(gix::Id::detach));
    }
    let printed = ask_of_reftable(clone, &["rev-parse", "--verify", "--quiet", "--end-of-options", revision])?;
    Ok(ObjectId::from_hex(printed.trim().as_bytes()).ok())
}

/// Each branch's last commit. A clone that is not bare has most branches only as `origin/NAME`.
pub fn branches(clone: &gix::Repository) -> Result<BTreeMap<String, ObjectId>> {
    let mut tips = BTreeMap::new();
    let mut add = |name: &str, id: Option<ObjectId>| {
        if let Some((branch, id)) =
            name.strip_prefix("refs/heads/").or(name.strip_prefix("refs/remotes/origin/")).zip(id)
        {
            tips.entry(branch.to_owned()).or_insert(id);
        }
    };
    if has_reftable(clone) {
        // A name that only points to another, as `origin/HEAD` does, has a third word and so no hash.
        let listed = ask_of_reftable(clone, &["for-each-ref", "--format=%(refname) %(objectname) %(symref)"])?;
        for (name, id) in listed.lines().filter_map(|line| line.trim().split_once(' ')) {
            add(name, ObjectId::from_hex(id.as_bytes()).ok());
        }
    } else if let Ok(references) = clone.references() {
        for reference in references.all().into_iter().flatten().flatten() {
            add(&reference.name().as_bstr().to_string(), reference.try_id().map(gix::Id::detach));
        }
    }
    Ok(tips)
}

fn has_reftable(clone: &gix::Repository) -> bool {
    clone
        .config_snapshot()
        .string("extensions.refStorage")
        .is_some_and(|format| format.eq_ignore_ascii_case(b"reftable"))
}

/// Nothing, if git fails with no complaint, as it does for a name that it does not know.
fn ask_of_reftable(clone: &gix::Repository, arguments: &[&str]) -> Result<String> {
    let cause = match process::ask(git_command(Some(clone.git_dir())).args(arguments)) {
        Ok(Ok(printed)) => return Ok(printed),
        Ok(Err(said)) if !said.contains("fatal:") => return Ok(String::new()),
        Ok(Err(said)) => git_complaint(&said, &["fatal:"]),
        Err(error) => error.to_string(),
    };
    let folder = clone.git_dir().display();
    Err(Error::environment(format!("{folder} keeps its branches in the reftable format, which git must read: {cause}"))
        .help("install git 2.45 or later"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_older_gits_complaint_keeps_the_name_of_the_format() {
        let said = "warning: other\nfatal: unknown repository extension found:\n\trefstorage\nmore\n";
        assert_eq!(super::git_complaint(said, &["fatal:"]), "fatal: unknown repository extension found: refstorage");
    }
}
