//! Every method of a project and of its tests. A file is resolved only when one of its methods is asked about.

use std::ops::{Deref, Range};
use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

use eapr_base::{Error, Result, Store, nearest};
use eapr_java::{ClassDecl, Codebase, CompilationUnit, KNOWN, Library, MethodDecl, Name};
use eapr_jvm::Project;
use eapr_source::{Role, Sources};
use eapr_tables::Source;
use rayon::prelude::*;

use super::summary::{MethodId, MethodSummary, Summary};
use super::uses::{Uses, uses_in};

pub struct MethodIndex {
    code: Codebase,
    pub(super) summaries: Vec<Summary>,
    /// For each method of each file.
    uses: Vec<OnceLock<Vec<Uses>>>,
}

impl Deref for MethodIndex {
    type Target = Codebase;

    fn deref(&self) -> &Codebase {
        &self.code
    }
}

/// `FILE:LINE`, as a user writes it. The file may be any tail of its path.
#[derive(Clone, Debug)]
pub struct FileLine {
    pub file: String,
    pub line: u32,
}

impl FromStr for FileLine {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (file, line) = parts.ok_or("write a file and a line, as in Parser.java:42")?;
        Ok(Self { file: file.replace('\\', "/"), line })
    }
}

impl MethodIndex {
    /// Reads source alone, and so needs no JDK.
    pub fn of_source(source: &Source, library: Library, store: &Store) -> Result<Self> {
        let tree = Sources::new(None).open(source)?;
        let mut files = Vec::new();
        for role in [Role::Main, Role::Test] {
            for file in tree.files(role)? {
                files.push(CompilationUnit::new(&file.path, &tree.read(&file)?, role == Role::Test));
            }
        }
        Ok(Self::new(files, library, store))
    }

    /// Its files are the project's, in the same order.
    pub fn of_project(project: &Project, store: &Store) -> Result<Self> {
        let files =
            project.files.iter().map(|file| CompilationUnit::new(&file.path, file.text.as_bytes(), file.is_test));
        let present: Vec<_> = project.libraries().iter().filter(|entry| entry.is_file()).cloned().collect();
        Ok(Self::new(files.collect(), Library::with_class_path(&present)?, store))
    }

    fn new(files: Vec<CompilationUnit>, library: Library, store: &Store) -> Self {
        let summaries: Vec<_> = files.par_iter().map(|file| Summary::of(file, store)).collect();
        let outlines = summaries.iter().map(|summary| summary.outline.clone()).collect();
        let uses = files.iter().map(|_| OnceLock::new()).collect();
        Self { code: Codebase::link(files, outlines, Arc::new(library)), summaries, uses }
    }

    /// The methods and constructors of a file that have a body.
    pub fn methods_in(&self, file: usize) -> impl Iterator<Item = MethodId> + '_ {
        let methods = self.summaries[file].methods.iter().enumerate();
        methods.filter(|(_, method)| method.has_body()).map(move |(method, _)| MethodId { file, method })
    }

    pub fn main_methods(&self) -> impl Iterator<Item = MethodId> + '_ {
        (0..self.files.len()).filter(|&file| !self.files[file].is_test).flat_map(|file| self.methods_in(file))
    }

    /// The innermost method around a line.
    pub fn method_at(&self, file: usize, line: u32) -> Option<MethodId> {
        self.methods_in(file).filter(|&method| self.lines(method).contains(&line)).last()
    }

    /// The method at a place that a user named.
    pub fn find(&self, place: &FileLine) -> Result<MethodId> {
        let file = self.file_named(&place.file)?;
        self.method_at(file, place.line).ok_or_else(|| {
            let closest = self.methods_in(file).min_by_key(|&method| self.lines(method).start.abs_diff(place.line));
            let help = closest.map_or("name a file that has a method with a body".into(), |method| {
                format!("the nearest is {}, from line {}", self.title(method), self.lines(method).start)
            });
            Error::new(format!("line {} of {} is in no method", place.line, self.files[file].path)).help(help)
        })
    }

    fn file_named(&self, name: &str) -> Result<usize> {
        let named = Path::new(name.trim_start_matches("./"));
        let paths = || self.files.iter().map(|file| Path::new(&file.path)).enumerate();
        let whole = paths().filter(|(_, path)| named.ends_with(path)).max_by_key(|(_, path)| path.as_os_str().len());
        let tails: Vec<_> = paths().filter(|(_, path)| path.ends_with(named)).collect();
        match (whole, &tails[..]) {
            (Some((file, _)), _) | (None, &[(file, _)]) => Ok(file),
            (None, [(_, first), (_, second), ..]) => Err(Error::new(format!(
                "{} files are called {name}",
                tails.len()
            ))
            .help(format!("give more of its path, as in {} or {}", first.display(), second.display()))),
            (None, []) => {
                let names = paths().filter_map(|(_, path)| path.file_name()?.to_str());
                let near = nearest(name.rsplit('/').next().unwrap_or(name), names);
                let help = near
                    .map_or("give its path from the project's folder".into(), |near| format!("did you mean {near}?"));
                Err(Error::new(format!("{name} is not among the project's Java sources")).help(help))
            }
        }
    }

    /// A method that a class, given by its binary name, declares or inherits within the project.
    pub fn method_named(&self, class: &str, name: &str) -> Option<MethodId> {
        let ancestors = eapr_java::Lookup::new(&self.symbols).ancestors(Name::new(class));
        ancestors.iter().filter_map(|ancestor| self.symbols.place_of(ancestor.ty.erased.name)).find_map(
            |(file, class)| {
                self.methods_in(file).find(|&method| self.method(method).class == class && self.name(method) == name)
            },
        )
    }

    /// As its declaration spells it, so a constructor has its class's name.
    pub fn name(&self, method: MethodId) -> &'static str {
        if self.is_constructor(method) { self.class(method).simple } else { self.declaration(method).name }.as_str()
    }

    pub fn is_constructor(&self, method: MethodId) -> bool {
        self.declaration(method).name == KNOWN.constructor
    }

    /// The binary name.
    pub fn class_name(&self, method: MethodId) -> &'static str {
        self.class(method).name.as_str()
    }

    /// `Outer.Inner.method`.
    pub fn title(&self, method: MethodId) -> String {
        format!("{}.{}", short_name(self.class(method).name), self.name(method))
    }

    pub fn lines(&self, method: MethodId) -> Range<u32> {
        self.method(method).first_line..self.method(method).last_line + 1
    }

    /// From its annotations to its closing brace.
    pub fn span(&self, method: MethodId) -> Range<usize> {
        self.method(method).span.clone()
    }

    /// Where its opening brace stands.
    pub fn body_start(&self, method: MethodId) -> usize {
        self.method(method).body
    }

    /// Its span with its Javadoc, and any indentation before that.
    pub fn documented_span(&self, method: MethodId) -> Range<usize> {
        let MethodSummary { documented, span, .. } = self.method(method);
        self.files[method.file].text[..*documented].trim_end_matches([' ', '\t']).len()..span.end
    }

    pub fn documented(&self, method: MethodId) -> &str {
        &self.files[method.file].text[self.documented_span(method)]
    }

    pub fn parameters(&self, method: MethodId) -> Vec<&'static str> {
        let syntax = self.files[method.file].syntax();
        let children = syntax.children(self.method(method).node).map(|child| syntax[child]);
        children
            .filter(|child| matches!(child.kind, eapr_java::Kind::Variable { .. }))
            .map(|child| child.name.as_str())
            .collect()
    }

    pub(super) fn uses(&self, method: MethodId) -> &Uses {
        &self.uses[method.file].get_or_init(|| uses_in(&self.code, &self.summaries, method.file))[method.method]
    }

    pub(super) fn method(&self, id: MethodId) -> &MethodSummary {
        &self.summaries[id.file].methods[id.method]
    }

    fn class(&self, method: MethodId) -> &ClassDecl {
        &self.summaries[method.file].outline.classes[self.method(method).class]
    }

    pub(super) fn declaration(&self, method: MethodId) -> &MethodDecl {
        &self.class(method).methods[self.method(method).index]
    }
}

/// A binary name without its package, as source would write it.
pub fn short_name(binary: Name) -> String {
    binary.rsplit('.').next().unwrap_or_default().replace('$', ".")
}
