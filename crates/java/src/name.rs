//! Interned names. Resolution compares and hashes names far more often than it reads them.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An identifier or a dotted name. It lives as long as the process, and compares as a pointer.
#[derive(Clone, Copy)]
pub struct Name(&'static Interned);

struct Interned {
    id: u64,
    text: &'static str,
}

const SHARDS: usize = 64;
static TABLE: LazyLock<[Mutex<FxHashMap<&'static str, Name>>; SHARDS]> =
    LazyLock::new(|| std::array::from_fn(|_| Mutex::default()));

impl Name {
    pub fn new(text: &str) -> Self {
        let shard = (FxBuildHasher.hash_one(text) >> 24) as usize % SHARDS;
        let mut names = TABLE[shard].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&name) = names.get(text) {
            return name;
        }
        let text: &'static str = Box::leak(text.into());
        let mut id = [0; 8];
        id.copy_from_slice(&blake3::hash(text.as_bytes()).as_bytes()[..8]);
        let name = Self(Box::leak(Box::new(Interned { id: u64::from_le_bytes(id), text })));
        names.insert(text, name);
        name
    }

    pub fn as_str(self) -> &'static str {
        self.0.text
    }

    /// A hash of the text, the same in every process and on every machine.
    pub fn id(self) -> u64 {
        self.0.id
    }

    /// `self.member`, or `member` alone in the default package.
    pub fn dot(self, member: Self) -> Self {
        if self.is_empty() { member } else { Self::new(&[self.as_str(), ".", member.as_str()].concat()) }
    }

    /// What follows the last `.` or `$`.
    pub fn simple(self) -> &'static str {
        let text = self.as_str();
        text.rfind(['.', '$']).map_or(text, |at| &text[at + 1..])
    }
}

/// Folds `value` into `hash`, portably. Order matters.
pub fn mix(hash: u64, value: u64) -> u64 {
    let wide = u128::from(hash.rotate_left(23) ^ value ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    (wide >> 64) as u64 ^ wide as u64
}

/// The names that Java itself gives a meaning.
pub struct KnownNames {
    pub empty: Name,
    pub wildcard: Name,
    pub constructor: Name,
    pub class_initialiser: Name,
    pub length: Name,
    pub java_lang: Name,
    pub object: Name,
    pub string: Name,
    pub class: Name,
    pub enumeration: Name,
    pub record: Name,
    pub annotation: Name,
    pub iterable: Name,
    pub void: Name,
    pub null: Name,
}

pub static KNOWN: LazyLock<KnownNames> = LazyLock::new(|| KnownNames {
    empty: Name::new(""),
    wildcard: Name::new("?"),
    constructor: Name::new("<init>"),
    class_initialiser: Name::new("<clinit>"),
    length: Name::new("length"),
    java_lang: Name::new("java.lang"),
    object: Name::new("java.lang.Object"),
    string: Name::new("java.lang.String"),
    class: Name::new("java.lang.Class"),
    enumeration: Name::new("java.lang.Enum"),
    record: Name::new("java.lang.Record"),
    annotation: Name::new("java.lang.annotation.Annotation"),
    iterable: Name::new("java.lang.Iterable"),
    void: Name::new("void"),
    null: Name::new("null"),
});

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.text
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.id);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.as_str().cmp(other.as_str()) }
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Interner;

        impl de::Visitor<'_> for Interner {
            type Value = Name;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a name")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Name, E> {
                Ok(Name::new(text))
            }
        }

        deserializer.deserialize_str(Interner)
    }
}
