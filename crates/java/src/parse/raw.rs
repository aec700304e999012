//! The only contact with tree-sitter. Its tree is copied out in one pass, since asking it for a node's child by name
//! costs a search each time.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::sync::LazyLock;

use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

pub struct RawTree {
    nodes: Vec<RawNode>,
    pub depth: usize,
    pub first_error: Option<u32>,
    /// How much of the text is in error.
    pub damage: usize,
}

struct RawNode {
    kind: u16,
    field: u16,
    start: u32,
    end: u32,
    /// The number of nodes in its subtree.
    size: u32,
}

struct Grammar {
    language: Language,
    kinds: Vec<String>,
    fields: Vec<String>,
    is_named: Vec<bool>,
    is_punctuation: Vec<bool>,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let language = Language::new(tree_sitter_java::LANGUAGE);
    let ids = 0..language.node_kind_count() as u16;
    let kinds: Vec<String> = ids.clone().map(|id| language.node_kind_for_id(id).unwrap_or_default().into()).collect();
    let fields =
        (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id).unwrap_or_default().into());
    Grammar {
        fields: fields.collect(),
        is_named: ids.map(|id| language.node_kind_is_named(id)).collect(),
        is_punctuation: kinds
            .iter()
            .map(|kind| matches!(&**kind, "(" | ")" | "{" | "}" | "]" | "," | "." | ";"))
            .collect(),
        kinds,
        language,
    }
});

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&GRAMMAR.language).expect("the grammar suits the parser's version");
        parser
    });
}

impl RawTree {
    pub fn empty() -> Self {
        Self { nodes: Vec::new(), depth: 0, first_error: None, damage: 0 }
    }

    /// `None` if recovering from errors takes many times the work of any valid file of that many tokens.
    pub fn parse(text: &str, tokens: usize) -> Option<Self> {
        // The parser reports progress every hundred steps. Counting steps and not time keeps the result repeatable.
        let mut budget = 1_000 + tokens / 4;
        let mut progress = |_: &ParseState| {
            budget = budget.saturating_sub(1);
            if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let tree = PARSER.with_borrow_mut(|parser| {
            parser.reset();
            let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
            parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)))
        })?;
        Some(Self::copy(&tree, tokens))
    }

    fn copy(tree: &Tree, tokens: usize) -> Self {
        let grammar = &*GRAMMAR;
        let has_errors = tree.root_node().has_error();
        let mut copy = Self { nodes: Vec::with_capacity(tokens + tokens / 4), ..Self::empty() };
        let mut open: Vec<usize> = Vec::new();
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            let kind = node.kind_id();
            if has_errors && (node.is_error() || node.is_missing()) {
                copy.first_error.get_or_insert(node.start_byte() as u32);
                copy.damage += 1 + node.byte_range().len();
            }
            if grammar.is_punctuation.get(usize::from(kind)) != Some(&true) {
                let index = copy.nodes.len();
                let (start, end) = (node.start_byte() as u32, node.end_byte() as u32);
                let field = cursor.field_id().map_or(0, u16::from);
                copy.nodes.push(RawNode { kind, field, start, end, size: 1 });
                if cursor.goto_first_child() {
                    open.push(index);
                    copy.depth = copy.depth.max(open.len());
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else {
                    // A token that the parser supplied may be hidden from the walk.
                    copy.first_error = copy.first_error.or(has_errors.then_some(0));
                    return copy;
                };
                copy.nodes[parent].size = (copy.nodes.len() - parent) as u32;
                cursor.goto_parent();
            }
        }
    }

    /// How many class bodies lie one inside another.
    pub fn class_depth(&self) -> usize {
        let (mut ends, mut deepest) = (Vec::new(), 0);
        for (index, node) in self.nodes.iter().enumerate() {
            let kind = Raw { nodes: &self.nodes[index..] }.kind();
            if matches!(kind, "class_body" | "interface_body" | "enum_body" | "annotation_type_body") {
                ends.retain(|&end| end > index);
                ends.push(index + node.size as usize);
                deepest = deepest.max(ends.len());
            }
        }
        deepest
    }

    pub fn root(&self) -> Option<Raw<'_>> {
        (!self.nodes.is_empty()).then_some(Raw { nodes: &self.nodes })
    }
}

/// A node of the grammar, without its punctuation.
#[derive(Clone, Copy)]
pub struct Raw<'t> {
    /// The node, then at least its descendants.
    nodes: &'t [RawNode],
}

impl<'t> Raw<'t> {
    pub fn kind(self) -> &'static str {
        GRAMMAR.kinds.get(usize::from(self.nodes[0].kind)).map_or("ERROR", String::as_str)
    }

    /// The part that it plays in its parent, if the grammar names one.
    pub fn role(self) -> &'static str {
        &GRAMMAR.fields[usize::from(self.nodes[0].field)]
    }

    pub fn range(self) -> Range<u32> {
        self.nodes[0].start..self.nodes[0].end
    }

    /// Keywords and operators too.
    pub fn tokens(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = &self.nodes[1..self.nodes[0].size as usize];
        std::iter::from_fn(move || {
            let child = Self { nodes: rest };
            rest = &rest[rest.first()?.size as usize..];
            Some(child)
        })
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.tokens().filter(|child| GRAMMAR.is_named.get(usize::from(child.nodes[0].kind)) != Some(&false))
    }

    /// The children that parsed.
    pub fn sound_children(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| child.kind() != "ERROR")
    }

    pub fn fields(self, role: &'static str) -> impl Iterator<Item = Self> + Clone {
        self.tokens().filter(move |child| child.role() == role)
    }

    pub fn field(self, role: &'static str) -> Option<Self> {
        self.fields(role).next()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.tokens().find(|child| child.kind() == kind)
    }
}
