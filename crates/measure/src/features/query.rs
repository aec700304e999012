//! Questions about one resolved file, whose answers hold in every program that declares the same things around it.

use eapr_base::{Error, Hash, Memo, Result, Unkeyed};
use eapr_java::{Codebase, Lookup, Resolved};
use eapr_source::BlobId;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::cache::Reusable;
use super::file::TreeFile;

/// Its fields are all that the answer depends on, besides the file and what it looks up.
pub trait FileQuery: Serialize {
    type Answer: Serialize + DeserializeOwned;

    const NAME: &str;

    fn answer<'a>(&self, resolved: &Resolved<'a>, lookup: &Lookup<'a>) -> Self::Answer;
}

/// In the store, a file's results form a tree. If the one under a key does not hold here, this program's answers to
/// what it consulted extend the key.
pub fn ask<Q: FileQuery>(code: &Codebase<TreeFile>, file: usize, query: Q) -> Result<Reusable<Q::Answer>> {
    let (content, library) = (code.files[file].content, code.symbols.library.fingerprint());
    let mut inputs = Resolution { content, library, query, branches: Vec::new(), file: Unkeyed((code, file)) };
    let Some(store) = code.files[file].loader.store.as_ref().filter(|_| is_shareable(code, file)) else {
        return inputs.compute();
    };
    loop {
        let result = store.memo(&inputs)?;
        if code.symbols.agrees_with(&result.consulted) {
            return Ok(result);
        }
        inputs.branches.push(code.symbols.answers(&result.consulted));
    }
}

/// A file with a class that another hides, or that was not read, has results that hold only here.
pub fn is_shareable(code: &Codebase<TreeFile>, file: usize) -> bool {
    let classes = code.symbols.outline(file).classes.len();
    classes > 0 && (0..classes).all(|class| !code.symbols.is_hidden(file, class))
}

#[derive(Serialize)]
struct Resolution<'a, Q> {
    content: BlobId,
    library: Option<Hash>,
    query: Q,
    branches: Vec<u64>,
    /// The result says what it consulted of the other files.
    file: Unkeyed<(&'a Codebase<TreeFile>, usize)>,
}

impl<Q: FileQuery> Memo for Resolution<'_, Q> {
    type Output = Reusable<Q::Answer>;
    type Error = Error;

    const NAME: &'static str = Q::NAME;
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Self::Output> {
        let Unkeyed((code, file)) = self.file;
        let (resolved, lookup) = code.resolve(file)?;
        let value = self.query.answer(&resolved, &lookup);
        Ok(Reusable { consulted: lookup.consulted(), value })
    }
}
