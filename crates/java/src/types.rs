//! Resolved types and signatures. They name classes and point to none, so they mean the same in every program.

use std::fmt;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::by_name::ByName;
use super::name::{KNOWN, Name, mix};
use super::outline::{ClassSort, Modifiers, NamedClass};

/// A type with no type arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Erased {
    /// Of the element, for an array. A class has its binary name, and an unresolved one its name as imported or written.
    pub name: Name,
    pub sort: TypeKind,
    pub dimensions: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TypeKind {
    Primitive(Primitive),
    Class,
    /// A class that is named but declared nowhere in sight.
    Unresolved,
    Void,
    Null,
    Unknown,
}

/// In the order of widening.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Primitive {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

/// Each primitive with its keyword and its box.
static PRIMITIVES: LazyLock<[(Primitive, Name, Name); 8]> = LazyLock::new(|| {
    [
        (Primitive::Boolean, "boolean", "java.lang.Boolean"),
        (Primitive::Byte, "byte", "java.lang.Byte"),
        (Primitive::Short, "short", "java.lang.Short"),
        (Primitive::Char, "char", "java.lang.Character"),
        (Primitive::Int, "int", "java.lang.Integer"),
        (Primitive::Long, "long", "java.lang.Long"),
        (Primitive::Float, "float", "java.lang.Float"),
        (Primitive::Double, "double", "java.lang.Double"),
    ]
    .map(|(primitive, keyword, boxed)| (primitive, Name::new(keyword), Name::new(boxed)))
});

impl Primitive {
    pub fn erased(self) -> Erased {
        Erased::new(PRIMITIVES[self as usize].1, TypeKind::Primitive(self))
    }

    pub fn boxed(self) -> Erased {
        Erased::class(PRIMITIVES[self as usize].2)
    }

    pub fn widens_to(self, other: Self) -> bool {
        self == other || (self < other && self != Self::Boolean && other != Self::Char)
    }
}

impl Erased {
    pub fn new(name: Name, sort: TypeKind) -> Self {
        Self { name, sort, dimensions: 0 }
    }

    pub fn class(name: Name) -> Self {
        Self::new(name, TypeKind::Class)
    }

    pub fn object() -> Self {
        Self::class(KNOWN.object)
    }

    pub fn unknown() -> Self {
        Self::new(KNOWN.wildcard, TypeKind::Unknown)
    }

    pub fn void() -> Self {
        Self::new(KNOWN.void, TypeKind::Void)
    }

    /// The type that a keyword names.
    pub fn keyword(name: Name) -> Option<Self> {
        let primitive = PRIMITIVES.iter().find(|entry| entry.1 == name);
        primitive.map(|entry| entry.0.erased()).or_else(|| (name == KNOWN.void).then(Self::void))
    }

    pub fn with_dimensions(self, dimensions: u8) -> Self {
        Self { dimensions, ..self }
    }

    pub fn primitive(self) -> Option<Primitive> {
        match self.sort {
            TypeKind::Primitive(primitive) if self.dimensions == 0 => Some(primitive),
            _ => None,
        }
    }

    /// The primitive that it is or boxes.
    pub fn unboxed(self) -> Option<Primitive> {
        let boxed = || PRIMITIVES.iter().find(|entry| self.is(entry.2)).map(|entry| entry.0);
        self.primitive().or_else(boxed)
    }

    pub fn is(self, class: Name) -> bool {
        self.name == class && self.dimensions == 0
    }

    /// Whether it, or its element, is a class, resolved or not.
    pub fn names_class(self) -> bool {
        matches!(self.sort, TypeKind::Class | TypeKind::Unresolved)
    }

    pub fn is_reference(self) -> bool {
        self.names_class() || self.dimensions > 0
    }

    pub fn is_unknown(self) -> bool {
        self.sort == TypeKind::Unknown
    }

    pub fn id(self) -> u64 {
        self.name.id().wrapping_add(self.dimensions.into())
    }
}

impl fmt::Display for Erased {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, "[]".repeat(self.dimensions.into()))
    }
}

/// A generic type: its erasure, and what inference needs beyond that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Type {
    pub erased: Erased,
    /// The type variable that it, or its element, is.
    pub variable: Option<Name>,
    /// A class's type arguments, or a variable's bounds.
    arguments: Option<Arc<Vec<Type>>>,
}

impl Type {
    pub fn new(erased: Erased, variable: Option<Name>, arguments: Vec<Self>) -> Self {
        Self { erased, variable, arguments: (!arguments.is_empty()).then(|| Arc::new(arguments)) }
    }

    pub fn unknown() -> Self {
        Erased::unknown().into()
    }

    pub fn arguments(&self) -> &[Self] {
        self.arguments.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn with_dimensions(mut self, dimensions: u8) -> Self {
        self.erased.dimensions = dimensions;
        self
    }

    pub fn element(&self) -> Option<Self> {
        Some(self.clone().with_dimensions(self.erased.dimensions.checked_sub(1)?))
    }

    pub fn boxed(self) -> Self {
        self.erased.primitive().map_or(self, |primitive| primitive.boxed().into())
    }

    /// Replaces the variables that have a binding, and leaves the others. One bound to the unknown type, as in a raw
    /// type or by `?`, becomes its erasure.
    pub fn substitute(&self, bindings: &[(Name, Self)]) -> Self {
        match self.variable {
            Some(variable) => match bindings.iter().find(|binding| binding.0 == variable) {
                Some((_, bound)) if bound.erased.is_unknown() && bound.variable.is_none() => self.erased.into(),
                Some((_, bound)) => {
                    bound.clone().with_dimensions(bound.erased.dimensions.saturating_add(self.erased.dimensions))
                }
                None => self.clone(),
            },
            None if bindings.is_empty() || self.arguments.is_none() => self.clone(),
            None => Self::new(self.erased, None, self.arguments().iter().map(|ty| ty.substitute(bindings)).collect()),
        }
    }

    fn fold_into(&self, hash: u64) -> u64 {
        let hash = mix(mix(hash, self.erased.id()), self.variable.map_or(0, Name::id));
        let hash =
            mix(hash, (self.arguments().len() as u64) << 1 | u64::from(self.erased.sort == TypeKind::Unresolved));
        self.arguments().iter().fold(hash, |hash, argument| argument.fold_into(hash))
    }
}

impl From<Erased> for Type {
    fn from(erased: Erased) -> Self {
        Self { erased, variable: None, arguments: None }
    }
}

impl From<Primitive> for Type {
    fn from(primitive: Primitive) -> Self {
        primitive.erased().into()
    }
}

/// A class's signatures, from source or from a class file.
#[derive(Debug, Serialize, Deserialize)]
pub struct ClassInfo {
    pub name: Name,
    pub sort: ClassSort,
    pub modifiers: Modifiers,
    /// Whether its constructors take an enclosing instance.
    pub is_inner: bool,
    pub variables: Vec<Name>,
    /// `Object` for an interface, and `None` for `Object`.
    pub superclass: Option<Type>,
    pub interfaces: Vec<Type>,
    pub member_types: Vec<NamedClass>,
    pub fields: Vec<FieldInfo>,
    pub methods: Vec<MethodInfo>,
    #[serde(skip)]
    pub(crate) fields_by_name: ByName,
    #[serde(skip)]
    pub(crate) methods_by_name: ByName,
}

impl ClassInfo {
    /// A field that it declares itself.
    pub fn field(&self, name: Name) -> Option<&FieldInfo> {
        self.fields_by_name.find(&self.fields, |field| field.name, name).next()
    }

    /// The methods or constructors of one name that it declares itself.
    pub fn methods_named(&self, name: Name) -> impl Iterator<Item = &MethodInfo> {
        self.methods_by_name.find(&self.methods, |method| method.name, name)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FieldInfo {
    pub name: Name,
    pub modifiers: Modifiers,
    pub ty: Type,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MethodInfo {
    /// `<init>` for a constructor.
    pub name: Name,
    pub modifiers: Modifiers,
    pub variables: Vec<Name>,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub throws: Vec<Erased>,
}

impl ClassInfo {
    pub fn supertypes(&self) -> impl Iterator<Item = &Type> {
        self.superclass.iter().chain(&self.interfaces)
    }

    /// A hash of all that another file can learn of the class.
    pub fn fingerprint(&self) -> u64 {
        let names =
            |hash, names: &[Name]| names.iter().fold(mix(hash, names.len() as u64), |h, name| mix(h, name.id()));
        let mut hash = mix(mix(self.name.id(), self.modifiers.bits()), (self.sort as u64) << 1 | self.is_inner as u64);
        hash = self.supertypes().fold(names(hash, &self.variables), |hash, ty| ty.fold_into(hash));
        hash = self.member_types.iter().fold(hash, |hash, member| mix(hash, member.binary.id()));
        for field in &self.fields {
            hash = field.ty.fold_into(mix(mix(hash, field.name.id()), field.modifiers.bits()));
        }
        for method in &self.methods {
            hash = names(mix(mix(hash, method.name.id()), method.modifiers.bits()), &method.variables);
            hash = method.parameters.iter().fold(method.result.fold_into(hash), |hash, ty| ty.fold_into(hash));
            hash = method.throws.iter().fold(mix(hash, 0), |hash, ty| mix(hash, ty.id()));
        }
        hash
    }
}

impl MethodInfo {
    pub fn is_constructor(&self) -> bool {
        self.name == KNOWN.constructor
    }

    pub fn is_static(&self) -> bool {
        self.modifiers.has(Modifiers::STATIC)
    }

    pub fn erased_parameters(&self) -> impl Iterator<Item = Erased> + Clone + '_ {
        self.parameters.iter().map(|ty| ty.erased)
    }

    pub fn signature(&self) -> u64 {
        signature(self.name, self.erased_parameters())
    }
}

/// A hash of a method's name and erased parameters.
pub fn signature(name: Name, parameters: impl IntoIterator<Item = Erased>) -> u64 {
    parameters.into_iter().fold(name.id(), |hash, ty| mix(hash, ty.id()))
}
