//! Fields and methods: which could stand for one another, and which one a call reaches.

use eapr_java::{ClassInfo, Erased, Kind, Meaning, MethodInfo, Modifiers, Name, NodeId, Primitive, TypeKind};

use super::unit::ResolvedUnit;

/// Outside the project, only these packages' methods are tried: a search must never turn `exists` into `delete`.
const HARMLESS_PACKAGES: [&str; 4] = ["java.lang", "java.math", "java.time", "java.util"];
const NOT_HARMLESS: [&str; 7] = ["Object", "Process", "ProcessBuilder", "ProcessHandle", "Runtime", "System", "Thread"];

impl<'a> ResolvedUnit<'a> {
    /// The signature of the method that `node` declares.
    pub fn declared(&self, node: NodeId) -> Option<&'a MethodInfo> {
        let Kind::Method(index) = self.syntax[node].kind else { return None };
        self.resolved.classes[self.syntax.class_around(node)?.1].methods.get(index as usize)
    }

    /// The class through which a call reaches its method.
    pub fn owner_of(&self, call: NodeId) -> Option<Name> {
        match self.resolved.meaning(call) {
            Meaning::Method { qualifier, .. } => Some(qualifier),
            _ => None,
        }
    }

    /// The declaration, in this file, of the only method that a call can reach.
    pub fn sole_callee(&self, call: NodeId) -> Option<NodeId> {
        let Meaning::Method { method, .. } = self.resolved.meaning(call) else { return None };
        let is_it = |&node: &NodeId| {
            self.syntax[node].name == method.name
                && self.declared(node).is_some_and(|declared| std::ptr::eq(declared, method))
        };
        let has_body = |&node: &NodeId| self.syntax.children(node).any(|part| self.syntax[part].kind == Kind::Block);
        let is_fixed = method.modifiers.has(Modifiers::STATIC | Modifiers::PRIVATE | Modifiers::FINAL);
        self.syntax.all().filter(|_| is_fixed).find(is_it).filter(has_body)
    }

    /// The other fields or methods of the same class that have the type of the one that `node` uses.
    pub fn members_like(&self, node: NodeId) -> Vec<Name> {
        let mut names = Vec::new();
        match self.resolved.meaning(node) {
            Meaning::Field { qualifier, field } => {
                for owner in self.lineage(qualifier) {
                    let alike = owner.fields.iter().filter(|other| {
                        other.ty.erased == field.ty.erased && self.can_use(owner, other.modifiers, field.modifiers)
                    });
                    names.extend(alike.map(|other| other.name));
                }
            }
            Meaning::Method { qualifier, method } => {
                let is_discarded = self.syntax[self.syntax[node].parent].kind == Kind::Evaluate;
                let is_alike = |other: &MethodInfo| {
                    !other.is_constructor()
                        && other.erased_parameters().eq(method.erased_parameters())
                        && (is_discarded || other.result.erased == method.result.erased)
                };
                for owner in self.lineage(qualifier) {
                    let alike = owner
                        .methods
                        .iter()
                        .filter(|other| is_alike(other) && self.can_use(owner, other.modifiers, method.modifiers));
                    names.extend(alike.map(|other| other.name));
                }
            }
            _ => {}
        }
        names.retain(|&name| name != self.syntax[node].name);
        names.sort_by_cached_key(|name| (strsim::levenshtein(name, &self.syntax[node].name), name.as_str()));
        names.dedup();
        names
    }

    /// The other methods or constructors that have the name of `method`, which was found through `class`.
    pub fn overloads(&self, class: Name, method: &MethodInfo) -> Vec<&'a MethodInfo> {
        let owners = self.lineage(class).into_iter().filter(|owner| !method.is_constructor() || owner.name == class);
        let usable = |owner: &'a ClassInfo| {
            owner.methods_named(method.name).filter(move |other| self.can_use(owner, other.modifiers, method.modifiers))
        };
        owners.flat_map(usable).filter(|other| other.parameters.len() != method.parameters.len()).collect()
    }

    /// The methods of a type that answer yes or no about it, such as `isEmpty`.
    pub fn queries_of(&self, ty: Erased) -> Vec<Name> {
        self.getters_of(ty, Primitive::Boolean, |name| name.starts_with("is") || name.starts_with("has"))
    }

    /// Those that say how large it is.
    pub fn measures_of(&self, ty: Erased) -> Vec<Name> {
        self.getters_of(ty, Primitive::Int, |name| name == "size" || name == "length")
    }

    fn getters_of(&self, ty: Erased, result: Primitive, is_named: fn(&str) -> bool) -> Vec<Name> {
        let is_query = |method: &&MethodInfo| {
            is_named(&method.name) && method.parameters.is_empty() && method.result.erased.primitive() == Some(result)
        };
        let owners = if ty.sort == TypeKind::Class && ty.dimensions == 0 { self.lineage(ty.name) } else { Vec::new() };
        let usable = |owner: &'a ClassInfo| {
            owner
                .methods
                .iter()
                .filter(is_query)
                .filter(move |method| self.can_use(owner, method.modifiers, Modifiers::NONE))
        };
        let mut names: Vec<_> = owners.into_iter().flat_map(usable).map(|method| method.name).collect();
        names.sort_by_key(|name| name.as_str());
        names.dedup();
        names
    }

    fn lineage(&self, class: Name) -> Vec<&'a ClassInfo> {
        let is_harmless = |name: Name| {
            let (package, simple) = name.rsplit_once('.').unwrap_or_default();
            self.lookup.is_project_class(name)
                || (HARMLESS_PACKAGES.contains(&package) && !NOT_HARMLESS.contains(&simple))
        };
        self.lookup
            .ancestors(class)
            .iter()
            .filter_map(|ancestor| ancestor.info)
            .filter(|info| is_harmless(info.name))
            .collect()
    }

    /// Whether this file can use a member of `owner` where it used one with the modifiers `old`.
    fn can_use(&self, owner: &ClassInfo, new: Modifiers, old: Modifiers) -> bool {
        let is_visible = match self.lookup.is_project_class(owner.name) {
            true => !new.has(Modifiers::PRIVATE) || self.resolved.classes.iter().any(|class| class.name == owner.name),
            false => new.has(Modifiers::PUBLIC),
        };
        is_visible && (new.has(Modifiers::STATIC) || !old.has(Modifiers::STATIC))
    }
}
