//! A bug's suspicious statements, in order.

use eapr_java::{Name, NodeId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    pub origin: RankingOrigin,
    /// Best first. Empty for the whole program, all of whose statements count.
    pub statements: Vec<Suspect>,
    pub counts: RankingCounts,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RankingOrigin {
    /// A fault-localisation tool's ranking or spectrum.
    Ranking,
    /// Call distance from the failing tests and their stack frames.
    Failures,
    #[default]
    WholeProgram,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    /// From the top of the project.
    pub file: String,
    /// The binary name of the class that declares it.
    pub class: String,
    /// Of its first token.
    pub line: u32,
    /// `None` in a list that has only an order.
    pub score: Option<f64>,
    pub node: NodeId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RankingCounts {
    /// The lines that a tool ranked.
    pub lines: usize,
    /// Of those, lines such as a method's closing brace.
    pub lines_without_statement: usize,
    pub lines_of_tests: usize,
    /// Lines of unknown classes, blank lines and lines past a file's end.
    pub lines_out_of_place: usize,
    /// Suspicious statements before the cut.
    pub candidates: usize,
    /// Statements that were cut, although they tie with the last one kept.
    pub tied_left_out: usize,
}

/// A statement that may be kept.
pub(super) struct ScoredStatement<'a> {
    pub file: &'a str,
    pub class: Name,
    pub line: u32,
    pub score: Option<f64>,
    pub node: NodeId,
}

impl RankingOrigin {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Ranking {
    /// Sorts the candidates, unless they have no scores, and keeps the first `top`.
    pub(super) fn keep_best(&mut self, mut candidates: Vec<ScoredStatement<'_>>, top: usize) {
        // Tools print one score with different last digits.
        let rounded = |candidate: &ScoredStatement<'_>| candidate.score.map(|score| (score * 1e12).round());
        if candidates.iter().any(|candidate| candidate.score.is_some()) {
            candidates.sort_by(|a, b| {
                let by_score = rounded(b).unwrap_or(0.0).total_cmp(&rounded(a).unwrap_or(0.0));
                by_score.then_with(|| (a.class, a.line, a.node).cmp(&(b.class, b.line, b.node)))
            });
        }
        self.counts.candidates = candidates.len();
        let cut = candidates.split_off(top.min(candidates.len()));
        if let Some(last) = candidates.last().and_then(rounded) {
            self.counts.tied_left_out = cut.iter().take_while(|candidate| rounded(candidate) == Some(last)).count();
        }
        self.statements = (candidates.into_iter())
            .map(|ScoredStatement { file, class, line, score, node }| Suspect {
                file: file.into(),
                class: class.to_string(),
                line,
                score,
                node,
            })
            .collect();
    }

    /// How much each statement counts in a weighted mean: its score, or the inverse of its rank.
    pub fn weights(&self) -> impl Iterator<Item = f64> + '_ {
        self.statements.iter().zip(1u32..).map(|(statement, rank)| statement.score.unwrap_or(1.0 / f64::from(rank)))
    }
}
