//! Many candidates in one program, each in a copy of its method, of which one is switched on at a time.
//! `Copies.java` and `Candidates.java` are the JVM's half.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use super::wire::{Request, request};

/// A constructor's copy spells its number, which is below 4,096, in the types of four arrays.
const DIGITS: [&str; 8] = ["boolean", "byte", "short", "char", "int", "long", "float", "double"];

/// Compiled files with copies. A JVM keeps one class loader for all runs of them.
#[derive(Debug)]
pub struct Copies {
    pub classes: BTreeMap<String, Arc<[u8]>>,
    /// Those that are initialised before any test, in their order.
    pub first_classes: Vec<String>,
    /// The copy of each candidate that shares one. Any other's has its own number.
    pub shared: BTreeMap<usize, usize>,
}

#[derive(Clone, Debug)]
pub struct ChosenCopy {
    pub(super) copies: Arc<Copies>,
    /// Of the candidate.
    pub(super) number: Option<usize>,
}

impl Copies {
    /// An expression by which a shared copy asks whether a candidate's turn has come.
    pub fn is_on(number: usize) -> String {
        format!("eapr.runner.Candidates.number == {number}")
    }

    /// What follows the name of a method, in its copy `number`.
    pub fn name_suffix(number: usize) -> String {
        format!("$eapr${number}$")
    }

    /// What follows the parameters of a constructor, in its copy `number`.
    pub fn last_parameters(number: usize) -> String {
        let digit =
            |place: u32| format!(", {}[] eapr${place}", DIGITS[number / DIGITS.len().pow(place) % DIGITS.len()]);
        format!("java.lang.Void eapr${}", String::from_iter([3, 2, 1, 0].map(digit)))
    }
}

impl ChosenCopy {
    /// For a JVM that has the classes `held`. It has these afterwards.
    pub(super) fn request(&self, held: &mut Weak<Copies>) -> Request {
        let are_new = !std::mem::replace(held, Arc::downgrade(&self.copies)).ptr_eq(held);
        let mut message = Request::new(request::CHOOSE);
        let copy = self.number.map(|number| self.copies.shared.get(&number).copied().unwrap_or(number));
        [self.number, copy].into_iter().fold(&mut message, |message, number| message.index(number.map(|it| it as u32)));
        message.count(are_new.into());
        if are_new {
            message.contents(&self.copies.classes).strings(&self.copies.first_classes);
        }
        message
    }
}
