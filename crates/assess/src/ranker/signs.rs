//! What a patch does to the syntax, as signs that it either shows or does not.

use std::collections::BTreeSet;

use eapr_java::{Kind, NodeId, Operator, VariableRole};
use similar::{Algorithm, DiffTag};

use super::habits::Habits;
use super::shape::{Piece, Shape, Sort};

/// Each completes the sentence "it ...".
pub type Sign = &'static str;

/// The pieces that a patch takes from one file, and those that it puts in.
struct Difference<'a> {
    old: &'a Shape,
    new: &'a Shape,
    removed: Vec<&'a Piece>,
    added: Vec<&'a Piece>,
}

pub fn signs(old: &str, new: &str, habits: &Habits) -> BTreeSet<Sign> {
    let (old_shape, new_shape) = (Shape::of(old), Shape::of(new));
    let difference = Difference::between(&old_shape, &new_shape);
    let lists = [
        difference.of_extent(),
        difference.of_removals(),
        difference.of_additions(),
        difference.of_conditions(),
        difference.of_fit(),
    ];
    let novelty = habits.novelty(old, new);
    let of_habit = [
        (novelty.is_some_and(|share| share < 0.1), "writes what the project often writes"),
        (novelty.is_some_and(|share| share > 0.5), "writes what the project seldom writes"),
    ];
    lists.into_iter().flatten().chain(of_habit).filter_map(|(is_shown, sign)| is_shown.then_some(sign)).collect()
}

fn count(pieces: &[&Piece], sort: Sort) -> usize {
    pieces.iter().filter(|piece| piece.sort == sort).count()
}

fn is_same(a: &[Piece], b: &[Piece]) -> bool {
    a.iter().map(Piece::key).eq(b.iter().map(Piece::key))
}

impl<'a> Difference<'a> {
    fn between(old: &'a Shape, new: &'a Shape) -> Self {
        let [old_keys, new_keys] = [old, new].map(|shape| Vec::from_iter(shape.pieces.iter().map(Piece::key)));
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
            let (tag, olds, news) = operation.as_tag_tuple();
            if tag != DiffTag::Equal {
                removed.extend(&old.pieces[olds]);
                added.extend(&new.pieces[news]);
            }
        }
        Self { old, new, removed, added }
    }

    /// How many more of a sort there are afterwards.
    fn gain(&self, sort: Sort) -> isize {
        count(&self.added, sort) as isize - count(&self.removed, sort) as isize
    }

    fn gain_of(&self, operators: &[Operator]) -> isize {
        let is_one = |kind| matches!(kind, Kind::Binary(it) | Kind::Unary(it) if operators.contains(&it));
        let count =
            |shape: &Shape, pieces: &[&Piece]| pieces.iter().filter(|it| is_one(shape.kind(it))).count() as isize;
        count(self.new, &self.added) - count(self.old, &self.removed)
    }

    fn statements_gained(&self) -> isize {
        self.new.syntax.statements().count() as isize - self.old.syntax.statements().count() as isize
    }

    fn of_extent(&self) -> Vec<(bool, Sign)> {
        let (removed, added) = (self.removed.len(), self.added.len());
        let only = |sort| {
            removed == added
                && (1..=3).contains(&added)
                && self.removed.iter().chain(&self.added).all(|it| it.sort == sort)
        };
        let keys = |pieces: &[&'a Piece]| {
            let mut keys = Vec::from_iter(pieces.iter().map(|piece| piece.key()));
            keys.sort_unstable();
            keys
        };
        let methods = |shape: &Shape, pieces: &[&Piece]| {
            BTreeSet::from_iter(pieces.iter().filter_map(|piece| Some(shape.method_around(piece).first()?.node))).len()
        };
        vec![
            (added == 0 && removed > 0, "only takes code away"),
            (removed == 0 && added > 0, "only adds code"),
            (added > 0 && keys(&self.added) == keys(&self.removed), "only moves code"),
            (only(Sort::Variable), "only exchanges a variable"),
            (only(Sort::Call), "only calls another method"),
            (only(Sort::Operator), "only changes an operator"),
            (only(Sort::Number) || only(Sort::Boolean) || only(Sort::Text), "only changes a literal"),
            (removed >= 3, "takes away more than a word or two"),
            (removed >= 12, "takes away much code"),
            (added >= 12, "adds much code"),
            (self.statements_gained() < 0, "leaves fewer statements"),
            (self.statements_gained() == 0, "keeps the number of statements"),
            (methods(self.old, &self.removed).max(methods(self.new, &self.added)) > 1, "changes several methods"),
        ]
    }

    fn of_removals(&self) -> Vec<(bool, Sign)> {
        let is_left_unread = |piece: &&Piece| {
            let uses = |pieces: &[Piece]| pieces.iter().filter(|other| other.key() == piece.key()).count();
            let is_declared = |other: &Piece| {
                other.sort == Sort::Declaration && other.word.split(' ').next_back() == Some(&piece.word)
            };
            let method = self.old.method_around(piece);
            piece.sort == Sort::Variable
                && method.iter().any(is_declared)
                && uses(method) + uses(&self.new.pieces) <= uses(&self.old.pieces)
        };
        vec![
            (self.gain(Sort::If) < 0, "drops a branch"),
            (self.gain(Sort::Call) < 0, "drops a call"),
            (self.gain(Sort::Assignment) < 0, "drops an assignment"),
            (self.gain(Sort::Throw) < 0, "drops a throw"),
            (self.gain(Sort::Return) < 0, "drops a return"),
            (self.gain(Sort::Variable) < 0, "reads fewer variables"),
            (self.removed.iter().any(is_left_unread), "leaves a variable unread"),
        ]
    }

    fn of_additions(&self) -> Vec<(bool, Sign)> {
        let (new, old) = (self.new, self.old);
        let is_new_to = |pieces: &[Piece], piece: &Piece| pieces.iter().all(|other| other.key() != piece.key());
        let is_stranger = |piece: &&Piece| {
            let named = |it: &&Piece| it.key() == piece.key() || it.word.split(' ').next_back() == Some(&piece.word);
            let added = self.added.iter().filter(|it| it.key() == piece.key()).count();
            piece.sort == Sort::Variable && new.method_around(piece).iter().filter(named).count() <= added
        };
        let statements = BTreeSet::from_iter(self.added.iter().filter_map(|piece| new.statement(piece)));
        let is_copied = |&statement: &_| {
            let own = new.under(statement);
            let has_own =
                |shape: &Shape| shape.syntax.statements().filter(|&other| is_same(shape.under(other), own)).count();
            own.len() > 2 && has_own(old) > 0 && has_own(new) > has_own(old)
        };
        let is_plain = |piece: &Piece| matches!(new.kind(piece), Kind::Literal(literal) if literal.is_zero_or_one);
        let is_magic = |piece: &&Piece| piece.sort == Sort::Number && !is_plain(piece);
        let exits = self.gain(Sort::Return) + self.gain(Sort::Jump);
        vec![
            (self.gain(Sort::If) > 0, "adds a branch"),
            (
                self.gain(Sort::If) > 0 && exits <= 0 && self.gain(Sort::Throw) <= 0 && self.statements_gained() == 1,
                "puts a guard around old code",
            ),
            (exits > 0 && self.gain(Sort::If) > 0, "leaves early in some cases"),
            (exits > 0 && self.gain(Sort::If) <= 0, "leaves early in every case"),
            (self.gain(Sort::Throw) > 0, "adds a throw"),
            (self.gain(Sort::Call) > 0, "adds a call"),
            (self.gain(Sort::Assignment) > 0, "adds an assignment"),
            (self.gain(Sort::Type) > 0, "adds a cast or a test of a type"),
            (self.gain(Sort::Null) > 0, "adds a check for null, or a null"),
            (self.gain(Sort::Number) > 0, "adds a number"),
            (self.added.iter().any(is_magic), "writes a number other than 0 and 1"),
            (
                self.gain_of(&[Operator::Plus, Operator::Minus, Operator::Times, Operator::Divide]) > 0,
                "adds arithmetic",
            ),
            (self.added.iter().any(is_stranger), "names a variable that its method did not"),
            (
                self.added.iter().any(|piece| piece.sort == Sort::Call && is_new_to(&old.pieces, piece)),
                "calls a method that its file did not",
            ),
            (statements.iter().any(is_copied), "copies a statement of its file"),
        ]
    }

    /// Whether the new code has to do with the code around it.
    fn of_fit(&self) -> Vec<(bool, Sign)> {
        let (new, old) = (self.new, self.old);
        let names = |pieces: &'a [Piece]| {
            BTreeSet::from_iter(pieces.iter().filter(|it| it.sort == Sort::Variable).map(|it| &*it.word))
        };
        let guards: Vec<NodeId> =
            self.added.iter().filter(|it| it.sort == Sort::If && self.gain(Sort::If) > 0).map(|it| it.node).collect();
        // What a guard protects is its body, or else the statement after it.
        let is_related = |&guard: &NodeId| {
            let (tested, rest) = (names(new.under(guard + 1)), new.syntax.children(guard).skip(1));
            let next = Some(new.syntax[guard].after).filter(|&next| next < new.syntax[new.syntax[guard].parent].after);
            rest.chain(next).any(|part| !tested.is_disjoint(&names(new.under(part))))
        };
        let is_parameter = |method: &[Piece], name: &str| {
            let declares = |it: &&Piece| matches!(new.kind(it), Kind::Variable { role: VariableRole::Parameter, .. });
            method.iter().filter(declares).any(|it| &*new.syntax[it.node].name == name)
        };
        let tests_parameters = |&guard: &NodeId| {
            let (method, tested) = (new.method_around(&new.under(guard)[0]), names(new.under(guard + 1)));
            !tested.is_empty() && tested.iter().all(|name| is_parameter(method, name))
        };
        let opens_method = |&guard: &NodeId| {
            let block = new.syntax[guard].parent;
            guard == block + 1 && matches!(new.syntax[new.syntax[block].parent].kind, Kind::Method(_))
        };
        let is_null_test = |&guard: &NodeId| matches!(new.under(guard + 1), [_, .., last] if last.sort == Sort::Null);
        let likeness = match (&self.removed[..], &self.added[..]) {
            ([a], [b]) if matches!(a.sort, Sort::Variable | Sort::Call) => Some(strsim::jaro(&a.word, &b.word)),
            _ => None,
        };
        let arguments = |shape: &Shape| {
            let calls = shape.pieces.iter().filter(|it| matches!(it.sort, Sort::Call | Sort::Creation));
            calls.map(|call| shape.syntax.arguments(call.node).count()).sum::<usize>()
        };
        let keeps_calls =
            count(&self.removed, Sort::Call) + count(&self.removed, Sort::Creation) == 0 && self.gain(Sort::Call) == 0;
        let is_idle = |piece: &&Piece| {
            let (kind, mut sides) = (new.kind(piece), new.syntax.children(piece.node).map(|side| new.under(side)));
            let is_literal = |side: &[Piece]| side.iter().all(|it| matches!(new.kind(it), Kind::Literal(_)));
            let (Some(left), Some(right)) = (sides.next(), sides.next()) else { return false };
            (matches!(kind, Kind::Binary(it) if it.is_comparison()) || piece.sort == Sort::Assignment)
                && (is_same(left, right) || is_literal(left) && is_literal(right))
        };
        let is_inside = |shape: &Shape, piece: &Piece, wanted: fn(Kind) -> bool| {
            shape.syntax.ancestors(piece.node).any(|outer| wanted(shape.syntax[outer].kind))
        };
        let is_loop = |kind| matches!(kind, Kind::While | Kind::Do | Kind::For | Kind::ForEach);
        let in_loop = self.added.iter().any(|it| is_inside(new, it, is_loop))
            || self.removed.iter().any(|it| is_inside(old, it, is_loop));
        let longest =
            |shape: &Shape, pieces: &[&Piece]| pieces.iter().map(|it| shape.method_around(it).len()).max().unwrap_or(0);
        let length = longest(new, &self.added).max(longest(old, &self.removed));
        vec![
            (guards.iter().any(is_related), "tests what the guarded code uses"),
            (guards.iter().any(|guard| !is_related(guard)), "tests what the guarded code does not use"),
            (guards.iter().any(tests_parameters), "tests its method's parameters"),
            (guards.iter().any(opens_method), "begins its method with a check"),
            (guards.iter().any(|guard| is_null_test(guard) && is_related(guard)), "guards the use of a null"),
            (guards.iter().any(|&guard| new.syntax.children(guard).count() > 2), "handles both sides of a new branch"),
            (likeness.is_some_and(|it| it >= 0.7), "exchanges a name for one like it"),
            (likeness.is_some_and(|it| it < 0.7), "exchanges a name for one unlike it"),
            (
                keeps_calls && self.statements_gained() == 0 && arguments(new) != arguments(old),
                "calls another overload",
            ),
            (self.added.iter().any(is_idle), "compares or assigns to no purpose"),
            (in_loop, "changes a loop"),
            (length < 50, "changes a short method"),
            (length > 200, "changes a long method"),
        ]
    }

    fn of_conditions(&self) -> Vec<(bool, Sign)> {
        use Operator::{And, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Not, NotEqual, Or};
        let new = self.new;
        let is_constant = |piece: &&Piece| {
            let parent = new.parent_kind(piece);
            piece.sort == Sort::Boolean && matches!(parent, Kind::If | Kind::While | Kind::For | Kind::Binary(And | Or))
        };
        let operator = |shape: &Shape, pieces: &[&Piece]| match pieces {
            [only] => Some(shape.kind(only)),
            _ => None,
        };
        let exchange = [operator(self.old, &self.removed), operator(new, &self.added)];
        let is_between = |a, b| exchange.contains(&Some(Kind::Binary(a))) && exchange.contains(&Some(Kind::Binary(b)));
        let is_in = |shape: &Shape, pieces: &[&Piece], wanted: fn(Kind) -> bool| {
            pieces
                .iter()
                .filter_map(|piece| shape.statement(piece))
                .any(|statement| wanted(shape.syntax[statement].kind))
        };
        let stays_in = |wanted| {
            self.statements_gained() == 0 && (is_in(new, &self.added, wanted) || is_in(self.old, &self.removed, wanted))
        };
        vec![
            (self.added.iter().any(is_constant), "makes a condition constant"),
            (self.gain_of(&[And]) > 0, "narrows a condition"),
            (self.gain_of(&[Or]) > 0, "widens a condition"),
            (self.gain_of(&[And, Or]) < 0, "drops part of a condition"),
            (self.gain_of(&[Not]) > 0, "adds a negation"),
            (self.gain_of(&[Less, LessOrEqual, Greater, GreaterOrEqual]) > 0, "adds a comparison of sizes"),
            (self.gain_of(&[Equal, NotEqual]) > self.gain(Sort::Null).max(0), "adds a test of equality"),
            (is_between(Less, LessOrEqual) || is_between(Greater, GreaterOrEqual), "moves a boundary by one"),
            (stays_in(|kind| kind == Kind::If), "changes the condition of a branch"),
            (stays_in(|kind| matches!(kind, Kind::While | Kind::Do | Kind::For)), "changes the head of a loop"),
            (stays_in(|kind| kind == Kind::Return), "changes what is returned"),
        ]
    }
}
