//! The annotations in a text, and their division into cases and clauses.

use std::sync::LazyLock;

use eapr_java::lexer::{Token, joined, outermost, tokens};
use regex::Regex;

static ANNOTATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"// ?@([^\r\n]*)|/\*@((?s:.*?))@*\*/").expect("the pattern is valid"));

const CLAUSES: [&str; 7] = ["requires", "ensures", "signals", "signals_only", "assignable", "assigns", "modifies"];
const WORDS: [&str; 11] = [
    "also",
    "pure",
    "public",
    "protected",
    "private",
    "behavior",
    "behaviour",
    "normal_behavior",
    "normal_behaviour",
    "exceptional_behavior",
    "exceptional_behaviour",
];
pub const QUANTIFIERS: [&str; 3] = [r"\forall", r"\exists", r"\sum"];

/// A method's JML, without its comment marks.
#[derive(Clone, Debug, PartialEq)]
pub struct Specification {
    lines: Vec<String>,
}

#[derive(Default)]
pub struct SpecificationCase<'a> {
    pub clauses: Vec<Clause<'a>>,
}

pub struct Clause<'a> {
    pub keyword: &'a str,
    pub body: Vec<Token<'a>>,
    /// As written.
    pub text: String,
}

impl Specification {
    /// Takes the annotations alone from a reply or a file. Code around them is dropped, and so are those inside code.
    pub fn in_text(text: &str) -> Self {
        let mut lines = Vec::new();
        let mut end_of_last = None;
        for found in ANNOTATION.captures_iter(text) {
            let whole = found.get_match();
            if end_of_last.is_some_and(|end| tokens(&text[end..whole.start()]).iter().any(|token| token.text == "{")) {
                break;
            }
            end_of_last = Some(whole.end());
            let inside = found.get(1).or(found.get(2)).map_or("", |inside| inside.as_str());
            lines.extend(inside.lines().map(|line| line.trim_start().trim_start_matches('@').trim().to_owned()));
        }
        lines.retain(|line| !line.is_empty());
        Self { lines }
    }

    /// As JML comments, one a line.
    pub fn annotations(&self) -> String {
        self.lines.iter().map(|line| format!("//@ {line}\n")).collect()
    }

    pub(super) fn bare(&self) -> String {
        self.lines.join("\n")
    }
}

/// Reads [`Specification::bare`] text. An error is a sentence for whoever wrote it.
pub fn cases(text: &str) -> Result<Vec<SpecificationCase<'_>>, String> {
    let all = tokens(text);
    let (mut cases, mut case, mut rest) = (Vec::new(), SpecificationCase::default(), &all[..]);
    while let Some(first) = rest.first() {
        let length = if CLAUSES.contains(&first.text) {
            clause_length(rest)
                .ok_or_else(|| format!("`{}` needs balanced brackets and a `;` at its end", line_of(text, *first)))?
        } else if WORDS.contains(&first.text) {
            1
        } else {
            let known = "use requires, ensures, signals, signals_only, also, normal_behavior or exceptional_behavior";
            return Err(format!("`{}` does not begin a clause that can be checked; {known}", first.text));
        };
        let written = text[first.start..rest[length - 1].end()].split_whitespace().collect::<Vec<_>>().join(" ");
        let body = rest.get(1..length - 1).unwrap_or_default().to_vec();
        if length > 1 && body.is_empty() {
            return Err(format!("`{written}` says nothing"));
        }
        match first.text {
            "also" if case.clauses.is_empty() => {}
            "also" => cases.push(std::mem::take(&mut case)),
            "public" | "protected" | "private" | "behavior" | "behaviour" => {}
            keyword => case.clauses.push(Clause { keyword, body, text: written }),
        }
        rest = &rest[length..];
    }
    cases.extend(Some(case).filter(|case| !case.clauses.is_empty()));
    if !cases.iter().flat_map(|case| &case.clauses).any(|clause| CLAUSES[..4].contains(&clause.keyword)) {
        return Err("there is no JML clause to check; write each on a line such as `//@ ensures \\result >= 0;`".into());
    }
    Ok(cases)
}

/// Through its `;`. A quantifier that has no brackets round it has semicolons of its own.
fn clause_length(clause: &[Token]) -> Option<usize> {
    let is_keyword = |token: &Token| CLAUSES.contains(&token.text) || WORDS.contains(&token.text);
    let mut in_quantifier = false;
    for at in outermost(clause).skip(1) {
        match clause[at].text {
            ";" if !in_quantifier || clause.get(at + 1).is_none_or(is_keyword) => return Some(at + 1),
            "requires" | "ensures" | "signals" | "signals_only" if clause[at - 1].text != "." => return None,
            text => in_quantifier |= QUANTIFIERS.contains(&text),
        }
    }
    None
}

/// A class's name, perhaps dotted. Nothing else may be copied into the wrapper as one.
pub fn class_name(tokens: &[Token]) -> Result<String, String> {
    let is_dotted = tokens.split(|token| token.text == ".").all(|part| matches!(part, [name] if name.is_name()));
    if is_dotted { Ok(joined(tokens)) } else { Err(format!("`{}` is not the name of an exception", joined(tokens))) }
}

fn line_of<'a>(text: &'a str, token: Token) -> &'a str {
    text[token.start..].lines().next().unwrap_or_default()
}

impl<'a> Clause<'a> {
    pub fn is_unchecked(&self) -> bool {
        matches!(self.keyword, "pure" | "assignable" | "assigns" | "modifies")
    }

    /// The class, any variable and the condition of `signals (Class variable) condition`.
    pub fn signal(&self) -> Result<(String, Option<&'a str>, &[Token<'a>]), String> {
        let close = self.body.iter().position(|token| token.text == ")").filter(|_| self.body[0].text == "(");
        let close = close.ok_or("it must begin as `signals (SomeException e)`")?;
        Ok(match &self.body[1..close] {
            [class @ .., variable] if class.last().is_some_and(|last| last.is_name()) => {
                (class_name(class)?, Some(variable.text), &self.body[close + 1..])
            }
            class => (class_name(class)?, None, &self.body[close + 1..]),
        })
    }
}
