//! What a generated test in the patched class's package may call.

use std::collections::BTreeSet;

use cafebabe::MethodAccessFlags;
use eapr_jvm::Project;

use super::drafts::TestClass;
use crate::calls::{Calls, MethodNumber};
use crate::change::Scope;
use crate::classes::{CONSTRUCTOR, Class, INITIALISER};

const CLASS: &str = "EaprGeneratedTest";
const MOST_ENTRIES: usize = 24;

pub struct Api<'a> {
    pub calls: &'a Calls<'a>,
    /// The nearest ways into the patched members. The nearer, the more often it is listed.
    pub entries: Vec<MethodNumber>,
    project: &'a Project,
    unsafe_methods: &'a BTreeSet<MethodNumber>,
    package: &'a str,
    uses_jupiter: bool,
}

/// A way to get an object.
#[derive(Clone, Copy)]
pub enum Factory<'a> {
    Call(MethodNumber),
    Field(&'a Class, &'a str),
}

impl<'a> Api<'a> {
    pub fn new(
        project: &'a Project,
        scope: &Scope,
        calls: &'a Calls<'a>,
        unsafe_methods: &'a BTreeSet<MethodNumber>,
    ) -> Self {
        let patched = calls.in_scope(scope);
        let package = patched.first().map_or("", |&method| calls.methods[method].0.package());
        let uses_jupiter = project.files.iter().any(|file| file.text.contains("org.junit.jupiter"));
        let mut api = Self { calls, entries: Vec::new(), project, unsafe_methods, package, uses_jupiter };
        let usable = |&(method, _): &(MethodNumber, usize)| api.can_call(method);
        let entries: Vec<_> = calls.leading_to(patched).into_iter().filter(usable).take(MOST_ENTRIES).collect();
        let weight = |distance: usize| (16usize >> (2 * (distance - entries[0].1)).min(4)).max(1);
        api.entries =
            entries.iter().flat_map(|&(method, distance)| std::iter::repeat_n(method, weight(distance))).collect();
        api
    }

    pub fn host(&self) -> TestClass {
        let package = self.package.replace('/', ".");
        let (declaration, class) = match &*package {
            "" => (String::new(), CLASS.to_owned()),
            _ => (format!("package {package};"), format!("{package}.{CLASS}")),
        };
        let parent = if self.uses_jupiter { "" } else { "extends junit.framework.TestCase" };
        let before = format!("{declaration} public class {CLASS} {parent} {{");
        TestClass { path: class.replace('.', "/") + ".java", class, before, after: "}".into() }
    }

    pub fn test_annotation(&self) -> &'static str {
        if self.uses_jupiter { "@org.junit.jupiter.api.Test " } else { "" }
    }

    /// The constructors, factories and constants that give a `class`.
    pub fn makers(&self, class: &str) -> Vec<Factory<'a>> {
        let mut makers = Vec::new();
        for heir in self.calls.descendants(class).iter().filter(|heir| self.can_name(heir)) {
            let makes = |&id: &MethodNumber| {
                let method = self.calls.methods[id].1;
                method.name == CONSTRUCTOR || method.is_static() && class_in(&method.returns) == Some(&heir.name)
            };
            makers.extend(self.calls.methods_of(heir).filter(makes).filter(|&id| self.can_call(id)).map(Factory::Call));
            makers.extend(heir.instances.iter().map(|field| Factory::Field(heir, field)));
        }
        makers
    }

    /// The instance methods that may change an object of `class`, as far as their types tell.
    pub fn changers(&self, class: &str) -> Vec<MethodNumber> {
        let ancestors =
            self.calls.classes.ancestors(class).into_iter().filter_map(|name| self.calls.classes.0.get(name));
        let may_change = |&id: &MethodNumber| {
            let method = self.calls.methods[id].1;
            method.is_virtual() && (method.returns == "V" || !method.parameters.is_empty()) && self.can_call(id)
        };
        ancestors.flat_map(|class| self.calls.methods_of(class)).filter(may_change).collect()
    }

    /// The type of a descriptor as source spells it, if a test may.
    pub fn spelt(&self, descriptor: &str) -> Option<String> {
        const PRIMITIVES: [(&str, &str); 8] = [
            ("Z", "boolean"),
            ("B", "byte"),
            ("C", "char"),
            ("S", "short"),
            ("I", "int"),
            ("J", "long"),
            ("F", "float"),
            ("D", "double"),
        ];
        if let Some(element) = descriptor.strip_prefix('[') {
            return Some(self.spelt(element)? + "[]");
        }
        let Some(name) = class_in(descriptor) else {
            return PRIMITIVES.iter().find(|(letter, _)| *letter == descriptor).map(|(_, name)| (*name).into());
        };
        let short = match name.rsplit_once('/') {
            Some((package, simple)) if package == self.package || package == "java/lang" => simple,
            _ => name,
        };
        self.calls.classes.0.get(name).is_none_or(|class| self.can_name(class)).then(|| short.replace(['/', '$'], "."))
    }

    fn can_name(&self, class: &Class) -> bool {
        class.stands_alone
            && !self.project.files[class.file].is_test
            && (class.is_public || class.package() == self.package)
    }

    fn can_call(&self, id: MethodNumber) -> bool {
        let (class, method) = self.calls.methods[id];
        self.can_name(class)
            && !method.flags.intersects(MethodAccessFlags::PRIVATE | MethodAccessFlags::SYNTHETIC)
            && (method.flags.contains(MethodAccessFlags::PUBLIC) || class.package() == self.package)
            && method.name != INITIALISER
            && !(method.name == CONSTRUCTOR && class.is_abstract)
            && !self.unsafe_methods.contains(&id)
            && method.parameters.iter().all(|parameter| self.spelt(parameter).is_some())
    }
}

/// `java/util/List` for `Ljava/util/List;`.
pub fn class_in(descriptor: &str) -> Option<&str> {
    descriptor.strip_prefix('L')?.strip_suffix(';')
}
