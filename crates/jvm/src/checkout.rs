//! A benchmark's bug as a folder that can be run.

use std::path::Path;
use std::process::Command;

use eapr_base::{Error, Result, process};
use eapr_source::{Sources, discover};
use eapr_tables::repository::Repository;
use eapr_tables::{Location, Source};

pub struct Checkout {
    /// A folder, with its roots spelt out.
    pub source: Source,
    _files: Option<tempfile::TempDir>,
}

impl Checkout {
    /// A folder is used where it is. A revision is written to a temporary one, which goes with this value.
    pub fn of(source: &Source, sources: &Sources) -> Result<Self> {
        let (folder, files) = match &source.location {
            Location::Folder(folder) => (folder.clone(), None),
            Location::Git { repository, revision } => {
                // This gives the usual errors for a clone, revision or root that is absent.
                sources.open(source)?;
                let clone =
                    Repository::parse(repository).map(|parsed| parsed.folder(sources.clones())).unwrap_or_default();
                let files = tempfile::Builder::new().prefix("eapr-").tempdir();
                let files = files.map_err(Error::temporary)?;
                let folder = files.path().join("project");
                export(&clone, revision, &folder)?;
                (folder, Some(files))
            }
        };
        if !source.source_roots.is_empty() {
            return Ok(Self { source: Source { location: Location::Folder(folder), ..source.clone() }, _files: files });
        }
        let mut found = discover(&folder, &[])?.whole;
        if !source.test_roots.is_empty() {
            found.test_roots.clone_from(&source.test_roots);
        }
        Ok(Self { source: found, _files: files })
    }
}

/// Uses an index of its own, so the clone is only read. Links become plain files, so none leads outside.
fn export(clone: &Path, revision: &str, folder: &Path) -> Result<()> {
    std::fs::create_dir(folder).map_err(Error::temporary)?;
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env("LC_ALL", "C")
            .arg("-C")
            .arg(clone)
            .arg("--work-tree")
            .arg(folder)
            .env("GIT_INDEX_FILE", folder.with_file_name("index"));
        process::output(git.args(["-c", "core.symlinks=false", "-c", "core.autocrlf=false"]).args(arguments))
    };
    git(&["read-tree", "--end-of-options", revision])?.map_err(|printed| {
        Error::new(format!("cannot check out {revision} of {}: {}", clone.display(), printed.trim()))
            .help("run `eapr fetch`")
    })?;
    // A clone may lack its largest files. git then fails, having written all the others.
    let complaint = git(&["checkout-index", "--all"])?.err().unwrap_or_default();
    if let Some(full) =
        complaint.lines().find(|line| line.contains("unable to write file") || line.contains("No space"))
    {
        return Err(Error::temporary(std::io::Error::other(full)));
    }

    Ok(())
}
