//! What is kept of an attempt, and where. Its name is made of its bug and its tool, and it lists its other conditions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use eapr_assess::Judgement;
use eapr_base::{Conditions, Hash, Record, Records, Result, portable_name};
use eapr_tables::Bug;
use serde::{Deserialize, Serialize};

use crate::engine::AttemptStatus;

/// Its patch and its log lie beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttemptRecord {
    pub bug: String,
    pub tool: String,
    pub status: AttemptStatus,
    /// `None` if the tool could not be tried. Such an attempt is not recorded, so the next run tries again.
    pub seconds: Option<f64>,
    /// What a language model read and wrote.
    pub tokens: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub money: Option<f64>,
    pub note: String,
    /// The patch's file, relative to the folder of attempts.
    pub patch: Option<String>,
    /// The verdict on that patch, once it has been assessed.
    #[serde(default)]
    pub assessment: Option<Judgement>,
    /// Version 1 lists none, and so stands under any.
    #[serde(default)]
    pub conditions: Conditions,
}

impl Record for AttemptRecord {
    const NAME: &str = "attempt record";
    const VERSION: u32 = 2;
    const REMAKE: &str = "make the attempt again";
}

impl AttemptRecord {
    /// Its status in the table of outcomes.
    pub fn outcome(&self) -> &'static str {
        match self.assessment {
            Some(Judgement::Kept | Judgement::Unknown) => "passes-assessment",
            Some(Judgement::Suspicious | Judgement::Rejected) => "fails-assessment",
            None => self.status.into(),
        }
    }

    pub(crate) fn untried(bug: &str, tool: &str, note: &str) -> Self {
        let (bug, tool, note, conditions) = (bug.to_owned(), tool.to_owned(), note.to_owned(), Conditions::default());
        let status = AttemptStatus::NotTried;
        Self {
            bug,
            tool,
            status,
            seconds: None,
            tokens: None,
            money: None,
            note,
            patch: None,
            assessment: None,
            conditions,
        }
    }
}

/// One tool's files in the folder of attempts, as they were when this was made.
pub struct ToolRecords {
    records: Records<AttemptRecord>,
    folder: PathBuf,
    tool: String,
    /// Each file's name without its ending, and the folder that it is in.
    stems: BTreeSet<(String, String)>,
}

impl ToolRecords {
    pub fn list(folder: &Path, tool: &str) -> Self {
        let mut stems = BTreeSet::new();
        for inner in [file_name(tool), portable_name(&file_name(tool)).into_owned()] {
            let files = folder.join(&inner).read_dir().into_iter().flatten().flatten();
            let names = files.filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned()));
            stems.extend(names.map(|name| (name, inner.clone())));
        }
        Self { records: Records::new(folder), folder: folder.to_owned(), tool: tool.to_owned(), stems }
    }

    /// The start of the names of a tool's attempts at `bug`. Users have records under these names, so the way in which
    /// they are hashed must never change.
    pub fn name(bug: &Bug, source: Hash, tool: Hash) -> String {
        let failing: Vec<_> = bug.failures.iter().map(|failure| (&failure.class, &failure.method)).collect();
        let of_bug = Hash::of(&(Hash::of(&("attempt", 1u32)), &bug.id, source, failing));
        let of_bug = if bug.broken_tests.is_empty() { of_bug } else { Hash::of(&(of_bug, &bug.broken_tests)) };
        format!("{}-{:.16}", file_name(&bug.id), Hash::of(&(of_bug, tool)))
    }

    /// The records whose names start so, the latest first, each with its path in the folder less its ending.
    pub fn starting_with(&self, start: &str) -> Result<Vec<(String, AttemptRecord)>> {
        let named =
            self.stems.range((start.to_owned(), String::new())..).take_while(|(name, _)| name.starts_with(start));
        let mut stems: Vec<String> = named.map(|(name, inner)| format!("{inner}/{name}")).collect();
        stems.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        stems.into_iter().filter_map(|stem| Some(self.records.read(&stem).transpose()?.map(|it| (stem, it)))).collect()
    }

    /// Every record of the tool on the bug called `id`, whatever it was made from.
    pub fn of_bug(&self, id: &str) -> Result<impl Iterator<Item = AttemptRecord>> {
        let records = self.starting_with(&(file_name(id) + "-"))?.into_iter().map(|(_, record)| record);
        Ok(records.filter(move |record| record.bug == id && record.tool == self.tool))
    }

    /// A path for a new attempt, under which no file lies yet.
    pub fn free_stem(&self, name: &str) -> String {
        let first = format!("{}/{name}", portable_name(&file_name(&self.tool)));
        let mut stems = std::iter::once(first.clone()).chain((2..).map(|number| format!("{first}-{number}")));
        let is_free = |stem: &String| ["json", "patch", "log"].iter().all(|end| !self.file(stem, end).exists());
        stems.find(is_free).expect("the numbers never end")
    }

    pub fn file(&self, stem: &str, ending: &str) -> PathBuf {
        self.folder.join(format!("{stem}.{ending}"))
    }

    pub fn write(&self, stem: &str, record: &AttemptRecord) -> Result<()> {
        self.records.write(stem, record)
    }
}

/// Enough of a name to be recognised, in characters that every file system takes.
fn file_name(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' }).take(60).collect()
}
