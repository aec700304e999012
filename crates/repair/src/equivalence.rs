//! Classes of equivalent candidates, of which only the first is tested, and an audit of that shortcut.

use std::collections::{BTreeMap, HashMap};

use eapr_base::{Hash, Result};
use eapr_jvm::{Allowance, Build, Project, Spectrum, Validator};
use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, Likeness};
use super::settings::{Saving, SearchSettings};
use super::tokens::tokens;

/// Candidates that were not tested, by the equivalence that spared them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub same_text: usize,
    pub dead_code: usize,
    pub instruction_order: usize,
}

/// Skipped candidates that were tested after all, and how many got their representative's verdicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Audit {
    pub checked: Skipped,
    pub agreed: Skipped,
}

impl Skipped {
    pub fn total(&self) -> usize {
        self.same_text + self.dead_code + self.instruction_order
    }

    fn add(&mut self, saving: Saving) {
        *match saving {
            Saving::DeadCode => &mut self.dead_code,
            Saving::InstructionOrder => &mut self.instruction_order,
            _ => &mut self.same_text,
        } += 1;
    }
}

/// `None` stands for the buggy program. Candidates are kept only for an audit.
type Representative = Option<Box<Candidate>>;

pub struct EquivalenceClasses<'a> {
    project: &'a Project,
    settings: &'a SearchSettings,
    first_of: HashMap<Hash, Representative>,
    pub skipped: Skipped,
    /// For each equivalence, the skipped candidates with the lowest hashes: a sample that needs no seed.
    sample: BTreeMap<Saving, BTreeMap<Hash, (Candidate, Representative)>>,
}

impl<'a> EquivalenceClasses<'a> {
    pub fn new(project: &'a Project, settings: &'a SearchSettings) -> Self {
        Self { project, settings, first_of: HashMap::new(), skipped: Skipped::default(), sample: BTreeMap::new() }
    }

    pub fn is_first_of_its_class(&mut self, candidate: &Candidate) -> bool {
        let (site, source) = (&candidate.site, &self.project.files[candidate.site.file].text);
        let text_key = |text: &str| Hash::of(&(site.file, site.host.range.start, tokens(text).collect::<Vec<_>>()));
        let mut keys = Vec::new();
        if self.settings.uses(Saving::SameText) {
            keys.push((Saving::SameText, text_key(&candidate.edit.applied(source, site.host.range.clone()))));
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
        if self.settings.audit > 0 {
            let sample = self.sample.entry(saving).or_default();
            sample.insert(Hash::of(&(candidate.site.file, &candidate.edit)), (candidate.clone(), representative));
            if sample.len() > self.settings.audit {
                sample.pop_last();
            }
        }
        false
    }

    /// Runs every test on each sampled candidate that compiles, and on its representative.
    pub fn audit(&self, spectrum: &Spectrum) -> Result<Audit> {
        let mut validator = Validator::new(self.project, spectrum);
        let mut verdicts = |candidate: Option<&Candidate>| -> Result<Option<Vec<bool>>> {
            let build = match candidate {
                Some(candidate) => validator.compile(&candidate.patch(self.project))?.ok(),
                None => Some(Build::default()),
            };
            let runs =
                build.map(|build| validator.screen(&build, &spectrum.tests, Allowance::OneEdit, false)).transpose()?;
            Ok(runs.map(|runs| runs.iter().map(|run| run.verdict.is_failure()).collect()))
        };
        let mut audit = Audit::default();
        for (&saving, sample) in &self.sample {
            for (skipped, representative) in sample.values() {
                let Some(of_skipped) = verdicts(Some(skipped))? else { continue };
                audit.checked.add(saving);
                if verdicts(representative.as_deref())? == Some(of_skipped) {
                    audit.agreed.add(saving);
                }
            }
        }
        Ok(audit)
    }
}
