//! Measures a subject's classes and suspicious statements, as rows for people and as distributions for aggregation.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::{Error, Result};
use eapr_java::{Lookup, Name, NodeId, Parse, Resolved, SymbolTable, Syntax};
use eapr_source::Role;
use eapr_tables::Failure;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::distribution::Distribution;
use super::file::TreeFile;
use super::query::{FileQuery, ask};
use super::{ExtractionParams, Family, LinkedProgram, catalogue, class, failure, statement};
use crate::localise::{Ranking, RankingOrigin, Suspect};

/// How many unresolved classes are named.
const EXAMPLES: usize = 3;

/// Each list has an item for each number of the families that were asked for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Extraction {
    pub(super) classes: Vec<Distribution>,
    pub(super) suspicious_classes: Vec<Distribution>,
    pub(super) statements: Vec<Distribution>,
    pub(super) failure: Vec<f64>,
    /// Files and classes that were left out, or measured only in part, each with its cause.
    pub problems: Vec<String>,
    pub unresolved: Unresolved,
}

/// What the program names and nothing in sight declares, usually because a library's jar is not given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unresolved {
    pub classes: usize,
    /// The most used of those.
    pub examples: Vec<String>,
    /// Calls, creations and uses of fields.
    pub references: usize,
    pub all_references: usize,
}

pub struct ClassRow {
    pub class: Name,
    /// The class and method families, in the catalogue's order.
    pub values: Vec<f64>,
}

pub struct StatementRow {
    pub statement: Suspect,
    /// The statement family, in the catalogue's order. A word is its place among the feature's words, from 1.
    pub values: Vec<f32>,
}

impl LinkedProgram {
    pub fn extract(&self, ranking: &Ranking, failures: &[Failure], params: &ExtractionParams) -> Result<Extraction> {
        let mut extraction =
            Extraction { problems: self.problems()?, unresolved: self.unresolved()?, ..Extraction::default() };
        if params.has(Family::Class) || params.has(Family::Method) {
            self.extract_classes(ranking, params, &mut extraction)?;
        }
        if params.has(Family::Statement) {
            extraction.statements = self.extract_statements(ranking)?;
        }
        if params.has(Family::Failure) {
            extraction.failure = failure::measure(&failure::FailureFacts {
                failures,
                ranking,
                symbols: &self.linked()?.symbols,
                classes: self.classes()?.into_iter().map(|(_, class)| class).collect(),
                test_files: self.loader.tree.files(Role::Test)?.len(),
            });
        }
        Ok(extraction)
    }

    /// In the order of the classes' names.
    pub fn class_rows(&self) -> Result<Vec<ClassRow>> {
        let mut classes: Vec<_> = self.classes()?.into_iter().map(|(_, class)| class).collect();
        classes.sort_unstable_by_key(|class| class.summary.name);
        let rows = classes.iter().zip(class::rows(&classes));
        Ok(rows.map(|(class, values)| ClassRow { class: class.summary.name, values }).collect())
    }

    /// In the ranking's order; for the whole program, in the order of files and lines.
    pub fn statement_rows(&self, ranking: &Ranking) -> Result<Vec<StatementRow>> {
        let linked = self.linked()?;
        let all;
        let statements = if ranking.origin == RankingOrigin::WholeProgram {
            all = self.measurer.map(linked.files.len(), |file| self.suspects_in(file))?.concat();
            &all
        } else {
            &ranking.statements
        };
        let mut by_file: BTreeMap<usize, Vec<NodeId>> = BTreeMap::new();
        let mut places = Vec::new();
        for statement in statements {
            let file = linked.files.binary_search_by(|file| file.source.path.cmp(&statement.file)).map_err(|_| {
                Error::new(format!("{} is ranked, but is no longer in the source", statement.file)).help("run again")
            })?;
            by_file.entry(file).or_default().push(statement.node);
            places.push(file);
        }
        let by_file: Vec<_> = by_file.into_iter().collect();
        let measured = self.measurer.map(by_file.len(), |index| {
            let (file, nodes) = &by_file[index];
            let rows = ask(linked, *file, StatementQuery(nodes))?;
            Ok((*file, rows.value.into_iter()))
        })?;
        let mut measured: FxHashMap<_, _> = measured.into_iter().collect();
        let row = |(statement, file): (&Suspect, usize)| {
            Some(StatementRow { statement: statement.clone(), values: measured.get_mut(&file)?.next()? })
        };
        Ok(statements.iter().zip(places).filter_map(row).collect())
    }

    fn suspects_in(&self, file: usize) -> Result<Vec<Suspect>> {
        let linked = self.linked()?;
        let syntax = linked.files[file].parsed()?;
        let suspect = |(node, class): (NodeId, usize)| Suspect {
            file: linked.files[file].source.path.clone(),
            class: syntax.outline.classes[class].name.to_string(),
            line: syntax.line(node),
            score: None,
            node,
        };
        Ok(visible_statements(syntax, &hidden_classes(&linked.symbols, file)).map(suspect).collect())
    }

    fn extract_classes(&self, ranking: &Ranking, params: &ExtractionParams, extraction: &mut Extraction) -> Result<()> {
        let mut weights: FxHashMap<&str, f64> = FxHashMap::default();
        for (statement, weight) in ranking.statements.iter().zip(ranking.weights()) {
            weights.entry(&statement.class).or_insert(weight);
        }
        let rows = self.class_rows()?;
        let weight = |row: &ClassRow| {
            if ranking.origin == RankingOrigin::WholeProgram { Some(1.0) } else { weights.get(&*row.class).copied() }
        };
        let weights: Vec<Option<f64>> = rows.iter().map(weight).collect();
        let features = catalogue().iter().take_while(|feature| feature.family < Family::Statement);
        for (column, _) in features.enumerate().filter(|(_, feature)| params.has(feature.family)) {
            let (mut all, mut suspicious) = (Distribution::default(), Distribution::default());
            for (row, weight) in rows.iter().zip(&weights) {
                all.add(row.values[column], weight.unwrap_or(0.0));
                weight.iter().for_each(|&weight| suspicious.add(row.values[column], weight));
            }
            extraction.classes.push(all);
            extraction.suspicious_classes.push(suspicious);
        }
        Ok(())
    }

    fn extract_statements(&self, ranking: &Ranking) -> Result<Vec<Distribution>> {
        let mut distributions = vec![Distribution::default(); statement::numbers()];
        if ranking.origin != RankingOrigin::WholeProgram {
            let rows = self.statement_rows(ranking)?;
            rows.iter().zip(ranking.weights()).for_each(|(row, weight)| add(&mut distributions, &row.values, weight));
            return Ok(distributions);
        }
        let linked = self.linked()?;
        let of_files = self.measurer.map(linked.files.len(), |file| {
            ask(linked, file, DistributionQuery { hidden: hidden_classes(&linked.symbols, file) })
        })?;
        for of_file in of_files {
            distributions.iter_mut().zip(&of_file.value).for_each(|(all, part)| all.merge(part));
        }
        Ok(distributions)
    }

    /// Files and classes that were left out or measured in part. It is an error if no class is left.
    pub fn problems(&self) -> Result<Vec<String>> {
        let (linked, classes) = (self.linked()?, self.classes()?);
        let mut problems = Vec::new();
        for (file, TreeFile { source, .. }) in linked.files.iter().enumerate() {
            let outline = linked.symbols.outline(file);
            problems.extend(outline.problem.iter().map(|problem| format!("{} {problem}", source.path)));
            for (index, class) in outline.classes.iter().enumerate() {
                let is_hidden = |class: usize| linked.symbols.is_hidden(file, class);
                if let Some((first, _)) = linked
                    .symbols
                    .place_of(class.name)
                    .filter(|_| is_hidden(index) && !class.outer.is_some_and(is_hidden))
                {
                    let first = &linked.files[first].source.path;
                    problems.push(format!(
                        "{} declares {} again; only the one in {first} is measured",
                        source.path, class.name
                    ));
                }
            }
        }
        for (file, class) in classes.iter().filter(|(_, class)| class.is_cyclic) {
            let (path, name) = (&linked.files[*file].source.path, class.summary.name);
            problems.push(format!("{path} declares {name}, which inherits from itself; each supertype counts once"));
        }
        if classes.is_empty() {
            let cause = problems.first().map_or_else(String::new, |problem| format!(": {problem}"));
            return Err(Error::new(format!("the source has no Java class to measure{cause}"))
                .help("name a folder or file with the program's own `.java` source"));
        }
        Ok(problems)
    }

    pub fn unresolved(&self) -> Result<Unresolved> {
        let files = self.measures()?.iter().map(|file| &file.value);
        let mut users: FxHashMap<Name, usize> = FxHashMap::default();
        files.clone().flat_map(|file| &file.missing_classes).for_each(|&class| *users.entry(class).or_default() += 1);
        let most_used: BTreeSet<_> = users.iter().map(|(&class, &users)| (std::cmp::Reverse(users), class)).collect();
        Ok(Unresolved {
            classes: users.len(),
            examples: most_used.iter().take(EXAMPLES).map(|(_, class)| class.to_string()).collect(),
            references: files.clone().map(|file| file.missing_references).sum(),
            all_references: files.clone().map(|file| file.references).sum(),
        })
    }
}

fn hidden_classes(symbols: &SymbolTable, file: usize) -> Vec<usize> {
    (0..symbols.outline(file).classes.len()).filter(|&class| symbols.is_hidden(file, class)).collect()
}

/// A file's statements with their classes, less those of `hidden` classes.
fn visible_statements(syntax: &Syntax, hidden: &[usize]) -> impl Iterator<Item = (NodeId, usize)> {
    syntax.statements_by_class().filter(|(_, class)| hidden.binary_search(class).is_err())
}

fn add(distributions: &mut [Distribution], row: &[f32], weight: f64) {
    distributions.iter_mut().zip(statement::as_numbers(row)).for_each(|(all, value)| all.add(value, weight));
}

/// A row for each of these statements.
#[derive(Serialize)]
struct StatementQuery<'a>(&'a [NodeId]);

impl FileQuery for StatementQuery<'_> {
    type Answer = Vec<Vec<f32>>;

    const NAME: &'static str = "statements";

    fn answer<'a>(&self, resolved: &Resolved<'a>, lookup: &Lookup<'a>) -> Self::Answer {
        let mut rows = Vec::new();
        statement::measure(resolved, lookup, self.0, |row| rows.push(row.to_vec()));
        rows
    }
}

/// How each feature is distributed over a file's statements. Empty if it has none.
#[derive(Serialize)]
struct DistributionQuery {
    hidden: Vec<usize>,
}

impl FileQuery for DistributionQuery {
    type Answer = Vec<Distribution>;

    const NAME: &str = "all statements";

    fn answer<'a>(&self, resolved: &Resolved<'a>, lookup: &Lookup<'a>) -> Self::Answer {
        let nodes: Vec<NodeId> = visible_statements(resolved.syntax, &self.hidden).map(|(node, _)| node).collect();
        let mut distributions = vec![Distribution::default(); if nodes.is_empty() { 0 } else { statement::numbers() }];
        statement::measure(resolved, lookup, &nodes, |row| add(&mut distributions, row, 1.0));
        distributions
    }
}
