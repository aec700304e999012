//! The keys under which names and types are filed and sought, so that a search meets all that the vocabulary relates.

use eapr_java::{Erased, Lookup, Name, TypeKind, mix};

use super::index::Key;

/// Names that are two edits apart are so in their last letters too. A name has half the square of this in keys.
const COMPARED_LETTERS: usize = 24;

#[derive(Clone, Copy, Hash)]
enum Relation {
    StartsWith,
    EndsWith,
    /// The whole name, read forwards.
    Opens,
    /// The whole name, read backwards.
    Closes,
    /// What is left when up to two letters are struck out.
    Remainder,
    IsType,
    ExtendsType,
    Array,
}

use Relation::*;

pub fn of_name(name: Name) -> Vec<Key> {
    let letters = letters(name);
    let (starts, ends) = (prefixes(letters.iter()), prefixes(letters.iter().rev()));
    let whole = keys(Opens, &starts[letters.len()..]).chain(keys(Closes, &ends[letters.len()..]));
    whole.chain(keys(StartsWith, &starts)).chain(keys(EndsWith, &ends)).chain(remainders(&letters)).collect()
}

/// Finds the same name, and those alike.
pub fn alike(name: Name) -> Vec<Key> {
    let letters = letters(name);
    let (starts, ends) = (prefixes(letters.iter()), prefixes(letters.iter().rev()));
    let longer = keys(StartsWith, &starts[letters.len()..]).chain(keys(EndsWith, &ends[letters.len()..]));
    let longer = longer.filter(|_| name.chars().nth(1).is_some());
    remainders(&letters).chain(keys(Opens, &starts)).chain(keys(Closes, &ends)).chain(longer).collect()
}

/// Finds the names that echo a variable's.
pub fn echoing(variable: Name) -> Vec<Key> {
    let letters = letters(variable);
    keys(EndsWith, &prefixes(letters.iter().rev())[letters.len()..]).collect()
}

/// Finds the variables that a name echoes.
pub fn echoed_by(name: Name) -> Vec<Key> {
    keys(Closes, &prefixes(letters(name).iter().rev())).collect()
}

pub fn of_type(lookup: &Lookup<'_>, ty: Erased) -> Vec<Key> {
    let mut keys = type_keys(lookup, ty, [IsType, ExtendsType]);
    keys.extend((ty.dimensions > 0).then(|| Key::of(Array)));
    keys
}

pub fn compatible_with(lookup: &Lookup<'_>, ty: Erased) -> Vec<Key> {
    // `Object` and the two interfaces of arrays hold arrays of more dimensions.
    let holders = ["java.lang.Object", "java.lang.Cloneable", "java.io.Serializable"].map(Name::new);
    let mut keys = type_keys(lookup, ty, [ExtendsType, IsType]);
    keys.extend((0..ty.dimensions).flat_map(|fewer| holders.map(|holder| Key::of((IsType, holder.id(), fewer)))));
    keys.extend(holders.contains(&ty.name).then(|| Key::of(Array)));
    keys
}

/// The type under the first relation, and it and its supertypes under the second. A primitive counts as its box.
fn type_keys(lookup: &Lookup<'_>, ty: Erased, [own, inherited]: [Relation; 2]) -> Vec<Key> {
    let name = ty.primitive().map_or(ty.name, |primitive| primitive.boxed().name);
    let ancestors = (ty.sort == TypeKind::Class).then(|| lookup.ancestors(name));
    let supertypes = ancestors.iter().flat_map(|all| &all[1..]).map(|ancestor| ancestor.ty.erased.name);
    let inherited = supertypes.chain([name]).map(|name| Key::of((inherited, name.id(), ty.dimensions)));
    inherited.chain([Key::of((own, name.id(), ty.dimensions))]).collect()
}

fn letters(name: Name) -> Vec<char> {
    name.chars().filter(|letter| letter.is_alphanumeric()).filter_map(|letter| letter.to_lowercase().next()).collect()
}

fn keys(relation: Relation, hashes: &[u64]) -> impl Iterator<Item = Key> {
    hashes.iter().map(move |hash| Key::of((relation, hash)))
}

/// A hash of the first none, one, two and so on of the letters.
fn prefixes<'a>(letters: impl Iterator<Item = &'a char>) -> Vec<u64> {
    let mut hashes = vec![0];
    letters.for_each(|&letter| hashes.push(mix(hashes[hashes.len() - 1], letter.into())));
    hashes
}

fn remainders(letters: &[char]) -> impl Iterator<Item = Key> {
    // Each hash, with how many letters it has left out.
    let mut remainders = vec![(0, 0)];
    for &letter in &letters[letters.len().saturating_sub(COMPARED_LETTERS)..] {
        for place in 0..remainders.len() {
            let (hash, struck) = remainders[place];
            remainders[place].0 = mix(hash, letter.into());
            remainders.extend((struck < 2).then_some((hash, struck + 1)));
        }
    }
    remainders.into_iter().map(|(hash, _)| Key::of((Remainder, hash)))
}

#[cfg(test)]
mod tests {
    use eapr_java::{Codebase, CompilationUnit, Kind};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::vocabulary::{are_alike, are_compatible, echoes};
    use super::*;

    fn meet(sought: &[Key], filed: &[Key]) -> bool {
        sought.iter().any(|key| filed.contains(key))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Default::default() })]

        #[test]
        fn related_names_meet(ends in prop::array::uniform4("[aAbé_]{0,3}"), middle in "([abÉ_]{0,2}|[abc]{20,26})") {
            let [a, b] = [0, 2].map(|end| Name::new(&format!("{}{middle}{}", ends[end], ends[end + 1])));
            prop_assert!(!(a == b || are_alike(a, b)) || meet(&alike(a), &of_name(b)));
            prop_assert!(!echoes(a, b) || meet(&echoing(b), &of_name(a)) && meet(&echoed_by(a), &of_name(b)));
        }
    }

    #[test]
    fn compatible_types_meet() {
        let types = "int Integer Number long Object String CharSequence java.io.Serializable Cloneable A B Lost";
        let fields = types.split(' ').flat_map(|ty| ["", "[]", "[][]"].map(|dimensions| format!("{ty}{dimensions}")));
        let fields: String = fields.enumerate().map(|(place, ty)| format!("{ty} f{place};")).collect();
        let source = format!("class A extends Lost implements Cloneable {{ {fields} }} class B extends A {{}}");
        let code = Codebase::new(vec![CompilationUnit::new("A.java", source.as_bytes(), false)], Default::default());
        let Ok((resolved, lookup)) = code.resolve(0);
        let variables =
            resolved.syntax.all().filter(|&node| matches!(resolved.syntax[node].kind, Kind::Variable { .. }));
        let types: Vec<Erased> = variables.map(|variable| resolved.ty(variable)).collect();
        assert_eq!(types.len(), 36);
        for (&a, &b) in types.iter().flat_map(|a| types.iter().map(move |b| (a, b))) {
            let are_met = meet(&compatible_with(&lookup, a), &of_type(&lookup, b));
            assert!(are_met || !are_compatible(&lookup, a, b), "{a:?} {b:?}");
        }
    }
}
