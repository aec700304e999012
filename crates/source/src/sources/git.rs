//! Java files from git objects. A benchmark's bugs are near copies, so each distinct folder is decoded once.

use std::cell::RefCell;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use eapr_base::{Error, Result};
use eapr_tables::limits;
use eapr_tables::repository::{Repository, is_full_hash, is_revision};
use eapr_tables::table::quoted;
use gix::ObjectId;
use gix::objs::tree::EntryMode;
use gix::objs::{Find, FindHeader};
use rustc_hash::FxHashMap;

use crate::clone;
use crate::files::{BUILD_FILES, BlobId, WalkedFile, check_count, is_wanted, may_be_output, oversized};

/// Bytes of delta bases that each thread keeps.
const PACK_CACHE_BYTES: usize = 48 << 20;
/// Entries of decoded folders that are kept before all are forgotten: about 30 MB.
const CACHED_ENTRIES: usize = 500_000;

/// The repositories that have been opened, and the folders that were decoded from them.
#[derive(Default)]
pub struct Repositories {
    open: Mutex<FxHashMap<PathBuf, Arc<gix::ThreadSafeRepository>>>,
    folders: Mutex<Folders>,
}

#[derive(Default)]
struct Folders {
    by_id: FxHashMap<ObjectId, Arc<Folder>>,
    entries: usize,
}

/// What a walk needs of one git tree.
#[derive(Default)]
struct Folder {
    files: Vec<(Box<str>, ObjectId)>,
    folders: Vec<(Box<str>, ObjectId)>,
}

/// One revision of a repository.
pub struct Commit {
    repositories: Arc<Repositories>,
    repository: Arc<gix::ThreadSafeRepository>,
    top: ObjectId,
    name: String,
}

thread_local! {
    /// This thread's view of the repository that it used last. Bugs are read a repository at a time, so one is enough.
    static VIEW: RefCell<Option<(Weak<gix::ThreadSafeRepository>, gix::Repository)>> = const { RefCell::new(None) };
}

fn with_view<T>(repository: &Arc<gix::ThreadSafeRepository>, read: impl FnOnce(&gix::Repository) -> T) -> T {
    VIEW.with_borrow_mut(|last| {
        last.take_if(|(of, _)| of.as_ptr() != Arc::as_ptr(repository));
        let (_, view) = last.get_or_insert_with(|| {
            let mut view = repository.to_thread_local();
            view.objects
                .set_pack_cache(|| Box::new(gix::odb::pack::cache::lru::MemoryCappedHashmap::new(PACK_CACHE_BYTES)));
            (Arc::downgrade(repository), view)
        });
        read(view)
    })
}

impl Repositories {
    /// Finds `revision` in the clone of `repository`.
    pub fn commit(self: &Arc<Self>, clones: &Path, repository: &str, revision: &str) -> Result<Commit> {
        let shared = self.open(clones, repository)?;
        let id = match revision {
            _ if is_full_hash(revision) => ObjectId::from_hex(revision.as_bytes()).ok(),
            _ if !is_revision(revision) => None,
            // A branch that was fetched, by git or by eapr, may be there only as `origin/NAME`.
            _ => with_view(&shared, |view| match clone::resolve(view, revision)? {
                None => clone::resolve(view, &format!("origin/{revision}")),
                found => Ok(found),
            })?,
        };
        let top = with_view(&shared, |view| {
            let id = id.filter(|id| id.kind() == view.object_hash())?;
            let object = view.find_object(id).ok()?.peel_tags_to_end().ok()?;
            object.try_into_commit().ok()?.tree_id().ok().map(gix::Id::detach)
        });
        let top = top.ok_or_else(|| {
            Error::new(format!("the clone of {repository} lacks the revision {}", quoted(revision)))
                .help("run `eapr fetch`; a shallow clone needs it too. If that fails, check the manifest's revision")
        })?;
        let name = format!("{repository} at {}", if is_full_hash(revision) { &revision[..12] } else { revision });
        Ok(Commit { repositories: Arc::clone(self), repository: shared, top, name })
    }

    fn open(&self, clones: &Path, repository: &str) -> Result<Arc<gix::ThreadSafeRepository>> {
        let Some(folder) = Repository::parse(repository).map(|repository| repository.folder(clones)) else {
            return Err(Error::new(format!("{} is not a repository", quoted(repository)))
                .help("write `owner/name` for GitHub, a URL, or the path of a clone"));
        };
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = open.get(&folder) {
            return Ok(Arc::clone(found));
        }
        let path = &folder;
        if !path.exists() {
            return Err(Error::new(format!("{repository} is not at {}", path.display()))
                .help("run `eapr fetch`, or name the folder of your clones with --sources or EAPR_SOURCES"));
        }
        let opened = clone::open(path)?;
        Ok(Arc::clone(open.entry(folder).or_insert(Arc::new(opened))))
    }
}

impl Commit {
    /// The clone's git folder, and the hash of the revision's top folder.
    pub fn address(&self) -> (&Path, String) {
        (self.repository.git_dir(), self.top.to_string())
    }

    /// The id of the folder, Java file or build file at `root`.
    pub fn root_id(&self, root: &str) -> Result<Option<BlobId>> {
        Ok(self.find(root)?.map(|(id, _)| BlobId::from_git(&id)))
    }

    /// Adds the files under `root`, and says whether it exists.
    pub fn walk(&self, root: &str, entries: &mut Vec<WalkedFile>) -> Result<bool> {
        match self.find(root)? {
            None => return Ok(false),
            Some((id, false)) => entries.push(WalkedFile { path: root.to_owned(), id: Some(BlobId::from_git(&id)) }),
            Some((id, true)) => {
                let prefix = if root == "." { String::new() } else { format!("{root}/") };
                let mut pending = vec![(id, prefix, 0)];
                let mut folders = 0;
                while let Some((id, prefix, depth)) = pending.pop() {
                    let folder = self.folder(id, &prefix)?;
                    let file = |(name, id): &(Box<str>, ObjectId)| WalkedFile {
                        path: [&prefix, &**name].concat(),
                        id: Some(BlobId::from_git(id)),
                    };
                    entries.extend(folder.files.iter().map(file));
                    // A few small trees that name one another many times can spell out billions of paths.
                    folders += 1;
                    check_count(self, entries.len().max(folders))?;
                    let has_build = folder.files.iter().any(|(name, _)| BUILD_FILES.contains(&&**name));
                    for (name, id) in &folder.folders {
                        if !(name.starts_with('.') || (has_build && may_be_output(name)))
                            && depth < limits::FOLDER_DEPTH
                        {
                            pending.push((*id, [&prefix, &**name, "/"].concat(), depth + 1));
                        }
                    }
                }
            }
        }
        Ok(true)
    }

    /// Whether the clone has every object that reading `root` needs.
    pub fn has_all_under(&self, root: &str) -> bool {
        let mut entries = Vec::new();
        let has = |entry: &WalkedFile| {
            let object = entry.id.and_then(|id| self.object(&entry.path, id));
            object.is_some_and(|object| with_view(&self.repository, |view| view.has_object(object)))
        };
        self.walk(root, &mut entries).is_ok() && entries.iter().all(has)
    }

    /// The id of the file at `path`, of any kind. A link is no file.
    pub fn file_id(&self, path: &str) -> Result<Option<BlobId>> {
        Ok(self.entry(path)?.filter(|(mode, _)| mode.is_blob()).map(|(_, id)| BlobId::from_git(&id)))
    }

    /// The bytes of the file at `path`, of any kind, if there is one.
    pub fn file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.file_id(path)?.map(|id| self.read(path, id)).transpose()
    }

    /// The names of the folders directly inside `path`.
    pub fn folders_in(&self, path: &str) -> Result<Vec<String>> {
        let Some((id, true)) = self.find(path)? else { return Ok(Vec::new()) };
        Ok(self.folder(id, path)?.folders.iter().map(|(name, _)| name.to_string()).collect())
    }

    fn entry(&self, path: &str) -> Result<Option<(EntryMode, ObjectId)>> {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        let Some((id, true)) = self.find(folder)? else { return Ok(None) };
        with_view(&self.repository, |view| {
            let tree = view.find_tree(id).map_err(|_| self.absent(folder))?;
            Ok(tree.find_entry(name).map(|entry| (entry.mode(), entry.object_id())))
        })
    }

    /// git's own id of a file. A [`BlobId`] holds only the start of a SHA-256, so that one is found by its path.
    fn object(&self, path: &str, id: BlobId) -> Option<ObjectId> {
        if self.top.kind() == gix::hash::Kind::Sha1 {
            return Some(ObjectId::Sha1(id.0));
        }
        let listed = self.find(path).ok()?.map(|(object, _)| object);
        listed.or_else(|| Some(self.entry(path).ok()??.1)).filter(|object| BlobId::from_git(object) == id)
    }

    /// `None` if the clone lacks the object.
    pub fn size(&self, path: &str, id: BlobId) -> Option<u64> {
        let object = self.object(path, id)?;
        with_view(&self.repository, |view| Some(view.objects.try_header(&object).ok()??.size))
    }

    /// The bytes of the file at `path`, whose id is `id`.
    pub fn read(&self, path: &str, id: BlobId) -> Result<Vec<u8>> {
        let (size, id) = self.size(path, id).zip(self.object(path, id)).ok_or_else(|| self.absent(path))?;
        if size > limits::SOURCE_BYTES {
            return Err(oversized(path, size));
        }
        with_view(&self.repository, |view| {
            let mut bytes = Vec::new();
            let length =
                view.objects.try_find(&id, &mut bytes).ok().flatten().ok_or_else(|| self.absent(path))?.data.len();
            bytes.truncate(length);
            Ok(bytes)
        })
    }

    /// The object at `root`, and whether it is a folder.
    fn find(&self, root: &str) -> Result<Option<(ObjectId, bool)>> {
        let mut found = (self.top, true);
        for part in root.split('/').filter(|part| *part != ".") {
            let (id, true) = found else { return Ok(None) };
            let folder = self.folder(id, root)?;
            let among =
                |entries: &[(Box<str>, ObjectId)]| entries.iter().find(|(name, _)| **name == *part).map(|(_, id)| *id);
            match (among(&folder.folders), among(&folder.files)) {
                (Some(id), _) => found = (id, true),
                (None, Some(id)) => found = (id, false),
                (None, None) => return Ok(None),
            }
        }
        Ok(Some(found))
    }

    fn folder(&self, id: ObjectId, path: &str) -> Result<Arc<Folder>> {
        let cache = || self.repositories.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(folder) = cache().by_id.get(&id) {
            return Ok(Arc::clone(folder));
        }
        let folder = Arc::new(with_view(&self.repository, |view| decode(view, id)).ok_or_else(|| self.absent(path))?);
        let mut cache = cache();
        if cache.entries > CACHED_ENTRIES {
            *cache = Folders::default();
        }
        cache.entries += 1 + folder.files.len() + folder.folders.len();
        cache.by_id.insert(id, Arc::clone(&folder));
        Ok(folder)
    }

    fn absent(&self, path: &str) -> Error {
        let path = if path.is_empty() { "the top folder" } else { path };
        Error::new(format!("{path} is absent from, or damaged in, the clone of {self}"))
            .help("the clone is partial or broken: run `eapr fetch`, or clone it again with no --filter")
    }
}

/// Links and submodules are left out: neither is source of this revision.
fn decode(view: &gix::Repository, id: ObjectId) -> Option<Folder> {
    let tree = view.find_tree(id).ok()?;
    let mut folder = Folder::default();
    for entry in tree.iter() {
        let entry = entry.ok()?.inner;
        let name = String::from_utf8_lossy(entry.filename);
        // git itself never writes such a name, and a path made of it would leave the project.
        if name.contains(['/', '\\']) || name == ".." {
            continue;
        }
        if entry.mode.is_tree() {
            folder.folders.push((name.into(), entry.oid.to_owned()));
        } else if entry.mode.is_blob() && is_wanted(&name) {
            folder.files.push((name.into(), entry.oid.to_owned()));
        }
    }
    Some(folder)
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
