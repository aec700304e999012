//! Conditions that hold where the failing tests last reach a site, and never where passing tests do.

use std::collections::HashSet;

use eapr_jvm::ValueRow;

const MOST_CONDITIONS: usize = 8;
/// Only the plainest tests are joined in pairs.
const MOST_JOINED: usize = 200;
type Holds = fn(&f64, &f64) -> bool;
/// Each with its opposite. The stricter come first, since they say more.
const COMPARISONS: [(&str, &str, Holds); 6] = [
    ("==", "!=", f64::eq),
    ("<", ">=", f64::lt),
    (">", "<=", f64::gt),
    ("<=", ">", f64::le),
    (">=", "<", f64::ge),
    ("!=", "==", f64::ne),
];

/// An expression whose value can be seen at a site.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Term {
    pub text: String,
    pub sort: TermSort,
    /// The less it has to do with the site, the more.
    pub cost: u32,
}

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub enum TermSort {
    Truth { opposite: String },
    Number,
    Constant,
}

/// Neither text binds more loosely than `||`.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Condition {
    pub text: String,
    pub opposite: String,
    pub is_compound: bool,
}

/// A test that holds in every failing row.
struct Atom {
    condition: Condition,
    cost: u32,
    /// By passing row. `None` where it would throw.
    values: Vec<Option<bool>>,
}

/// The plainest first, and two tests joined only if no one will do. None names a number that the program does not, which would only fit the test.
pub fn separating(terms: &[Term], failing: &[ValueRow], passing: &[ValueRow]) -> Vec<Condition> {
    let (alone, mut others): (Vec<_>, Vec<_>) =
        atoms(terms, failing, passing).into_iter().partition(|atom| atom.values.iter().all(|it| *it == Some(false)));
    let mut met = HashSet::new();
    others.retain(|atom| alone.is_empty() && met.insert(atom.values.clone()));
    others.truncate(MOST_JOINED);
    let mut found = Vec::from_iter(alone.into_iter().map(|atom| (atom.cost, atom.condition)));
    for (at, first) in others.iter().enumerate() {
        for second in &others[at + 1..] {
            found.extend(joined(first, second).or_else(|| joined(second, first)));
        }
    }
    found.sort_by_key(|(cost, _)| *cost);
    found.into_iter().take(MOST_CONDITIONS).map(|(_, condition)| condition).collect()
}

fn joined(first: &Atom, second: &Atom) -> Option<(u32, Condition)> {
    let is_false = |pair| matches!(pair, (&Some(false), _) | (&Some(true), &Some(false)));
    first.values.iter().zip(&second.values).all(is_false).then(|| {
        let (a, b) = (&first.condition, &second.condition);
        let (text, opposite) = (format!("{} && {}", a.text, b.text), format!("{} || {}", a.opposite, b.opposite));
        (first.cost + second.cost + 1, Condition { text, opposite, is_compound: true })
    })
}

fn atoms(terms: &[Term], failing: &[ValueRow], passing: &[ValueRow]) -> Vec<Atom> {
    let mut atoms = Vec::new();
    let mut offer = |text: &str, opposite: &str, cost, value: &dyn Fn(&ValueRow) -> Option<bool>| {
        if failing.iter().all(|row| value(row) == Some(true)) {
            let condition = Condition { text: text.into(), opposite: opposite.into(), is_compound: false };
            atoms.push(Atom { condition, cost, values: passing.iter().map(value).collect() });
        }
    };
    for (at, term) in terms.iter().enumerate() {
        if let TermSort::Truth { opposite } = &term.sort {
            offer(&term.text, opposite, term.cost, &|row| Some(row[at]? != 0.0));
            offer(opposite, &term.text, term.cost, &|row| Some(row[at]? == 0.0));
        }
        let is_compared = |(place, other): &(usize, &Term)| {
            term.sort == TermSort::Number
                && (other.sort == TermSort::Constant || other.sort == TermSort::Number && *place > at)
        };
        for (place, other) in terms.iter().enumerate().filter(is_compared) {
            for (sign, opposite, holds) in COMPARISONS {
                let [text, opposite] = [sign, opposite].map(|sign| format!("{} {sign} {}", term.text, other.text));
                offer(&text, &opposite, term.cost + other.cost, &|row| Some(holds(&row[at]?, &row[place]?)));
            }
        }
    }
    atoms.sort_by_key(|atom| atom.cost);
    atoms
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(failing: &[[Option<f64>; 4]], passing: &[[Option<f64>; 4]]) -> Vec<String> {
        let term = |text: &str, sort, cost| Term { text: text.into(), sort, cost };
        let terms = [
            term("s == null", TermSort::Truth { opposite: "s != null".into() }, 1),
            term("s.length()", TermSort::Number, 1),
            term("at", TermSort::Number, 1),
            term("0", TermSort::Constant, 0),
        ];
        let [failing, passing] = [failing, passing].map(|rows| Vec::from_iter(rows.iter().map(|row| row.to_vec())));
        separating(&terms, &failing, &passing).into_iter().map(|condition| condition.text).collect()
    }

    fn row(length: Option<u8>, at: u8) -> [Option<f64>; 4] {
        [Some(length.is_none().into()), length.map(f64::from), Some(at.into()), Some(0.0)]
    }

    #[test]
    fn a_condition_holds_in_every_failing_row_and_in_no_passing_one() {
        let passing = [row(Some(3), 2), row(Some(9), 4), row(Some(1), 0)];
        assert_eq!(texts(&[row(Some(3), 3), row(Some(2), 4)], &passing), ["s.length() <= at"]);
        assert!(texts(&[row(Some(3), 2)], &passing).is_empty());
    }

    #[test]
    fn a_term_that_throws_comes_only_after_its_guard() {
        let found = texts(&[row(Some(3), 3)], &[row(None, 3), row(Some(4), 3)]);
        assert_eq!(found[0], "s != null && s.length() == at");
        assert!(found.iter().all(|text| text.starts_with("s != null && ")), "{found:?}");
    }
}
