//! What Java 22 to 25 need of the JDK beside its classes: the packages of each module, and the methods that older
//! classes have gained. In their classes, those would change what older code inherits and overrides.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::name::Name;
use crate::types::MethodInfo;

#[derive(Serialize, Deserialize)]
pub(super) struct Additions {
    /// Each module, with what it exports and what the modules that it passes on do.
    pub exports: Vec<(Name, Vec<Name>)>,
    pub methods: Vec<(Name, Vec<MethodInfo>)>,
}

static ADDITIONS: LazyLock<Additions> =
    LazyLock::new(|| eapr_base::decode(include_bytes!("jdk-additions.bin")).expect("a test decodes it"));

pub fn jdk_exports(module: Name) -> Option<&'static [Name]> {
    ADDITIONS.exports.iter().find(|(name, _)| *name == module).map(|(_, packages)| &packages[..])
}

pub fn is_jdk_module(name: Name) -> bool {
    jdk_exports(name).is_some()
}

pub fn later_methods(class: Name) -> &'static [MethodInfo] {
    static BY_CLASS: LazyLock<FxHashMap<Name, &[MethodInfo]>> =
        LazyLock::new(|| ADDITIONS.methods.iter().map(|(class, methods)| (*class, &methods[..])).collect());
    BY_CLASS.get(&class).copied().unwrap_or_default()
}
