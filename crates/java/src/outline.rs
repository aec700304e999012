//! What a file declares, as written and without bodies or positions. Other files see a file only through this.

use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

use super::by_name::ByName;
use super::name::{KNOWN, Name};

#[derive(Debug, Serialize, Deserialize)]
pub struct Outline {
    /// Empty for the default package.
    pub package: Name,
    pub imports: Vec<Import>,
    /// Whether its methods and fields stand outside any class. Their class is then named after the file.
    pub is_compact: bool,
    /// Local and anonymous ones too. A class comes before those inside it.
    pub classes: Vec<ClassDecl>,
    /// Why the file was not read, or was read only in part.
    pub problem: Option<String>,
}

impl Outline {
    pub fn empty(problem: Option<String>) -> Self {
        Self { package: KNOWN.empty, imports: Vec::new(), is_compact: false, classes: Vec::new(), problem }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Import {
    /// What stands before the last dot, or the name of a module.
    pub from: Name,
    /// `None` for `*`.
    pub member: Option<Name>,
    pub is_static: bool,
    pub is_module: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ClassDecl {
    /// The binary name: `p.Outer$1Local`.
    pub name: Name,
    pub simple: Name,
    pub sort: ClassSort,
    pub nesting: Nesting,
    pub modifiers: Modifiers,
    /// The index of the class directly around it.
    pub outer: Option<usize>,
    /// Whether its instances belong to an instance of the class around it.
    pub is_inner: bool,
    /// For a local or anonymous class, the type variables of the method around it.
    pub method_variables: Vec<TypeParameter>,
    /// For a local or anonymous class, the local classes in scope.
    pub local_classes: Vec<NamedClass>,
    pub variables: Vec<TypeParameter>,
    /// For an anonymous class this may name an interface.
    pub superclass: Option<WrittenType>,
    pub interfaces: Vec<WrittenType>,
    pub member_types: Vec<NamedClass>,
    pub fields: Vec<FieldDecl>,
    /// Constructors too; the implicit members come last.
    pub methods: Vec<MethodDecl>,
    #[serde(skip)]
    pub(crate) fields_by_name: ByName,
}

impl ClassDecl {
    pub(crate) fn field(&self, name: Name) -> Option<&FieldDecl> {
        self.fields_by_name.find(&self.fields, |field| field.name, name).next()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NamedClass {
    pub simple: Name,
    pub binary: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ClassSort {
    Class,
    Interface,
    Enum,
    Record,
    Annotation,
}

impl ClassSort {
    pub fn is_interface(self) -> bool {
        matches!(self, Self::Interface | Self::Annotation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Nesting {
    TopLevel,
    Member,
    Local,
    Anonymous,
    /// The body of an enum constant.
    Constant,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct FieldDecl {
    pub name: Name,
    pub modifiers: Modifiers,
    pub ty: WrittenType,
    /// The field is a compile-time constant if all these names are. `None` if it cannot be one.
    pub constant_if: Option<Vec<Name>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MethodDecl {
    /// `<init>` for a constructor.
    pub name: Name,
    pub modifiers: Modifiers,
    pub variables: Vec<TypeParameter>,
    pub parameters: Vec<WrittenType>,
    pub result: WrittenType,
    pub throws: Vec<WrittenType>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TypeParameter {
    pub name: Name,
    pub bounds: Vec<WrittenType>,
}

/// A type as the source spells it. A bounded wildcard stands as its bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrittenType {
    /// Perhaps dotted: `Map.Entry`.
    pub name: Name,
    pub arguments: Box<[WrittenType]>,
    pub dimensions: u8,
}

impl WrittenType {
    pub fn named(name: Name) -> Self {
        Self { name, arguments: Box::default(), dimensions: 0 }
    }

    pub fn with_dimensions(mut self, more: u8) -> Self {
        self.dimensions = self.dimensions.saturating_add(more);
        self
    }
}

/// Written and implicit modifiers. The low bits are a class file's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Modifiers(u32);

impl Modifiers {
    pub const NONE: Self = Self(0);
    pub const PUBLIC: Self = Self(0x1);
    pub const PRIVATE: Self = Self(0x2);
    pub const PROTECTED: Self = Self(0x4);
    pub const STATIC: Self = Self(0x8);
    pub const FINAL: Self = Self(0x10);
    pub const SYNCHRONIZED: Self = Self(0x20);
    pub const VARARGS: Self = Self(0x80);
    pub const ABSTRACT: Self = Self(0x400);
    pub const ENUM_CONSTANT: Self = Self(0x4000);
    /// A member that the language supplies, such as a default constructor.
    pub const IMPLICIT: Self = Self(1 << 16);
    /// A record's compact constructor.
    pub const COMPACT: Self = Self(1 << 17);
    /// A field that is a compile-time constant.
    pub const CONSTANT: Self = Self(1 << 18);
    /// A method that a test framework runs before each test.
    pub const SET_UP: Self = Self(1 << 19);
    pub const ACCESS: Self = Self(0x7);

    pub fn from_class_file(flags: u16) -> Self {
        Self(flags.into())
    }

    /// Whether it has at least one of `others`.
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    pub fn only(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub fn bits(self) -> u64 {
        self.0.into()
    }
}

impl BitOr for Modifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Modifiers {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
