//! Which declaration of a file a frame ran in, by its class, its method's name and its line.

use std::ops::RangeInclusive;
use std::rc::Rc;

use eapr_java::{CompilationUnit, Kind, Modifiers, NodeId, Syntax};

use super::StackFrame;

/// A frame's place in the main source.
pub struct FrameSite {
    pub file: Rc<CompilationUnit>,
    /// The innermost class that has a name.
    pub class: NodeId,
    /// A method, a constructor, an initialiser, a field or an enum constant. A lambda belongs to its host.
    pub method: NodeId,
}

pub enum FrameMatch {
    Site(FrameSite),
    /// A bridge, an accessor, a proxy or the like.
    Generated,
    Mismatch(String),
}

/// Whether the class of this binary name is `outer` or lies inside it.
pub fn is_within(class: &str, outer: &str) -> bool {
    class.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
}

pub fn find(file: &Rc<CompilationUnit>, frame: &StackFrame) -> FrameMatch {
    let (syntax, path) = (file.syntax(), &file.path);
    let is_class =
        |&node: &NodeId| file.class(node).is_some_and(|class| unnumbered(&class.name) == unnumbered(&frame.class));
    let mut classes: Vec<NodeId> = syntax.all().filter(is_class).collect();
    classes.sort_by_key(|&node| file.class(node).is_some_and(|class| *class.name != *frame.class));
    let members = classes.iter().flat_map(|&class| syntax.children(class));
    let named: Vec<NodeId> = members.filter(|&member| compiles_into(syntax, member, &frame.method)).collect();
    let is_at_line =
        |&&member: &&NodeId| frame.line.is_none_or(|line| file.lines(member).contains(&line) && syntax.has_code(line));

    if let Some(&method) = named.iter().find(is_at_line).filter(|_| frame.file != "<generated>") {
        let is_named = |&node: &NodeId| file.class(node).is_some_and(|class| !class.simple.is_empty());
        let class = syntax.ancestors(method).find(is_named).unwrap_or(syntax[method].parent);
        return FrameMatch::Site(FrameSite { file: file.clone(), class, method });
    }
    if is_generated(file, &classes, frame) {
        return FrameMatch::Generated;
    }
    let why = match (&named[..], frame.line) {
        _ if classes.is_empty() => format!("{path} declares no such class"),
        ([], _) | (_, None) => format!("its class in {path} declares no such method"),
        (_, Some(line)) if named.iter().any(|&member| file.lines(member).contains(&line)) => {
            format!("line {line} of {path} has no code")
        }
        (_, Some(line)) => {
            let nearest =
                named.iter().map(|&member| file.lines(member)).min_by_key(|lines| lines.start().abs_diff(line));
            let (first, last) = nearest.map_or((0, 0), RangeInclusive::into_inner);
            format!("in {path}, that method is on lines {first} to {last}")
        }
    };
    let damage = syntax.outline.problem.as_ref().map(|problem| format!(" (the file {problem})"));
    FrameMatch::Mismatch(why + &damage.unwrap_or_default())
}

/// Compilers number anonymous and local classes in different orders.
fn unnumbered(class: &str) -> Vec<&str> {
    class.split('$').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}

/// Whether code of a class's member ends up in the method of that name.
fn compiles_into(syntax: &Syntax, member: NodeId, method: &str) -> bool {
    let own = match syntax[member].kind {
        Kind::Method(_) => syntax[member].name.as_str(),
        Kind::Initialiser { is_static } | Kind::Field { is_static, is_initialised: true } => {
            if is_static {
                "<clinit>"
            } else {
                "<init>"
            }
        }
        Kind::EnumConstant => "<clinit>",
        _ => return false,
    };
    let Some(lambda) = method.strip_prefix("lambda$") else { return own == method };
    // javac names a lambda after its host, or `null` if it is nested; Eclipse only numbers it.
    let host = match lambda.split_once('$').map_or("null", |(host, _)| host) {
        "new" => "<init>",
        "static" => "<clinit>",
        "null" => own,
        host => host,
    };
    let is_lambda = |node| matches!(syntax[node].kind, Kind::Lambda | Kind::MethodReference);
    own == host && syntax.subtree(member).any(is_lambda)
}

fn is_generated(file: &CompilationUnit, classes: &[NodeId], frame: &StackFrame) -> bool {
    let (syntax, method) = (file.syntax(), &*frame.method);
    let has_lombok = syntax.outline.imports.iter().any(|import| import.from.starts_with("lombok"));
    if frame.file == "<generated>"
        || frame.class.contains("$$")
        || method.contains('$') && !method.starts_with("lambda$")
    {
        return true;
    }
    if classes.is_empty() {
        // A proxy has no lines, javac gives a switch on an enum a class of its own, and Lombok adds builders.
        return frame.line.is_none() || method == "<clinit>" && frame.class.ends_with(char::is_numeric) || has_lombok;
    }
    classes.iter().any(|&node| {
        let Some(class) = file.class(node) else { return false };
        let declared = || class.methods.iter().filter(|declared| *declared.name == *method);
        let is_implicit = declared().any(|declared| declared.modifiers.has(Modifiers::IMPLICIT))
            || method == "<clinit>"
            || method == "<init>" && declared().next().is_none();
        let may_be_bridge = !method.starts_with('<') && (class.superclass.is_some() || !class.interfaces.is_empty());
        // What a compiler adds has the line of the class's heading; Eclipse gives a bridge line 1.
        let first_member = syntax.children(node).next().map_or(*file.lines(node).end(), |member| syntax.line(member));
        let heading = syntax.line(node)..first_member.max(syntax.line(node) + 1);
        let is_in_heading = frame.line.is_none_or(|line| line == 1 || heading.contains(&line) && syntax.has_code(line));
        (is_implicit || may_be_bridge) && is_in_heading
            || has_lombok && declared().all(|declared| declared.modifiers.has(Modifiers::IMPLICIT))
    })
}
