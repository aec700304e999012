//! A class file's signatures, generic ones included (JVM specification, 4.7.9.1).

use cafebabe::attributes::{AttributeData, AttributeInfo};
use cafebabe::{ParseOptions, parse_class_with_options};

use crate::name::{KNOWN, Name};
use crate::outline::{ClassSort, Modifiers, NamedClass};
use crate::types::{ClassInfo, Erased, FieldInfo, MethodInfo, Primitive, Type};

const PRIVATE_OR_SYNTHETIC: u16 = 0x1002;
const INTERFACE: u16 = 0x200;
const ENUM: u16 = 0x4000;
const MAX_TYPE_DEPTH: usize = 32;

pub fn read(bytes: &[u8]) -> Option<ClassInfo> {
    let file = parse_class_with_options(bytes, ParseOptions::default().parse_bytecode(false)).ok()?;
    let flags = file.access_flags.bits();
    let plain = |name: &str| Type::from(Erased::class(dotted(name)));
    let mut class = ClassInfo {
        name: dotted(&file.this_class),
        sort: match flags {
            _ if flags & INTERFACE != 0 => ClassSort::Interface,
            _ if flags & ENUM != 0 => ClassSort::Enum,
            _ => ClassSort::Class,
        },
        modifiers: Modifiers::from_class_file(flags).only(Modifiers::ACCESS | Modifiers::FINAL | Modifiers::ABSTRACT),
        is_inner: false,
        variables: Vec::new(),
        superclass: file.super_class.as_deref().map(plain),
        interfaces: file.interfaces.iter().map(|name| plain(name)).collect(),
        member_types: Vec::new(),
        fields: Vec::new(),
        methods: Vec::new(),
        fields_by_name: Default::default(),
        methods_by_name: Default::default(),
    };

    let mut scope = Vec::new();
    if let Some(rest) = generic(&file.attributes) {
        let mut reader = SignatureReader { rest, scope };
        class.variables = reader.variables()?;
        class.superclass = Some(reader.ty(0)?);
        class.interfaces = std::iter::from_fn(|| reader.ty(0)).collect();
        scope = reader.scope;
    }
    for attribute in &file.attributes {
        let AttributeData::InnerClasses(nested) = &attribute.data else { continue };
        for entry in nested {
            if let (Some(outer), Some(simple)) = (&entry.outer_class_info, &entry.inner_name) {
                let modifiers = Modifiers::from_class_file(entry.access_flags.bits());
                class.is_inner |= *entry.inner_class_info == *file.this_class && !modifiers.has(Modifiers::STATIC);
                if **outer == *file.this_class && modifiers.has(Modifiers::PUBLIC | Modifiers::PROTECTED) {
                    class
                        .member_types
                        .push(NamedClass { simple: Name::new(simple), binary: dotted(&entry.inner_class_info) });
                }
            }
        }
    }
    for field in file.fields.iter().filter(|field| field.access_flags.bits() & PRIVATE_OR_SYNTHETIC == 0) {
        let mut modifiers = Modifiers::from_class_file(field.access_flags.bits());
        if field.attributes.iter().any(|attribute| matches!(attribute.data, AttributeData::ConstantValue(_))) {
            modifiers |= Modifiers::CONSTANT;
        }
        let descriptor = field.descriptor.to_string();
        let ty =
            SignatureReader { rest: generic(&field.attributes).unwrap_or(&descriptor), scope: scope.clone() }.ty(0)?;
        class.fields.push(FieldInfo { name: Name::new(&field.name), modifiers, ty });
    }
    for method in file.methods.iter().filter(|method| method.access_flags.bits() & PRIVATE_OR_SYNTHETIC == 0) {
        class.methods.push(read_method(method, class.is_inner, scope.clone())?);
    }
    Some(class)
}

fn read_method(method: &cafebabe::MethodInfo<'_>, is_inner: bool, scope: Vec<(Name, Erased)>) -> Option<MethodInfo> {
    let name = Name::new(&method.name);
    let descriptor = method.descriptor.to_string();
    let generic = generic(&method.attributes);
    let mut reader = SignatureReader { rest: generic.unwrap_or(&descriptor), scope };
    let variables = reader.variables()?;
    reader.eat('(').then_some(())?;
    let mut parameters = Vec::new();
    while !reader.eat(')') {
        parameters.push(reader.ty(0)?);
    }
    if is_inner && name == KNOWN.constructor && generic.is_none() && !parameters.is_empty() {
        parameters.remove(0);
    }
    let modifiers = Modifiers::from_class_file(method.access_flags.bits());
    // Only what a project's own methods throw is ever measured.
    Some(MethodInfo { name, modifiers, variables, parameters, result: reader.ty(0)?, throws: Vec::new() })
}

fn generic<'a>(attributes: &'a [AttributeInfo<'_>]) -> Option<&'a str> {
    attributes.iter().find_map(|attribute| match &attribute.data {
        AttributeData::Signature(signature) => Some(&**signature),
        _ => None,
    })
}

fn dotted(internal_name: &str) -> Name {
    Name::new(&internal_name.replace('/', "."))
}

struct SignatureReader<'a> {
    rest: &'a str,
    /// The type variables so far, with their erasures.
    scope: Vec<(Name, Erased)>,
}

impl<'a> SignatureReader<'a> {
    fn eat(&mut self, expected: char) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, stops: &[char]) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at(self.rest.find(stops)?);
        self.rest = rest;
        Some(taken)
    }

    fn variables(&mut self) -> Option<Vec<Name>> {
        let mut names = Vec::new();
        if self.eat('<') {
            while !self.eat('>') {
                let name = Name::new(self.until(&[':'])?);
                self.rest = self.rest.trim_start_matches(':');
                let erasure = self.ty(0)?.erased;
                while self.eat(':') {
                    self.ty(0)?;
                }
                self.scope.push((name, erasure));
                names.push(name);
            }
        }
        Some(names)
    }

    fn ty(&mut self, depth: usize) -> Option<Type> {
        let letter = self.rest.chars().next().filter(|_| depth < MAX_TYPE_DEPTH)?;
        self.eat(letter);
        Some(match letter {
            'Z' => Primitive::Boolean.into(),
            'B' => Primitive::Byte.into(),
            'S' => Primitive::Short.into(),
            'C' => Primitive::Char.into(),
            'I' => Primitive::Int.into(),
            'J' => Primitive::Long.into(),
            'F' => Primitive::Float.into(),
            'D' => Primitive::Double.into(),
            'V' => Erased::void().into(),
            '*' => Type::unknown(),
            '+' | '-' => self.ty(depth + 1)?,
            '[' => self.ty(depth + 1).map(|ty| ty.clone().with_dimensions(ty.erased.dimensions + 1))?,
            'T' => {
                let name = Name::new(self.until(&[';'])?);
                self.eat(';');
                let declared = self.scope.iter().rev().find(|variable| variable.0 == name);
                Type::new(declared.map_or_else(Erased::object, |variable| variable.1), Some(name), Vec::new())
            }
            'L' => self.class(depth)?,
            _ => return None,
        })
    }

    fn class(&mut self, depth: usize) -> Option<Type> {
        let mut name = String::new();
        loop {
            name += self.until(&['<', '.', ';'])?;
            let mut arguments = Vec::new();
            if self.eat('<') {
                while !self.eat('>') {
                    arguments.push(self.ty(depth + 1)?);
                }
            }
            if self.eat(';') {
                return Some(Type::new(Erased::class(dotted(&name)), None, arguments));
            }
            self.eat('.').then(|| name.push('$'))?;
        }
    }
}
