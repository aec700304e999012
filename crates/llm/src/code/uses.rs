//! What each method of a file reads, calls and names, as the resolver sees it.

use eapr_java::{Codebase, Lookup, Meaning, MethodInfo, Name, TypeKind};
use rustc_hash::FxHashMap;

use super::summary::{MethodId, Summary};

/// Each list is in order of first use.
#[derive(Default)]
pub struct Uses {
    /// A file, and an index into its summary's fields.
    pub fields: Vec<(usize, usize)>,
    pub callees: Vec<MethodId>,
    /// A library's class, and an index into its methods.
    pub library_calls: Vec<(Name, usize)>,
    pub types: Vec<Name>,
}

#[derive(Clone, Copy)]
enum Callee {
    Project(MethodId),
    Library(Name, usize),
}

pub fn uses_in(code: &Codebase, summaries: &[Summary], file: usize) -> Vec<Uses> {
    let Ok((resolved, lookup)) = code.resolve(file);
    let mut callees: FxHashMap<*const MethodInfo, Option<Callee>> = FxHashMap::default();
    let mut all = Vec::new();
    for method in &summaries[file].methods {
        let mut uses = Uses::default();
        for node in resolved.syntax.subtree(method.node) {
            if resolved.ty(node).sort == TypeKind::Class {
                add(&mut uses.types, resolved.ty(node).name);
            }
            match resolved.meaning(node) {
                Meaning::Field { qualifier, field } => {
                    let found = field_in_project(code, summaries, &lookup, qualifier, field.name);
                    found.into_iter().for_each(|field| add(&mut uses.fields, field));
                }
                Meaning::Method { qualifier, method } => {
                    match *callees.entry(method).or_insert_with(|| callee(code, summaries, &lookup, qualifier, method))
                    {
                        Some(Callee::Project(callee)) => add(&mut uses.callees, callee),
                        Some(Callee::Library(class, at)) => add(&mut uses.library_calls, (class, at)),
                        None => {}
                    }
                }
                _ => {}
            }
        }
        all.push(uses);
    }
    all
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

fn field_in_project(
    code: &Codebase,
    summaries: &[Summary],
    lookup: &Lookup,
    qualifier: Name,
    name: Name,
) -> Option<(usize, usize)> {
    let (file, class) = code.symbols.place_of(lookup.field(qualifier, name)?.0.name)?;
    let fields = &summaries[file].fields;
    Some((file, fields.iter().position(|field| field.class == class && field.name == name)?))
}

/// `None` for a member that the language supplies, which has no text.
fn callee(
    code: &Codebase,
    summaries: &[Summary],
    lookup: &Lookup,
    qualifier: Name,
    method: &MethodInfo,
) -> Option<Callee> {
    let ancestors = lookup.ancestors(qualifier);
    let mut owners = ancestors.iter().filter_map(|ancestor| ancestor.info);
    let (owner, at) =
        owners.find_map(|owner| Some((owner.name, owner.methods.iter().position(|own| std::ptr::eq(own, method))?)))?;
    let Some((file, class)) = code.symbols.place_of(owner) else { return Some(Callee::Library(owner, at)) };
    let methods = &summaries[file].methods;
    let method = methods.iter().position(|method| method.class == class && method.index == at)?;
    Some(Callee::Project(MethodId { file, method }))
}
