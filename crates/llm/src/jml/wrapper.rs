//! Java that checks a specification around a method. The method keeps its body under another name, so that its
//! parameters keep their values of entry, as JML has them.

use std::collections::BTreeMap;

use eapr_java::lexer::{Token, closing, joined, line_spans, tokens};

use super::expression::{EvaluationTime, RESULT, RUNTIME, Translator};
use super::specification::{Clause, SpecificationCase, class_name};

const THROWN: &str = "eapr$thrown";
const MODIFIERS: [&str; 8] =
    ["public", "protected", "private", "static", "final", "synchronized", "strictfp", "default"];

/// A method, as the text around and within it.
pub struct MethodText<'a> {
    pub before: &'a str,
    pub header: &'a str,
    /// From its opening brace to the end of the file.
    pub rest: &'a str,
    pub name: &'a str,
    pub parameters: Vec<&'a str>,
}

pub struct Wrapped {
    /// The whole file.
    pub text: String,
    /// The clause that each line comes from.
    pub origins: BTreeMap<u32, String>,
    /// The clause that is broken if a line runs.
    pub violations: BTreeMap<u32, String>,
    line: u32,
}

/// The conditions of one case, as Java, each with its clause.
#[derive(Default)]
struct Conditions {
    on_entry: Vec<(String, String)>,
    olds: Vec<(usize, String)>,
    on_return: Vec<(String, String)>,
    on_throw: Vec<(String, String)>,
}

pub fn wrap(method: &MethodText, cases: &[SpecificationCase]) -> Result<Wrapped, Vec<String>> {
    let header =
        MethodHeader::read(method).ok_or_else(|| vec!["only a method can be checked, not a constructor".to_owned()])?;
    let (mut translator, mut faults) = (Translator::default(), Vec::new());
    let mut all = Vec::new();
    for case in cases {
        let mut conditions = Conditions::default();
        for clause in &case.clauses {
            if header.result == "void" && clause.body.iter().any(|token| token.text == r"\result") {
                faults.push(format!(r"`{}`: a void method has no \result", clause.text));
            } else if let Err(fault) = conditions.add(clause, &mut translator) {
                faults.push(format!("`{}`: {fault}", clause.text));
            }
        }
        all.push(conditions);
    }
    if faults.is_empty() { Ok(write(method, &header, &all, &translator.olds)) } else { Err(faults) }
}

impl Conditions {
    fn add(&mut self, clause: &Clause, translator: &mut Translator) -> Result<(), String> {
        let first_old = translator.olds.len();
        let (list, java) = match clause.keyword {
            "requires" => (&mut self.on_entry, translator.clause(&clause.body, EvaluationTime::Entry, None)?),
            "ensures" => (&mut self.on_return, translator.clause(&clause.body, EvaluationTime::Return, None)?),
            "normal_behavior" | "normal_behaviour" => (&mut self.on_throw, "false".to_owned()),
            "exceptional_behavior" | "exceptional_behaviour" => (&mut self.on_return, "false".to_owned()),
            "signals_only" if joined(&clause.body) == r"\nothing" => (&mut self.on_throw, "false".to_owned()),
            "signals_only" => {
                let classes = clause.body.split(|token| token.text == ",").map(class_name);
                let tests = classes.map(|class| Ok(format!("{THROWN} instanceof {}", class?)));
                (&mut self.on_throw, tests.collect::<Result<Vec<_>, String>>()?.join(" || "))
            }
            "signals" => {
                let (class, variable, condition) = clause.signal()?;
                let variable = variable.map(|name| (name, format!("(({class}) {THROWN})")));
                let java = if condition.is_empty() {
                    "true".into()
                } else {
                    translator.clause(condition, EvaluationTime::Throw, variable)?
                };
                (&mut self.on_throw, format!("!({THROWN} instanceof {class}) || ({java})"))
            }
            _ => return Ok(()),
        };
        list.push((java, clause.text.clone()));
        self.olds.extend((first_old..translator.olds.len()).map(|old| (old, clause.text.clone())));
        Ok(())
    }
}

fn write(method: &MethodText, header: &MethodHeader, cases: &[Conditions], olds: &[String]) -> Wrapped {
    let text = format!("{}{}{{", method.before, method.header);
    let mut out =
        Wrapped { line: line_spans(&text).len() as u32, text, origins: BTreeMap::new(), violations: BTreeMap::new() };
    let call = format!("{}({})", header.new_name, method.parameters.join(", "));
    let is_void = header.result == "void";
    out.add(
        &format!(
            "if ({RUNTIME}.isChecking()) {{ {} }}",
            if is_void { format!("{call}; return;") } else { format!("return {call};") }
        ),
        None,
    );

    for (number, case) in cases.iter().enumerate() {
        out.add(&format!("boolean eapr$case{number} = true"), None);
        for (java, clause) in &case.on_entry {
            out.add(&format!("&& {RUNTIME}.holds(() -> {java})"), Some(clause));
        }
        out.add(";", None);
        for (old, clause) in &case.olds {
            out.add(
                &format!("Object eapr$old{old} = eapr$case{number} ? {RUNTIME}.keep(() -> {}) : null;", olds[*old]),
                Some(clause),
            );
        }
    }
    let no_case: Vec<_> = (0..cases.len()).map(|number| format!("!eapr$case{number}")).collect();
    let preconditions: Vec<_> = cases.iter().flat_map(|case| &case.on_entry).map(|(_, clause)| &**clause).collect();
    out.violated_if(&no_case.join(" && "), &preconditions.join(" "));

    out.add(
        &if is_void {
            format!("try {{ {call}; }}")
        } else {
            format!("{} {RESULT}; try {{ {RESULT} = {call}; }}", header.result)
        },
        None,
    );
    out.add(&format!("catch (java.lang.Exception {THROWN}) {{"), None);
    out.check(cases.iter().map(|case| &case.on_throw));
    out.add(&format!("throw {THROWN}; }}"), None);
    out.check(cases.iter().map(|case| &case.on_return));
    out.add(&if is_void { "}".into() } else { format!("return {RESULT}; }}") }, None);
    out.add(&format!("{} {}", header.renamed, method.rest), None);
    out
}

impl Wrapped {
    fn add(&mut self, line: &str, clause: Option<&str>) {
        self.text.extend(["\n", line]);
        self.line += 1;
        self.origins.extend(clause.map(|clause| (self.line, clause.to_owned())));
    }

    fn check<'c>(&mut self, cases: impl Iterator<Item = &'c Vec<(String, String)>>) {
        for (number, conditions) in cases.enumerate() {
            for (java, clause) in conditions {
                self.violated_if(&format!("eapr$case{number} && !{RUNTIME}.holds(() -> {java})"), clause);
            }
        }
    }

    /// Nothing is thrown, since a test might catch it. The call has a line of its own, which coverage reports.
    fn violated_if(&mut self, condition: &str, clause: &str) {
        self.add(&format!("if ({condition})"), Some(clause));
        self.add(&format!("{RUNTIME}.violated();"), None);
        self.violations.insert(self.line, clause.to_owned());
    }
}

struct MethodHeader {
    result: String,
    new_name: String,
    /// With that name, and without the method's annotations.
    renamed: String,
}

impl MethodHeader {
    fn read(method: &MethodText) -> Option<Self> {
        let mut header = without_annotations(&tokens(method.header));
        let name = header.windows(2).position(|pair| pair[0].text == method.name && pair[1].text == "(")?;
        let mut result = header.iter().position(|token| !MODIFIERS.contains(&token.text))?;
        if header[result].text == "<" {
            let mut depth = 0;
            result += 1 + header[result..name].iter().position(|token| {
                depth += token.text.matches('<').count() as i32 - token.text.matches('>').count() as i32;
                depth == 0
            })?;
        }
        let result = Some(joined(header.get(result..name)?)).filter(|result| !result.is_empty())?;
        let new_name = format!("eapr${}", method.name);
        header[name].text = &new_name;
        Some(Self { result, renamed: joined(&header), new_name })
    }
}

fn without_annotations<'a>(header: &[Token<'a>]) -> Vec<Token<'a>> {
    let (mut kept, mut at) = (Vec::new(), 0);
    let is = |at: usize, text: &str| header.get(at).is_some_and(|token| token.text == text);
    while at < header.len() {
        if !is(at, "@") {
            kept.push(header[at]);
            at += 1;
            continue;
        }
        at += 2;
        while is(at, ".") {
            at += 2;
        }
        if is(at, "(") {
            at = closing(header, at).map_or(header.len(), |close| close + 1);
        }
    }
    kept
}
