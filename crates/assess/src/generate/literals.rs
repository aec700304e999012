//! Java literals: read from tests, varied, and written back.

use eapr_base::Random;
use eapr_java::lexer::tokens;
use eapr_java::{CompilationUnit, Kind, LiteralSort, NodeId};

#[derive(Clone, Debug, PartialEq)]
pub enum LiteralValue {
    Whole { value: i64, is_long: bool },
    Real { value: f64, is_float: bool },
    Boolean(bool),
    Character(char),
    Text(String),
}

const CHARACTERS: [char; 10] = ['a', 'Z', '0', '7', ' ', '-', '.', '#', '(', ')'];

pub fn pick<'a, T>(random: &mut Random, items: &'a [T]) -> Option<&'a T> {
    items.get(random.below(items.len()))
}

impl LiteralValue {
    /// The literal at `node`, and the length of its text, which ends the node's and leaves out any sign.
    ///
    /// Escapes and other bases are left as they are, and so is text that may be a place on a disk or a network.
    pub fn read(file: &CompilationUnit, node: NodeId) -> Option<(Self, usize)> {
        let Kind::Literal(literal) = file.syntax()[node].kind else { return None };
        let text = tokens(file.source(node)).pop().filter(|_| !file.source(node).contains('\\'))?.text;
        let digits = text.trim_end_matches(['l', 'L', 'f', 'F', 'd', 'D']).replace('_', "");
        let value = match literal.sort {
            LiteralSort::Int | LiteralSort::Long if digits == "0" || !digits.starts_with('0') => {
                Self::Whole { value: digits.parse().ok()?, is_long: literal.sort == LiteralSort::Long }
            }
            LiteralSort::Float | LiteralSort::Double => {
                Self::Real { value: digits.parse().ok()?, is_float: literal.sort == LiteralSort::Float }
            }
            LiteralSort::Boolean => Self::Boolean(text == "true"),
            LiteralSort::Char if !text.contains('"') => Self::Character(text.chars().nth(1)?),
            LiteralSort::String => {
                let inside = text.strip_prefix('"')?.strip_suffix('"')?;
                let is_place = inside.starts_with(['/', '~']) || inside.contains(":/") || inside.contains("..");
                (!is_place && !inside.contains('"')).then(|| Self::Text(inside.into()))?
            }
            _ => return None,
        };
        Some((value, text.len()))
    }

    pub fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// A value of the same type: a neighbour, a boundary, or one of `others`.
    pub fn varied(&self, others: &[Self], random: &mut Random) -> Self {
        let alike: Vec<_> = others.iter().filter(|other| other.is_like(self) && *other != self).collect();
        let borrowed = pick(random, &alike).copied().filter(|_| random.below(3) == 0);
        let small = random.below(14) as i64 - 3;
        match (self, borrowed) {
            (&Self::Whole { is_long, .. }, Some(&Self::Whole { value, .. })) => Self::Whole { value, is_long },
            (&Self::Real { is_float, .. }, Some(&Self::Real { value, .. })) => Self::Real { value, is_float },
            (_, Some(borrowed)) => borrowed.clone(),
            (&Self::Whole { value, is_long }, None) => {
                let near = [
                    value.saturating_add(1),
                    value.saturating_sub(1),
                    value.saturating_neg(),
                    value.saturating_mul(2),
                    value / 2,
                    0,
                    small,
                ];
                Self::Whole { value: near[random.below(near.len())], is_long }
            }
            (&Self::Real { value, is_float }, None) => {
                let near =
                    [value + 1.0, value - 1.0, -value, value * 2.0, value / 2.0, value * 10.0, 0.0, small as f64 / 2.0];
                Self::Real { value: near[random.below(near.len())], is_float }
            }
            (Self::Boolean(value), None) => Self::Boolean(!value),
            (Self::Character(_), None) => Self::Character(CHARACTERS[random.below(CHARACTERS.len())]),
            (Self::Text(text), None) => Self::Text(edited(text, random)),
        }
    }

    pub fn java(&self) -> String {
        let signed = |number: String| if number.starts_with('-') { format!("({number})") } else { number };
        match self {
            Self::Whole { value, is_long: true } => signed(format!("{value}L")),
            Self::Whole { value, is_long: false } => signed((*value as i32).to_string()),
            Self::Real { value, is_float } => signed(format!("{value:?}{}", if *is_float { "f" } else { "" })),
            Self::Boolean(value) => value.to_string(),
            Self::Character(value) => format!("'{value}'"),
            Self::Text(text) => format!("\"{text}\""),
        }
    }
}

fn edited(text: &str, random: &mut Random) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    let at = random.below(characters.len());
    let new = pick(random, &characters).copied().filter(|_| random.below(2) == 0);
    let new = new.unwrap_or_else(|| CHARACTERS[random.below(CHARACTERS.len())]);
    match random.below(if characters.is_empty() { 1 } else { 5 }) {
        0 => characters.push(new),
        1 => characters.insert(at, new),
        2 => characters[at] = new,
        3 => _ = characters.remove(at),
        _ => characters.truncate(at),
    }
    characters.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn literals_in(arguments: &str) -> Vec<LiteralValue> {
        let source = format!("class A {{ int x = f({arguments}); }}");
        let file = CompilationUnit::new("A.java", source.as_bytes(), true);
        file.syntax().all().filter_map(|node| Some(LiteralValue::read(&file, node)?.0)).collect()
    }

    #[test]
    fn literals_keep_their_types() {
        let written: Vec<_> =
            literals_in(r#"1_000L, -7, 0, .5f, 1e-9, 2d, true, 'é', "a b""#).iter().map(LiteralValue::java).collect();
        assert_eq!(written, ["1000L", "7", "0", "0.5f", "1e-9", "2.0", "true", "'é'", "\"a b\""]);
    }

    #[test]
    fn places_and_escapes_are_never_varied() {
        assert_eq!(literals_in(r#""/tmp/x", "../x", "file:/x", "~", "a\n", '\'', 0xff, 010, 0x1p3"#), []);
    }
}
