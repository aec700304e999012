//! Where a file's methods and fields stand. It depends on the file's content alone, and is memoised by that.

use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;

use eapr_base::{Memo, Store, Unkeyed};
use eapr_java::{CompilationUnit, Kind, Name, NodeId, Outline, Syntax};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MethodId {
    pub file: usize,
    pub(super) method: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub outline: Arc<Outline>,
    /// In source order, so a method comes before those of the classes inside it.
    pub methods: Vec<MethodSummary>,
    pub fields: Vec<Field>,
}

#[derive(Serialize, Deserialize)]
pub struct MethodSummary {
    pub node: NodeId,
    /// Indexes into the outline.
    pub class: usize,
    pub index: usize,
    /// Where its Javadoc starts, or else its span.
    pub documented: usize,
    pub span: Range<usize>,
    /// Where its body starts, or else its span ends.
    pub body: usize,
    pub first_line: u32,
    pub last_line: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Field {
    pub class: usize,
    pub name: Name,
    /// Of the whole declaration.
    pub span: Range<usize>,
}

impl Summary {
    pub fn of(file: &CompilationUnit, store: &Store) -> Self {
        let Ok(summary) = store.memo(&Summarise { text: &file.text, parsed: Unkeyed(file) });
        summary
    }
}

#[derive(Serialize)]
struct Summarise<'a> {
    text: &'a str,
    /// The same text, whose syntax is then at hand for resolving.
    parsed: Unkeyed<&'a CompilationUnit>,
}

impl Memo for Summarise<'_> {
    type Output = Summary;
    type Error = Infallible;

    const NAME: &'static str = "method index";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Summary, Infallible> {
        let (text, syntax) = (self.text, self.parsed.0.syntax());
        let (mut methods, mut fields) = (Vec::new(), Vec::new());
        for node in syntax.all() {
            let Kind::Class(class) = syntax[node].kind else { continue };
            for member in syntax.children(node) {
                match syntax[member].kind {
                    Kind::Method(index) => methods.push(method(syntax, text, member, class as usize, index as usize)),
                    Kind::Field { .. } => fields.extend(syntax.children(member).map(|variable| Field {
                        class: class as usize,
                        name: syntax[variable].name,
                        span: syntax.span(member),
                    })),
                    _ => {}
                }
            }
        }
        methods.sort_by_key(|method| method.node);
        Ok(Summary { outline: syntax.outline.clone(), methods, fields })
    }
}

impl MethodSummary {
    pub fn has_body(&self) -> bool {
        self.body < self.span.end
    }
}

fn method(syntax: &Syntax, text: &str, node: NodeId, class: usize, index: usize) -> MethodSummary {
    let span = syntax.span(node);
    let block = syntax.children(node).find(|&child| syntax[child].kind == Kind::Block);
    let first_line = syntax.line(node);
    MethodSummary {
        node,
        class,
        index,
        documented: javadoc_start(&text[..span.start]).unwrap_or(span.start),
        body: block.map_or(span.end, |block| syntax.span(block).start).clamp(span.start, span.end),
        first_line,
        last_line: syntax.last_line(node),
        span,
    }
}

fn javadoc_start(before: &str) -> Option<usize> {
    let inside = before.trim_end().strip_suffix("*/")?;
    let after_earlier_comment = inside.rfind("*/").map_or(0, |at| at + 2);
    inside[after_earlier_comment..].rfind("/**").map(|at| after_earlier_comment + at)
}
