//! What a class's metrics owe to other classes: who extends it, who uses it, and how it is tied to its superclasses.

use eapr_java::{ClassSummary, EmittedClass, KNOWN, Lookup, Modifiers, Name, Routine};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// The packages that ckjm leaves out of coupling.
const JDK_PACKAGES: [&str; 5] = ["java.", "javax.", "org.omg.", "org.w3c.dom.", "org.xml.sax."];

/// One class's ends of its relations. Classes, methods and fields are the ids of their names.
#[derive(Debug, Serialize, Deserialize)]
pub struct Couplings {
    /// Nearest first.
    superclasses: Box<[u64]>,
    /// Sorted.
    uses: Box<[u64]>,
    /// The public and protected methods of superclasses from libraries.
    library_methods: usize,
    /// Each field that a method reads, with that method. Sorted.
    reads: Box<[(u64, u64)]>,
    /// Likewise for writes, of fields that the class does not declare.
    foreign_writes: Box<[(u64, u64)]>,
    overrides_hash_code: bool,
}

#[derive(Clone, Copy)]
pub struct CoupledClass<'a> {
    pub summary: &'a ClassSummary,
    pub ties: &'a Couplings,
}

#[derive(Clone, Default)]
pub struct Relations {
    pub children: usize,
    pub uses: usize,
    pub users: usize,
    /// The classes that it uses and that use it.
    pub mutual: usize,
    pub own_methods: usize,
    pub inherited_methods: usize,
    pub links: usize,
    pub linked_superclasses: usize,
}

impl Couplings {
    pub fn of(class: &EmittedClass<'_>, lookup: &Lookup<'_>) -> Self {
        let superclasses = lookup.superclasses(class.info);
        let libraries = superclasses.iter().filter(|ty| ty.name != KNOWN.object && !lookup.is_project_class(ty.name));
        let library_methods =
            (libraries.filter_map(|ty| lookup.class(ty.name)).flat_map(|info| &info.methods)).filter(|method| {
                !method.is_constructor() && method.modifiers.has(Modifiers::PUBLIC | Modifiers::PROTECTED)
            });
        let counts = |name: &&Name| **name != class.info.name && !JDK_PACKAGES.iter().any(|jdk| name.starts_with(jdk));
        let declared: FxHashSet<Name> = class.fields.iter().map(|field| field.name).collect();
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for method in &class.methods {
            let tie = |field: &Name| (field.id(), method.name.id());
            reads.extend(method.code.reads.iter().map(tie));
            writes.extend(method.code.writes.iter().filter(|field| !declared.contains(field)).map(tie));
        }
        Self {
            library_methods: library_methods.count(),
            superclasses: superclasses.iter().map(|ty| ty.name.id()).collect(),
            uses: sorted(class.uses.iter().filter(counts).map(|name| name.id()).collect()),
            reads: sorted(reads),
            foreign_writes: sorted(writes),
            overrides_hash_code: class
                .methods
                .iter()
                .any(|method| &*method.name == "hashCode" && method.parameters.is_empty()),
        }
    }

    pub fn weight(&self) -> usize {
        size_of_val(&*self.superclasses) + size_of_val(&*self.uses) + size_of_val(&*self.reads)
    }
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Box<[T]> {
    items.sort_unstable();
    items.dedup();
    items.into()
}

pub fn relate(classes: &[CoupledClass]) -> Vec<Relations> {
    let by_name: FxHashMap<u64, usize> =
        classes.iter().enumerate().map(|(index, class)| (class.summary.name.id(), index)).collect();
    let mut all = vec![Relations::default(); classes.len()];
    for (index, class) in classes.iter().enumerate() {
        all[index].uses = class.ties.uses.len();
        all[index].own_methods = class.summary.routines.iter().filter(|routine| !routine.is_initialiser()).count();
        if let Some(&parent) = class.ties.superclasses.first().and_then(|parent| by_name.get(parent)) {
            all[parent].children += 1;
        }
        for &used in class.ties.uses.iter().filter_map(|used| by_name.get(used)) {
            all[used].users += 1;
            all[used].mutual += usize::from(classes[used].ties.uses.binary_search(&class.summary.name.id()).is_ok());
        }
    }
    for (index, class) in classes.iter().enumerate() {
        let parents: Vec<usize> =
            class.ties.superclasses.iter().filter_map(|parent| by_name.get(parent).copied()).collect();
        all[index].inherited_methods =
            class.ties.library_methods + parents.iter().map(|&parent| all[parent].own_methods).sum::<usize>();
        let links = links(class, &parents.iter().map(|&parent| classes[parent]).collect::<Vec<_>>());
        let with_object = usize::from(class.ties.overrides_hash_code);
        all[index].links = links.len() + with_object;
        all[index].linked_superclasses = links.chunk_by(|a, b| a.0 == b.0).count() + with_object;
    }
    all
}

/// The distinct triples of a superclass's height, one of its methods, and a method of `class` that is tied to that one.
fn links(class: &CoupledClass, parents: &[CoupledClass]) -> Box<[(usize, u64, u64)]> {
    if parents.is_empty() {
        return Box::default();
    }
    let own: FxHashMap<u64, u64> = methods(class).map(|routine| (routine.signature, routine.name)).collect();
    let mut inherited: FxHashMap<u64, (usize, &Routine)> = FxHashMap::default();
    let mut inherited_names = FxHashSet::default();
    let mut links = Vec::new();
    for (height, parent) in parents.iter().enumerate() {
        // The superclass reads a field that the class writes.
        for &(field, writer) in &class.ties.foreign_writes {
            let reads = &parent.ties.reads[parent.ties.reads.partition_point(|read| read.0 < field)..];
            links.extend(reads.iter().take_while(|read| read.0 == field).map(|read| (height, read.1, writer)));
        }
        // The superclass calls a method that the class redefines.
        for routine in &parent.summary.routines {
            let on_superclass = routine.calls.iter().filter(|call| class.ties.superclasses.contains(&call.class));
            links.extend(on_superclass.filter_map(|call| Some((height, routine.name, *own.get(&call.signature)?))));
        }
        for routine in methods(parent) {
            inherited.entry(routine.signature).or_insert((height, routine));
            inherited_names.insert(routine.name);
        }
    }
    // A method that the class redefines passes arguments to one that it inherits.
    for routine in methods(class).filter(|routine| inherited_names.contains(&routine.name)) {
        let callees = routine.calls.iter().filter(|call| !own.contains_key(&call.signature));
        let callees =
            callees.filter_map(|call| inherited.get(&call.signature)).filter(|(_, callee)| callee.has_parameters);
        links.extend(callees.map(|&(height, callee)| (height, callee.name, routine.name)));
    }
    sorted(links)
}

fn methods<'a>(class: &CoupledClass<'a>) -> impl Iterator<Item = &'a Routine> {
    class.summary.routines.iter().filter(|routine| !routine.is_initialiser())
}
