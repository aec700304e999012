//! The sites of a bug, and the edits that can be made at each.
//!
//! Edits are filtered by scope and type here, with the resolver's knowledge. Where it does not
//! know a type the edit is kept, and the compiler has the last word.

mod calls;
mod conditions;
mod effects;
mod expressions;
mod liveness;
mod members;
mod place;
mod sites;
mod slots;
mod statements;
mod terms;
#[cfg(test)]
mod tests;
mod unit;
mod values;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use conditions::PredicateSet;
use eapr_base::{self, ErrorKind, Result};
use eapr_java::{Codebase, CompilationUnit, Kind, Library, NodeId};
use eapr_jvm::{JavaFile, Project, Spectrum};
use place::EditPoint;
use unit::ResolvedUnit;

use super::candidate::{Candidate, Edit, EditKind, Likeness, Site};
use super::survey::{HOLE, Outlook};
use super::synthesis::Condition;

/// The weight of an edit that is also made at its site's siblings, beside that of the edit alone.
const AT_SIBLINGS: f64 = 0.5;
const MOST_SIBLINGS: usize = 5;
/// A condition that is made to fit the tests is seldom right, unless it is also one that would have been tried anyway.
const SYNTHESISED: f64 = 0.00002;

/// How far an edit looks for its ingredients. The further, the more edits there are and the less likely each is.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumIter)]
pub enum Reach {
    Statement,
    Method,
    File,
    Package,
}

impl Reach {
    /// No edit of this reach weighs more, so they need not be listed until the search has come down to this.
    pub fn heaviest(self) -> f64 {
        [0.05, 0.004, 0.0005, 0.00001][self as usize]
    }
}

/// The main source, parsed and linked. It comes first among a project's files, so the two share their indexes.
pub struct Linked(Codebase);

impl Linked {
    pub fn new(files: &[JavaFile], libraries: &[PathBuf]) -> Result<Self> {
        let main = files.iter().take_while(|file| !file.is_test);
        let files = main.map(|file| CompilationUnit::new(&file.path, file.text.as_bytes(), false));
        // A jar that cannot be read only leaves its types unknown.
        let library = match Library::with_class_path(libraries) {
            Err(error) if error.kind() == ErrorKind::Input => Library::default(),
            read => read?,
        };
        Ok(Self(Codebase::new(files.collect(), library)))
    }
}

pub struct Editor<'a> {
    code: &'a Codebase,
    /// Each file, resolved when first needed.
    units: Vec<OnceCell<ResolvedUnit<'a>>>,
    sites: Vec<Arc<Site>>,
    statements: Vec<NodeId>,
    /// The sites of one file that begin with the same text.
    alike: HashMap<(usize, &'a str), Vec<usize>>,
}

impl<'a> Editor<'a> {
    pub fn new(linked: &'a Linked, project: &Project, spectrum: &Spectrum) -> Self {
        let fails: Vec<_> = spectrum.tests.iter().map(|run| run.verdict.is_failure()).collect();
        let (mut editor, files) = (Self::without_sites(&linked.0), sites::tests_by_line(project, spectrum));
        let mut found: Vec<_> =
            files.iter().flat_map(|(&file, lines)| sites::of_file(editor.unit(file), lines, &fails)).collect();
        sites::discount_by_rank(&mut found);
        for (statement, mut site) in found {
            let lines = site.line..=site.line + editor.head(site.file, statement).matches('\n').count() as u32;
            site.weight *= sites::hint(site.file, lines, project, spectrum);
            editor.add(statement, site);
        }
        editor
    }

    fn without_sites(code: &'a Codebase) -> Self {
        Self {
            code,
            units: code.files.iter().map(|_| OnceCell::new()).collect(),
            sites: Vec::new(),
            statements: Vec::new(),
            alike: HashMap::new(),
        }
    }

    fn add(&mut self, statement: NodeId, site: Site) {
        self.alike.entry((site.file, self.head(site.file, statement))).or_default().push(self.sites.len());
        self.sites.push(Arc::new(site));
        self.statements.push(statement);
    }

    /// In the order of the source.
    pub fn sites(&self) -> &[Arc<Site>] {
        &self.sites
    }

    pub fn candidates(&self, site: usize, reach: Reach) -> Vec<Candidate> {
        let (own, siblings) = (&self.sites[site], self.siblings(site));
        let start_of = |site: usize| self.unit(own.file).syntax.span(self.statements[site]).start;
        let head = start_of(site)..=start_of(site) + self.head(own.file, self.statements[site]).len();
        let mut candidates = Vec::new();
        for edit in self.edits(site, reach) {
            if !siblings.is_empty() && head.contains(&edit.range.start) && head.contains(&edit.range.end) {
                let moved =
                    |&other: &usize| (self.sites[other].clone(), start_of(other) + edit.range.start - head.start());
                let siblings = siblings.iter().map(moved).collect();
                let edit = Edit { likeness: Likeness::Unknown, ..edit.clone().times(AT_SIBLINGS) };
                candidates.push(Candidate { site: own.clone(), edit, siblings });
            }
            candidates.push(Candidate { site: own.clone(), edit, siblings: Vec::new() });
        }
        candidates
    }

    /// `None` for a field, and for the call by which a constructor begins, since no statement can come before those.
    pub fn outlook(&self, site: usize) -> Option<Outlook> {
        let place = self.place(site).filter(|place| place.host != place.statement)?;
        let is_delegation = |&node: &NodeId| matches!(place.unit.syntax[node].kind, Kind::Delegate { .. });
        (!place.expressions().iter().any(is_delegation)).then(|| Outlook {
            site: self.sites[site].clone(),
            insertion: place.insert(EditKind::Insert, HOLE, false),
            terms: terms::of(&place),
            own_condition: terms::own_condition(&place).map(str::to_owned),
        })
    }

    /// The edits that let `conditions` decide whether a site's code runs.
    pub fn synthesised(&self, site: usize, conditions: &[Condition]) -> Vec<Candidate> {
        let Some(place) = self.place(site).filter(|_| !conditions.is_empty()) else { return Vec::new() };
        let usual = Vec::from_iter([Reach::Method, Reach::File].into_iter().flat_map(|reach| self.edits(site, reach)));
        let weighed = |edit: Edit| {
            let same = usual.iter().filter(|other| other.range == edit.range && other.text == edit.text);
            let weight = same.fold(SYNTHESISED, |most, other| most.max(other.weight));
            let edit = Edit { weight, slot: slots::of(&place, &edit), ..edit };
            Candidate { site: self.sites[site].clone(), edit, siblings: Vec::new() }
        };
        let edits_of = |one| conditions::with_tests(&place, PredicateSet::Synthesised(std::slice::from_ref(one)));
        conditions.iter().flat_map(edits_of).map(weighed).collect()
    }

    fn place(&self, site: usize) -> Option<EditPoint<'_, 'a>> {
        EditPoint::new(self.unit(self.sites[site].file), self.statements[site])
    }

    /// The later sites that read as this one, if it is the first of them. None lies in a member inside another's.
    fn siblings(&self, site: usize) -> &[usize] {
        let file = self.sites[site].file;
        let all = &self.alike[&(file, self.head(file, self.statements[site]))];
        let are_apart = |pair: &[usize]| {
            let [first, second] = [pair[0], pair[1]].map(|site| &self.sites[site].host.range);
            first == second || first.end <= second.start
        };
        if all[0] == site && all.len() <= MOST_SIBLINGS && all.windows(2).all(are_apart) { &all[1..] } else { &[] }
    }

    /// A statement's text, as far as the first block or statement inside it.
    fn head(&self, file: usize, statement: NodeId) -> &'a str {
        let ResolvedUnit { syntax, text, .. } = self.unit(file);
        let is_body = |&node: &NodeId| {
            let kind = syntax[node].kind;
            kind == Kind::Block || kind.is_statement() && syntax[syntax[node].parent].kind != Kind::Group
        };
        let (span, body) = (syntax.span(statement), syntax.subtree(statement).skip(1).find(is_body));
        text[span.start..body.map_or(span.end, |body| syntax.span(body).start)].trim_end()
    }

    fn edits(&self, site: usize, reach: Reach) -> Vec<Edit> {
        let file = self.sites[site].file;
        let unit = self.unit(file);
        let Some(place) = self.place(site) else { return Vec::new() };
        let in_host = |node: &NodeId| unit.syntax.contains(place.host, *node);
        let (near, far) =
            (|| unit.syntax.statements().filter(in_host), || unit.syntax.statements().filter(|node| !in_host(node)));
        // Each kind of edit has a share of the weight, in the order of how often TBar's patterns are right.
        let groups = match reach {
            Reach::Statement => vec![
                (0.14, place.each(expressions::variables)),
                (0.12, place.each(expressions::operators)),
                (0.12, conditions::with_tests(&place, PredicateSet::Null)),
                (0.10, place.each(expressions::members)),
                (0.08, place.each(expressions::operands)),
                (0.06, place.each(calls::overloads)),
                (0.05, place.each(expressions::off_by_one)),
                (0.05, values::types(&place)),
                (0.04, place.each(values::literals)),
                (0.04, statements::rearrangements(&place)),
                (0.03, place.each(expressions::swaps)),
                (0.02, conditions::negations(&place)),
                (0.02, statements::jumps(&place)),
            ],
            Reach::Method => vec![
                (0.14, conditions::with_tests(&place, PredicateSet::Simple)),
                (0.06, expressions::borrowed(&place)),
                (0.04, calls::helpers(&place)),
                (0.04, statements::donations(&place, unit, near(), false)),
                (0.02, statements::donations(&place, unit, near(), true)),
                (0.01, statements::moves(&place)),
            ],
            Reach::File => vec![
                (0.04, conditions::with_tests(&place, PredicateSet::File)),
                (0.03, conditions::with_tests(&place, PredicateSet::Pairs)),
                (0.02, statements::donations(&place, unit, far(), false)),
                (0.01, statements::donations(&place, unit, far(), true)),
            ],
            Reach::Package => {
                let folder = |file: usize| Path::new(&self.code.files[file].path).parent();
                let others = (0..self.units.len()).filter(|&other| other != file && folder(other) == folder(file));
                let donations =
                    |from: &ResolvedUnit| statements::donations(&place, from, from.syntax.statements(), false);
                vec![(0.005, others.map(|other| self.unit(other)).flat_map(donations).collect())]
            }
        };
        let share_out = |(share, edits): (f64, Vec<Edit>)| {
            let total = 1.0 + edits.iter().map(|edit| edit.weight).sum::<f64>();
            let weight = move |edit: &Edit| (share * edit.weight / total).min(reach.heaviest());
            edits.into_iter().map(move |edit| Edit { weight: weight(&edit), ..edit })
        };
        // Of a field, only the value can change.
        let (mut edits, span) = (Vec::from_iter(groups.into_iter().flat_map(share_out)), place.span());
        edits.retain(|edit| {
            place.host != place.statement || (span.start < edit.range.start && edit.range.end < span.end)
        });
        edits.iter_mut().for_each(|edit| edit.slot = slots::of(&place, edit));
        edits
    }

    fn unit(&self, file: usize) -> &ResolvedUnit<'a> {
        self.units[file].get_or_init(|| ResolvedUnit::new(self.code, file))
    }
}
