//! The type of each kind of expression.

use super::{Meaning, Resolver, ResultTypes};
use crate::name::KNOWN;
use crate::syntax::{Kind, LiteralSort, NodeId, Operator};
use crate::types::{Erased, Primitive, Type, TypeKind};

impl Resolver<'_, '_> {
    /// `expected` is the type that the context wants, from which lambdas and generic calls take theirs.
    pub(super) fn expression(&mut self, node: NodeId, expected: Option<&Type>) -> Type {
        let syntax = self.syntax;
        let ty = match syntax[node].kind {
            Kind::Name => self.name(node),
            Kind::Select => self.select(node),
            Kind::Literal(literal) => literal_type(literal.sort).into(),
            Kind::Call { .. } => self.call(node, expected),
            Kind::New { ty, .. } => self.creation(node, ty, expected),
            Kind::Delegate { to_super, .. } => self.delegate(node, to_super),
            Kind::This => self.this(node),
            Kind::Super => self.parent(node),
            Kind::Binary(operator) => self.binary(node, operator),
            Kind::Unary(operator) => self.unary(node, operator),
            Kind::Conditional => self.conditional(node, expected),
            Kind::Lambda | Kind::MethodReference => {
                self.function(node, expected);
                expected.cloned().unwrap_or_else(Type::unknown)
            }
            Kind::Assign { .. } => {
                let [target, value] = syntax.parts(node);
                let ty = self.expression(target, None);
                self.expression(value, Some(&ty));
                ty
            }
            Kind::Index => {
                let [array, _] = syntax.parts(node).map(|part| self.expression(part, None));
                array.element().unwrap_or_else(Type::unknown)
            }
            Kind::Cast(ty) => {
                let ty = self.written(ty).unwrap_or_else(Type::unknown);
                self.expression(node + 1, Some(&ty));
                ty
            }
            Kind::InstanceOf => {
                let [operand, pattern] = syntax.parts(node);
                let operand = self.expression(operand, None);
                self.pattern(pattern, operand);
                Primitive::Boolean.into()
            }
            Kind::TypeName(ty) => {
                self.mean(node, Meaning::Type);
                self.written(ty).unwrap_or_else(Type::unknown)
            }
            Kind::ClassLiteral(ty) => {
                Type::new(Erased::class(KNOWN.class), None, self.written(ty).map(Type::boxed).into_iter().collect())
            }
            Kind::NewArray(ty) => {
                let ty = self.written(ty).unwrap_or_else(Type::unknown);
                syntax.children(node).for_each(|part| _ = self.expression(part, Some(&ty)));
                ty
            }
            Kind::ArrayInitialiser => {
                let element = expected.and_then(Type::element);
                syntax.children(node).for_each(|part| _ = self.expression(part, element.as_ref()));
                expected.cloned().unwrap_or_else(Type::unknown)
            }
            Kind::SwitchExpression => self.switch_expression(node, expected),
            _ => Type::unknown(),
        };
        self.typed(node, ty)
    }

    fn switch_expression(&mut self, node: NodeId, expected: Option<&Type>) -> Type {
        let inner = ResultTypes { expected: expected.cloned(), found: None };
        let outer = std::mem::replace(&mut self.frame().yields, inner);
        self.scoped(|this| this.cases(node));
        let ResultTypes { expected, found } = std::mem::replace(&mut self.frame().yields, outer);
        found.or(expected).unwrap_or_else(Type::unknown)
    }

    fn unary(&mut self, node: NodeId, operator: Operator) -> Type {
        let operand = self.expression(node + 1, None);
        match operator {
            Operator::Not => Primitive::Boolean.into(),
            _ if operator.is_step() => operand,
            _ => promoted(operand.erased, operand.erased),
        }
    }

    fn binary(&mut self, node: NodeId, operator: Operator) -> Type {
        let [left, right] = self.syntax.parts(node);
        let left = self.expression(left, None).erased;
        let right = self.expression(right, None).erased;
        let either = |test: fn(Erased) -> bool| test(left) || test(right);
        match operator {
            _ if operator.is_logical() || operator.is_comparison() => Primitive::Boolean.into(),
            _ if operator.is_shift() => promoted(left, left),
            _ if operator.is_bitwise() && either(|ty| ty.unboxed() == Some(Primitive::Boolean)) => {
                Primitive::Boolean.into()
            }
            Operator::Plus if either(|ty| ty.is(KNOWN.string)) => Erased::class(KNOWN.string).into(),
            _ => promoted(left, right),
        }
    }

    fn conditional(&mut self, node: NodeId, expected: Option<&Type>) -> Type {
        let [condition, then, otherwise] = self.syntax.parts(node);
        self.expression(condition, None);
        let (first, second) = (self.expression(then, expected), self.expression(otherwise, expected));
        let is_int_literal =
            |node: NodeId| matches!(self.syntax[node].kind, Kind::Literal(l) if l.sort == LiteralSort::Int);
        match (first.erased.unboxed(), second.erased.unboxed()) {
            _ if first.erased == second.erased => first,
            (Some(a), Some(b)) if a == b || (a < Primitive::Int && is_int_literal(otherwise)) => a.into(),
            (Some(_), Some(b)) if b < Primitive::Int && is_int_literal(then) => b.into(),
            (Some(_), Some(_)) => promoted(first.erased, second.erased),
            _ => self.common_supertype(first.boxed(), second.boxed()),
        }
    }

    /// The nearest supertype of `first` that `second` has too.
    pub(super) fn common_supertype(&self, first: Type, second: Type) -> Type {
        match (first.erased, second.erased) {
            (a, _) if !a.is_reference() => second,
            (a, b) if !b.is_reference() || self.lookup.is_subtype(b, a) => first,
            (a, b) if self.lookup.is_subtype(a, b) => second,
            (a, b) if a.sort == TypeKind::Class && a.dimensions == 0 => {
                let ancestors = self.lookup.ancestors(a.name);
                let shared = ancestors.iter().find(|ancestor| self.lookup.is_subtype(b, ancestor.ty.erased));
                let shared = shared.and_then(|ancestor| self.lookup.as_supertype(&first, ancestor.ty.erased.name));
                shared.unwrap_or_else(|| Erased::object().into())
            }
            _ => Erased::object().into(),
        }
    }
}

/// Binary numeric promotion.
fn promoted(left: Erased, right: Erased) -> Type {
    match (left.unboxed(), right.unboxed()) {
        (Some(left), Some(right)) => left.max(right).max(Primitive::Int).into(),
        _ => Type::unknown(),
    }
}

fn literal_type(sort: LiteralSort) -> Erased {
    match sort {
        LiteralSort::String => Erased::class(KNOWN.string),
        LiteralSort::Null => Erased::new(KNOWN.null, TypeKind::Null),
        LiteralSort::Char => Primitive::Char.erased(),
        LiteralSort::Boolean => Primitive::Boolean.erased(),
        LiteralSort::Int => Primitive::Int.erased(),
        LiteralSort::Long => Primitive::Long.erased(),
        LiteralSort::Float => Primitive::Float.erased(),
        LiteralSort::Double => Primitive::Double.erased(),
    }
}
