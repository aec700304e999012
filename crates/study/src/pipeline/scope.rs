//! The pipeline's `[scope]`: which of its tables' tools and benchmarks a study takes, and what it calls them.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::{BadParameter, did_you_mean};
use eapr_tables::table::quoted;
use serde::{Deserialize, Serialize};

/// Every name is as the tables have it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scope {
    pub tools: Vec<String>,
    pub without_tools: Vec<String>,
    pub rename_tools: BTreeMap<String, String>,
    pub benchmarks: Vec<String>,
    pub without_benchmarks: Vec<String>,
    pub rename_benchmarks: BTreeMap<String, String>,
}

/// The keys for one kind of thing.
pub struct NameChoice<'a> {
    kind: &'static str,
    /// All, if it is empty.
    only: &'a [String],
    without: &'a [String],
    renamed: &'a BTreeMap<String, String>,
}

impl Scope {
    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }

    pub fn of_tools(&self) -> NameChoice<'_> {
        NameChoice { kind: "tool", only: &self.tools, without: &self.without_tools, renamed: &self.rename_tools }
    }

    pub fn of_benchmarks(&self) -> NameChoice<'_> {
        NameChoice {
            kind: "benchmark",
            only: &self.benchmarks,
            without: &self.without_benchmarks,
            renamed: &self.rename_benchmarks,
        }
    }
}

impl NameChoice<'_> {
    pub fn keeps(&self, name: &str) -> bool {
        (self.only.is_empty() || self.only.iter().any(|it| it == name)) && !self.without.iter().any(|it| it == name)
    }

    pub fn name_of(&self, name: &str) -> String {
        self.renamed.get(name).map_or(name, |new| new.trim()).to_owned()
    }

    /// `known` are the names in the tables. Benchmarks that get one name become one, but tools may not.
    pub fn check(&self, known: &BTreeSet<&str>) -> Result<(), BadParameter> {
        let kind = self.kind;
        let lists = [
            ("", Vec::from_iter(self.only)),
            ("without_", Vec::from_iter(self.without)),
            ("rename_", Vec::from_iter(self.renamed.keys())),
        ];
        let bad = |prefix: &str, message: String, help: String| {
            Err(BadParameter::new(format!("scope.{prefix}{kind}s"), message, help))
        };
        for (prefix, names) in lists {
            if let Some(name) = names.into_iter().find(|name| !known.contains(name.as_str())) {
                let all = || format!("name it as the tables do: {}", Vec::from_iter(known.iter().copied()).join(", "));
                return bad(
                    prefix,
                    format!("the study has no {kind} {}", quoted(name)),
                    did_you_mean(name, known.iter().copied()).unwrap_or_else(all),
                );
            }
        }
        let mut taken = BTreeSet::new();
        for name in known.iter().filter(|name| self.keeps(name)).map(|name| self.name_of(name)) {
            let is_shared = !taken.insert(name.to_lowercase()) && kind == "tool" && !self.renamed.is_empty();
            if name.is_empty() || is_shared {
                return bad(
                    "rename_",
                    format!("{} cannot be a new name", quoted(&name)),
                    format!("give each {kind} a name of its own"),
                );
            }
        }
        match taken.is_empty() && !known.is_empty() {
            true => bad("without_", format!("no {kind} is left"), "leave at least one".to_owned()),
            false => Ok(()),
        }
    }
}
