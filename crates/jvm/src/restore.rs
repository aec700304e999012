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
}

/// A folder's length and time do not count.
type Stamp = (fs::Permissions, Option<(u64, SystemTime)>);

impl WorkingCopy {
    pub fn new(original: &Path, folder: PathBuf) -> io::Result<Self> {
        let mut copy = Self { folder, original: original.to_owned(), stamps: BTreeMap::new() };
        for entry in WalkDir::new(original) {
            copy.bring(entry?.path().strip_prefix(original).map_err(io::Error::other)?.to_owned())?;
        }
        Ok(copy)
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
        Ok(())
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
    ["a", "b", "inner/c"].iter().for_each(|name| fs::write(original.join(name), name).unwrap());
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
}
