//! What cannot be recomputed: attempts, coverage and a model's replies. Each is a JSON file outside the cache.

use std::io::ErrorKind;
use std::marker::PhantomData;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::store::atomic::write_atomically;
use crate::text::text;

/// A kind of record. Its file holds `version`, and then the fields of this struct.
pub trait Record: Serialize + DeserializeOwned {
    /// What messages call it, as in "the coverage record".
    const NAME: &str;
    /// Raised by hand. The type must go on reading every earlier version.
    const VERSION: u32;
    /// What deleting one leads to, as in "run the tests again".
    const REMAKE: &str;

    /// The record in `bytes`, which are those of the file called `file`.
    fn parse(file: &str, bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let json = text(bytes).0;
        let Header { version } = serde_json::from_str(&json).map_err(|error| Self::damaged(file, error))?;
        if version > Self::VERSION {
            let (name, known) = (Self::NAME, Self::VERSION);
            let message = format!("the {name} {file} has version {version}, and this eapr reads up to {known}");
            return Err(Error::environment(message).help("upgrade eapr"));
        }
        serde_json::from_str(&json).map_err(|error| Self::damaged(file, error))
    }

    /// It is no fault of the bug that the record is about, so it never becomes that bug's result.
    fn damaged(file: &str, cause: impl std::fmt::Display) -> Error {
        Error::environment(format!("the {} {file} is damaged: {cause}", Self::NAME))
            .help(format!("restore it, or delete it to {}", Self::REMAKE))
    }
}

/// A JSON object that starts with the version of its format.
#[derive(Serialize)]
pub struct Versioned<'a, T> {
    pub version: u32,
    #[serde(flatten)]
    pub body: &'a T,
}

/// The records of one kind in one folder. One that is damaged, or from a later eapr, is refused and never replaced.
pub struct Records<T> {
    folder: PathBuf,
    kind: PhantomData<fn() -> T>,
}

impl<T: Record> Records<T> {
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), kind: PhantomData }
    }

    /// The file of the record called `name`, which may hold `/`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.json"))
    }

    pub fn read(&self, name: &str) -> Result<Option<T>> {
        let path = self.path(name);
        match std::fs::read(&path) {
            Ok(bytes) => T::parse(&path.display().to_string(), &bytes).map(Some),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::io(&path, error).of_environment()),
        }
    }

    pub fn write(&self, name: &str, record: &T) -> Result<()> {
        self.read(name)?;
        let json = serde_json::to_string_pretty(&Versioned { version: T::VERSION, body: record });
        let json = json.expect("a record is a struct whose maps have text keys") + "\n";
        write_atomically(&self.path(name), json.as_bytes()).map_err(Error::of_environment)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Count {
        count: u32,
    }

    impl Record for Count {
        const NAME: &str = "count";
        const VERSION: u32 = 2;
        const REMAKE: &str = "count again";
    }

    #[test]
    fn a_record_reads_back_and_so_does_an_earlier_version() {
        let folder = tempfile::tempdir().unwrap();
        let records = Records::new(folder.path());
        assert_eq!(records.read("a/b").unwrap(), None);
        records.write("a/b", &Count { count: 3 }).unwrap();
        assert_eq!(records.read("a/b").unwrap(), Some(Count { count: 3 }));
        assert_eq!(Count::parse("old", br#"{"version": 1, "count": 4}"#).unwrap(), Count { count: 4 });
    }

    #[test]
    fn a_later_or_damaged_record_is_refused_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let records = Records::<Count>::new(folder.path());
        for (json, remedy) in [
            (r#"{"version": 3, "tally": 4}"#, "upgrade eapr"),
            (r#"{"version": 2, "cou"#, "restore it, or delete it to count again"),
        ] {
            std::fs::write(records.path("a"), json).unwrap();
            assert_eq!(records.read("a").unwrap_err().remedy(), Some(remedy));
            assert_eq!(records.write("a", &Count { count: 1 }).unwrap_err().remedy(), Some(remedy));
            assert_eq!(std::fs::read_to_string(records.path("a")).unwrap(), json);
        }
    }
}
