//! Gets the revisions that a study names, and no more: some benchmarks' repositories run to gigabytes.
//! `git` does the talking, so the user's proxies, mirrors and keys apply.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use eapr_base::{Error, Result, guard, interrupt, process};
use eapr_tables::Bug;
use eapr_tables::repository::{CLAIM_FILE, Repository, git_folder, is_full_hash, is_revision, split_revision};

use super::Sources;
use super::clone::{UNKNOWN_FORMAT, check_format, git_command, git_complaint};
use super::sources::Presence;

/// Of the revisions in one call of git: enough to share most of their files, and few enough for Windows' command line.
const BATCH_BYTES: usize = 20_000;

/// The revisions that a study needs of one repository.
pub struct NeededRevisions {
    pub repository: String,
    parsed: Repository,
    clones: PathBuf,
    revisions: BTreeMap<String, Presence>,
}

/// What `bugs` need of each repository, and how much of it `sources` has.
pub fn wanted(bugs: &[Bug], sources: &Sources) -> Vec<NeededRevisions> {
    let mut repositories = BTreeMap::<&str, NeededRevisions>::new();
    for (repository, revision, presence) in bugs.iter().flat_map(|bug| sources.presence(&bug.source)) {
        let Some(parsed) = Repository::parse(repository).filter(|_| is_revision(revision)) else { continue };
        let wanted = repositories.entry(repository).or_insert_with(|| NeededRevisions {
            repository: repository.to_owned(),
            parsed,
            clones: sources.clones().to_owned(),
            revisions: BTreeMap::new(),
        });
        let worst = wanted.revisions.entry(revision.to_owned()).or_insert(presence);
        *worst = presence.max(*worst);
    }
    repositories.into_values().collect()
}

impl NeededRevisions {
    /// It is asked anew each time, since a repository of the same owner and name may just have taken the usual one.
    pub fn folder(&self) -> PathBuf {
        self.parsed.folder(&self.clones)
    }

    /// How many revisions the study needs.
    pub fn needed(&self) -> usize {
        self.revisions.len()
    }

    /// The revisions that the clone lacks, wholly or in part.
    pub fn lacking(&self) -> Vec<&str> {
        let lacking = self.revisions.iter().filter(|(_, presence)| **presence != Presence::Whole);
        lacking.map(|(revision, _)| revision.as_str()).collect()
    }

    /// Fetches what is lacking, into a new bare clone if there is none. A revision that the server
    /// does not have is passed over, and stays lacking.
    pub fn fetch(&self) -> Result<()> {
        let (Repository::Remote { url, .. }, Some(address)) = (&self.parsed, self.parsed.address()) else {
            return Err(Error::new(format!(
                "{} is a folder of this machine, so there is nowhere to fetch from",
                self.repository
            ))
            .help("check its path, fetch into it with git, or give its URL in the manifest"));
        };
        let folder = self.folder();
        check_format(&folder)?;
        let clone = git_folder(&folder).map_or_else(|| self.create(folder, url), Ok)?;
        if clone.is_dir() && !clone.join(CLAIM_FILE).exists() {
            guard::create(&clone.join(CLAIM_FILE), format!("{address}\n").as_bytes())?;
        }
        // A depth would cut the history out of a full clone that the user made.
        let is_shallow = clone.join("shallow").exists()
            || git(&clone, &["for-each-ref", "--count=1"])?.is_ok_and(|refs| refs.trim().is_empty());
        let lacking = self.lacking();
        let depth = format!("--depth={}", lacking.iter().map(|revision| depth(revision)).max().unwrap_or(1));
        let mut options = vec!["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
        options.extend(is_shallow.then_some(depth.as_str()));
        if self.revisions.values().any(|presence| *presence == Presence::Partial) {
            options.extend(["--refetch", "--no-filter"]);
        }
        options.extend(["--", url]);
        let mut refspecs: Vec<String> = lacking.into_iter().map(refspec).collect();
        refspecs.dedup();
        batches(&refspecs).try_for_each(|batch| self.fetch_batch(&clone, &options, batch))
    }

    fn create(&self, folder: PathBuf, url: &str) -> Result<PathBuf> {
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::new(format!("{} holds files and is no git repository", folder.display()))
                .help("move it away, or choose another folder with --sources"));
        }
        // Not the user's defaults: a clone must have its server's hash, and eapr reads branches in files without git.
        let mut init = git_command(Some(&folder));
        init.env("GIT_DEFAULT_HASH", self.hash_of_server(url)?).env("GIT_DEFAULT_REF_FORMAT", "files");
        std::fs::create_dir_all(&folder).map_err(|error| Error::io(&folder, error))?;
        ask(init.args(["init", "--quiet", "--bare"]))?.map_err(|said| self.failed(&said))?;
        Ok(folder)
    }

    fn hash_of_server(&self, url: &str) -> Result<&'static str> {
        let list = |names: &[&str]| {
            ask(git_command(None).args(["ls-remote", "--", url]).args(names))?.map_err(|said| self.failed(&said))
        };
        let head = list(&["HEAD"])?;
        let listed = if head.is_empty() { list(&[])? } else { head };
        Ok(if listed.find('\t') == Some(64) { "sha256" } else { "sha1" })
    }

    fn fetch_batch(&self, clone: &Path, options: &[&str], refspecs: &[String]) -> Result<()> {
        let arguments: Vec<&str> = options.iter().copied().chain(refspecs.iter().map(String::as_str)).collect();
        let Err(said) = git(clone, &arguments)? else { return Ok(()) };
        if said.contains("mismatched algorithms") {
            let help = format!("move {} away, and `eapr fetch` makes a clone with the server's hash", clone.display());
            return Err(self.failed(&said).help(help));
        }
        if !["not our ref", "couldn't find remote ref", "unadvertised object"].iter().any(|words| said.contains(words))
        {
            return Err(self.failed(&said));
        }
        // One unknown revision fails the whole call, so halve until it stands alone.
        if refspecs.len() > 1 {
            refspecs.chunks(refspecs.len().div_ceil(2)).try_for_each(|half| self.fetch_batch(clone, options, half))?;
        }
        Ok(())
    }

    fn failed(&self, said: &str) -> Error {
        let cause = git_complaint(said, &["fatal:"]);
        let error = Error::environment(format!("git cannot fetch {}: {cause}", self.repository));
        if said.contains(UNKNOWN_FORMAT) {
            return error.help("upgrade git, which cannot read the clone's format");
        }
        error.help(
            "check the repository's address and your connection, then run `eapr fetch` again; it keeps what it has",
        )
    }
}

fn batches(refspecs: &[String]) -> impl Iterator<Item = &[String]> {
    let longest = refspecs.iter().map(String::len).max().unwrap_or(0);
    refspecs.chunks((BATCH_BYTES / (longest + 1)).max(1))
}

/// Keeps what is fetched under a name, so that git never collects it and no branch of the user's moves.
fn refspec(revision: &str) -> String {
    let (name, _) = split_revision(revision);
    format!("+{name}:refs/{}/{name}", if is_full_hash(name) { "eapr" } else { "remotes/origin" })
}

/// Enough commits to follow a revision's steps such as `~2^`.
fn depth(revision: &str) -> usize {
    let steps = split_revision(revision).1.split(['~', '^']).skip(1);
    steps.map(|count| count.parse::<u16>().map_or(1, usize::from)).sum::<usize>() + 1
}

/// Runs git on one repository, and gives what it printed or else its complaint.
fn git(clone: &Path, arguments: &[&str]) -> Result<Result<String, String>> {
    ask(git_command(Some(clone)).args(arguments))
}

fn ask(git: &mut Command) -> Result<Result<String, String>> {
    let answer = process::ask(git).map_err(|error| error.help("install git"))?;
    interrupt::check().map(|()| answer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_branch_names_fit_a_command_line_of_windows() {
        let refspecs = Vec::from_iter((0..500).map(|bug| refspec(&format!("{}-{bug}", "project".repeat(15)))));
        assert!(batches(&refspecs).all(|batch| batch.join(" ").len() < 32_767));
        assert_eq!(Vec::from_iter(batches(&refspecs)).concat(), refspecs);
    }
}
