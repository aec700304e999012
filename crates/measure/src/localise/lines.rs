//! Tools rank bytecode lines, and eapr ranks statements.

use std::collections::hash_map::Entry;

use eapr_base::{Error, Result};
use eapr_java::{Name, NodeId, SymbolTable, Syntax};
use eapr_source::SourceFile;
use eapr_tables::{RankedLine, Unit};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::paths::{ends_with, file_name, test_file};
use super::ranking::{Ranking, RankingOrigin, ScoredStatement};

pub struct RankedCode<'a> {
    pub symbols: &'a SymbolTable,
    /// In the program's order.
    pub files: Vec<&'a SourceFile>,
    pub tests: &'a [SourceFile],
    pub line_map: &'a dyn Fn(usize) -> Result<LineMap>,
}

/// What each line of a file holds.
#[derive(Serialize, Deserialize)]
pub struct LineMap(Vec<LineContent>);

#[derive(Clone, Copy, Serialize, Deserialize)]
enum LineContent {
    Blank,
    /// Code that belongs to no statement.
    Other,
    /// `class` is an index into the outline.
    Statement {
        node: NodeId,
        first_line: u32,
        class: usize,
    },
}

#[derive(Clone, Copy)]
enum UnitFile {
    Main(usize),
    Test,
    Nowhere,
}

impl LineMap {
    pub fn new(syntax: &Syntax) -> Self {
        let line = |line: u32| {
            if !syntax.has_code(line) {
                return LineContent::Blank;
            }
            let statement = syntax.statement_at(line).and_then(|node| Some((node, syntax.class_around(node)?.1)));
            statement.map_or(LineContent::Other, |(node, class)| LineContent::Statement {
                node,
                first_line: syntax.line(node),
                class,
            })
        };
        Self((1..=syntax.lines()).map(line).collect())
    }
}

/// The `top` best statements of a tool's lines. It has none if no line has a score above 0.
pub fn rank_lines(code: &RankedCode<'_>, lines: &[RankedLine], top: usize) -> Result<Ranking> {
    let mut ranking = Ranking { origin: RankingOrigin::Ranking, ..Ranking::default() };
    let mut units: FxHashMap<&Unit, UnitFile> = FxHashMap::default();
    let mut maps: FxHashMap<usize, LineMap> = FxHashMap::default();
    let mut places: FxHashMap<(usize, NodeId), usize> = FxHashMap::default();
    let mut candidates: Vec<ScoredStatement<'_>> = Vec::new();
    let mut first_misplaced = None;
    let counts = &mut ranking.counts;
    counts.lines = lines.len();
    for ranked in lines {
        let mut misplaced = |cause: &str| {
            let (Unit::Class(name) | Unit::File(name)) = &ranked.unit;
            first_misplaced.get_or_insert_with(|| format!("line {} of {name} {cause}", ranked.line));
            counts.lines_out_of_place += 1;
        };
        let file = match *units.entry(&ranked.unit).or_insert_with(|| code.find(&ranked.unit)) {
            UnitFile::Main(file) => file,
            UnitFile::Test => {
                counts.lines_of_tests += 1;
                continue;
            }
            UnitFile::Nowhere => {
                misplaced("is in no source file");
                continue;
            }
        };
        let map = match maps.entry(file) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert((code.line_map)(file)?),
        };
        match map.0.get((ranked.line as usize).wrapping_sub(1)) {
            None => misplaced("is outside the file"),
            Some(LineContent::Blank) => misplaced("is blank or a comment"),
            Some(LineContent::Other) => counts.lines_without_statement += 1,
            Some(&LineContent::Statement { node, first_line: line, class }) => {
                let place = *places.entry((file, node)).or_insert(candidates.len());
                match candidates.get_mut(place) {
                    Some(known) if ranked.score > known.score => known.score = ranked.score,
                    Some(_) => {}
                    None => {
                        let class = code.symbols.outline(file).classes[class].name;
                        candidates.push(ScoredStatement {
                            file: &code.files[file].path,
                            class,
                            line,
                            score: ranked.score,
                            node,
                        });
                    }
                }
            }
        }
    }
    let example = first_misplaced.map_or_else(String::new, |example| format!(": {example}"));
    if candidates.is_empty() && !lines.is_empty() {
        return Err(Error::new(format!(
            "none of the ranking's {} lines belongs to a statement of the program{example}",
            lines.len()
        ))
        .help("check that the ranking is of this program and revision, and that it ranks more than the tests"));
    }
    if counts.lines_out_of_place > 0 {
        let (misplaced, all) = (counts.lines_out_of_place, counts.lines);
        ranking.warnings.push(format!(
            "the ranking may be of another revision, as {misplaced} of its {all} lines match no code{example}"
        ));
    }
    candidates.retain(|candidate| candidate.score.is_none_or(|score| score > 0.0));
    ranking.keep_best(candidates, top);
    Ok(ranking)
}

impl RankedCode<'_> {
    fn find(&self, unit: &Unit) -> UnitFile {
        let (main, is_test) = match unit {
            Unit::Class(name) => {
                // Compilers number anonymous classes their own way, so an enclosing class will do.
                let ends = name.match_indices(['$', '.']).map(|(at, _)| at).chain([name.len()]);
                let main = ends.rev().find_map(|end| self.symbols.place_of(Name::new(&name[..end])));
                (main.map(|(file, _)| file), test_file(self.tests, name).is_some())
            }
            Unit::File(path) => {
                let path = path.replace('\\', "/");
                let is_named = |test: &SourceFile| ends_with(&path, &test.path);
                let main = self.file_at(&path).filter(|_| !self.tests.iter().any(is_named));
                (main, self.tests.iter().any(|test| file_name(&test.path) == file_name(&path)))
            }
        };
        main.map_or(if is_test { UnitFile::Test } else { UnitFile::Nowhere }, UnitFile::Main)
    }

    /// The file whose package path and name `path` ends with, or whose own path ends with `path`.
    fn file_at(&self, path: &str) -> Option<usize> {
        let path = path.trim_start_matches("./");
        let name = file_name(path);
        let matches = self.files.iter().enumerate().filter(|(_, file)| file_name(&file.path) == name);
        let matched = matches.filter_map(|(index, file)| {
            let package = self.symbols.outline(index).package.replace('.', "/");
            let in_package = format!("{package}/{name}");
            let tails = [file.path.as_str(), in_package.trim_start_matches('/')];
            let longest = tails.into_iter().find(|tail| ends_with(path, tail)).map(str::len);
            Some((longest.or_else(|| ends_with(&file.path, path).then_some(0))?, index))
        });
        let mut matched: Vec<_> = matched.collect();
        matched.sort_by_key(|&(length, _)| std::cmp::Reverse(length));
        match matched[..] {
            [(0, _), _, ..] => None,
            _ => matched.first().map(|&(_, index)| index),
        }
    }
}
