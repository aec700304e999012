//! Lowers statements. A part that a syntax error took away becomes `Empty`, so each kind keeps its shape.

use super::declarations::class_sort;
use super::lower::{Lowering, dimensions};
use super::raw::Raw;
use crate::outline::{Modifiers, Nesting};
use crate::syntax::{Kind, VariableRole};

impl Lowering<'_> {
    /// Adds exactly one node, for a place that holds one statement.
    pub fn body(&mut self, raw: Option<Raw<'_>>) {
        let before = self.nodes.len();
        if let Some(raw) = raw {
            self.statement(raw);
        }
        if self.nodes.len() == before {
            self.absent(Kind::Empty, |_| {});
        }
    }

    fn statements<'r>(&mut self, raws: impl Iterator<Item = Raw<'r>>) {
        for raw in raws {
            match raw.kind() {
                "ERROR" => self.salvage(raw),
                _ => self.statement(raw),
            }
        }
    }

    fn salvage(&mut self, error: Raw<'_>) {
        self.statements(error.children());
    }

    /// Adds one node or none.
    fn statement(&mut self, raw: Raw<'_>) {
        let condition = |this: &mut Self| this.expression(raw.field("condition"));
        let body = |this: &mut Self| this.body(raw.field("body"));
        let operands = |this: &mut Self| raw.sound_children().for_each(|operand| this.expression(Some(operand)));
        match raw.kind() {
            "block" | "constructor_body" => {
                let visible = self.place.local_classes.len();
                self.branch(Kind::Block, raw, |this| {
                    let prologue = this.prologue_length(raw);
                    // The instance does not exist yet.
                    let was_static = std::mem::replace(&mut this.place.is_static, true);
                    this.statements(raw.children().take(prologue));
                    this.place.is_static = was_static;
                    this.statements(raw.children().skip(prologue));
                });
                self.place.local_classes.truncate(visible);
            }
            "expression_statement" => match raw.sound_children().next() {
                Some(switch) if switch.kind() == "switch_expression" => self.switch(switch, Kind::Switch),
                Some(call) if self.is_late_delegation(call) => {
                    self.branch(Kind::Evaluate, raw, |this| this.delegate(call))
                }
                expression => self.branch(Kind::Evaluate, raw, |this| this.expression(expression)),
            },
            "explicit_constructor_invocation" => self.branch(Kind::Evaluate, raw, |this| this.delegate(raw)),
            "local_variable_declaration" => self.branch(Kind::Declare, raw, |this| this.locals(raw)),
            "if_statement" => self.branch(Kind::If, raw, |this| {
                condition(this);
                this.body(raw.field("consequence"));
                if raw.child("else").is_some() {
                    this.body(raw.field("alternative"));
                }
            }),
            "while_statement" => self.branch(Kind::While, raw, |this| {
                condition(this);
                body(this);
            }),
            "do_statement" => self.branch(Kind::Do, raw, |this| {
                body(this);
                condition(this);
            }),
            "for_statement" => self.branch(Kind::For, raw, |this| {
                this.header(raw, "init");
                condition(this);
                this.header(raw, "update");
                body(this);
            }),
            "enhanced_for_statement" => self.branch(Kind::ForEach, raw, |this| {
                let ty = this.declared_type(raw.field("type"), dimensions(raw));
                let kind = Kind::Variable { ty, role: VariableRole::Parameter, is_final: this.is_final(raw) };
                this.node(kind, this.name(raw.field("name")), raw.field("name").unwrap_or(raw), |_| {});
                this.expression(raw.field("value"));
                body(this);
            }),
            "switch_expression" => self.switch(raw, Kind::Switch),
            "return_statement" => self.branch(Kind::Return, raw, operands),
            "throw_statement" => self.branch(Kind::Throw, raw, operands),
            "yield_statement" => self.branch(Kind::Yield, raw, operands),
            "assert_statement" => self.branch(Kind::Assert, raw, operands),
            "break_statement" => self.leaf(Kind::Break, raw),
            "continue_statement" => self.leaf(Kind::Continue, raw),
            "synchronized_statement" => self.branch(Kind::Synchronized, raw, |this| {
                this.expression(raw.child("parenthesized_expression"));
                body(this);
            }),
            "try_statement" | "try_with_resources_statement" => self.branch(Kind::Try, raw, |this| this.try_parts(raw)),
            "labeled_statement" => raw.sound_children().skip(1).take(1).for_each(|inner| self.statement(inner)),
            _ => class_sort(raw).into_iter().for_each(|sort| self.named_class(raw, sort, Nesting::Local)),
        }
    }

    /// How many of a block's statements come before `this(..)` or `super(..)`.
    fn prologue_length(&self, block: Raw<'_>) -> usize {
        let delegates = |statement: Raw<'_>| statement.children().next().is_some_and(|it| self.is_late_delegation(it));
        (block.kind() == "constructor_body").then(|| block.children().position(delegates)).flatten().unwrap_or(0)
    }

    fn is_final(&self, declaration: Raw<'_>) -> bool {
        self.modifiers(declaration).has(Modifiers::FINAL)
    }

    fn locals(&mut self, raw: Raw<'_>) {
        let modifiers = self.modifiers(raw);
        for declarator in raw.fields("declarator") {
            let ty = self.declared_type(raw.field("type"), dimensions(declarator));
            self.variable(declarator, ty, VariableRole::Local, modifiers);
        }
    }

    fn header(&mut self, raw: Raw<'_>, role: &'static str) {
        self.absent(Kind::Group, |this| {
            for part in raw.fields(role) {
                match part.kind() {
                    "local_variable_declaration" => this.locals(part),
                    _ => this.expression(Some(part)),
                }
            }
        });
    }

    fn try_parts(&mut self, raw: Raw<'_>) {
        self.absent(Kind::Group, |this| {
            for resource in raw.field("resources").into_iter().flat_map(Raw::sound_children) {
                if resource.field("type").is_some() {
                    let ty = this.declared_type(resource.field("type"), dimensions(resource));
                    this.variable(resource, ty, VariableRole::Parameter, Modifiers::FINAL);
                } else {
                    this.expression(resource.sound_children().next());
                }
            }
        });
        self.body(raw.field("body"));
        for clause in raw.children() {
            match clause.kind() {
                "catch_clause" => self.branch(Kind::Catch, clause, |this| this.catch_parts(clause)),
                "finally_clause" => self.body(clause.child("block")),
                _ => {}
            }
        }
    }

    fn catch_parts(&mut self, clause: Raw<'_>) {
        let parameter = clause.child("catch_formal_parameter").unwrap_or(clause);
        let mut types = parameter.child("catch_type").into_iter().flat_map(Raw::sound_children);
        let ty = self.type_id(types.next(), 0);
        let kind = Kind::Variable { ty, role: VariableRole::Parameter, is_final: self.is_final(parameter) };
        self.node(kind, self.name(parameter.field("name")), parameter, |_| {});
        types.for_each(|other| self.type_name(other));
        self.body(clause.field("body"));
    }

    pub fn switch(&mut self, raw: Raw<'_>, kind: Kind) {
        let visible = self.place.local_classes.len();
        self.branch(kind, raw, |this| {
            this.expression(raw.field("condition"));
            for case in raw.field("body").into_iter().flat_map(Raw::sound_children) {
                this.branch(Kind::Case, case, |this| this.case_parts(case, kind == Kind::SwitchExpression));
            }
        });
        self.place.local_classes.truncate(visible);
    }

    fn case_parts(&mut self, case: Raw<'_>, gives_value: bool) {
        let is_label = |raw: &Raw<'_>| raw.kind() == "switch_label";
        self.absent(Kind::Labels, |this| {
            for label in case.children().filter(is_label).flat_map(Raw::sound_children) {
                match label.kind() {
                    "pattern" => label.sound_children().for_each(|pattern| this.pattern(pattern)),
                    "guard" => this.branch(Kind::When, label, |this| this.expression(label.sound_children().next())),
                    // The grammar reads the second word of `case null, default` as a name.
                    _ if this.text(label) == "default" => {}
                    _ => this.expression(Some(label)),
                }
            }
        });
        match case.child("expression_statement") {
            Some(value) if gives_value && case.kind() == "switch_rule" => {
                self.expression(value.sound_children().next())
            }
            _ => self.statements(case.children().filter(|raw| !is_label(raw))),
        }
    }
}
