//! The little that assessment needs of Java syntax: where a file's members lie.

use tree_sitter::{Node, Parser, Tree};

pub fn parse(text: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java::LANGUAGE.into()).expect("the grammar suits the library");
    parser.parse(text, None).expect("nothing cancels the parse")
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// Visits `root` and its descendants in source order, and descends where `visit` returns true.
pub fn walk<'a>(root: Node<'a>, mut visit: impl FnMut(Node<'a>) -> bool) {
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if visit(node) {
            pending.extend(children(node).into_iter().rev());
        }
    }
}

/// The methods, constructors, initialisers and fields that lie in no other.
pub fn members(tree: &Tree) -> Vec<Node<'_>> {
    const KINDS: [&str; 8] = [
        "method_declaration",
        "constructor_declaration",
        "compact_constructor_declaration",
        "static_initializer",
        "block",
        "field_declaration",
        "constant_declaration",
        "enum_constant",
    ];
    let mut members = Vec::new();
    walk(tree.root_node(), |node| {
        let is_member = KINDS.contains(&node.kind());
        members.extend(is_member.then_some(node));
        !is_member
    });
    members
}
