//! Classes of equivalent candidates, of which only the first is tested.

use std::collections::{BTreeMap, HashMap};

use eapr_base::Hash;
use eapr_jvm::Project;
use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, Likeness};
use super::sample::Sample;
use super::settings::{Saving, SearchSettings};
use super::tokens::tokens;

/// Candidates that were not tested, by the equivalence that spared them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub same_text: usize,
    pub dead_code: usize,
    pub instruction_order: usize,
}

impl Skipped {
    pub fn total(&self) -> usize {
        self.same_text + self.dead_code + self.instruction_order
    }

    pub fn add(&mut self, saving: Saving) {
        *match saving {
            Saving::DeadCode => &mut self.dead_code,
            Saving::InstructionOrder => &mut self.instruction_order,
            _ => &mut self.same_text,
        } += 1;
    }
}

/// `None` stands for the buggy program. Candidates are kept only for an audit.
pub type Representative = Option<Box<Candidate>>;

pub struct EquivalenceClasses<'a> {
    project: &'a Project,
    settings: &'a SearchSettings,
    first_of: HashMap<Hash, Representative>,
    pub skipped: Skipped,
    /// Of the skipped candidates, by equivalence.
    pub samples: BTreeMap<Saving, Sample<Representative>>,
}

impl<'a> EquivalenceClasses<'a> {
    pub fn new(project: &'a Project, settings: &'a SearchSettings) -> Self {
        Self { project, settings, first_of: HashMap::new(), skipped: Skipped::default(), samples: BTreeMap::new() }
    }

    pub fn is_first_of_its_class(&mut self, candidate: &Candidate) -> bool {
        let (site, source) = (&candidate.site, &self.project.files[candidate.site.file].text);
        let siblings: Vec<_> = candidate.siblings.iter().map(|(_, start)| start).collect();
        let text_key =
            |text: &str| Hash::of(&(site.file, site.host.range.start, &siblings, tokens(text).collect::<Vec<_>>()));
        let mut keys = Vec::new();
        if self.settings.uses(Saving::SameText) {
            keys.push((Saving::SameText, text_key(&candidate.applied(source, site.host.range.clone()))));
            if tokens(&candidate.edit.text).eq(tokens(&source[candidate.edit.range.clone()])) {
                return self.skip(candidate, Saving::SameText, None);
            }
        }
        if let (Likeness::Order(key), true) = (candidate.edit.likeness, self.settings.uses(Saving::InstructionOrder)) {
            keys.push((Saving::InstructionOrder, key));
        }
        let earlier = keys.iter().find_map(|(saving, key)| Some((*saving, self.first_of.get(key)?.clone())));
        let is_dead = candidate.edit.likeness == Likeness::DeadCode && self.settings.uses(Saving::DeadCode);
        let earlier = earlier.or(is_dead.then_some((Saving::DeadCode, None)));
        let kept = || (self.settings.audit > 0).then(|| Box::new(candidate.clone()));
        let representative = earlier.as_ref().map_or_else(kept, |(_, representative)| representative.clone());
        for (_, key) in keys {
            self.first_of.entry(key).or_insert_with(|| representative.clone());
        }
        earlier.is_none_or(|(saving, representative)| self.skip(candidate, saving, representative))
    }

    fn skip(&mut self, candidate: &Candidate, saving: Saving, representative: Representative) -> bool {
        self.skipped.add(saving);
        let sample = self.samples.entry(saving).or_insert_with(|| Sample::new(self.settings.audit));
        sample.offer(candidate, || representative);
        false
    }
}
