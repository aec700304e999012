//! From a file's bytes to its syntax. Parsing never fails: a file that cannot be read gives an empty tree and the cause.

mod declarations;
mod expressions;
mod implicit;
mod literal;
mod lower;
mod mend;
mod patch;
mod pattern_lists;
mod raw;
mod statements;

use lower::Lowering;
use raw::RawTree;

use super::Syntax;
use super::stack::{MAX_DEPTH, with_room_for};

const MAX_BYTES: usize = 16 << 20;
/// The parser takes up to 260 bytes a token.
const MAX_TOKENS: usize = 1_500_000;
const MAX_CLASS_DEPTH: usize = 64;

/// The class of a compact source file is called `Main`.
pub fn parse(bytes: &[u8]) -> Syntax {
    parse_file("Main.java", bytes)
}

/// Only a compact source file's syntax depends on its path.
pub fn parse_file(path: &str, bytes: &[u8]) -> Syntax {
    let name = path.rsplit('/').next().unwrap_or(path);
    try_parse(name.strip_suffix(".java").unwrap_or(name), bytes).unwrap_or_else(Syntax::unread)
}

fn try_parse(stem: &str, bytes: &[u8]) -> Result<Syntax, String> {
    if bytes.len() > MAX_BYTES {
        return Err(format!("is left out: it has {} MB, and the limit is {}", bytes.len() >> 20, MAX_BYTES >> 20));
    }
    let mended = mend::mend(&eapr_base::text(bytes).0);
    if mended.tokens > MAX_TOKENS {
        return Err(format!("is left out: it has {} tokens, and the limit is {MAX_TOKENS}", mended.tokens));
    }
    let mut tree = RawTree::parse(&mended.text, mended.tokens).ok_or("is left out: it does not look like Java")?;
    if tree.first_error.is_some()
        && let Some(patched) = patch::patch(&mended.text)
        && let Some(second) = RawTree::parse(&patched, mended.tokens)
        && second.damage < tree.damage
    {
        // Braces that had to be added were an error, although the text now parses.
        let unclosed = tree.first_error.filter(|_| patched.len() > mended.text.len());
        tree = second;
        tree.first_error = tree.first_error.or(unclosed);
    }
    if tree.depth > MAX_DEPTH {
        return Err(format!("is left out: its code nests {} deep, and the limit is {MAX_DEPTH}", tree.depth));
    }
    let problem = match tree.first_error.or(mended.unclosed) {
        Some(offset) => {
            let line = mended.positions.line(mended.positions.original(offset..offset + 1).start);
            Some(format!("has a syntax error near line {line}; the rest of it is measured"))
        }
        None => None,
    };
    if tree.depth > MAX_CLASS_DEPTH && tree.class_depth() > MAX_CLASS_DEPTH {
        return Err(format!("is left out: its classes nest more than {MAX_CLASS_DEPTH} deep"));
    }
    Ok(with_room_for(tree.depth, || Lowering::file(stem, &tree, mended, problem)))
}

impl Syntax {
    /// The syntax of a file that could not be read, for the given reason.
    pub fn unread(problem: String) -> Self {
        let mended = mend::mend("");
        Lowering::file("", &RawTree::empty(), mended, Some(problem))
    }
}
