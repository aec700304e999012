//! Undoing what one run did to the files, so that the next meets them unspoilt.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

/// A larger file is not copied back: a new layer costs less.
const LARGEST_FILE: u64 = 8 << 20;

/// Makes `view`, which is `original` under the layer `changes`, look like `original` again.
/// An error means that only a new layer can.
pub fn undo_layer(changes: &Path, view: &Path, original: &Path) -> io::Result<()> {
    for entry in changes.read_dir()?.collect::<io::Result<Vec<_>>>()? {
        let [view, original] = [view, original].map(|folder| folder.join(entry.file_name()));
        let now = view.symlink_metadata().ok();
        match (original.symlink_metadata().ok(), now) {
            (None, None) => {}
            (None, Some(_)) => remove(&view)?,
            (Some(before), Some(now))
                if before.is_dir() && now.is_dir() && before.permissions() == now.permissions() =>
            {
                undo_layer(&entry.path(), &view, &original)?;
                // A folder that was deleted and made again hides all that it held, and the layer does not show it.
                if let Some(first) = original.read_dir()?.next() {
                    view.join(first?.file_name()).symlink_metadata()?;
                }
            }
            (Some(before), now) if before.is_file() && before.len() <= LARGEST_FILE => {
                let is_like = |now: &Metadata| {
                    now.is_file() && (now.len(), now.permissions()) == (before.len(), before.permissions())
                };
                if !(now.as_ref().is_some_and(is_like) && fs::read(&view)? == fs::read(&original)?) {
                    now.map_or(Ok(()), |_| remove(&view))?;
                    fs::copy(&original, &view)?;
                }
            }
            _ => return Err(io::ErrorKind::Other.into()),
        }
    }
    Ok(())
}

/// A real copy of a folder, for a machine that has no layers.
pub struct WorkingCopy {
    pub folder: PathBuf,
    original: PathBuf,
    /// Each file and folder as it was last copied.
    stamps: BTreeMap<PathBuf, Stamp>,
    /// The folders, and the files that are no code, each with its length and time. `None` if a folder's cannot be set.
    landmarks: Option<Vec<(PathBuf, u64, SystemTime)>>,
}

/// A folder's length and time do not count.
type Stamp = (fs::Permissions, Option<(u64, SystemTime)>);

impl WorkingCopy {
    pub fn new(original: &Path, folder: PathBuf) -> io::Result<Self> {
        let mut copy = Self { folder, original: original.to_owned(), stamps: BTreeMap::new(), landmarks: None };
        for entry in WalkDir::new(original) {
            copy.bring(entry?.path().strip_prefix(original).map_err(io::Error::other)?.to_owned())?;
        }
        copy.landmarks = copy.mark().ok();
        Ok(copy)
    }

    /// It takes far less than [`Self::restore`], and misses only a source or class file that was written over.
    pub fn looks_untouched(&self) -> bool {
        let is_as_it_was = |(path, length, time): &(PathBuf, u64, SystemTime)| {
            path.symlink_metadata()
                .is_ok_and(|now| now.len() == *length && now.modified().is_ok_and(|now| now == *time))
        };
        self.landmarks.as_ref().is_some_and(|all| all.iter().all(is_as_it_was))
    }

    pub fn restore(&mut self) -> io::Result<()> {
        let (mut walk, mut intact) = (WalkDir::new(&self.folder).into_iter(), 0);
        while let Some(entry) = walk.next().transpose()? {
            let inside = entry.path().strip_prefix(&self.folder).map_err(io::Error::other)?;
            if self.stamps.get(inside) == Some(&stamp(&entry.path().symlink_metadata()?)?) {
                intact += 1;
                continue;
            }
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            remove(entry.path())?;
        }
        if intact < self.stamps.len() {
            let gone = self.stamps.keys().filter(|path| !self.folder.join(path).exists());
            Vec::from_iter(gone.cloned()).into_iter().try_for_each(|path| self.bring(path))?;
        }
        if self.landmarks.is_some() && !self.looks_untouched() {
            self.landmarks = self.mark().ok();
        }
        Ok(())
    }

    fn mark(&self) -> io::Result<Vec<(PathBuf, u64, SystemTime)>> {
        let is_code = |path: &Path| path.extension().is_some_and(|end| end == "java" || end == "class");
        let landmark = |(path, (_, of_file)): (&PathBuf, &Stamp)| {
            let path = self.folder.join(path);
            // An old time shows any change, however coarse the clock.
            if of_file.is_none() && path.metadata()?.modified()? != SystemTime::UNIX_EPOCH {
                fs::File::open(&path)?.set_modified(SystemTime::UNIX_EPOCH)?;
            }
            path.symlink_metadata().and_then(|about| Ok((path, about.len(), about.modified()?)))
        };
        self.stamps.iter().filter(|(path, _)| !is_code(path)).map(landmark).collect()
    }

    fn bring(&mut self, path: PathBuf) -> io::Result<()> {
        let (from, to) = (self.original.join(&path), self.folder.join(&path));
        if from.is_dir() {
            fs::create_dir_all(&to)?;
        } else {
            fs::copy(&from, &to)?;
            // An old time shows any write, however coarse the clock. A read-only file keeps the copy's.
            let _ = fs::File::options()
                .write(true)
                .open(&to)
                .and_then(|file| file.set_modified(from.metadata()?.modified()?));
        }
        self.stamps.insert(path, stamp(&to.metadata()?)?);
        Ok(())
    }
}

fn stamp(about: &Metadata) -> io::Result<Stamp> {
    Ok((about.permissions(), if about.is_dir() { None } else { Some((about.len(), about.modified()?)) }))
}

/// A link is removed, and never followed.
fn remove(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

#[test]
fn a_working_copy_gets_back_what_was_changed_or_deleted_and_loses_what_was_added() {
    let scratch = tempfile::tempdir().unwrap();
    let [original, folder] = ["original", "copy"].map(|name| scratch.path().join(name));
    fs::create_dir_all(original.join("inner/empty")).unwrap();
    for name in ["a", "b", "inner/c"] {
        fs::write(original.join(name), name).unwrap();
        fs::File::options()
            .write(true)
            .open(original.join(name))
            .and_then(|file| file.set_modified(SystemTime::UNIX_EPOCH))
            .unwrap();
    }
    let contents = |top: &Path| {
        let all = WalkDir::new(top).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
        Vec::from_iter(all.map(|path| (path.strip_prefix(top).unwrap().to_owned(), fs::read(&path).ok())))
    };
    let mut copy = WorkingCopy::new(&original, folder.clone()).unwrap();
    fs::write(folder.join("a"), "changed").unwrap();
    fs::remove_file(folder.join("b")).unwrap();
    fs::create_dir_all(folder.join("b/new")).unwrap();
    fs::remove_dir_all(folder.join("inner")).unwrap();
    copy.restore().unwrap();
    assert_eq!(contents(&folder), contents(&original));

    let changes: [fn(&Path) -> io::Result<()>; 3] = [
        |top| fs::write(top.join("a"), "b"),
        |top| fs::write(top.join("inner/empty/A.java"), ""),
        |top| fs::remove_file(top.join("inner/c")),
    ];
    for change in changes {
        assert_eq!(copy.looks_untouched(), cfg!(unix));
        change(&folder).unwrap();
        assert!(!copy.looks_untouched());
        copy.restore().unwrap();
    }
}
