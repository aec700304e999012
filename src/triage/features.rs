//! The 23 features of a crash: 16 of the source around its first project frame, and 7 of its trace.

use std::collections::BTreeSet;

use eapr_base::{Result, unix_lines};
use eapr_java::lexer::{TokenKind, scan};
use eapr_java::{KNOWN, Kind, NodeId, Syntax, VariableRole};
use eapr_measure::localise::trace::{Crash, FrameSite, StackFrame};
use eapr_source::Tree;
use rayon::prelude::*;
use serde::ser::{Serialize, SerializeMap, Serializer};

/// The one feature that is no number.
pub const EXCEPTION: CrashFeature = CrashFeature { id: "FT1", name: "exception", measure: None };

pub struct CrashFeature {
    pub id: &'static str,
    pub name: &'static str,
    measure: Option<fn(&Facts) -> usize>,
}

const fn count(id: &'static str, name: &'static str, measure: fn(&Facts) -> usize) -> CrashFeature {
    CrashFeature { id, name, measure: Some(measure) }
}

#[rustfmt::skip]
pub const FEATURES: [CrashFeature; 23] = [
    count("BS1", "files in the program", |facts| facts.files),
    count("BS2", "classes in the program", |facts| facts.classes),
    count("BS3", "local variables in the class", |facts| facts.locals(facts.site.class)),
    count("BS4", "methods in the class", |facts| facts.methods()),
    count("BS5", "imports in its file", |facts| facts.syntax.outline.imports.len()),
    count("BS6", "the class extends or implements", |facts| facts.inherits().into()),
    count("BS7", "comment lines in the class", |facts| comment_lines(facts.site.file.source(facts.site.class))),
    count("BS8", "lines in the method", |facts| facts.site.file.lines(facts.body()).count()),
    count("BS9", "parameters of the method", |facts| facts.parameters()),
    count("BS10", "local variables in the method", |facts| facts.locals(facts.site.method)),
    count("BS11", "if statements in the method", |facts| facts.in_method(|kind| kind == Kind::If)),
    count("BS12", "loops in the method",
        |facts| facts.in_method(|kind| matches!(kind, Kind::For | Kind::ForEach | Kind::While | Kind::Do))),
    count("BS13", "try statements in the method", |facts| facts.in_method(|kind| kind == Kind::Try)),
    count("BS14", "assignments in the method", |facts| facts.in_method(|kind| matches!(kind, Kind::Assign { .. }))),
    count("BS15", "calls in the method",
        |facts| facts.in_method(|kind| matches!(kind, Kind::Call { .. } | Kind::Delegate { .. }))),
    count("BS16", "the method returns a value", |facts| facts.returns_value().into()),
    EXCEPTION,
    count("FT2", "lines in the trace", |facts| facts.depth + 1),
    count("FT3", "project classes in the trace", |facts| facts.distinct(|frame, _| &frame.class)),
    count("FT4", "project methods in the trace", |facts| facts.methods_in_trace()),
    count("FT5", "overloads in the trace", |facts| facts.has_overload().into()),
    count("FT6", "length of the class's name", |facts| facts.syntax[facts.site.class].name.chars().count()),
    count("FT7", "length of the method's name", |facts| method_name(facts.site).chars().count()),
];

/// One crash's measurements.
pub struct CrashFeatures {
    /// The frame whose method and class were measured.
    pub frame: StackFrame,
    pub file: String,
    /// The exception's simple name.
    pub exception: String,
    /// In the order of [`FEATURES`], with `None` in the exception's place.
    counts: [Option<usize>; 23],
}

impl CrashFeatures {
    /// `None` if no frame lies in the main source.
    pub fn measure(crash: &Crash, tree: &Tree) -> Result<Option<Self>> {
        let Some((exception, frames)) = crash.in_main_source() else { return Ok(None) };
        let files = tree.files(eapr_source::Role::Main)?;
        let classes_in = |bytes: Vec<u8>| {
            eapr_java::parse(&bytes).outline.classes.iter().filter(|class| !class.sort.is_interface()).count()
        };
        let classes = files.par_iter().map(|file| tree.read(file).map(classes_in)).sum::<Result<usize>>()?;
        let (frame, site) = frames[0];
        let depth = crash.depth_above_framework(exception);
        let facts = Facts { files: files.len(), classes, site, syntax: site.file.syntax(), frames: &frames, depth };
        Ok(Some(Self {
            frame: frame.clone(),
            file: site.file.path.clone(),
            exception: exception.simple_name().to_owned(),
            counts: FEATURES.map(|feature| feature.measure.map(|measure| measure(&facts))),
        }))
    }

    /// Each feature, with its count unless it is the exception.
    pub fn counts(&self) -> impl Iterator<Item = (&'static CrashFeature, Option<usize>)> {
        FEATURES.iter().zip(self.counts)
    }
}

impl Serialize for CrashFeatures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(FEATURES.len()))?;
        for (feature, count) in self.counts() {
            match count {
                Some(count) => map.serialize_entry(feature.id, &count)?,
                None => map.serialize_entry(feature.id, &self.exception)?,
            }
        }
        map.end()
    }
}

/// Every count includes what is nested in the class or method.
struct Facts<'a> {
    files: usize,
    classes: usize,
    site: &'a FrameSite,
    syntax: &'a Syntax,
    frames: &'a [(&'a StackFrame, &'a FrameSite)],
    depth: usize,
}

impl<'a> Facts<'a> {
    fn in_method(&self, is_counted: fn(Kind) -> bool) -> usize {
        self.syntax.subtree(self.site.method).filter(|&node| is_counted(self.syntax[node].kind)).count()
    }

    /// A for-each variable and a resource are local; a parameter of a method, lambda or `catch` is not.
    fn locals(&self, root: NodeId) -> usize {
        let is_local = |node: &NodeId| match self.syntax[*node].kind {
            Kind::Variable { role: VariableRole::Parameter, .. } => {
                matches!(self.syntax[self.syntax[*node].parent].kind, Kind::ForEach | Kind::Group)
            }
            kind => matches!(kind, Kind::Variable { role: VariableRole::Local, .. }),
        };
        self.syntax.subtree(root).filter(is_local).count()
    }

    fn methods(&self) -> usize {
        let nodes = self.syntax.subtree(self.site.class).map(|node| self.syntax[node]);
        nodes.filter(|node| matches!(node.kind, Kind::Method(_)) && node.name != KNOWN.constructor).count()
    }

    fn inherits(&self) -> bool {
        self.site
            .file
            .class(self.site.class)
            .is_some_and(|class| class.superclass.is_some() || !class.interfaces.is_empty())
    }

    /// A field or a native method has no block, and stands for its own body.
    fn body(&self) -> NodeId {
        let mut children = self.syntax.children(self.site.method);
        children.find(|&child| self.syntax[child].kind == Kind::Block).unwrap_or(self.site.method)
    }

    fn parameters(&self) -> usize {
        let kinds = self.syntax.children(self.site.method).map(|child| self.syntax[child].kind);
        kinds.filter(|kind| matches!(kind, Kind::Variable { role: VariableRole::Parameter, .. })).count()
    }

    fn returns_value(&self) -> bool {
        let node = self.syntax[self.site.method];
        let (Kind::Method(index), Some(class)) = (node.kind, self.site.file.class(node.parent)) else { return false };
        class.methods[index as usize].result.name != KNOWN.void
    }

    fn distinct<T: Ord>(&self, key: impl Fn(&'a StackFrame, &'a FrameSite) -> T) -> usize {
        self.frames.iter().map(|&(frame, site)| key(frame, site)).collect::<BTreeSet<_>>().len()
    }

    fn methods_in_trace(&self) -> usize {
        self.distinct(|frame, site| (&frame.class, method_name(site)))
    }

    fn has_overload(&self) -> bool {
        self.distinct(|frame, site| (&frame.class, site.method)) > self.methods_in_trace()
    }
}

/// A constructor or an initialiser goes by the name of its class.
fn method_name(FrameSite { file, class, method }: &FrameSite) -> &'static str {
    let node = file.syntax()[*method];
    let has_name = matches!(node.kind, Kind::Method(_)) && node.name != KNOWN.constructor;
    if has_name { node.name.as_str() } else { file.syntax()[*class].name.as_str() }
}

/// The lines on which some part of a comment stands.
fn comment_lines(code: &str) -> usize {
    let code = unix_lines(code);
    let (mut lines, mut line) = (BTreeSet::new(), 0);
    for token in scan(&code) {
        let last = line + token.text.matches('\n').count();
        if token.kind == TokenKind::Comment {
            lines.extend(line..=last);
        }
        line = last;
    }
    lines.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comment_in_a_literal_is_none_and_a_line_counts_once() {
        let code = "a = \"// no\"; b = '\"';\r\n/** one\n * two */ /* again */\nc = \"\"\"\n/* no */\"\"\"; // three";
        assert_eq!(super::comment_lines(code), 3);
    }
}
