//! The object-oriented metrics of ckjm-extended, which reads class files. So "methods" and "fields" here include those
//! that the compiler adds.

use eapr_java::{CallSite, EmittedClass, Erased, KNOWN, Lookup, Modifiers, Name, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::relations::Relations;
use crate::features::{Family, Feature};

struct Metric {
    id: &'static str,
    name: &'static str,
    meaning: &'static str,
    measure: MetricSource,
}

enum MetricSource {
    Own(fn(&EmittedClass<'_>, &Lookup<'_>) -> f64),
    Related(fn(&Relations) -> f64),
}

use MetricSource::{Own, Related};

const fn metric(id: &'static str, name: &'static str, meaning: &'static str, measure: MetricSource) -> Metric {
    Metric { id, name, meaning, measure }
}

#[rustfmt::skip]
const METRICS: [Metric; 18] = [
    metric("WMC", "weighted methods", "The number of methods, with constructors and those that the compiler adds.",
        Own(|class, _| class.methods.len() as f64)),
    metric("DIT", "depth of inheritance", "The number of superclasses, counting `Object`.",
        Own(|class, lookup| lookup.superclasses(class.info).len() as f64)),
    metric("NOC", "children", "The number of the program's classes that extend it directly.",
        Related(|class| class.children as f64)),
    metric("CBO", "coupling between objects", "The number of classes outside the JDK that it uses or that use it.",
        Related(|class| (class.uses + class.users - class.mutual) as f64)),
    metric("RFC", "response", "The number of its own methods and of the distinct methods that they call.",
        Own(|class, _| response(class) as f64)),
    metric("LCOM", "lack of cohesion", "Pairs of methods that share no field, less the pairs that share one; at least 0.",
        Own(|class, _| lack_of_cohesion(class) as f64)),
    metric("CA", "afferent coupling", "The number of the program's classes that use it.",
        Related(|class| class.users as f64)),
    metric("CE", "efferent coupling", "The number of classes outside the JDK that it uses.",
        Related(|class| class.uses as f64)),
    metric("NPM", "public methods and constructors", "The number of public methods, with constructors and bridges.",
        Own(|class, _| class.methods.iter().filter(|method| method.modifiers.has(Modifiers::PUBLIC)).count() as f64)),
    metric("LCOM3", "lack of cohesion (Henderson-Sellers)", "From 0, when every method uses every field, to 2.",
        Own(|class, _| henderson_sellers(class))),
    metric("LOC", "size", "Fields, plus methods, plus an estimate of the methods' bytecode instructions.",
        Own(|class, _| (class.fields.len() + class.methods.len() + instructions(class)) as f64)),
    metric("DAM", "data access", "The share of its fields that are private or protected.",
        Own(|class, _| ratio(hidden_fields(class), class.fields.len()))),
    metric("MOA", "aggregation", "The number of fields whose type, or element type, is a class of the program.",
        Own(|class, lookup| class.fields.iter().filter(|field| is_own_type(field.ty, lookup)).count() as f64)),
    metric("MFA", "functional abstraction", "The share of its methods and its superclasses' that are the superclasses'.",
        Related(|class| ratio(class.inherited_methods, class.inherited_methods + class.own_methods))),
    metric("CAM", "cohesion among methods", "How far the methods share parameter types, from 0 to 1.",
        Own(|class, _| cohesion_among_methods(class))),
    metric("IC", "inheritance coupling", "The number of superclasses whose methods depend on its own, or the reverse.",
        Related(|class| class.linked_superclasses as f64)),
    metric("CBM", "coupling between methods", "The number of links in which a superclass's method depends on one of its own, or the reverse.",
        Related(|class| class.links as f64)),
    metric("AMC", "average method size", "The mean estimate of a method's bytecode instructions.",
        Own(|class, _| ratio(instructions(class), class.methods.len()))),
];

pub fn features() -> impl Iterator<Item = Feature> {
    METRICS.iter().map(|metric| Feature::new(Family::Class, metric.id, metric.name, metric.meaning))
}

pub fn own(class: &EmittedClass<'_>, lookup: &Lookup<'_>) -> Box<[f64]> {
    let measure = |metric: &Metric| match metric.measure {
        Own(measure) => Some(measure(class, lookup)),
        Related(_) => None,
    };
    METRICS.iter().filter_map(measure).collect()
}

/// Every metric, given the values of [`own`].
pub fn all(own: &[f64], relations: &Relations) -> impl Iterator<Item = f64> {
    let mut own = own.iter().copied();
    METRICS.iter().filter_map(move |metric| match metric.measure {
        Own(_) => own.next(),
        Related(measure) => Some(measure(relations)),
    })
}

fn ratio(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

fn instructions(class: &EmittedClass<'_>) -> usize {
    class.methods.iter().map(|method| method.code.size as usize).sum()
}

fn hidden_fields(class: &EmittedClass<'_>) -> usize {
    class.fields.iter().filter(|field| field.modifiers.has(Modifiers::PRIVATE | Modifiers::PROTECTED)).count()
}

fn is_own_type(ty: Erased, lookup: &Lookup<'_>) -> bool {
    ty.sort == TypeKind::Class && lookup.is_project_class(ty.name)
}

fn response(class: &EmittedClass<'_>) -> usize {
    let own = class.methods.iter().map(|method| CallSite { class: class.info.name.id(), signature: method.signature });
    let called = class.methods.iter().flat_map(|method| method.code.calls.iter().copied());
    own.chain(called).collect::<FxHashSet<_>>().len()
}

fn lack_of_cohesion(class: &EmittedClass<'_>) -> usize {
    // For each field, a bit for each method that uses it, less the words that are 0: there may be thousands of both.
    let mut users: FxHashMap<Name, Vec<(usize, u64)>> = FxHashMap::default();
    let methods = class.methods.len();
    let mut partners = vec![0u64; methods.div_ceil(64)];
    let mut sharing = 0;
    for (index, method) in class.methods.iter().enumerate() {
        let earlier = || method.code.own_fields.iter().filter_map(|field| users.get(field)).flatten();
        earlier().for_each(|&(word, bits)| partners[word] |= bits);
        sharing += earlier().map(|&(word, _)| std::mem::take(&mut partners[word]).count_ones() as usize).sum::<usize>();
        for &field in &method.code.own_fields {
            let (words, bit) = (users.entry(field).or_default(), 1 << (index % 64));
            match words.last_mut() {
                Some((word, bits)) if *word == index / 64 => *bits |= bit,
                _ => words.push((index / 64, bit)),
            }
        }
    }
    (methods * methods.saturating_sub(1) / 2).saturating_sub(2 * sharing)
}

fn henderson_sellers(class: &EmittedClass<'_>) -> f64 {
    let (methods, fields) = (class.methods.len() as f64, class.fields.len() as f64);
    if methods < 2.0 || fields == 0.0 {
        return 2.0;
    }
    let declared: FxHashSet<Name> = class.fields.iter().map(|field| field.name).collect();
    let with_fields = class.methods.iter().map(|method| {
        (method, method.code.own_fields.iter().copied().filter(|field| declared.contains(field)).collect())
    });
    let with_fields: Vec<(_, FxHashSet<Name>)> = with_fields.collect();
    let by_signature: FxHashMap<u64, _> =
        with_fields.iter().rev().map(|(method, own)| (method.signature, own)).collect();
    let mut uses = 0;
    for (method, own) in &with_fields {
        let own_calls = method.code.calls.iter().filter(|call| call.class == class.info.name.id());
        let mut reached: Vec<_> = own_calls.filter_map(|call| by_signature.get(&call.signature).copied()).collect();
        reached.push(own);
        // Every method may call one that uses every field, so the largest set is counted without being read.
        reached.sort_by_key(|fields| fields.len());
        let largest = reached.pop().unwrap_or(own);
        let others: FxHashSet<_> = reached.into_iter().flat_map(|fields| fields.difference(largest)).collect();
        uses += largest.len() + others.len();
    }
    (methods - uses as f64 / fields) / (methods - 1.0)
}

fn cohesion_among_methods(class: &EmittedClass<'_>) -> f64 {
    let methods = class.methods.iter().filter(|method| method.name != KNOWN.class_initialiser);
    // `None` stands for `this`.
    let mut all: FxHashSet<Option<Erased>> = FxHashSet::default();
    let mut own = FxHashSet::default();
    let mut sizes = 0;
    for method in methods.clone() {
        own.extend(method.parameters.iter().copied().map(Some));
        own.extend((!method.modifiers.has(Modifiers::STATIC)).then_some(None));
        sizes += own.len();
        all.extend(own.drain());
    }
    ratio(sizes, methods.count() * all.len())
}
