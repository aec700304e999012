//! Finding a fault from text alone: commits, then files, then methods and lines.
//!
//! Each step ranks by BM25, fuses that with embeddings if there are any, and lets a model reorder the best.

mod bm25;
mod commits;

use std::path::Path;
use std::sync::LazyLock;

use bm25::{best_first, fuse};
use eapr_base::Store;
use eapr_java::lexer::line_spans;
use regex::Regex;

use super::client::{ChatRequest, Flaw, Message, Model, Note, Stop};
use super::code::{BugEvidence, MethodId, MethodIndex};

const KEPT_COMMITS: usize = 20;
const KEPT_FILES: usize = 10;
/// A commit hints at a file, and weighs far less than the file's own text: it lifts one by a few places.
const COMMIT_WEIGHT: f64 = 0.1;
/// Only the best by BM25 are embedded, since a server's time is dear.
const EMBEDDED_COMMITS: usize = 100;
const EMBEDDED_FILES: usize = 30;
const EMBEDDED_AT_ONCE: usize = 64;
const EMBEDDED_BYTES: usize = 800;
const REORDERED: usize = 10;
/// Enough for a list of numbers, unless the model thinks first.
const ORDER_TOKENS: u64 = 200;
const QUERY_BYTES: usize = 3000;

/// A line that may hold the fault.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SuspiciousLine {
    pub method: MethodId,
    pub line: u32,
}

/// The model that embeds and reorders.
pub struct Adviser<'a> {
    pub model: &'a mut Model,
    /// The most for a reply of a model that thinks first.
    pub reply_tokens: u64,
    pub note: Note<'a>,
}

/// The statements of the likeliest methods, best first. `folder` is where to look for a history.
pub fn locate(
    index: &MethodIndex,
    evidence: &BugEvidence,
    folder: &Path,
    store: &Store,
    adviser: Option<Adviser>,
) -> Result<Vec<SuspiciousLine>, Stop> {
    let mut search = Locator { index, query: query(index, evidence), adviser };
    let touched = search.files_of_commits(folder, store)?;
    let methods = search.methods()?;

    let by_best_method = distinct(methods.iter().map(|method| method.file));
    let touched: Vec<_> = touched.into_iter().filter(|file| by_best_method.contains(file)).collect();
    let mut files = fuse(&[(1.0, &by_best_method), (COMMIT_WEIGHT, &touched)]);
    files.truncate(KEPT_FILES);
    search.reorder("files", &mut files, |&file| index.files[file].path.clone())?;

    let kept: Vec<_> = methods.into_iter().filter(|method| files.contains(&method.file)).collect();
    let mut by_file = kept.clone();
    by_file.sort_by_key(|method| files.iter().position(|&file| file == method.file));
    let mut methods = fuse(&[(1.0, &by_file), (1.0, &kept)]);
    search.reorder("methods", &mut methods, |&method| index.title(method))?;

    let mut suspects = Vec::new();
    for method in methods {
        let mut lines = search.lines(method);
        if suspects.is_empty() {
            search.reorder("lines", &mut lines, |(_, text)| text.trim().to_owned())?;
        }
        suspects.extend(lines.into_iter().map(|(line, _)| SuspiciousLine { method, line }));
    }
    Ok(suspects)
}

/// Orders the methods of `covered` by both rankings. Coverage alone says which lines, and in what order within one.
pub fn fuse_with_coverage(covered: &[SuspiciousLine], by_text: &[SuspiciousLine]) -> Vec<SuspiciousLine> {
    let methods = |suspects: &[SuspiciousLine]| distinct(suspects.iter().map(|suspect| suspect.method));
    let (by_coverage, mut by_text) = (methods(covered), methods(by_text));
    by_text.retain(|method| by_coverage.contains(method));
    let fused = fuse(&[(1.0, &by_text), (1.0, &by_coverage)]);
    fused
        .into_iter()
        .flat_map(|method| covered.iter().filter(move |suspect| suspect.method == method))
        .copied()
        .collect()
}

struct Locator<'a, 'm> {
    index: &'a MethodIndex,
    query: String,
    adviser: Option<Adviser<'m>>,
}

fn query(index: &MethodIndex, evidence: &BugEvidence) -> String {
    let mut parts: Vec<_> = evidence.report.iter().map(String::as_str).collect();
    for test in &evidence.failing {
        parts.extend([&*test.name].into_iter().chain(test.error.as_deref()));
        parts.extend(test.method.map(|method| index.documented(method)));
        parts.extend(test.stack.iter().map(String::as_str));
    }
    parts.join("\n")
}

impl<'a> Locator<'a, '_> {
    /// The files that the best commits changed, the best commit's first.
    fn files_of_commits(&mut self, folder: &Path, store: &Store) -> Result<Vec<usize>, Stop> {
        let commits = commits::history(folder, store);
        let by_words = bm25::rank(&self.query, &commits.iter().map(|commit| [&*commit.text]).collect::<Vec<_>>());
        let embedded = distinct(by_words.iter().copied().chain(0..commits.len()).take(EMBEDDED_COMMITS));
        let by_meaning = self.by_meaning(&[embedded], |commit| &commits[commit].text)?;
        let kept = fuse(&[(1.0, &by_words), (1.0, &by_meaning)]).into_iter().take(KEPT_COMMITS);
        let paths = kept.flat_map(|commit| &commits[commit].files);
        Ok(distinct(paths.filter_map(|path| self.index.files.iter().position(|file| file.path == *path))))
    }

    fn methods(&mut self) -> Result<Vec<MethodId>, Stop> {
        let index = self.index;
        let all: Vec<_> = index.main_methods().collect();
        let class = |method| index.class_name(method).rsplit('.').next().unwrap_or_default();
        let documents: Vec<_> = all.iter().map(|&method| [class(method), index.documented(method)]).collect();
        let by_words: Vec<_> = bm25::rank(&self.query, &documents).into_iter().map(|at| all[at]).collect();
        // A request a file, so that a recorded reply holds for as long as the file's content does.
        let files = distinct(by_words.iter().chain(&all).map(|method| method.file));
        let by_file: Vec<_> = files.iter().take(EMBEDDED_FILES).map(|&file| index.methods_in(file).collect()).collect();
        Ok(fuse(&[(1.0, &by_words), (1.0, &self.by_meaning(&by_file, |method| index.documented(method))?)]))
    }

    /// Each line on which a statement of `method` starts, with its text.
    fn lines(&self, method: MethodId) -> Vec<(u32, &'a str)> {
        let file = &self.index.files[method.file];
        let (syntax, spans) = (file.syntax(), line_spans(&file.text));
        let starts_statement = |&line: &u32| syntax.statement_at(line).is_some_and(|node| syntax.line(node) == line);
        let own = self.index.lines(method).filter(|&line| self.index.method_at(method.file, line) == Some(method));
        let with_text = |line: u32| Some((line, &file.text[spans.get(line as usize - 1)?.clone()]));
        let lines: Vec<_> = own.filter(starts_statement).filter_map(with_text).collect();
        let matching = bm25::rank(&self.query, &lines.iter().map(|&(_, text)| [text]).collect::<Vec<_>>());
        distinct(matching.into_iter().chain(0..lines.len())).into_iter().map(|at| lines[at]).collect()
    }

    /// By cosine similarity to the query. Empty with no embeddings.
    fn by_meaning<'t, T: Copy>(&mut self, groups: &[Vec<T>], text: impl Fn(T) -> &'t str) -> Result<Vec<T>, Stop> {
        let Some(Adviser { model, note, .. }) = &mut self.adviser else { return Ok(Vec::new()) };
        let Some(query) = model.embed(&[cut(&self.query, EMBEDDED_BYTES)], note)?.remove(0) else {
            return Ok(Vec::new());
        };
        let mut scored = Vec::new();
        for batch in groups.iter().flat_map(|group| group.chunks(EMBEDDED_AT_ONCE)) {
            let texts: Vec<_> = batch.iter().map(|&item| cut(text(item), EMBEDDED_BYTES)).collect();
            let embedded = batch.iter().zip(model.embed(&texts, note)?);
            scored.extend(embedded.filter_map(|(&item, vector)| Some((item, cosine(&query, &vector?)))));
        }
        Ok(best_first(scored))
    }

    /// Lets the model reorder the first few of `items`.
    fn reorder<T: Clone>(&mut self, what: &str, items: &mut [T], name: impl Fn(&T) -> String) -> Result<(), Stop> {
        let shown = items.len().min(REORDERED);
        let Some(adviser) = self.adviser.as_mut().filter(|_| shown > 1) else { return Ok(()) };
        let list: Vec<_> =
            (1..).zip(&items[..shown]).map(|(number, item)| format!("{number}. {}", name(item))).collect();
        let prompt = format!(
            "A Java program has this bug:\n{}\n\nThe fault may be in one of these {what}:\n{}\n\n\
             Order them from the likeliest to the least likely. Reply with their numbers alone, separated by commas.",
            cut(&self.query, QUERY_BYTES),
            list.join("\n")
        );
        if let Some(reply) = adviser.ask(prompt)? {
            let reordered: Vec<_> = order_in(&reply, shown).into_iter().map(|at| items[at].clone()).collect();
            items[..shown].clone_from_slice(&reordered);
        }
        Ok(())
    }
}

impl Adviser<'_> {
    /// `None`, with a warning, if no answer came.
    fn ask(&mut self, prompt: String) -> Result<Option<String>, Stop> {
        let Self { model, reply_tokens, note } = self;
        let brief =
            ChatRequest { messages: vec![Message::user(prompt)], reply_tokens: ORDER_TOKENS, ..Default::default() };
        let roomy = ChatRequest { reply_tokens: *reply_tokens, ..brief.clone() };
        let mut reply = model.chat(&brief, note)?;
        let is_thinking = reply.as_ref().is_ok_and(|reply| reply.flaw == Some(Flaw::OnlyThinking));
        if is_thinking && roomy.reply_tokens > ORDER_TOKENS && model.can_answer(&roomy) {
            reply = model.chat(&roomy, note)?;
        }
        let warning = match reply {
            Ok(reply) if reply.flaw.is_none() => return Ok(Some(reply.text)),
            Ok(_) => {
                "the model was still thinking at the end of a reply, so a ranking is not reordered; raise --reply-tokens"
            }
            Err(_) => "the server refused a prompt, so a ranking is not reordered; shorten or reword --report",
        };
        model.warn(warning, note);
        Ok(None)
    }
}

/// A permutation of `0..count`: unknown numbers are ignored, and missing ones come last.
fn order_in(reply: &str, count: usize) -> Vec<usize> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[0-9]+\b").expect("the pattern is valid"));
    let numbers = NUMBER.find_iter(reply).filter_map(|number| number.as_str().parse::<usize>().ok()?.checked_sub(1));
    distinct(numbers.filter(|&at| at < count).chain(0..count))
}

fn cosine(a: &[f32], b: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(&x, &y)| f64::from(x) * f64::from(y)).sum::<f64>();
    Some(dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).filter(|cosine| cosine.is_finite()).unwrap_or(-1.0)
}

fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

fn distinct<T: Copy + Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.into_iter().filter(|&item| seen.insert(item)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::order_in;

    #[test]
    fn unknown_numbers_are_ignored_and_missing_ones_come_last() {
        assert_eq!(order_in("3, 17, 0, 3 then Base4.java, 2.", 4), [2, 1, 0, 3]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_reply_gives_a_permutation(reply in "[0-9, a.]{0,60}", count in 0..12usize) {
            let mut order = order_in(&reply, count);
            order.sort_unstable();
            prop_assert!(order.into_iter().eq(0..count));
        }
    }
}
