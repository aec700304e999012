//! The words that the definitions share, for names and for types.

use eapr_java::{Erased, KNOWN, LiteralSort, Lookup, Name, Primitive, TypeKind};

/// Two different names, at most two edits apart or with one at an end of the other.
pub fn are_alike(a: Name, b: Name) -> bool {
    let (short, long) = if a.len() <= b.len() { (&*a, &*b) } else { (&*b, &*a) };
    let is_close = || match a.is_ascii() && b.is_ascii() {
        true => within_edits(short.as_bytes(), long.as_bytes(), 2),
        false => strsim::levenshtein(short, long) <= 2,
    };
    a != b && ((long.starts_with(short) || long.ends_with(short)) && short.chars().nth(1).is_some() || is_close())
}

/// Unlike a full edit distance, this gives up at once on most pairs.
fn within_edits(a: &[u8], b: &[u8], edits: usize) -> bool {
    if a.len().abs_diff(b.len()) > edits {
        return false;
    }
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[same..], &b[same..]);
    a.is_empty()
        || b.is_empty()
        || edits > 0 && [(1, 1), (0, 1), (1, 0)].iter().any(|&(i, j)| within_edits(&a[i..], &b[j..], edits - 1))
}

/// Whether `name` ends with the variable's letters and digits, of which there are four or more, ignoring case.
pub fn echoes(name: Name, variable: Name) -> bool {
    let mut ending = name.chars().rev();
    let letters = variable.chars().rev().filter(|letter| letter.is_alphanumeric());
    let same = |a: char, b: char| a.eq_ignore_ascii_case(&b) || !a.is_ascii() && a.to_lowercase().eq(b.to_lowercase());
    letters.clone().all(|letter| ending.next().is_some_and(|other| same(letter, other))) && letters.count() >= 4
}

/// Whether `name` has one of `words`, which are lower-case and parted by spaces, ignoring case.
pub fn contains_any(name: &str, words: &str) -> bool {
    let name = name.to_ascii_lowercase();
    words.split(' ').any(|word| name.contains(word))
}

pub fn ends_with_any(name: &str, words: &[&str]) -> bool {
    let ending = |length: usize| name.len().checked_sub(length).map(|start| &name.as_bytes()[start..]);
    words.iter().any(|word| ending(word.len()).is_some_and(|ending| ending.eq_ignore_ascii_case(word.as_bytes())))
}

pub fn has_no_lower_case(name: Name) -> bool {
    !name.contains(char::is_lowercase)
}

/// The same type, a primitive and its box, or one a subtype of the other, `Object` apart.
pub fn are_compatible(lookup: &Lookup<'_>, a: Erased, b: Erased) -> bool {
    let has_hierarchy = |ty: Erased| ty.is_reference() && ty.sort != TypeKind::Unresolved && !ty.is(KNOWN.object);
    match (a.primitive(), b.primitive()) {
        _ if a == b => !matches!(a.sort, TypeKind::Null | TypeKind::Unknown),
        (Some(primitive), _) => primitive.boxed() == b,
        (_, Some(primitive)) => primitive.boxed() == a,
        _ => has_hierarchy(a) && has_hierarchy(b) && (lookup.is_subtype(a, b) || lookup.is_subtype(b, a)),
    }
}

pub fn is_boolean(ty: Erased) -> bool {
    ty == Primitive::Boolean.erased() || ty == Primitive::Boolean.boxed()
}

/// A primitive, `void`, a box, a kind of string or list, or an array of these.
pub fn is_value_like(ty: Erased) -> bool {
    let is_named_so = || ty.name.simple().contains("String") || ty.name.ends_with("List");
    ty.sort == TypeKind::Void || ty.with_dimensions(0).unboxed().is_some() || (ty.names_class() && is_named_so())
}

pub fn is_library_like(ty: Erased) -> bool {
    is_value_like(ty) || ["java.util.", "java.io.", "java.nio."].iter().any(|package| ty.name.starts_with(package))
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum LiteralKind {
    String,
    Char,
    Boolean,
    Number,
    Null,
}

impl LiteralKind {
    pub const COUNT: usize = 5;

    pub fn of(sort: LiteralSort) -> Self {
        match sort {
            LiteralSort::String => Self::String,
            LiteralSort::Char => Self::Char,
            LiteralSort::Boolean => Self::Boolean,
            LiteralSort::Null => Self::Null,
            LiteralSort::Int | LiteralSort::Long | LiteralSort::Float | LiteralSort::Double => Self::Number,
        }
    }

    pub fn matching(ty: Erased) -> Option<Self> {
        match ty.primitive() {
            Some(Primitive::Char) => Some(Self::Char),
            Some(Primitive::Boolean) => Some(Self::Boolean),
            Some(_) => Some(Self::Number),
            None => ty.is(KNOWN.string).then_some(Self::String),
        }
    }
}

/// Enough of a set to say whether it holds anything but a given item.
#[derive(Clone, Copy, Default)]
pub enum SetSample {
    #[default]
    None,
    One(u64),
    Many,
}

impl SetSample {
    pub fn add(&mut self, item: impl Into<u64>) {
        self.merge(Self::One(item.into()));
    }

    pub fn merge(&mut self, other: Self) {
        *self = match (*self, other) {
            (Self::None, only) | (only, Self::None) => only,
            (Self::One(a), Self::One(b)) if a == b => other,
            _ => Self::Many,
        };
    }

    pub fn any(self) -> bool {
        !matches!(self, Self::None)
    }

    pub fn any_but(self, item: impl Into<u64>) -> bool {
        match self {
            Self::One(only) => only != item.into(),
            _ => self.any(),
        }
    }
}

/// The union, which is known as soon as it has two items.
impl FromIterator<Self> for SetSample {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        let mut union = Self::None;
        for set in sets {
            union.merge(set);
            if matches!(union, Self::Many) {
                break;
            }
        }
        union
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_bounded_edit_distance_agrees_with_the_full_one(a in "[abc]{0,6}", b in "[abc]{0,6}") {
            prop_assert_eq!(within_edits(a.as_bytes(), b.as_bytes(), 2), strsim::levenshtein(&a, &b) <= 2);
        }
    }
}
