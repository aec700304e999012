//! Gives every bug that a tool tried its status: the best that the lists give it, or else `no-patch`.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::words::some_of;
use eapr_base::{Error, Result};
use eapr_tables::OutcomeRows;
use eapr_tables::ids::{BugIndex, bare, is_number, place};
use eapr_tables::outcomes::{Achievement, Imported};
use eapr_tables::table::quoted;

use super::listing::{Entry, Listing};
use super::options::ResultOptions;

/// How many ids a message names.
const NAMED: usize = 5;

/// The bugs that were tried, and after them the others that the lists name.
struct Bugs<'a> {
    tried: BugIndex<'a>,
    ids: Vec<&'a str>,
    /// The positions of the others, by their bare ids.
    others: BTreeMap<String, usize>,
}

struct Sample {
    achievement: Achievement,
    costs: [Option<f64>; 3],
}

/// `correct` lists the patches that were judged right, so every other was judged wrong.
pub fn grade(
    listing: &Listing,
    correct: Option<&Listing>,
    tool: &str,
    options: &ResultOptions<'_>,
) -> Result<OutcomeRows> {
    check(listing, correct, options)?;
    let mut rows = OutcomeRows::named(listing.name.clone());
    let tried = BTreeSet::from_iter(options.tried.into_iter().flatten().map(String::as_str));
    let mut bugs =
        Bugs { tried: BugIndex::new(tried.clone()), ids: Vec::from_iter(tried.clone()), others: BTreeMap::new() };

    let unstated = options.status.and_then(Achievement::of_status).unwrap_or(Achievement::Plausible);
    let mut attempts = BTreeMap::<(&str, usize), Vec<Sample>>::new();
    for (bug, entry) in bugs.place(listing, options, &mut rows)? {
        let achievement = match entry.achievement.unwrap_or(unstated) {
            Achievement::Plausible if correct.is_some() => Achievement::Incorrect,
            achievement => achievement,
        };
        attempts
            .entry((entry.tool.as_deref().unwrap_or(tool), bug))
            .or_default()
            .push(Sample { achievement, costs: entry.costs });
    }
    // A bug among both the plausible and the correct is no contradiction.
    let is_disputed = |all: &[Sample]| {
        all.iter().any(|one| one.achievement != all[0].achievement)
            && all.iter().any(|one| one.achievement < Achievement::Plausible)
    };
    let disputed = attempts.iter().filter(|(_, all)| is_disputed(all));
    let disputed: Vec<_> = disputed.map(|((_, bug), _)| quoted(bugs.ids[*bug])).collect();
    if !disputed.is_empty() {
        rows.warn(format!("{} has several results for {}; the best counts", listing.name, some_of(&disputed, NAMED)));
    }

    let tools: BTreeSet<&str> = attempts.keys().map(|&(tool, _)| tool).collect();
    let mut right = BTreeSet::new();
    if let Some(correct) = correct {
        if tools.len() > 1 {
            return Err(Error::new(format!("{} has several tools, and --correct can describe only one", listing.name))
                .help("add one tool at a time"));
        }
        let is_right = |entry: &Entry| entry.achievement.is_none_or(|achievement| achievement >= Achievement::Correct);
        let placed = bugs.place(correct, options, &mut rows)?;
        right.extend(placed.into_iter().filter(|(_, entry)| is_right(entry)).map(|(bug, _)| bug));
    }

    let says_plausible = listing.says_plausible || options.status == Some("plausible");
    for tool in tools {
        for (position, bug) in bugs.ids.iter().enumerate() {
            let all = attempts.get(&(tool, position)).map_or(&[][..], Vec::as_slice);
            let best = all
                .iter()
                .map(|one| one.achievement)
                .chain(right.contains(&position).then_some(Achievement::Correct))
                .max();
            let status = match best {
                Some(Achievement::Plausible) if says_plausible => "plausible",
                Some(best) => best.status(),
                None if position < tried.len() => Achievement::NoPatch.status(),
                None => continue,
            };
            let total =
                |unit: usize| all.iter().map(|one| one.costs[unit]).sum::<Option<f64>>().filter(|_| !all.is_empty());
            let [seconds, tokens, money] = [0, 1, 2].map(total);
            rows.push(&Imported { bug, tool, status, seconds, tokens, money, ..Imported::default() });
        }
    }
    Ok(rows)
}

fn check(listing: &Listing, correct: Option<&Listing>, options: &ResultOptions<'_>) -> Result<()> {
    let name = &listing.name;
    if !listing.is_complete && options.tried.is_none() {
        return Err(Error::new(format!("{name} lists fixed bugs, but not the bugs on which the tool failed"))
            .help("add --tried FILE with a list of all that it tried, --tried BENCHMARK, or --tried all"));
    }
    if let Some(empty) = [Some(listing), correct].into_iter().flatten().find(|list| list.entries.is_empty()) {
        return Err(Error::new(format!("{} lists no bug", empty.name))
            .help("export it again; for a tool that fixed nothing, give a table with the columns `bug` and `status`"));
    }
    if options.status.is_some() && listing.entries.iter().all(|entry| entry.achievement.is_some()) {
        return Err(Error::new(format!("{name} gives each status itself")).help("leave out --status"));
    }
    Ok(())
}

impl<'a> Bugs<'a> {
    /// Each entry with the position of its bug.
    fn place(
        &mut self,
        listing: &'a Listing,
        options: &ResultOptions<'_>,
        rows: &mut OutcomeRows,
    ) -> Result<Vec<(usize, &'a Entry)>> {
        let study = BugIndex::new(options.bugs.iter().map(String::as_str));
        let mut join = self.tried.join(&listing.name);
        let (mut placed, mut untried) = (Vec::new(), Vec::new());
        for entry in &listing.entries {
            let id = entry.bug.as_str();
            if let Some(bug) = join.find(id, entry.line)? {
                placed.push((bug, entry));
                continue;
            }
            // Two lists may spell a bug in two ways, and the study's id is common to them.
            let known = study.join(&listing.name).find(id, entry.line)?;
            let key = bare(known.map_or(id, |bug| &options.bugs[bug]));
            let may_be_skipped = options.skip_unknown && known.is_none() && !is_number(id);
            if listing.is_complete || may_be_skipped || self.others.contains_key(&key) {
                let bug = *self.others.entry(key).or_insert(self.ids.len());
                self.ids.extend((bug == self.ids.len()).then_some(id));
                placed.push((bug, entry));
            } else {
                untried.push((entry, known.is_some()));
            }
        }
        // To go on would record the bug that was meant as a failure.
        if let Some(&(first, is_in_study)) = untried.first() {
            let named = some_of(&Vec::from_iter(untried.iter().map(|(entry, _)| quoted(&entry.bug))), NAMED);
            let place = place(&listing.name, first.line);
            let help = if is_in_study {
                "the study has that bug, so let --tried include it".to_owned()
            } else {
                format!(
                    "{}Spell each id as the bugs that were tried are spelt. For bugs that the study lacks, add --skip-unknown. \
                     A table needs the columns `bug` and `status`, and no --tried",
                    join.suggestion(&first.bug).map_or(String::new(), |question| question + " "),
                )
            };
            return Err(Error::new(format!("{place} lists {named} as fixed, and no such bug was tried")).help(help));
        }
        listing.warnings.iter().cloned().chain(join.renaming()).for_each(|warning| rows.warn(warning));
        Ok(placed)
    }
}
