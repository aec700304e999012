//! The classes that a program uses and does not declare: the JDK's, and those of any jars.

mod class_file;
mod class_path;
mod jdk;
mod jdk_additions;

use std::path::PathBuf;

use class_path::{ClassPath, split_package};
use eapr_base::{Hash, Result};
pub use jdk::is_jdk_package;
pub use jdk_additions::{is_jdk_module, jdk_exports, later_methods};

use super::types::ClassInfo;

/// By default, the JDK alone.
#[derive(Default)]
pub struct Library {
    class_path: ClassPath,
}

impl Library {
    /// Each entry is a jar, or a folder of jars or class files.
    pub fn with_class_path(entries: &[PathBuf]) -> Result<Self> {
        Ok(Self { class_path: ClassPath::open(entries)? })
    }

    /// Changes when the class path's content does.
    pub fn fingerprint(&self) -> Option<Hash> {
        self.class_path.fingerprint
    }

    /// The class `package.name`, where `name` is the rest of its binary name.
    pub fn class(&self, package: &str, name: &str) -> Option<&ClassInfo> {
        jdk::class(package, name).or_else(|| self.class_path.class(package, name))
    }

    pub fn class_named(&self, binary_name: &str) -> Option<&ClassInfo> {
        let (package, name) = split_package(binary_name);
        self.class(package, name)
    }
}
