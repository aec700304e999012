//! Lowers expressions and patterns.

use super::declarations::parameters;
use super::lower::{Lowering, dimensions};
use super::pattern_lists::WRAPPER;
use super::raw::Raw;
use crate::name::KNOWN;
use crate::outline::Nesting;
use crate::syntax::{Kind, Literal, LiteralSort, Operator, TypeId, VariableRole};

impl Lowering<'_> {
    /// Adds exactly one node.
    pub fn expression(&mut self, raw: Option<Raw<'_>>) {
        let Some(raw) = raw else { return self.absent(Kind::Empty, |_| {}) };
        let parts = |roles: &'static [&'static str]| {
            move |this: &mut Self| roles.iter().for_each(|role| this.expression(raw.field(role)))
        };
        let keyword = |sort, value| Kind::Literal(Literal { value, sort, is_zero_or_one: false });
        match raw.kind() {
            "identifier" => _ = self.node(Kind::Name, self.name(Some(raw)), raw, |_| {}),
            "parenthesized_expression" => self.expression(raw.sound_children().next()),
            "method_invocation" => {
                let kind = Kind::Call { has_receiver: raw.field("object").is_some() };
                self.node(kind, self.name(raw.field("name")), raw, |this| {
                    this.receiver(raw);
                    this.arguments(raw);
                });
            }
            "field_access" => match raw.field("field") {
                Some(field) if field.kind() == "this" => self.branch(Kind::This, raw, parts(&["object"])),
                field => _ = self.node(Kind::Select, self.name(field), raw, |this| this.before_dot(raw)),
            },
            "decimal_integer_literal" | "character_literal" => {
                self.leaf(self.literal(raw).map_or(Kind::Empty, Kind::Literal), raw)
            }
            "true" => self.leaf(keyword(LiteralSort::Boolean, 1), raw),
            "false" => self.leaf(keyword(LiteralSort::Boolean, 0), raw),
            "null_literal" => self.leaf(keyword(LiteralSort::Null, 0), raw),
            "this" => self.leaf(Kind::This, raw),
            "super" => self.leaf(Kind::Super, raw),
            "binary_expression" => self.branch(Kind::Binary(operator(raw)), raw, parts(&["left", "right"])),
            "assignment_expression" => {
                let is_compound = raw.field("operator").is_some_and(|operator| operator.kind() != "=");
                self.branch(Kind::Assign { is_compound }, raw, parts(&["left", "right"]));
            }
            "unary_expression" | "update_expression" => self.unary(raw),
            "ternary_expression" => {
                self.branch(Kind::Conditional, raw, parts(&["condition", "consequence", "alternative"]));
            }
            "array_access" => self.branch(Kind::Index, raw, parts(&["array", "index"])),
            "cast_expression" => {
                let ty = self.type_id(raw.field("type"), 0);
                self.branch(Kind::Cast(ty), raw, parts(&["value"]));
            }
            "object_creation_expression" => self.creation(raw),
            "array_creation_expression" => self.array_creation(raw),
            "array_initializer" => self.branch(Kind::ArrayInitialiser, raw, |this| {
                raw.sound_children().for_each(|element| this.expression(Some(element)));
            }),
            "instanceof_expression" => self.instance_of(raw),
            "class_literal" => {
                let ty = self.type_id(raw.sound_children().next(), 0);
                self.leaf(Kind::ClassLiteral(ty), raw);
            }
            "lambda_expression" => self.branch(Kind::Lambda, raw, |this| this.lambda_parts(raw)),
            "method_reference" => self.method_reference(raw),
            "switch_expression" => self.switch(raw, Kind::SwitchExpression),
            _ => self.leaf(Kind::Empty, raw),
        }
    }

    fn literal(&self, placeholder: Raw<'_>) -> Option<Literal> {
        let index = self.literals.binary_search_by_key(&placeholder.range().start, |entry| entry.0).ok()?;
        Some(self.literals[index].1)
    }

    fn unary(&mut self, raw: Raw<'_>) {
        let (operator, operand) = (operator(raw), raw.sound_children().next());
        let number =
            operand.filter(|operand| operand.kind() == "decimal_integer_literal").and_then(|raw| self.literal(raw));
        match (operator, number) {
            (Operator::Plus, Some(number)) => self.leaf(Kind::Literal(number), raw),
            (Operator::Minus, Some(number)) => {
                self.leaf(Kind::Literal(Literal { value: number.value.wrapping_neg(), ..number }), raw);
            }
            _ => self.branch(Kind::Unary(operator), raw, |this| this.expression(operand)),
        }
    }

    fn receiver(&mut self, raw: Raw<'_>) {
        if raw.field("object").is_some() {
            self.before_dot(raw);
        }
    }

    /// What stands before the last dot, which may be `Outer.super`.
    fn before_dot(&mut self, raw: Raw<'_>) {
        match raw.children().find(|part| part.kind() == "super" && part.role() != "object") {
            Some(_) => self.absent(Kind::Super, |this| this.expression(raw.field("object"))),
            None => self.expression(raw.field("object")),
        }
    }

    pub fn arguments(&mut self, raw: Raw<'_>) {
        for argument in raw.field("arguments").into_iter().flat_map(Raw::sound_children) {
            self.expression(Some(argument));
        }
    }

    /// Whether it is `this(..)` or `super(..)`, which the grammar was shown as a call if it follows a statement.
    pub fn is_late_delegation(&self, raw: Raw<'_>) -> bool {
        raw.kind() == "method_invocation"
            && raw.field("name").is_some_and(|it| matches!(self.text(it), "this" | "super"))
    }

    pub fn delegate(&mut self, raw: Raw<'_>) {
        let to_super = raw.field("constructor").or(raw.field("name")).is_some_and(|word| self.text(word) == "super");
        let outer = raw.field("object");
        // The instance does not exist until this call returns.
        let was_static = std::mem::replace(&mut self.place.is_static, true);
        self.branch(Kind::Delegate { to_super, has_receiver: outer.is_some() }, raw, |this| {
            outer.into_iter().for_each(|outer| this.expression(Some(outer)));
            this.arguments(raw);
        });
        self.place.is_static = was_static;
    }

    fn creation(&mut self, raw: Raw<'_>) {
        let outer = raw.tokens().next().filter(|first| first.kind() != "new");
        let ty = self.type_id(raw.field("type"), 0);
        self.branch(Kind::New { ty, has_receiver: outer.is_some() }, raw, |this| {
            outer.into_iter().for_each(|outer| this.expression(Some(outer)));
            this.arguments(raw);
            if let Some(body) = raw.child("class_body") {
                this.anonymous_class(body, Some(this.written_type(ty)), Nesting::Anonymous);
            }
        });
    }

    fn array_creation(&mut self, raw: Raw<'_>) {
        let ty = self.type_id(raw.field("type"), dimensions(raw));
        self.branch(Kind::NewArray(ty), raw, |this| {
            for length in raw.children().filter(|part| part.kind() == "dimensions_expr") {
                this.expression(length.sound_children().last());
            }
            raw.fields("value").for_each(|elements| this.expression(Some(elements)));
        });
    }

    fn instance_of(&mut self, raw: Raw<'_>) {
        self.branch(Kind::InstanceOf, raw, |this| {
            this.expression(raw.field("left"));
            match (raw.field("pattern"), raw.field("right"), raw.field("name")) {
                (Some(pattern), ..) => this.pattern(pattern),
                (_, Some(ty), Some(name)) => this.pattern_variable(ty, name),
                (_, Some(ty), None) => this.type_name(ty),
                _ => this.expression(None),
            }
        });
    }

    pub fn pattern(&mut self, raw: Raw<'_>) {
        let mut parts = raw.sound_children();
        match (raw.kind(), parts.next(), parts.next()) {
            ("record_pattern", Some(name), Some(list)) if self.text(name) == WRAPPER => {
                list.sound_children().for_each(|pattern| self.pattern(pattern));
            }
            ("record_pattern", record, Some(components)) => {
                let ty = self.type_id(record, 0);
                self.branch(Kind::RecordPattern(ty), raw, |this| {
                    components.sound_children().for_each(|component| this.pattern(component));
                });
            }
            (_, Some(ty), Some(name)) => self.pattern_variable(ty, name),
            _ => self.leaf(Kind::Empty, raw),
        }
    }

    fn pattern_variable(&mut self, ty: Raw<'_>, name: Raw<'_>) {
        let ty = self.declared_type(Some(ty), 0);
        self.node(
            Kind::Variable { ty, role: VariableRole::Pattern, is_final: false },
            self.name(Some(name)),
            name,
            |_| {},
        );
    }

    pub fn type_name(&mut self, raw: Raw<'_>) {
        let ty = self.type_id(Some(raw), 0);
        self.leaf(Kind::TypeName(ty), raw);
    }

    fn lambda_parts(&mut self, raw: Raw<'_>) {
        let untyped = |this: &mut Self, name: Raw<'_>| {
            let kind = Kind::Variable { ty: TypeId::INFERRED, role: VariableRole::Parameter, is_final: false };
            this.node(kind, this.name(Some(name)), name, |_| {});
        };
        match raw.field("parameters") {
            Some(name) if name.kind() == "identifier" => untyped(self, name),
            Some(names) if names.kind() == "inferred_parameters" => {
                names.sound_children().for_each(|name| untyped(self, name));
            }
            typed => parameters(typed).for_each(|parameter| _ = self.parameter(parameter)),
        }
        match raw.field("body") {
            Some(block) if block.kind() == "block" => self.body(Some(block)),
            value => self.expression(value),
        }
    }

    fn method_reference(&mut self, raw: Raw<'_>) {
        let method = raw.tokens().last().filter(|last| last.kind() != "new");
        let name = if method.is_some() { self.name(method) } else { KNOWN.constructor };
        self.node(Kind::MethodReference, name, raw, |this| match raw.sound_children().next() {
            Some(receiver) if receiver.kind().contains("type") => this.type_name(receiver),
            receiver => this.expression(receiver),
        });
    }
}

fn operator(raw: Raw<'_>) -> Operator {
    let written = raw.tokens().find_map(|token| {
        Some(match token.kind() {
            "&&" => Operator::And,
            "||" => Operator::Or,
            "!" => Operator::Not,
            "&" => Operator::BitAnd,
            "|" => Operator::BitOr,
            "^" => Operator::BitXor,
            "~" => Operator::Complement,
            "==" => Operator::Equal,
            "!=" => Operator::NotEqual,
            "<" => Operator::Less,
            "<=" => Operator::LessOrEqual,
            ">" => Operator::Greater,
            ">=" => Operator::GreaterOrEqual,
            "<<" => Operator::ShiftLeft,
            ">>" => Operator::ShiftRight,
            ">>>" => Operator::ShiftRightUnsigned,
            "+" => Operator::Plus,
            "-" => Operator::Minus,
            "*" => Operator::Times,
            "/" => Operator::Divide,
            "%" => Operator::Remainder,
            "++" => Operator::Increment,
            "--" => Operator::Decrement,
            _ => return None,
        })
    });
    written.unwrap_or(Operator::Plus)
}
