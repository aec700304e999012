//! Features of each binary operator (`O_`), literal and qualified field (`C_`), and operand (`E_`).

use eapr_java::{Kind, Meaning, Modifiers, Operator};

use super::definition::Definition;
use super::history::{HAS_LOGICAL_OPERATOR, HAS_NEGATION, marks_of};
use super::statement_facts::Element;
use super::vocabulary::{LiteralKind, has_no_lower_case};
use super::whole::kind_name;

#[rustfmt::skip]
pub fn definitions() -> Vec<Definition> {
    let operator = |id, name, clause, holds| Element::Operator.define(id, name, clause, holds);
    let literal = |id, name, clause, holds| Element::Literal.define(id, name, clause, holds);
    let field = |id, name, clause, holds| Element::QualifiedField.define(id, name, clause, holds);
    let operand = |id, name, clause, holds| Element::Operand.define(id, name, clause, holds);
    vec![
        operator("O_LOGICAL", "logical", "it is `&&` or `||`", |s, o| s.is_binary(o, Operator::is_logical)),
        operator("O_BITWISE", "bitwise", "it is `&`, `|` or `^`", |s, o| s.is_binary(o, Operator::is_bitwise)),
        operator("O_COMPARISON", "comparison", "it is a comparison", |s, o| s.is_binary(o, Operator::is_comparison)),
        operator("O_SHIFT", "shift", "it is a shift", |s, o| s.is_binary(o, Operator::is_shift)),
        operator("O_ARITHMETIC", "arithmetic", "it is `+`, `-`, `*`, `/` or `%`", |s, o| s.is_binary(o, Operator::is_arithmetic)),
        operator("O_INSTANCEOF", "type test", "it is `instanceof`", |s, o| s.kind(o) == Kind::InstanceOf),
        operator("O_NEGATED_OPERAND", "negated operand", "it is logical, and an operand has `!` and no logical operator",
            |s, o| s.is_binary(o, Operator::is_logical) && s.syntax.children(o)
                .any(|side| marks_of(s, Element::Operand, side) & (HAS_NEGATION | HAS_LOGICAL_OPERATOR) == HAS_NEGATION)),
        operator("O_NULL", "null operand", "an operand is `null`", |s, o| s.has_null_operand(o)),
        operator("O_ZERO_OR_ONE", "zero or one", "an operand is the number 0 or 1, with any sign",
            |s, o| s.syntax.children(o).any(|side| matches!(s.kind(side), Kind::Literal(number) if number.is_zero_or_one))),
        operator("O_IN_CONDITION", "comparison that steers", "it is a comparison, in a branch's or loop's header",
            |s, o| s.is_binary(o, Operator::is_comparison) && matches!(kind_name(s, s.statement), "branch" | "loop")),
        operator("O_ARITHMETIC_ROOT", "top of a formula", "it is arithmetic, and the nearest operator around it is not",
            |s, o| s.is_binary(o, Operator::is_arithmetic) && !s.is_binary(s.place(o).operator, Operator::is_arithmetic)),

        literal("C_OTHER_LITERAL", "another literal fits", "the class has a literal of the same kind and another value",
            |s, c| matches!(s.kind(c), Kind::Literal(own) if s.class.literals[LiteralKind::of(own.sort) as usize].any_but(own.value))),
        literal("C_CONSTANT_FITS", "a constant fits", "a variable in scope matches its kind, and is `final` or has no lower-case letter",
            |s, c| s.scope.has_like_literal(s.ty(c), true)),
        literal("C_VARIABLE_FITS", "a variable fits", "a variable in scope matches its kind",
            |s, c| s.scope.has_like_literal(s.ty(c), false)),
        field("C_NAMED_CONSTANT", "named constant", "the field has no lower-case letter",
            |s, c| has_no_lower_case(s.name(c))),
        field("C_SIBLING_CONSTANT", "sibling constant in use", "it is a named constant, and the class uses another of the same class",
            |s, c| has_no_lower_case(s.name(c)) && s.class.constants.get(&s.ty(c + 1).name).is_some_and(|all| all.any_but(s.name(c).id()))),
        field("C_ENUM_CONSTANT", "enum constant", "it is an enum constant",
            |s, c| matches!(s.resolved.meaning(c), Meaning::Field { field, .. } if field.modifiers.has(Modifiers::ENUM_CONSTANT))),

        operand("E_PRIMITIVE", "primitive operand", "the type is primitive", |s, e| s.ty(e).primitive().is_some()),
        operand("E_METHOD_TAKES", "a method takes the operand", "it is not a variable, and a signature has a compatible parameter",
            |s, e| !s.resolved.is_variable(e) && s.for_type(s.ty(e)).is_taken),
        operand("E_METHOD_WRAPS", "a method could wrap the operand", "it is not a variable, and one signature has a compatible parameter and result",
            |s, e| !s.resolved.is_variable(e) && s.for_type(s.ty(e)).wrappers.any()),
    ]
}
