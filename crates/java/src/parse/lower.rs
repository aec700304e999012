//! Turns the grammar's tree into an outline and a syntax tree. This file has the state, the file's header and types.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::mend::Mended;
use super::raw::{Raw, RawTree};
use crate::name::{KNOWN, Name};
use crate::outline::{Import, NamedClass, Outline, TypeParameter, WrittenType};
use crate::syntax::{Kind, Literal, Node, NodeId, Syntax, TypeId};

/// Type arguments nested deeper than this are dropped.
const MAX_TYPE_DEPTH: usize = 8;

pub struct Lowering<'t> {
    pub text: &'t str,
    pub literals: &'t [(u32, Literal)],
    pub outline: Outline,
    pub nodes: Vec<Node>,
    types: Vec<WrittenType>,
    type_ids: FxHashMap<(&'t str, u8), TypeId>,
    /// The node that is being filled.
    parent: NodeId,
    pub place: ClassContext,
    /// How many local classes of each name a class has so far. Anonymous ones have the empty name.
    pub numbered: FxHashMap<(usize, Name), u32>,
}

/// Where in a class the code being lowered stands.
#[derive(Default)]
pub struct ClassContext {
    pub class: Option<usize>,
    pub is_static: bool,
    pub method_variables: Vec<TypeParameter>,
    pub local_classes: Vec<NamedClass>,
}

impl<'t> Lowering<'t> {
    /// `stem` is the name of the file, without its ending.
    pub fn file(stem: &str, tree: &RawTree, mended: Mended, problem: Option<String>) -> Syntax {
        let root = Node { kind: Kind::File, name: KNOWN.empty, parent: 0, after: 0, start: 0, end: u32::MAX };
        let mut lowering = Lowering {
            text: &mended.text,
            literals: &mended.literals,
            outline: Outline::empty(problem),
            nodes: Vec::with_capacity(mended.tokens / 2 + 1),
            types: Vec::new(),
            type_ids: FxHashMap::default(),
            parent: 0,
            place: ClassContext::default(),
            numbered: FxHashMap::default(),
        };
        lowering.nodes.push(root);
        if let Some(root) = tree.root() {
            lowering.outline.is_compact = lowering.is_compact(root);
            lowering.top_level(root);
            if lowering.outline.is_compact {
                lowering.compact_class(Name::new(stem), root);
            }
        }
        let Lowering { outline, mut nodes, types, .. } = lowering;
        nodes[0].after = nodes.len() as NodeId;
        nodes.shrink_to_fit();
        Syntax { outline: Arc::new(outline), nodes, types, positions: mended.positions, depth: tree.depth }
    }

    /// A compact source file has no package, and a `main` outside any class. So may one with a brace too many.
    fn is_compact(&self, root: Raw<'_>) -> bool {
        let is_main = |raw: Raw<'_>| raw.kind() == "method_declaration" && &*self.name(raw.field("name")) == "main";
        root.children().any(is_main)
            && root.child("package_declaration").is_none()
            && self.text.matches('}').count() <= self.text.matches('{').count()
    }

    fn top_level(&mut self, raw: Raw<'_>) {
        for child in raw.children() {
            let path = || child.children().find(|part| part.kind().ends_with("identifier"));
            match child.kind() {
                "package_declaration" => self.outline.package = self.dotted(path()),
                "import_declaration" => {
                    // The grammar was not shown this word.
                    let is_module = self.text(child).split_whitespace().take(2).eq(["import", "module"])
                        && path().is_some_and(|path| {
                            path.range().start > child.range().start + "import module".len() as u32
                        });
                    let (from, member) = match (child.child("asterisk"), path()) {
                        (None, Some(path)) if !is_module => (path.field("scope"), Some(self.name(path.field("name")))),
                        (_, path) => (path, None),
                    };
                    let is_static = child.child("static").is_some();
                    self.outline.imports.push(Import { from: self.dotted(from), member, is_static, is_module });
                }
                "ERROR" => self.top_level(child),
                _ if self.outline.is_compact => {}
                _ => self.class_if_any(child),
            }
        }
    }

    /// Adds a node, whose children `fill` adds.
    pub fn node(&mut self, kind: Kind, name: Name, raw: Raw<'_>, fill: impl FnOnce(&mut Self)) -> NodeId {
        let id = self.nodes.len() as NodeId;
        let parent = std::mem::replace(&mut self.parent, id);
        // Starts never decrease, so that a line's nodes can be found by halving.
        let start = raw.range().start.max(self.nodes[id as usize - 1].start);
        self.nodes.push(Node { kind, name, parent, after: id + 1, start, end: raw.range().end.max(start) });
        fill(self);
        self.nodes[id as usize].after = self.nodes.len() as NodeId;
        self.parent = parent;
        id
    }

    pub fn branch(&mut self, kind: Kind, raw: Raw<'_>, fill: impl FnOnce(&mut Self)) {
        self.node(kind, KNOWN.empty, raw, fill);
    }

    pub fn leaf(&mut self, kind: Kind, raw: Raw<'_>) {
        self.branch(kind, raw, |_| {});
    }

    /// Stands for a part that is not there.
    pub fn absent(&mut self, kind: Kind, fill: impl FnOnce(&mut Self)) {
        let id = self.nodes.len() as NodeId;
        let start = self.nodes[id as usize - 1].start;
        let parent = std::mem::replace(&mut self.parent, id);
        self.nodes.push(Node { kind, name: KNOWN.empty, parent, after: id + 1, start, end: start });
        fill(self);
        self.nodes[id as usize].after = self.nodes.len() as NodeId;
        self.parent = parent;
    }

    pub fn text(&self, raw: Raw<'_>) -> &'t str {
        self.text.get(raw.range().start as usize..raw.range().end as usize).unwrap_or_default()
    }

    pub fn name(&self, raw: Option<Raw<'_>>) -> Name {
        raw.map_or(KNOWN.empty, |raw| Name::new(self.text(raw)))
    }

    fn dotted(&self, raw: Option<Raw<'_>>) -> Name {
        match raw.map(|raw| self.text(raw)) {
            Some(text) if text.contains([' ', '\n']) => Name::new(&text.replace([' ', '\n'], "")),
            _ => self.name(raw),
        }
    }

    pub fn written(&self, raw: Option<Raw<'_>>) -> WrittenType {
        self.written_at(raw, 0)
    }

    fn written_at(&self, raw: Option<Raw<'_>>, depth: usize) -> WrittenType {
        let Some(raw) = raw else { return WrittenType::named(KNOWN.wildcard) };
        let last_type = || raw.sound_children().filter(|part| !is_annotation(*part) && part.kind() != "super").last();
        match raw.kind() {
            "array_type" => self.written_at(raw.field("element"), depth).with_dimensions(dimensions(raw)),
            "annotated_type" | "wildcard" => self.written_at(last_type(), depth),
            "generic_type" => {
                let listed = raw.child("type_arguments").filter(|_| depth < MAX_TYPE_DEPTH);
                let arguments = listed.into_iter().flat_map(Raw::sound_children);
                let arguments = arguments.map(|argument| self.written_at(Some(argument), depth + 1)).collect();
                WrittenType { arguments, ..self.written_at(raw.children().next(), depth) }
            }
            "scoped_type_identifier" if self.text(raw).contains(['<', '@']) => {
                WrittenType::named(self.written_at(raw.children().next(), depth).name.dot(self.name(last_type())))
            }
            _ => WrittenType::named(self.dotted(Some(raw))),
        }
    }

    /// The type `raw`, with `dimensions` more.
    pub fn type_id(&mut self, raw: Option<Raw<'_>>, dimensions: u8) -> TypeId {
        let key = (raw.map_or("", |raw| self.text(raw)), dimensions);
        if let Some(&id) = self.type_ids.get(&key) {
            return id;
        }
        let id = TypeId(self.types.len() as u32);
        self.types.push(self.written(raw).with_dimensions(dimensions));
        self.type_ids.insert(key, id);
        id
    }

    pub fn written_type(&self, id: TypeId) -> WrittenType {
        self.types.get(id.0 as usize).cloned().unwrap_or_else(|| WrittenType::named(KNOWN.wildcard))
    }

    pub fn type_parameters(&self, owner: Raw<'_>) -> Vec<TypeParameter> {
        let parameters = owner.child("type_parameters").into_iter().flat_map(Raw::sound_children);
        parameters
            .map(|parameter| TypeParameter {
                name: self.name(parameter.child("type_identifier")),
                bounds: self.type_list(parameter.child("type_bound")),
            })
            .collect()
    }

    pub fn type_list(&self, list: Option<Raw<'_>>) -> Vec<WrittenType> {
        list.into_iter().flat_map(Raw::sound_children).map(|ty| self.written(Some(ty))).collect()
    }
}

pub fn is_annotation(raw: Raw<'_>) -> bool {
    matches!(raw.kind(), "annotation" | "marker_annotation")
}

/// The pairs of brackets that are direct parts of `owner`.
pub fn dimensions(owner: Raw<'_>) -> u8 {
    let brackets = owner.fields("dimensions").flat_map(Raw::tokens).filter(|token| token.kind() == "[");
    brackets.count().try_into().unwrap_or(u8::MAX)
}
