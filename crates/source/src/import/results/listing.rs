//! What a list, a folder of patches or a file of records says, before it is matched to the bugs that were tried.

use eapr_tables::outcomes::Achievement;

#[derive(Default)]
pub struct Listing {
    /// The file or folder, for messages.
    pub name: String,
    pub entries: Vec<Entry>,
    /// Whether it has the failures too, and so says what was tried.
    pub is_complete: bool,
    /// Whether to write `plausible` for `patched`. Beside a tool's better patches, a study reads it as "and no more".
    pub says_plausible: bool,
    pub warnings: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Entry {
    pub bug: String,
    /// 0 if it has none.
    pub line: u32,
    pub tool: Option<String>,
    /// `None` if the bug is only named.
    pub achievement: Option<Achievement>,
    /// Seconds, tokens and money.
    pub costs: [Option<f64>; 3],
}

impl Listing {
    pub fn named(name: impl ToString) -> Self {
        Self { name: name.to_string(), ..Self::default() }
    }

    pub fn add(&mut self, bug: String, line: u32, achievement: Option<Achievement>) {
        self.entries.push(Entry { bug, line, achievement, ..Entry::default() });
    }

    pub fn has(&self, achievement: Achievement) -> bool {
        self.entries.iter().any(|entry| entry.achievement == Some(achievement))
    }

    pub fn into_ids(self) -> Vec<String> {
        self.entries.into_iter().map(|entry| entry.bug).collect()
    }
}
