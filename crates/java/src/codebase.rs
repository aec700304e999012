//! A project's files, linked. Whoever asks what Java means starts here.

use std::convert::Infallible;
use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, OnceLock};

use crate::lexer::tokens;
use crate::library::Library;
use crate::link::{Lookup, SymbolTable};
use crate::outline::{ClassDecl, Outline};
use crate::parse::parse_file;
use crate::resolve::Resolved;
use crate::syntax::{Kind, NodeId, Syntax};

/// Linking needs only outlines, which can be stored, so a file need not be parsed until it is resolved.
pub struct Codebase<F = CompilationUnit> {
    pub files: Vec<F>,
    /// Its files have the same indexes.
    pub symbols: Arc<SymbolTable>,
}

/// A file of a [`Codebase`]. It parses itself once, when first asked.
pub trait Parse {
    type Error;

    fn parsed(&self) -> Result<&Syntax, Self::Error>;
}

impl<F: Parse> Codebase<F> {
    /// There is an outline for each file. Where several declare one class, the first holds.
    pub fn link(files: Vec<F>, outlines: Vec<Arc<Outline>>, library: Arc<Library>) -> Self {
        Self { files, symbols: Arc::new(SymbolTable::link(outlines, None, library)) }
    }

    /// Links files that use this codebase, as its tests do.
    pub fn link_above(&self, files: Vec<F>, outlines: Vec<Arc<Outline>>) -> Self {
        let symbols = SymbolTable::link(outlines, Some(self.symbols.clone()), self.symbols.library.clone());
        Self { files, symbols: Arc::new(symbols) }
    }

    /// What a file's code means, and the lookup that noted all that this depends on.
    pub fn resolve(&self, file: usize) -> Result<(Resolved<'_>, Lookup<'_>), F::Error> {
        let mut lookup = Lookup::new(&self.symbols);
        Ok((Resolved::new(self.files[file].parsed()?, file, &mut lookup), lookup))
    }
}

impl Codebase {
    /// Parses every file, and links them.
    pub fn new(files: Vec<CompilationUnit>, library: Library) -> Self {
        let outlines = files.iter().map(|file| file.syntax().outline.clone()).collect();
        Self::link(files, outlines, Arc::new(library))
    }
}

/// A file whose text is in memory.
pub struct CompilationUnit {
    pub path: String,
    pub text: String,
    pub is_test: bool,
    syntax: OnceLock<Syntax>,
}

impl CompilationUnit {
    pub fn new(path: &str, bytes: &[u8], is_test: bool) -> Self {
        Self { path: path.into(), text: eapr_base::text(bytes).0.into(), is_test, syntax: OnceLock::new() }
    }

    pub fn syntax(&self) -> &Syntax {
        self.syntax.get_or_init(|| parse_file(&self.path, self.text.as_bytes()))
    }

    pub fn source(&self, node: NodeId) -> &str {
        self.text.get(self.syntax().span(node)).unwrap_or_default()
    }

    pub fn lines(&self, node: NodeId) -> RangeInclusive<u32> {
        self.syntax().line(node)..=self.syntax().last_line(node)
    }

    /// The declaration of a class's node.
    pub fn class(&self, node: NodeId) -> Option<&ClassDecl> {
        let Kind::Class(index) = self.syntax()[node].kind else { return None };
        self.syntax().outline.classes.get(index as usize)
    }

    /// Where a method is named: in its declaration or a call. For a field access, where the field is.
    pub fn name_span(&self, node: NodeId) -> Option<Range<usize>> {
        let syntax = self.syntax();
        let (span, name) = (syntax.span(node), syntax[node].name.as_str());
        let from = syntax.receiver(node).map_or(span.start, |receiver| syntax.span(receiver).end);
        let all = tokens(self.text.get(from..span.end)?);
        let word = match syntax[node].kind {
            Kind::Select => all.iter().find(|word| word.text == name)?,
            Kind::Call { .. } | Kind::Method(_) => {
                &all.windows(2).find(|pair| pair[0].text == name && pair[1].text == "(")?[0]
            }
            _ => return None,
        };
        Some(from + word.start..from + word.end())
    }
}

impl Parse for CompilationUnit {
    type Error = Infallible;

    fn parsed(&self) -> Result<&Syntax, Infallible> {
        Ok(self.syntax())
    }
}
