//! Finds or computes nodes. Only this file knows salsa.
//!
//! A node's key holds the hashes of all its inputs, so nothing is ever set and one salsa query serves every node.
//! No query runs inside another, since a [`Query`] cannot see the database.

use std::any::Any;
use std::sync::Arc;

use eapr_base::{Error, Hash, Key, Memo, Result, Store, interrupt, map_in_order};
use eapr_learn::TreeStore;
use indicatif::{ProgressBar, ProgressStyle};

use super::log::{NodeLog, Visit};
use super::query::{Deferred, LabelledQuery, Query};
use super::stored::Stored;

/// How a run goes about its work. Nothing here changes a result.
pub struct RunSettings {
    pub store: Store,
    pub jobs: usize,
    /// Compute nothing: a node that the store lacks is [`Halt::Pending`].
    pub look_only: bool,
    pub show_progress: bool,
}

/// Why a node has no value.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    /// It is not in the store, and this database only looks.
    Pending,
    Failed(Error),
}

#[derive(Clone)]
pub struct Database {
    pub settings: Arc<RunSettings>,
    pub log: Arc<NodeLog>,
    /// A sweep over numbers of trees keeps them here.
    pub trees: TreeStore,
    stage: &'static str,
    memos: salsa::StorageHandle<Request>,
}

impl Database {
    pub fn new(settings: RunSettings) -> Self {
        Self {
            settings: Arc::new(settings),
            log: Arc::default(),
            trees: TreeStore::default(),
            stage: "",
            memos: salsa::StorageHandle::default(),
        }
    }

    /// The same database, with the nodes that it is asked for counted in `stage`.
    pub fn within(&self, stage: &'static str) -> Self {
        Self { stage, ..self.clone() }
    }

    /// The result of `query`. `label` tells it from the stage's others: a bug, a tool, `random-forest ARJA k-fold 3`.
    pub fn get<Q: Query>(&self, label: impl Into<String>, query: Q) -> Result<Stored<Q::Output>, Halt> {
        let node = Arc::new(LabelledQuery { stage: self.stage, label: label.into(), query });
        self.find(node, Store::get_hashed, |value| value)
    }

    /// As [`Self::get`], but the result stays in the store, since salsa frees nothing.
    pub fn defer<Q: Query>(&self, label: impl Into<String>, query: Q) -> Result<Deferred<Q>, Halt> {
        let node = Arc::new(LabelledQuery { stage: self.stage, label: label.into(), query });
        let hash = self.find(node.clone(), |store, key| Some((store.hash_of(key)?, ())), drop)?.hash;
        Ok(Deferred { hash, node, store: self.settings.store.clone() })
    }

    /// Lets go of every memoised value. The store still has them.
    pub fn forget(&mut self) {
        self.memos = salsa::StorageHandle::default();
    }

    /// Does `work` for each item on all threads. A pending item stops no other, so that `status` sees them all.
    pub fn fan_out<I: Sync, T: Send>(
        &self,
        title: &str,
        items: &[I],
        work: impl Fn(&I) -> Result<T, Halt> + Sync,
    ) -> Result<Vec<T>, Halt> {
        let style = ProgressStyle::with_template("{prefix:>12.bold} {bar:30} {pos}/{len}, {eta} left");
        let bar =
            if self.settings.show_progress { ProgressBar::new(items.len() as u64) } else { ProgressBar::hidden() };
        let bar = bar.with_style(style.expect("the template is valid")).with_prefix(title.to_owned());
        let results = map_in_order(items, self.settings.jobs, |_, item| match work(item).inspect(|_| bar.inc(1)) {
            Err(Halt::Failed(error)) => Err(error),
            result => Ok(result),
        });
        bar.finish_and_clear();
        results?.into_iter().collect()
    }

    /// What salsa has, or else what `look` finds in the store, or else what is kept of a new result.
    fn find<Q: Query, T: Any + Send + Sync>(
        &self,
        node: Arc<LabelledQuery<Q>>,
        look: fn(&Store, Key) -> Option<(Hash, T)>,
        keep: fn(Q::Output) -> T,
    ) -> Result<Stored<T>, Halt> {
        let (key, settings, log) = (node.key(), self.settings.clone(), self.log.clone());
        let answer = Box::new(move || {
            let found = look(&settings.store, key);
            let (stage, label) = (node.stage.into(), node.label.clone());
            log.record(Visit { stage, label, parts: node.parts(), reused: found.is_some() });
            let (hash, value) = match found {
                Some(found) => found,
                None if settings.look_only => return Err(Halt::Pending),
                None => {
                    let value = interrupt::check().and_then(|()| node.compute())?;
                    (settings.store.put(key, &value), keep(value))
                }
            };
            Ok(Stored { hash, value: Arc::new(value) as _ })
        });
        let request = Request { storage: self.memos.clone().into_storage(), answer };
        let Stored { hash, value } = answer_once(&request, self.stage, key)?;
        Ok(Stored { hash, value: value.downcast().expect("one key has one type of result") })
    }
}

type AnyResult = Result<Stored<dyn Any + Send + Sync>, Halt>;

/// A handle on salsa for one node. It carries the inputs, so that salsa keeps only the key and the result.
#[salsa::db]
struct Request {
    storage: salsa::Storage<Self>,
    answer: Box<dyn Fn() -> AnyResult + Send>,
}

#[salsa::db]
trait Answering: salsa::Database {
    fn answer(&self) -> AnyResult;
}

#[salsa::db]
impl salsa::Database for Request {}

#[salsa::db]
impl Answering for Request {
    fn answer(&self) -> AnyResult {
        (self.answer)()
    }
}

#[salsa::tracked(returns(clone))]
fn answer_once(db: &dyn Answering, _stage: &'static str, _key: Key) -> AnyResult {
    db.answer()
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Failed(error) => error,
            Halt::Pending => Self::new("the study is not up to date").help("run `eapr run` first"),
        }
    }
}
