//! A folder that outputs go into, and whose each of its files is.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ledger::{Ledger, OutputSet};
use crate::error::{Error, Result};
use crate::store::Hash;
use crate::store::atomic::{Staged, UNFINISHED_PREFIX};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputFile {
    /// Relative to its folder, with `/` between its parts.
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    /// There is no such file.
    Nobody,
    Eapr,
    /// eapr wrote it, and someone has changed it since.
    Editor,
    User,
    /// The command reads it.
    Input,
}

/// Its files belong to named sets, such as a sweep's. A command replaces the files of its own set and no others.
pub struct OutputFolder {
    path: PathBuf,
    inputs: BTreeSet<PathBuf>,
    ledger: Ledger,
    /// The sets that list their own files, as a study's results do in their lock file.
    vouched: BTreeMap<String, BTreeSet<(String, Hash)>>,
    _turn: Option<File>,
}

impl OutputFile {
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: bytes.into() }
    }
}

impl OutputFolder {
    /// Opens the folder only to look. `inputs` are the files that the command reads.
    pub fn look(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        let inputs = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
        Ok(Self { path: path.to_owned(), inputs, ledger: Ledger::read(path)?, vouched: BTreeMap::new(), _turn: None })
    }

    /// Makes the folder, and waits until no other eapr is writing to it, where the file system can tell.
    pub fn open(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        fs::create_dir_all(path).map_err(|error| Error::io(path, error))?;
        let turn = File::open(path.join(".")).ok().filter(|folder| folder.lock().is_ok());
        Ok(Self { _turn: turn, ..Self::look(path, inputs)? })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Says which files eapr wrote for a set that keeps its own list.
    pub fn vouch(&mut self, set: &str, files: impl IntoIterator<Item = (String, Hash)>) {
        self.vouched.entry(set.to_owned()).or_default().extend(files);
    }

    /// Leaves a file to the user, so that it is no longer removed with its set.
    pub fn disown(&mut self, set: &str, name: &str) {
        self.ledger.sets.get_mut(set).into_iter().for_each(|set| set.files.retain(|(known, _)| known != name));
    }

    /// The names of the files that were written for `set`, whether or not they are still there.
    pub fn names(&self, set: &str) -> BTreeSet<String> {
        self.known(set).map(|(name, _)| name.clone()).collect()
    }

    /// What `set` was made from, as [`Self::replace`] was told.
    pub fn basis(&self, set: &str) -> &Value {
        self.ledger.sets.get(set).map_or(&Value::Null, |set| &set.basis)
    }

    pub fn owner(&self, set: &str, name: &str) -> Owner {
        let path = self.path.join(name);
        let hashes: Vec<Hash> = self.known(set).filter(|(known, _)| known == name).map(|(_, hash)| *hash).collect();
        match path.canonicalize() {
            _ if path.symlink_metadata().is_err() => Owner::Nobody,
            Ok(real) if self.inputs.contains(&real) => Owner::Input,
            _ if hashes.is_empty() || !path.is_file() => Owner::User,
            _ if fs::read(&path).is_ok_and(|bytes| hashes.contains(&Hash::of_content(&bytes))) => Owner::Eapr,
            _ => Owner::Editor,
        }
    }

    /// Refuses unless `set` may replace or delete the file `name`.
    pub fn check(&self, set: &str, name: &str) -> Result<()> {
        let (fact, help) = match self.owner(set, name) {
            Owner::Nobody | Owner::Eapr => return Ok(()),
            Owner::Input => ("is one of the inputs, and an output would replace it", "choose another path"),
            Owner::Editor => (
                "was edited after eapr wrote it, and the edit would be lost",
                "move it out of that folder or delete it, or choose another path",
            ),
            Owner::User => (
                "is in the way of an output, and eapr does not know it as its own",
                "choose another path, or move it away or delete it",
            ),
        };
        Err(Error::new(format!("{} {fact}", self.path.join(name).display())).help(help))
    }

    /// Refuses whatever [`Self::replace`] would.
    pub fn check_all(&self, set: &str, files: &[OutputFile]) -> Result<()> {
        let changed = files.iter().filter(|file| !self.holds(file)).map(|file| file.name.clone());
        changed.chain(self.outdated(set, files)).try_for_each(|name| self.check(set, &name))
    }

    /// Makes `files` the whole of `set`, or changes nothing. All are on disk before any takes its name, and the last
    /// takes its name once the outdated files are gone.
    pub fn replace(&mut self, set: &str, files: &[OutputFile], basis: Value) -> Result<()> {
        self.check_all(set, files)?;
        self.remove_unfinished(files);
        let changed = files.iter().filter(|file| !self.holds(file));
        let staged = changed.map(|file| Staged::in_place_of(&self.path.join(&file.name), &file.bytes));
        let (mut staged, outdated) = (staged.collect::<Result<Vec<_>>>()?, self.outdated(set, files));

        let new: BTreeSet<_> = files.iter().map(|file| (file.name.clone(), Hash::of_content(&file.bytes))).collect();
        if staged.len() + outdated.len() > 0 {
            // So that after a kill, the old files and the new ones are both known.
            let both = self.known(set).chain(&new).cloned().collect();
            self.ledger.sets.insert(set.to_owned(), OutputSet { files: both, basis: Value::Null });
            self.ledger.write(&self.path)?;
        }
        let last = staged.pop();
        staged.into_iter().try_for_each(Staged::commit)?;
        outdated.iter().try_for_each(|name| self.remove(name))?;
        last.map_or(Ok(()), Staged::commit)?;

        self.ledger.sets.remove(set);
        match self.vouched.get_mut(set) {
            Some(vouched) => *vouched = new,
            None if new.is_empty() => {}
            None => drop(self.ledger.sets.insert(set.to_owned(), OutputSet { files: new, basis })),
        }
        self.ledger.write(&self.path)
    }

    /// Gives a file a name that is free, whoever wrote it.
    pub fn set_aside(&self, name: &str, free_name: &str) -> Result<()> {
        let (from, to) = (self.path.join(name), self.path.join(free_name));
        if self.owner("", name) == Owner::Input {
            return self.check("", name);
        }
        self.check("", free_name)?;
        let folder = to.parent().unwrap_or(&self.path);
        fs::create_dir_all(folder).and_then(|()| fs::rename(&from, &to)).map_err(|error| Error::io(&from, error))
    }

    /// A list may come from anyone, so a name that leads out of the folder counts for nothing.
    fn known(&self, set: &str) -> impl Iterator<Item = &(String, Hash)> {
        let lists = [self.ledger.sets.get(set).map(|set| &set.files), self.vouched.get(set)];
        let is_inside = |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        lists.into_iter().flatten().flatten().filter(move |(name, _)| is_inside(name))
    }

    fn holds(&self, file: &OutputFile) -> bool {
        let path = self.path.join(&file.name);
        path.metadata().is_ok_and(|about| about.is_file() && about.len() == file.bytes.len() as u64)
            && fs::read(path).is_ok_and(|bytes| bytes == file.bytes)
    }

    fn outdated(&self, set: &str, files: &[OutputFile]) -> Vec<String> {
        let is_there = |name: &String| self.path.join(name).symlink_metadata().is_ok();
        self.names(set)
            .into_iter()
            .filter(|name| files.iter().all(|file| file.name != *name) && is_there(name))
            .collect()
    }

    fn remove(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        fs::remove_file(&path).map_err(|error| Error::io(&path, error))?;
        for folder in path.ancestors().skip(1).take(name.matches('/').count()) {
            // This fails unless it is empty.
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }

    /// Clears what a killed run left. A live one that loses a file this way writes it again.
    fn remove_unfinished(&self, files: &[OutputFile]) {
        let folder_of = |file: &OutputFile| Some(self.path.join(&file.name).parent()?.to_owned());
        let folders: BTreeSet<_> = files.iter().filter_map(folder_of).collect();
        for file in folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
            if file.file_name().to_string_lossy().starts_with(UNFINISHED_PREFIX) {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}

/// The file of an option such as `--html`.
pub struct SingleOutput {
    folder: PathBuf,
    name: String,
    set: String,
    inputs: Vec<PathBuf>,
    is_own: Option<fn(&Path) -> bool>,
}

impl SingleOutput {
    /// Refuses now, before any long work, a path that could not be written. Only a file of the same `kind` is replaced.
    /// `is_own` is for a kind of file that shows by itself whether it is as eapr wrote it.
    pub fn claim(kind: &str, path: &Path, inputs: &[PathBuf], is_own: Option<fn(&Path) -> bool>) -> Result<Self> {
        let Some(name) = path.file_name().and_then(|name| name.to_str()) else {
            return Err(Error::new(format!("{} is not a file's name", path.display())).help("name a file, in UTF-8"));
        };
        let (folder, set) = (path.parent().unwrap_or(Path::new("")).to_owned(), format!("{kind} {name}"));
        let output = Self { folder, name: name.to_owned(), set, inputs: inputs.to_vec(), is_own };
        output.vouched(OutputFolder::look(&output.folder, inputs)?).check(&output.set, name)?;
        Ok(output)
    }

    pub fn write(&self, bytes: impl Into<Vec<u8>>) -> Result<()> {
        let mut folder = self.vouched(OutputFolder::open(&self.folder, &self.inputs)?);
        folder.replace(&self.set, &[OutputFile::new(&self.name, bytes)], Value::Null)
    }

    fn vouched(&self, mut folder: OutputFolder) -> OutputFolder {
        if let Some(is_own) = self.is_own {
            let path = self.folder.join(&self.name);
            let own = (path.is_file() && is_own(&path)).then(|| fs::read(&path).ok()).flatten();
            folder.vouch(&self.set, own.map(|bytes| (self.name.clone(), Hash::of_content(&bytes))));
        }
        folder
    }
}
