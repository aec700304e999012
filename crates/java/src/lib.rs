//! Java from source alone: parsing, linking, and name and type resolution.
//!
//! The [`lexer`] scans any text. A file is parsed once into a [`Syntax`] and its [`Outline`], which depend on nothing
//! else. A [`Codebase`] links outlines to each other and to the [`Library`]. [`Resolved`] then says what each name and
//! expression of one file means, and [`compile`] lists what javac would make of it. Both ask about other classes only
//! through a [`Lookup`], which notes what it was asked, so that a result can be reused wherever the answers are the same.

mod by_name;
mod codebase;
mod compiled;
pub mod lexer;
mod library;
mod link;
mod name;
mod outline;
mod parse;
mod positions;
mod resolve;
mod stack;
mod syntax;
#[cfg(test)]
mod tests;
mod types;

pub use codebase::{Codebase, CompilationUnit, Parse};
pub use compiled::{CallSite, ClassSummary, EmittedClass, Routine, compile};
pub use library::{Library, is_jdk_module, is_jdk_package};
pub use link::{Consulted, Lookup, SymbolTable};
pub use name::{KNOWN, Name, mix};
pub use outline::{ClassDecl, ClassSort, MethodDecl, Modifiers, Outline};
pub use parse::{parse, parse_file};
pub use resolve::{Meaning, Resolved};
pub use syntax::{Kind, LiteralSort, NodeId, Operator, Syntax, VariableRole};
pub use types::{ClassInfo, Erased, MethodInfo, Primitive, Type, TypeKind};
