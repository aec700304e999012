//! A project's compiled classes, as far as choosing and generating tests needs them.

use std::collections::{BTreeMap, BTreeSet};

use cafebabe::attributes::{AttributeData, BootstrapMethodEntry, InnerClassAccessFlags};
use cafebabe::bytecode::Opcode;
use cafebabe::constant_pool::{BootstrapArgument, ConstantPoolItem, NameAndType};
use cafebabe::{ClassAccessFlags, ClassFile, FieldAccessFlags, MethodAccessFlags, MethodInfo};
use eapr_jvm::{Build, Project};

pub const CONSTRUCTOR: &str = "<init>";
pub const INITIALISER: &str = "<clinit>";

/// By internal name, such as `java/util/Map$Entry`.
pub struct Classes(pub BTreeMap<String, Class>);

pub struct Class {
    pub name: String,
    /// An index into the project's files.
    pub file: usize,
    pub parents: Vec<String>,
    /// Every class that its code names.
    pub mentions: Vec<String>,
    pub is_public: bool,
    pub is_abstract: bool,
    /// Source can name it and make one with no enclosing instance.
    pub stands_alone: bool,
    pub methods: Vec<Method>,
    /// The public static fields of its own type, such as an enum's constants.
    pub instances: Vec<String>,
}

pub struct Method {
    pub name: String,
    pub descriptor: String,
    /// Descriptors, such as `[I`.
    pub parameters: Vec<String>,
    pub returns: String,
    /// The descriptor with type arguments, or nothing.
    pub signature: String,
    pub flags: MethodAccessFlags,
    pub lines: Vec<u32>,
    pub calls: Vec<Invocation>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Invocation {
    pub owner: String,
    pub name: String,
    pub descriptor: String,
}

impl Classes {
    /// A class file that cannot be read is left out, like a library's.
    pub fn of(project: &Project) -> Self {
        let folder = project.classes_folder();
        let read = |entry: walkdir::DirEntry| {
            let bytes = entry
                .path()
                .extension()
                .filter(|end| *end == "class")
                .and_then(|_| std::fs::read(entry.path()).ok())?;
            let parsed = cafebabe::parse_class(&bytes).ok()?;
            let class = Class::new(&parsed, project.file_of(&parsed.this_class.replace('/', "."))?);
            Some((class.name.clone(), class))
        };
        Self(walkdir::WalkDir::new(folder).into_iter().flatten().filter_map(read).collect())
    }

    /// `name` and its supertypes, as far as the project's classes name them.
    pub fn ancestors<'a>(&'a self, name: &'a str) -> BTreeSet<&'a str> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(name) = pending.pop() {
            if found.insert(name) {
                pending.extend(self.0.get(name).iter().flat_map(|class| &class.parents).map(String::as_str));
            }
        }
        found
    }
}

impl Class {
    fn new<'a>(parsed: &'a ClassFile<'a>, file: usize) -> Self {
        let name = parsed.this_class.to_string();
        let (mut bootstraps, mut stands_alone) = (&[][..], true);
        for attribute in &parsed.attributes {
            match &attribute.data {
                AttributeData::BootstrapMethods(entries) => bootstraps = entries,
                AttributeData::InnerClasses(entries) => {
                    stands_alone = entries.iter().filter(|entry| entry.inner_class_info == name).all(|entry| {
                        entry.outer_class_info.is_some()
                            && entry.access_flags.contains(InnerClassAccessFlags::STATIC)
                            && !entry.access_flags.contains(InnerClassAccessFlags::PRIVATE)
                    });
                }
                _ => {}
            }
        }
        let mentioned =
            |item| if let ConstantPoolItem::ClassInfo(name) = item { Some(name.into_owned()) } else { None };
        let instances = parsed.fields.iter().filter(|field| {
            field.access_flags.contains(FieldAccessFlags::PUBLIC | FieldAccessFlags::STATIC)
                && field.descriptor.to_string() == format!("L{name};")
        });
        Self {
            file,
            parents: parsed.super_class.iter().chain(&parsed.interfaces).map(ToString::to_string).collect(),
            mentions: parsed.constantpool_iter().filter_map(mentioned).collect(),
            is_public: parsed.access_flags.contains(ClassAccessFlags::PUBLIC),
            is_abstract: parsed.access_flags.contains(ClassAccessFlags::ABSTRACT),
            stands_alone,
            methods: parsed.methods.iter().map(|method| Method::new(method, bootstraps)).collect(),
            instances: instances.map(|field| field.name.to_string()).collect(),
            name,
        }
    }

    pub fn package(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(package, _)| package)
    }
}

impl Method {
    fn new(parsed: &MethodInfo, bootstraps: &[BootstrapMethodEntry]) -> Self {
        let (mut signature, mut lines, mut calls) = (String::new(), Vec::new(), Vec::new());
        for attribute in &parsed.attributes {
            match &attribute.data {
                AttributeData::Signature(text) => signature = text.to_string(),
                AttributeData::Code(code) => {
                    for attribute in &code.attributes {
                        if let AttributeData::LineNumberTable(table) = &attribute.data {
                            lines.extend(table.iter().map(|entry| u32::from(entry.line_number)));
                        }
                    }
                    let opcodes = code.bytecode.iter().flat_map(|bytecode| &bytecode.opcodes);
                    calls.extend(opcodes.filter_map(|(_, opcode)| Invocation::of(opcode, bootstraps)));
                }
                _ => {}
            }
        }
        calls.sort_unstable();
        calls.dedup();
        Self {
            name: parsed.name.to_string(),
            descriptor: parsed.descriptor.to_string(),
            parameters: parsed.descriptor.parameters.iter().map(ToString::to_string).collect(),
            returns: parsed.descriptor.return_type.to_string(),
            signature,
            flags: parsed.access_flags,
            lines,
            calls,
        }
    }

    pub fn is_static(&self) -> bool {
        self.flags.contains(MethodAccessFlags::STATIC)
    }

    pub fn is_virtual(&self) -> bool {
        !self.flags.intersects(MethodAccessFlags::STATIC | MethodAccessFlags::PRIVATE) && self.name != CONSTRUCTOR
    }
}

impl Invocation {
    /// Making a lambda counts as calling it, and reading a static field as calling its class's initialiser.
    fn of(opcode: &Opcode, bootstraps: &[BootstrapMethodEntry]) -> Option<Self> {
        let new = |owner: &str, member: &NameAndType| Self {
            owner: owner.into(),
            name: member.name.to_string(),
            descriptor: member.descriptor.to_string(),
        };
        match opcode {
            Opcode::Invokevirtual(member)
            | Opcode::Invokespecial(member)
            | Opcode::Invokestatic(member)
            | Opcode::Invokeinterface(member, _) => Some(new(&member.class_name, &member.name_and_type)),
            Opcode::Getstatic(field) => {
                Some(Self { owner: field.class_name.to_string(), name: INITIALISER.into(), descriptor: "()V".into() })
            }
            Opcode::Invokedynamic(site) => {
                bootstraps.get(usize::from(site.attr_index))?.arguments.iter().find_map(|argument| match argument {
                    BootstrapArgument::MethodHandle(handle) => Some(new(&handle.class_name, &handle.member_ref)),
                    _ => None,
                })
            }
            _ => None,
        }
    }
}

/// Whether other classes' code may be stale under `build`: a member that they may use has gone, or a constant has changed.
pub fn changes_an_interface(build: &Build, project: &Project) -> bool {
    build.classes.iter().any(|(name, new)| {
        let Ok(old) = std::fs::read(project.classes_folder().join(name.replace('.', "/") + ".class")) else {
            return false;
        };
        interface(&old).zip(interface(new)).is_none_or(|(old, new)| !old.is_subset(&new))
    })
}

fn interface(bytes: &[u8]) -> Option<BTreeSet<String>> {
    let class = cafebabe::parse_class(bytes).ok()?;
    let fields = class
        .fields
        .iter()
        .filter(|field| !field.access_flags.intersects(FieldAccessFlags::PRIVATE | FieldAccessFlags::SYNTHETIC));
    let methods = class
        .methods
        .iter()
        .filter(|method| !method.access_flags.intersects(MethodAccessFlags::PRIVATE | MethodAccessFlags::SYNTHETIC));
    let fields = fields.map(|field| format!("{field:?}"));
    Some(
        fields
            .chain(methods.map(|method| format!("{:?} {}{}", method.access_flags, method.name, method.descriptor)))
            .collect(),
    )
}
