//! Lowers classes and their members, and gives each class its binary name.

use super::implicit;
use super::lower::{ClassContext, Lowering, dimensions, is_annotation};
use super::raw::Raw;
use crate::name::{KNOWN, Name};
use crate::outline::{ClassDecl, ClassSort, FieldDecl, MethodDecl, Modifiers, NamedClass, Nesting, WrittenType};
use crate::syntax::{Kind, Node, NodeId, TypeId, VariableRole};

pub fn class_sort(raw: Raw<'_>) -> Option<ClassSort> {
    match raw.kind() {
        "class_declaration" => Some(ClassSort::Class),
        "interface_declaration" => Some(ClassSort::Interface),
        "enum_declaration" => Some(ClassSort::Enum),
        "record_declaration" => Some(ClassSort::Record),
        "annotation_type_declaration" => Some(ClassSort::Annotation),
        _ => None,
    }
}

impl Lowering<'_> {
    /// Lowers `raw` if it declares a top-level or member class.
    pub fn class_if_any(&mut self, raw: Raw<'_>) {
        if let Some(sort) = class_sort(raw) {
            let nesting = if self.place.class.is_some() { Nesting::Member } else { Nesting::TopLevel };
            self.named_class(raw, sort, nesting);
        }
    }

    pub fn named_class(&mut self, raw: Raw<'_>, sort: ClassSort, nesting: Nesting) {
        let mut class = self.new_class(self.name(raw.field("name")), sort, nesting);
        class.modifiers = self.modifiers(raw);
        if nesting == Nesting::Member && self.in_interface() {
            class.modifiers |= Modifiers::PUBLIC | Modifiers::STATIC;
        }
        class.is_inner &= sort == ClassSort::Class && !class.modifiers.has(Modifiers::STATIC);
        class.variables = self.type_parameters(raw);
        class.superclass = self.type_list(raw.field("superclass")).pop();
        let interfaces = raw.field("interfaces").or_else(|| raw.child("extends_interfaces"));
        class.interfaces = self.type_list(interfaces.and_then(|clause| clause.child("type_list")));

        let named = NamedClass { simple: class.simple, binary: class.name };
        match nesting {
            Nesting::Member => self.class().member_types.push(named),
            Nesting::Local => {
                self.place.local_classes.push(named);
                class.local_classes.push(named);
            }
            _ => {}
        }
        self.class_body(class, raw, raw.field("body"), raw.field("parameters"));
    }

    /// The class that holds all that a compact source file declares.
    pub fn compact_class(&mut self, name: Name, file: Raw<'_>) {
        let class =
            ClassDecl { modifiers: Modifiers::FINAL, ..self.new_class(name, ClassSort::Class, Nesting::TopLevel) };
        self.class_body(class, file, Some(file), None);
    }

    pub fn anonymous_class(&mut self, body: Raw<'_>, supertype: Option<WrittenType>, nesting: Nesting) {
        let class = ClassDecl { superclass: supertype, ..self.new_class(KNOWN.empty, ClassSort::Class, nesting) };
        self.class_body(class, body, Some(body), None);
    }

    fn new_class(&mut self, simple: Name, sort: ClassSort, nesting: Nesting) -> ClassDecl {
        let is_local = !matches!(nesting, Nesting::TopLevel | Nesting::Member);
        let name = match self.place.class {
            None => self.outline.package.dot(simple),
            Some(outer) if is_local => {
                let number = self.numbered.entry((outer, simple)).or_default();
                *number += 1;
                Name::new(&format!("{}${number}{simple}", self.outline.classes[outer].name))
            }
            Some(outer) => Name::new(&format!("{}${simple}", self.outline.classes[outer].name)),
        };
        ClassDecl {
            fields_by_name: Default::default(),
            name,
            simple,
            sort,
            nesting,
            modifiers: Modifiers::NONE,
            outer: self.place.class,
            is_inner: if is_local { !self.place.is_static } else { nesting == Nesting::Member },
            method_variables: self.place.method_variables.clone(),
            local_classes: self.place.local_classes.clone(),
            variables: Vec::new(),
            superclass: None,
            interfaces: Vec::new(),
            member_types: Vec::new(),
            fields: Vec::new(),
            methods: Vec::new(),
        }
    }

    fn class_body(&mut self, class: ClassDecl, raw: Raw<'_>, body: Option<Raw<'_>>, components: Option<Raw<'_>>) {
        let (index, simple) = (self.outline.classes.len(), class.simple);
        self.outline.classes.push(class);
        let outer = std::mem::replace(&mut self.place, ClassContext { class: Some(index), ..ClassContext::default() });
        self.node(Kind::Class(index as u32), simple, raw, |this| {
            for component in parameters(components) {
                let (name, ty) = this.parameter_parts(component);
                let modifiers = Modifiers::PRIVATE | Modifiers::FINAL | Modifiers::IMPLICIT;
                let field = FieldDecl { name, modifiers, ty: this.written_type(ty), constant_if: None };
                this.class().fields.push(field);
            }
            if let Some(body) = body {
                this.members(body, components);
            }
        });
        implicit::complete(self.class(), is_varargs(components));
        self.place = outer;
    }

    fn members(&mut self, body: Raw<'_>, components: Option<Raw<'_>>) {
        for member in body.children() {
            match member.kind() {
                "field_declaration" | "constant_declaration" => self.field(member),
                "local_variable_declaration" if body.kind() == "program" => self.field(member),
                "method_declaration" | "annotation_type_element_declaration" | "constructor_declaration" => {
                    self.method(member, member.field("parameters"));
                }
                "compact_constructor_declaration" => self.method(member, components),
                "block" => self.initialiser(member, Some(member), false),
                "static_initializer" => self.initialiser(member, member.child("block"), true),
                "enum_constant" => self.enum_constant(member),
                "enum_body_declarations" | "ERROR" => self.members(member, components),
                _ => self.class_if_any(member),
            }
        }
    }

    fn initialiser(&mut self, raw: Raw<'_>, block: Option<Raw<'_>>, is_static: bool) {
        self.place.is_static = is_static;
        self.branch(Kind::Initialiser { is_static }, raw, |this| this.body(block));
    }

    fn enum_constant(&mut self, raw: Raw<'_>) {
        let name = self.name(raw.field("name"));
        let modifiers = Modifiers::PUBLIC | Modifiers::STATIC | Modifiers::FINAL | Modifiers::ENUM_CONSTANT;
        let ty = WrittenType::named(self.class().simple);
        self.class().fields.push(FieldDecl { name, modifiers, ty, constant_if: None });
        self.place.is_static = true;
        self.node(Kind::EnumConstant, name, raw, |this| {
            this.arguments(raw);
            if let Some(body) = raw.field("body") {
                this.anonymous_class(body, None, Nesting::Constant);
            }
        });
    }

    fn field(&mut self, raw: Raw<'_>) {
        let mut modifiers = self.modifiers(raw);
        if self.in_interface() {
            modifiers |= Modifiers::PUBLIC | Modifiers::STATIC | Modifiers::FINAL;
        }
        let is_static = modifiers.has(Modifiers::STATIC);
        let is_initialised = raw.fields("declarator").any(|declarator| declarator.field("value").is_some());
        self.place.is_static = is_static;
        self.branch(Kind::Field { is_static, is_initialised }, raw, |this| {
            for declarator in raw.fields("declarator") {
                let ty = this.type_id(raw.field("type"), dimensions(declarator));
                let variable = this.variable(declarator, ty, VariableRole::Field, modifiers);
                let (name, ty) = (this.nodes[variable as usize].name, this.written_type(ty));
                let may_be_constant = modifiers.has(Modifiers::FINAL) && implicit::is_constant_type(&ty);
                let constant_if = may_be_constant.then(|| this.constant_names(variable)).flatten();
                this.class().fields.push(FieldDecl { name, modifiers, ty, constant_if });
            }
        });
    }

    /// The names in a variable's initialiser, if nothing else stops it from being a compile-time constant.
    fn constant_names(&self, variable: NodeId) -> Option<Vec<Name>> {
        let mut rest: &[Node] = &self.nodes[variable as usize + 1..];
        rest.first()?;
        let mut names = Vec::new();
        while let Some(node) = rest.first() {
            let selects = rest.iter().take_while(|node| node.kind == Kind::Select).count();
            match node.kind {
                Kind::Name | Kind::Select if rest[selects].kind == Kind::Name => {
                    let path: Vec<&str> = rest[..=selects].iter().rev().map(|node| node.name.as_str()).collect();
                    names.push(Name::new(&path.join(".")));
                }
                Kind::Binary(_) | Kind::Conditional => {}
                Kind::Literal(_) if !node.kind.is_null() => {}
                Kind::Unary(operator) if !operator.is_step() => {}
                Kind::Cast(ty) if implicit::is_constant_type(&self.written_type(ty)) => {}
                _ => return None,
            }
            rest = &rest[selects + 1..];
        }
        Some(names)
    }

    fn method(&mut self, raw: Raw<'_>, listed: Option<Raw<'_>>) {
        let is_constructor = raw.kind().contains("constructor");
        let body = raw.field("body");
        let mut modifiers = self.modifiers(raw);
        for (applies, implied) in [
            (self.in_interface() && !modifiers.has(Modifiers::PRIVATE), Modifiers::PUBLIC),
            (self.in_interface() && body.is_none(), Modifiers::ABSTRACT),
            (is_constructor && self.class().sort == ClassSort::Enum, Modifiers::PRIVATE),
            (raw.kind() == "compact_constructor_declaration", Modifiers::COMPACT),
            (is_varargs(listed), Modifiers::VARARGS),
        ] {
            if applies {
                modifiers |= implied;
            }
        }
        let (name, result) = match is_constructor {
            true => (KNOWN.constructor, WrittenType::named(KNOWN.void)),
            false => (self.name(raw.field("name")), self.written(raw.field("type")).with_dimensions(dimensions(raw))),
        };
        let (variables, throws) = (self.type_parameters(raw), self.type_list(raw.child("throws")));
        self.place.is_static = modifiers.has(Modifiers::STATIC);
        self.place.method_variables = variables;
        let mut types = Vec::new();
        let index = self.class().methods.len() as u32;
        self.node(Kind::Method(index), name, raw, |this| {
            for parameter in parameters(listed) {
                let ty = this.parameter(parameter);
                types.push(this.written_type(ty));
            }
            if body.is_some() {
                this.body(body);
            }
        });
        let variables = std::mem::take(&mut self.place.method_variables);
        self.class().methods.push(MethodDecl { name, modifiers, variables, parameters: types, result, throws });
    }

    pub fn parameter(&mut self, raw: Raw<'_>) -> TypeId {
        let (name, ty) = self.parameter_parts(raw);
        let is_final = self.modifiers(raw).has(Modifiers::FINAL);
        self.node(Kind::Variable { ty, role: VariableRole::Parameter, is_final }, name, raw, |_| {});
        ty
    }

    fn parameter_parts(&mut self, raw: Raw<'_>) -> (Name, TypeId) {
        match raw.child("variable_declarator") {
            Some(varargs) => {
                let element = raw.sound_children().find(|part| part.kind() != "modifiers");
                (self.name(varargs.field("name")), self.type_id(element, 1))
            }
            None => (self.name(raw.field("name")), self.declared_type(raw.field("type"), dimensions(raw))),
        }
    }

    /// A variable's type, which may be `var`.
    pub fn declared_type(&mut self, raw: Option<Raw<'_>>, dimensions: u8) -> TypeId {
        if raw.is_some_and(|raw| self.text(raw) == "var") { TypeId::INFERRED } else { self.type_id(raw, dimensions) }
    }

    pub fn variable(&mut self, declarator: Raw<'_>, ty: TypeId, role: VariableRole, modifiers: Modifiers) -> NodeId {
        let kind = Kind::Variable { ty, role, is_final: modifiers.has(Modifiers::FINAL) };
        self.node(kind, self.name(declarator.field("name")), declarator, |this| {
            if let Some(value) = declarator.field("value") {
                this.expression(Some(value));
            }
        })
    }

    pub fn modifiers(&self, owner: Raw<'_>) -> Modifiers {
        let words = owner.child("modifiers").into_iter().flat_map(Raw::tokens);
        words.fold(Modifiers::NONE, |all, word| {
            all | match word.kind() {
                "public" => Modifiers::PUBLIC,
                "protected" => Modifiers::PROTECTED,
                "private" => Modifiers::PRIVATE,
                "static" => Modifiers::STATIC,
                "final" => Modifiers::FINAL,
                "abstract" => Modifiers::ABSTRACT,
                "synchronized" => Modifiers::SYNCHRONIZED,
                _ if is_annotation(word) && self.name(word.field("name")).simple().starts_with("Before") => {
                    Modifiers::SET_UP
                }
                _ => Modifiers::NONE,
            }
        })
    }

    fn class(&mut self) -> &mut ClassDecl {
        &mut self.outline.classes[self.place.class.expect("members are lowered inside a class")]
    }

    fn in_interface(&self) -> bool {
        self.place.class.is_some_and(|class| self.outline.classes[class].sort.is_interface())
    }
}

pub fn parameters(list: Option<Raw<'_>>) -> impl Iterator<Item = Raw<'_>> {
    list.into_iter().flat_map(Raw::children).filter(|raw| matches!(raw.kind(), "formal_parameter" | "spread_parameter"))
}

fn is_varargs(list: Option<Raw<'_>>) -> bool {
    parameters(list).last().is_some_and(|last| last.kind() == "spread_parameter")
}
