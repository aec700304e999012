//! Feedback-directed random testing (Pacheco, Lahiri, Ernst and Ball, ICSE 2007): each new test
//! is a call whose objects come from earlier tests, as far as those ran without an exception.

use std::collections::BTreeSet;
use std::rc::Rc;

use eapr_base::Random;

use super::api::{Api, Factory, class_in};
use super::drafts::{Draft, Feedback, Generator, TestClass};
use super::literals::{LiteralValue, pick};
use crate::calls::MethodNumber;
use crate::classes::CONSTRUCTOR;

const DEEPEST: usize = 4;
const LONGEST_REUSED: usize = 25;
const LONGEST_ARRAY: usize = 6;
const ONE_NULL_IN: usize = 20;
/// Opens and closes a variable's number, so that statements can be renumbered. No literal holds it.
const MARK: char = '\\';

const BOXES: [(&str, &str); 9] = [
    ("Boolean", "Z"),
    ("Byte", "B"),
    ("Character", "C"),
    ("Short", "S"),
    ("Integer", "I"),
    ("Long", "J"),
    ("Float", "F"),
    ("Double", "D"),
    ("Number", "D"),
];
const INTEGER: &str = "Ljava/lang/Integer;";

pub struct Sequences<'a> {
    api: Api<'a>,
    host: Rc<TestClass>,
    literals: Vec<LiteralValue>,
    /// Sequences that ran to their end.
    pool: Vec<Sequence>,
    drafted: Vec<Sequence>,
    seen: BTreeSet<Sequence>,
}

type Sequence = Vec<Statement>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Statement {
    /// The class of the variable that it declares, which bears the statement's number.
    declares: Option<String>,
    code: String,
}

impl<'a> Sequences<'a> {
    /// `literals` are drawn on, beside small values.
    pub fn new(api: Api<'a>, literals: Vec<LiteralValue>) -> Self {
        Self { host: Rc::new(api.host()), api, literals, pool: Vec::new(), drafted: Vec::new(), seen: BTreeSet::new() }
    }
}

impl Generator for Sequences<'_> {
    fn draft(&mut self, random: &mut Random) -> Option<Draft> {
        let entry = *pick(random, &self.api.entries)?;
        let mut builder = SequenceBuilder { source: self, random, statements: Vec::new() };
        builder.call(entry, None, 0)?;
        let statements = builder.statements;
        if !self.seen.insert(statements.clone()) {
            return None;
        }
        let number = self.drafted.len();
        let method = format!("test{}", number + 1);
        let body: String = statements
            .iter()
            .map(|statement| format!("    {};\n", renumbered(&statement.code, |variable| format!("v{variable}"))))
            .collect();
        let code = format!("{}public void {method}() throws Throwable {{\n{body}}}", self.api.test_annotation());
        self.drafted.push(statements);
        Some(Draft { host: self.host.clone(), method, code, number })
    }

    fn learn(&mut self, draft: &Draft, feedback: &Feedback) {
        let mut ran = self.drafted[draft.number].clone();
        ran.truncate(feedback.threw_at.map_or(usize::MAX, |line| line.saturating_sub(1)));
        if ran.len() <= LONGEST_REUSED && ran.iter().any(|statement| statement.declares.is_some()) {
            self.pool.extend(std::iter::repeat_n(ran, if feedback.is_new { 3 } else { 1 }));
        }
    }
}

/// Writes one sequence. Each method appends what statements it needs, and returns an expression.
struct SequenceBuilder<'a, 'b> {
    source: &'a Sequences<'b>,
    random: &'a mut Random,
    statements: Sequence,
}

impl SequenceBuilder<'_, '_> {
    /// Returns the variable that holds the result, or nothing if there is none. `None` if it lacks a receiver.
    fn call(&mut self, id: MethodNumber, receiver: Option<&str>, depth: usize) -> Option<String> {
        let api = &self.source.api;
        let (class, method) = api.calls.methods[id];
        let own_type = format!("L{};", class.name);
        let (target, result) = match receiver {
            _ if method.name == CONSTRUCTOR => (format!("new {}", api.spelt(&own_type)?), &own_type),
            _ if method.is_static() => (format!("{}.{}", api.spelt(&own_type)?, method.name), &method.returns),
            Some(receiver) => (format!("{receiver}.{}", method.name), &method.returns),
            None => (format!("{}.{}", self.used_object(&class.name, depth)?, method.name), &method.returns),
        };
        let element = element_type(&method.signature);
        let arguments: Vec<_> =
            method.parameters.iter().map(|parameter| self.argument(parameter, element, depth + 1)).collect();
        let code = format!("{target}({})", arguments.join(", "));
        Some(match class_in(result).filter(|_| api.spelt(result).is_some()) {
            Some(class) => self.declare(class, &code),
            None => self.evaluate(code),
        })
    }

    /// An object that a few calls may have changed.
    fn used_object(&mut self, class: &str, depth: usize) -> Option<String> {
        let object = self.object(class, depth)?;
        let changers = self.source.api.changers(class);
        for _ in 0..self.random.below(4) {
            if let Some(&changer) = pick(self.random, &changers) {
                self.call(changer, Some(&object), depth + 1);
            }
        }
        Some(object)
    }

    /// A variable of this sequence, or of one from the pool, or else a new object.
    fn object(&mut self, class: &str, depth: usize) -> Option<String> {
        let api = &self.source.api;
        let fits = |statement: &Statement| {
            statement.declares.as_ref().is_some_and(|own| api.calls.classes.ancestors(own).contains(class))
        };
        let variables =
            |sequence: &Sequence| (0..sequence.len()).filter(|&index| fits(&sequence[index])).collect::<Vec<_>>();
        if let Some(&own) = pick(self.random, &variables(&self.statements)).filter(|_| self.random.below(2) == 0) {
            return Some(variable(own));
        }
        if self.statements.len() < LONGEST_REUSED && self.random.below(3) > 0 {
            let offers: Vec<_> = self.source.pool.iter().filter(|sequence| sequence.iter().any(fits)).collect();
            if let Some(offer) = pick(self.random, &offers) {
                let shift = self.statements.len();
                let shifted = |statement: &Statement| Statement {
                    code: renumbered(&statement.code, |number| variable(number + shift)),
                    ..statement.clone()
                };
                self.statements.extend(offer.iter().map(shifted));
                return pick(self.random, &variables(offer)).map(|number| variable(number + shift));
            }
        }
        if depth >= DEEPEST {
            return None;
        }
        match *pick(self.random, &api.makers(class))? {
            Factory::Call(id) => self.call(id, None, depth),
            Factory::Field(owner, field) => {
                Some(self.declare(&owner.name, &format!("{}.{field}", api.spelt(&format!("L{};", owner.name))?)))
            }
        }
    }

    /// Of exactly the parameter's type, so that it picks the overload.
    fn argument(&mut self, descriptor: &str, element: &str, depth: usize) -> String {
        let spelt = self.source.api.spelt(descriptor).unwrap_or_default();
        let may_be_null = descriptor.len() > 1 && self.random.below(ONE_NULL_IN) == 0;
        match if may_be_null { None } else { self.value(descriptor, element, depth) } {
            Some(value) if descriptor.starts_with('L') && descriptor != "Ljava/lang/String;" => {
                format!("({spelt}) {value}")
            }
            Some(value) => value,
            None => format!("({spelt}) null"),
        }
    }

    fn value(&mut self, descriptor: &str, element: &str, depth: usize) -> Option<String> {
        if let Some(inner) = descriptor.strip_prefix('[') {
            return Some(format!("new {} {{{}}}", self.source.api.spelt(descriptor)?, self.several(inner, depth)));
        }
        let whole = |is_long| LiteralValue::Whole { value: 2, is_long };
        let real = |is_float| LiteralValue::Real { value: 1.5, is_float };
        Some(match descriptor {
            "Z" => (self.random.below(2) == 0).to_string(),
            "C" => self.literal(LiteralValue::Character('a')),
            "B" | "S" => format!("({}) {}", self.source.api.spelt(descriptor)?, self.literal(whole(false))),
            "I" | "J" => self.literal(whole(descriptor == "J")),
            "F" | "D" => self.literal(real(descriptor == "F")),
            _ => {
                let class = class_in(descriptor)?;
                return self.of_the_jdk(class, element, depth).or_else(|| self.object(class, depth));
            }
        })
    }

    fn of_the_jdk(&mut self, class: &str, element: &str, depth: usize) -> Option<String> {
        let simple = class.strip_prefix("java/")?.rsplit('/').next()?;
        if let Some(&(_, primitive)) = BOXES.iter().find(|(name, _)| *name == simple) {
            let name = BOXES.iter().find(|(_, other)| *other == primitive)?.0;
            return Some(format!("{name}.valueOf({})", self.value(primitive, element, depth)?));
        }
        let mut filled = |kind: &str| {
            let items = self.several(element, depth);
            format!("new java.util.{kind}(java.util.Arrays.asList(new Object[] {{{items}}}))")
        };
        Some(match simple {
            "Iterable" | "Collection" | "List" | "ArrayList" => filled("ArrayList"),
            "Queue" | "Deque" | "LinkedList" => filled("LinkedList"),
            "Set" | "HashSet" => filled("LinkedHashSet"),
            "Map" | "HashMap" => "new java.util.LinkedHashMap()".into(),
            "String" | "CharSequence" => self.literal(LiteralValue::Text("ab".into())),
            "StringBuilder" | "StringBuffer" => {
                format!("new {simple}({})", self.literal(LiteralValue::Text("ab".into())))
            }
            "Object" | "Comparable" | "Serializable" => {
                let stand_in = ["Ljava/lang/String;", INTEGER][self.random.below(2)];
                self.value(stand_in, element, depth)?
            }
            "BigInteger" | "BigDecimal" => format!("java.math.{simple}.valueOf({})", self.value("J", element, depth)?),
            "Locale" => "java.util.Locale.US".into(),
            _ => return None,
        })
    }

    fn several(&mut self, descriptor: &str, depth: usize) -> String {
        let count = self.random.below(LONGEST_ARRAY / depth.max(1) + 2);
        let items = (0..count).map(|_| self.value(descriptor, INTEGER, depth + 1).unwrap_or("null".into()));
        items.collect::<Vec<_>>().join(", ")
    }

    /// Varied twice, so that it may be a neighbour of one of the tests' own.
    fn literal(&mut self, start: LiteralValue) -> String {
        let once = start.varied(&self.source.literals, self.random);
        once.varied(&self.source.literals, self.random).java()
    }

    fn declare(&mut self, class: &str, value: &str) -> String {
        let (name, spelt) =
            (variable(self.statements.len()), self.source.api.spelt(&format!("L{class};")).unwrap_or_default());
        self.statements.push(Statement { declares: Some(class.into()), code: format!("{spelt} {name} = {value}") });
        name
    }

    fn evaluate(&mut self, code: String) -> String {
        self.statements.push(Statement { declares: None, code });
        String::new()
    }
}

fn variable(number: usize) -> String {
    format!("{MARK}{number}{MARK}")
}

fn renumbered(code: &str, rename: impl Fn(usize) -> String) -> String {
    let part = |(index, text): (usize, &str)| {
        text.parse().ok().filter(|_| index % 2 == 1).map_or_else(|| text.to_owned(), &rename)
    };
    code.split(MARK).enumerate().map(part).collect()
}

/// What to fill a method's collections with: the first plain type argument in its signature.
fn element_type(signature: &str) -> &str {
    let arguments = signature.split_once('(').map_or("", |(_, parameters)| parameters).split('<').skip(1);
    let mut plain =
        arguments.filter_map(|argument| argument.trim_start_matches(['+', '-']).split_inclusive(';').next());
    plain.find(|argument| class_in(argument).is_some()).unwrap_or(INTEGER)
}
