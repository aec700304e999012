//! A file of a tree, which is read and parsed only if neither the memory nor the store has what is asked of it.

use std::marker::PhantomData;
use std::sync::Arc;

use eapr_base::{Error, Memo, Result, Store, Unkeyed};
use eapr_java::{Name, Outline, Parse, Syntax};
use eapr_source::{BlobId, SourceFile, Tree};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::cache::{FileCache, FileEntry};
use crate::localise::LineMap;

/// Where one program's files, and what is known of them, come from.
pub struct FileLoader {
    pub tree: Arc<Tree>,
    pub cache: Arc<FileCache>,
    pub store: Option<Store>,
}

impl FileLoader {
    pub fn memo<M: Memo>(&self, inputs: &M) -> Result<M::Output, M::Error> {
        self.store.as_ref().map_or_else(|| inputs.compute(), |store| store.memo(inputs))
    }
}

pub struct TreeFile {
    pub source: SourceFile,
    /// Of all that its syntax depends on.
    pub content: BlobId,
    pub entry: Arc<FileEntry>,
    pub loader: Arc<FileLoader>,
}

impl TreeFile {
    pub fn new(source: SourceFile, loader: &Arc<FileLoader>) -> Self {
        Self { entry: loader.cache.entry(source.id), content: source.id, source, loader: loader.clone() }
    }

    pub fn outline(&self) -> Result<Arc<Outline>> {
        self.entry.outline.get_or_init(|| self.digest()).clone()
    }

    /// The outline to link. A compact source file's class is named after the file, so from here on that file is known
    /// by its path too.
    pub fn named_outline(&mut self) -> Result<Arc<Outline>> {
        let outline = self.outline()?;
        if !outline.is_compact {
            return Ok(outline);
        }
        self.content = BlobId::of(&[&self.source.id.0, self.source.path.as_bytes()].concat());
        self.entry = self.loader.cache.entry(self.content);
        self.outline()
    }

    pub fn digest<T: Digest>(&self) -> Result<T> {
        self.loader.memo(&DigestOf { content: self.content, file: Unkeyed(self), digest: PhantomData })
    }

    /// Passes over a file that can never be read, with the cause as its problem. Any other error comes back.
    pub fn leave_out(&mut self, error: Error) -> Result<Arc<Outline>> {
        // An object that a clone lacks may be fetched later, and the bug's key would not show it.
        if error.kind() != eapr_base::ErrorKind::Input || self.loader.tree.may_gain(&self.source) {
            return Err(error);
        }
        let syntax = Syntax::unread(format!("is left out: {error}"));
        let outline = syntax.outline.clone();
        self.entry = Arc::default();
        self.entry.syntax.get_or_init(|| Ok(syntax));
        Ok(outline)
    }
}

impl Parse for TreeFile {
    type Error = Error;

    fn parsed(&self) -> Result<&Syntax> {
        let (FileLoader { tree, cache, .. }, mut is_new) = (&*self.loader, false);
        let syntax = self.entry.syntax.get_or_init(|| {
            is_new = true;
            let (bytes, is_named) = (tree.read(&self.source)?, self.content != self.source.id);
            Ok(if is_named { eapr_java::parse_file(&self.source.path, &bytes) } else { eapr_java::parse(&bytes) })
        });
        match syntax {
            Ok(_) if is_new => cache.reweigh(self.content, &self.entry),
            Ok(_) => {}
            Err(_) => cache.forget(self.content),
        }
        syntax.as_ref().map_err(Error::clone)
    }
}

/// What depends on one file's content alone.
pub trait Digest: Serialize + DeserializeOwned {
    const NAME: &str;

    fn of(syntax: &Syntax) -> Self;
}

#[derive(Serialize)]
#[serde(bound = "")]
struct DigestOf<'a, T> {
    content: BlobId,
    file: Unkeyed<&'a TreeFile>,
    digest: PhantomData<T>,
}

impl<T: Digest> Memo for DigestOf<'_, T> {
    type Output = T;
    type Error = Error;

    const NAME: &'static str = T::NAME;
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<T> {
        self.file.0.parsed().map(T::of)
    }
}

impl Digest for Arc<Outline> {
    const NAME: &str = "outline";

    fn of(syntax: &Syntax) -> Self {
        syntax.outline.clone()
    }
}

impl Digest for LineMap {
    const NAME: &str = "lines";

    fn of(syntax: &Syntax) -> Self {
        Self::new(syntax)
    }
}

/// The names in a file that may be those of classes.
#[derive(Default, Serialize, Deserialize)]
pub struct Mentions(pub Vec<Name>);

impl Digest for Mentions {
    const NAME: &str = "mentions";

    fn of(syntax: &Syntax) -> Self {
        Self(syntax.mentions())
    }
}
