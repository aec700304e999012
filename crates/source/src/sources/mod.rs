//! A bug's Java files, from a folder or straight from git objects with no checkout.
//!
//! A file is known by its content's git blob id in both, so whatever is computed from it is shared.

pub(super) mod folder;
pub(super) mod git;
mod patched;
#[cfg(test)]
pub(super) mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use eapr_base::{Error, Hash, Result, plain_line_ends};
use eapr_tables::repository::{Repository, is_full_hash};
use eapr_tables::{Bug, InputFile, Location, Source, TreePatch, limits};
use etcetera::BaseStrategy;

use self::patched::PatchedCommit;
pub use self::patched::{PatchedFile, is_patch};
use crate::files::{BlobId, Role, SourceFile, WalkedFile};
use crate::layout::{Layout, role_of};

/// Opens bugs' sources. Threads share one, and with it the open repositories and their listings.
pub struct Sources {
    clones: PathBuf,
    repositories: Arc<git::Repositories>,
}

/// One bug's source.
pub struct Tree {
    origin: TreeOrigin,
    source: Source,
    fingerprint: Hash,
    /// Listed on first use, since an unchanged rerun needs only the fingerprint.
    listing: OnceLock<Result<Listing>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Presence {
    Whole,
    Absent,
    /// The revision is there, but some of its folders or files are not.
    Partial,
}

enum TreeOrigin {
    Folder(PathBuf),
    Git(PatchedCommit),
    /// Each file's bytes, by its path.
    Memory(BTreeMap<String, Vec<u8>>),
}

struct Listing {
    main: Vec<SourceFile>,
    test: Vec<SourceFile>,
    /// The source roots and the test roots, as given or as found.
    roots: (Vec<String>, Vec<String>),
    notes: Vec<String>,
    /// What the ids of files with other line ends would be with `\n`.
    plain_ids: BTreeMap<BlobId, BlobId>,
}

impl Sources {
    /// `clones` holds repositories as `<owner>/<name>`. By default it lies in the user's cache folder.
    pub fn new(clones: Option<PathBuf>) -> Self {
        let cache = || etcetera::choose_base_strategy().map_or_else(|_| std::env::temp_dir(), |user| user.cache_dir());
        Self { clones: clones.unwrap_or_else(|| cache().join("eapr-sources")), repositories: Arc::default() }
    }

    /// The folder of clones.
    pub fn clones(&self) -> &Path {
        &self.clones
    }

    pub(super) fn commit(&self, repository: &str, revision: &str) -> Result<git::Commit> {
        self.repositories.commit(&self.clones, repository, revision)
    }

    /// Each repository and revision that `source` is read from, with how much of what is read its clone has.
    pub(super) fn presence<'a>(&self, source: &'a Source) -> Vec<(&'a str, &'a str, Presence)> {
        let Location::Git { repository, revision, patches } = &source.location else { return Vec::new() };
        let look = |repository: &'a str, revision: &'a str, is_whole: &dyn Fn(&git::Commit) -> bool| {
            let presence = match self.commit(repository, revision) {
                Err(_) => Presence::Absent,
                Ok(commit) if is_whole(&commit) => Presence::Whole,
                Ok(_) => Presence::Partial,
            };
            (repository, revision, presence)
        };
        let roots = roots_to_read(source);
        let mut found = vec![look(repository, revision, &|commit| roots.iter().all(|root| commit.has_all_under(root)))];
        for patch in &patches.list {
            let TreePatch::Committed { repository, revision, path } = patch else { continue };
            // A path that the revision does not have is the manifest's mistake, which no fetch mends.
            let has_it = |commit: &git::Commit| {
                commit.file_id(path).is_ok_and(|id| id.is_none_or(|id| commit.size(path, id).is_some()))
            };
            found.push(look(repository, revision, &has_it));
        }
        found
    }

    /// Whether there is anything to read. A source that is at hand and cannot be opened is broken, and not absent.
    pub fn is_at_hand(&self, source: &Source) -> bool {
        match &source.location {
            Location::Folder(path) => path.is_file() || path.read_dir().is_ok_and(|mut files| files.next().is_some()),
            Location::Git { patches, .. } => {
                self.presence(source).iter().all(|(.., presence)| *presence == Presence::Whole)
                    && !patches.list.iter().any(|patch| matches!(patch, TreePatch::File { path, .. } if !path.exists()))
            }
        }
    }

    /// Refuses bugs whose branches would be read from another repository's clone. A hash means the same in any clone.
    pub fn check_apart(&self, bugs: &[Bug]) -> Result<()> {
        let mut has_branch = BTreeMap::<&str, bool>::new();
        for (repository, revision) in bugs.iter().flat_map(|bug| bug.source.location.revisions()) {
            *has_branch.entry(repository).or_default() |= !is_full_hash(revision);
        }
        let mut users = BTreeMap::new();
        for (name, has_branch) in has_branch {
            let Some(repository) = Repository::parse(name).filter(|it| it.address().is_some()) else { continue };
            let folder = repository.folder(&self.clones);
            if let Some((other, address, had_branch)) =
                users.insert(folder.clone(), (name, repository.address(), has_branch))
                && address != repository.address()
                && (has_branch || had_branch)
                && folder.exists()
            {
                return Err(Error::new(format!("{} may be the clone of {other} or of {name}", folder.display()))
                    .help("move it away, and `eapr fetch` gives each a clone of its own"));
            }
        }
        Ok(())
    }

    /// Finds a bug's roots. With no source roots, they are found as the project's build would.
    pub fn open(&self, source: &Source) -> Result<Tree> {
        let (origin, fingerprint, listing) = match &source.location {
            Location::Folder(path) => {
                let (folder, source) = folder::split_file(path, source)?;
                let origin = TreeOrigin::Folder(folder);
                let listing = origin.listing(&source)?;
                (origin, fingerprint_of(&listing.main, &listing.test), OnceLock::from(Ok(listing)))
            }
            Location::Git { repository, revision, patches } => {
                let mut tree = PatchedCommit::new(self.commit(repository, revision)?, patches.folder.as_deref());
                for patch in &patches.list {
                    let InputFile { name, bytes } = self.read_patch(patch)?;
                    tree.apply(&name, &bytes)?;
                }
                for root in &source.source_roots {
                    if !tree.has(root)? {
                        return Err(no_root(&tree.commit, root));
                    }
                }
                let fingerprint = tree.fingerprint(source, &roots_to_read(source))?;
                (TreeOrigin::Git(tree), fingerprint, OnceLock::new())
            }
        };
        Ok(Tree { origin, source: source.clone(), fingerprint, listing })
    }

    fn read_patch(&self, patch: &TreePatch) -> Result<InputFile> {
        match patch {
            TreePatch::File { path, .. } => InputFile::read(path),
            TreePatch::Loaded { name, bytes } => Ok(InputFile { name: name.clone(), bytes: bytes.to_vec().into() }),
            TreePatch::Committed { repository, revision, path } => {
                let commit = self.commit(repository, revision)?;
                let bytes = commit.file(path)?.ok_or_else(|| {
                    Error::new(format!("{commit} has no file {path}"))
                        .help("correct the bug's `patches`, which are paths from the top of `patch_repository`")
                })?;
                Ok(InputFile { name: path.clone(), bytes: bytes.into() })
            }
        }
    }
}

/// The folders that opening `source` reads.
fn roots_to_read(source: &Source) -> Vec<String> {
    let all = [".".to_owned()];
    [if source.source_roots.is_empty() { &all[..] } else { &source.source_roots }, &source.test_roots].concat()
}

impl Tree {
    /// A tree of the given paths and bytes, with the `notes` of the listing that they came from.
    pub fn in_memory(main: Vec<(String, Vec<u8>)>, test: Vec<(String, Vec<u8>)>, notes: Vec<String>) -> Self {
        let mut plain_ids = BTreeMap::new();
        let mut list = |files: &[(String, Vec<u8>)]| -> Vec<SourceFile> {
            files
                .iter()
                .map(|(path, bytes)| SourceFile { path: path.clone(), id: id_of(bytes, &mut plain_ids) })
                .collect()
        };
        let (listed_main, listed_test) = (list(&main), list(&test));
        let listing = Listing { main: listed_main, test: listed_test, roots: Default::default(), notes, plain_ids };
        Self {
            origin: TreeOrigin::Memory(main.into_iter().chain(test).collect()),
            source: Source::of_folder(Path::new("")),
            fingerprint: fingerprint_of(&listing.main, &listing.test),
            listing: OnceLock::from(Ok(listing)),
        }
    }

    /// Of all that measuring it depends on. It is the fingerprint, but that line ends do not count and notes do.
    pub fn identity(&self) -> Hash {
        let Some(listing) = self.is_folder().then(|| self.listing().ok()).flatten() else { return self.fingerprint };
        let plain = |files: &[SourceFile]| -> Vec<SourceFile> {
            let id = |file: &SourceFile| *listing.plain_ids.get(&file.id).unwrap_or(&file.id);
            files.iter().map(|file| SourceFile { path: file.path.clone(), id: id(file) }).collect()
        };
        let files = match listing.plain_ids.is_empty() {
            true => self.fingerprint,
            false => fingerprint_of(&plain(&listing.main), &plain(&listing.test)),
        };
        if listing.notes.is_empty() { files } else { Hash::of(&(files, &listing.notes)) }
    }

    /// Changes whenever a file does, and never with where the source is kept.
    pub fn fingerprint(&self) -> Hash {
        self.fingerprint
    }

    /// The Java files of one role, sorted by path. A file under both kinds of root belongs to the nearer one.
    pub fn files(&self, role: Role) -> Result<Vec<SourceFile>> {
        let listing = self.listing()?;
        Ok(if role == Role::Main { listing.main.clone() } else { listing.test.clone() })
    }

    /// Whether the files lie anywhere but in git.
    pub fn is_folder(&self) -> bool {
        !matches!(self.origin, TreeOrigin::Git(_))
    }

    /// For a revision, its clone's git folder and the hash of its top folder, which git takes in place of any name.
    pub fn in_git(&self) -> Option<(&Path, String)> {
        let TreeOrigin::Git(tree) = &self.origin else { return None };
        Some(tree.commit.address())
    }

    /// Whether a fetch could make a file that cannot be read readable.
    pub fn may_gain(&self, file: &SourceFile) -> bool {
        let TreeOrigin::Git(tree) = &self.origin else { return false };
        tree.commit.size(&file.path, file.id).is_none_or(|size| size <= limits::SOURCE_BYTES)
    }

    /// Every file of any kind in which it differs from its revision, by path, or `None` for one that is gone.
    /// They say where the fault lies, so they serve only to write the tree out.
    pub fn patched_files(&self) -> Vec<(&str, Option<&PatchedFile>)> {
        let TreeOrigin::Git(tree) = &self.origin else { return Vec::new() };
        tree.changes.iter().map(|(path, file)| (path.as_str(), file.as_ref())).collect()
    }

    /// The source that was opened, with any roots that had to be found filled in.
    pub fn source(&self) -> Result<Source> {
        let (source_roots, test_roots) = self.listing()?.roots.clone();
        Ok(Source { location: self.source.location.clone(), source_roots, test_roots })
    }

    /// What the listing passed over, such as a link that loops or a test root that is absent.
    pub fn notes(&self) -> &[String] {
        self.listing().map_or(&[], |listing| &listing.notes)
    }

    /// A file's bytes. One past the size limit is refused unread.
    pub fn read(&self, file: &SourceFile) -> Result<Vec<u8>> {
        match &self.origin {
            TreeOrigin::Folder(folder) => folder::read_unchanged(folder, file),
            TreeOrigin::Git(tree) => tree.read(&file.path, file.id),
            TreeOrigin::Memory(files) => Ok(files[&file.path].clone()),
        }
    }

    fn listing(&self) -> Result<&Listing> {
        self.listing.get_or_init(|| self.origin.listing(&self.source)).as_ref().map_err(Error::clone)
    }
}

impl TreeOrigin {
    fn listing(&self, source: &Source) -> Result<Listing> {
        let (mut main_roots, mut test_roots) = (source.source_roots.clone(), source.test_roots.clone());
        let (mut entries, mut notes) = (Vec::new(), Vec::new());
        if main_roots.is_empty() {
            self.walk(".", &mut entries, &mut notes)?;
            let (main, test) = self.layout(&entries).roots();
            main_roots = main;
            test_roots = if test_roots.is_empty() { test } else { test_roots };
        }
        for root in &source.source_roots {
            if !self.walk(root, &mut entries, &mut notes)? {
                return Err(no_root(self, root));
            }
        }
        for root in &source.test_roots {
            if !self.walk(root, &mut entries, &mut notes)? {
                notes.push(format!("the test root {root} does not exist"));
            }
        }
        entries.retain(|entry| entry.path.ends_with(".java"));
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        notes.dedup();
        let (mut main, mut test, mut plain_ids) = (Vec::new(), Vec::new(), BTreeMap::new());
        for entry in entries {
            let files = match role_of(&entry.path, &main_roots, &test_roots) {
                Some(Role::Main) => &mut main,
                Some(Role::Test) => &mut test,
                None => continue,
            };
            // A file that cannot be read is known by the reason.
            let bytes = || self.read(&entry.path).unwrap_or_else(|error| error.to_string().into_bytes());
            files
                .push(SourceFile { id: entry.id.unwrap_or_else(|| id_of(&bytes(), &mut plain_ids)), path: entry.path });
        }
        if main.is_empty() {
            let under = if source.source_roots.is_empty() {
                String::new()
            } else {
                format!(" under {}", main_roots.join(", "))
            };
            return Err(Error::new(format!("{self} has no Java source{under}"))
                .help("name a project's folder, or a folder that holds .java files"));
        }
        Ok(Listing { main, test, roots: (main_roots, test_roots), notes, plain_ids })
    }

    /// Adds the files under `root`, and says whether it exists.
    fn walk(&self, root: &str, entries: &mut Vec<WalkedFile>, notes: &mut Vec<String>) -> Result<bool> {
        match self {
            Self::Folder(folder) => folder::walk(folder, root, entries, notes),
            Self::Git(tree) => tree.walk(root, entries),
            Self::Memory(_) => unreachable!("such a tree comes with its listing"),
        }
    }

    fn layout(&self, entries: &[WalkedFile]) -> Layout {
        let paths: Vec<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();
        Layout::of(&paths, &|path| self.read(path).ok())
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        match self {
            Self::Folder(folder) => folder::read(folder, path),
            Self::Git(tree) => tree.file(path)?.ok_or_else(|| no_root(&tree.commit, path)),
            Self::Memory(_) => unreachable!("such a tree comes with its listing"),
        }
    }
}

impl fmt::Display for TreeOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Git(tree) => tree.commit.fmt(f),
            Self::Memory(_) => f.write_str("the packed source"),
        }
    }
}

/// Records and stored rows hold it, so the way in which it is hashed must never change.
fn fingerprint_of(main: &[SourceFile], test: &[SourceFile]) -> Hash {
    Hash::of(&("folder", main, test))
}

/// The id of a file's content. If it has other line ends than `\n`, `plain_ids` gets the id that it would have without.
fn id_of(bytes: &[u8], plain_ids: &mut BTreeMap<BlobId, BlobId>) -> BlobId {
    let id = BlobId::of(bytes);
    if let Cow::Owned(plain) = plain_line_ends(bytes) {
        plain_ids.insert(id, BlobId::of(&plain));
    }
    id
}

fn no_root(origin: &impl fmt::Display, root: &str) -> Error {
    Error::new(format!("{origin} has no {root}"))
        .help("correct the bug's `source_roots`, or leave them empty to have them found")
}
