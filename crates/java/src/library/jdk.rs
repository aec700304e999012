//! The JDK's public signatures, embedded so that no JVM is needed. A package is unpacked when it is first named, and a
//! class decoded when it is first used.

use std::io::Read;
use std::sync::{LazyLock, OnceLock};

use eapr_base::decode;
use flate2::read::DeflateDecoder;
use rustc_hash::FxHashMap;

use crate::types::ClassInfo;

/// A record for each package, whose value is deflated and holds a record for each class.
static INDEX: &[u8] = include_bytes!("jdk.bin");

struct Package {
    packed: &'static [u8],
    classes: OnceLock<FxHashMap<&'static str, JdkClass>>,
}

struct JdkClass {
    encoded: &'static [u8],
    info: OnceLock<Option<ClassInfo>>,
}

static PACKAGES: LazyLock<FxHashMap<&str, Package>> = LazyLock::new(|| {
    records(INDEX).map(|(name, packed)| (name, Package { packed, classes: OnceLock::new() })).collect()
});

pub fn is_jdk_package(package: &str) -> bool {
    PACKAGES.contains_key(package)
}

pub fn class(package: &str, name: &str) -> Option<&'static ClassInfo> {
    let package = PACKAGES.get(package)?;
    let classes = package.classes.get_or_init(|| {
        let mut bytes = Vec::new();
        DeflateDecoder::new(package.packed).read_to_end(&mut bytes).expect("a test unpacks the whole index");
        records(bytes.leak()).map(|(name, encoded)| (name, JdkClass { encoded, info: OnceLock::new() })).collect()
    });
    let class = classes.get(name)?;
    class.info.get_or_init(|| decode(class.encoded)).as_ref()
}

/// A record is a name and a value, each after its length in four bytes.
fn records(mut bytes: &[u8]) -> impl Iterator<Item = (&str, &[u8])> {
    let mut part = move || {
        let (length, rest) = bytes.split_first_chunk()?;
        let (part, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        bytes = rest;
        Some(part)
    };
    std::iter::from_fn(move || Some((str::from_utf8(part()?).ok()?, part()?)))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::fs::{self, File};
    use std::io::Write;

    use eapr_base::encode;
    use flate2::Compression;
    use flate2::write::DeflateEncoder;

    use super::super::{class_file, split_package};
    use super::*;
    use crate::outline::Modifiers;

    #[test]
    fn every_class_of_the_index_decodes() {
        let mut count = 0;
        for &package in PACKAGES.keys() {
            assert!(class(package, "").is_none());
            for &name in PACKAGES[package].classes.get().unwrap().keys() {
                assert_eq!(&*class(package, name).unwrap().name, format!("{package}.{name}"));
                count += 1;
            }
        }
        assert!(count > 5_000, "{count}");
    }

    #[test]
    fn the_index_has_java_21_and_what_was_removed_since_java_8() {
        assert!(class("java.util", "SequencedMap").is_some());
        assert!(class("javax.xml.bind", "JAXBContext").is_some());
        assert!(class("java.util.stream", "Gatherer").is_none(), "Java 22 added it");
    }

    /// `ct.sym` is the JDK's own list of each release's signatures. A top folder's name lists its releases, 21 as `L`.
    #[test]
    #[ignore = "rewrites jdk.bin from the JDK (22 or later) at JAVA_HOME"]
    fn regenerate_the_jdk_index() {
        let home = std::env::var("JAVA_HOME").expect("JAVA_HOME names a JDK");
        let mut archive = zip::ZipArchive::new(File::open(format!("{home}/lib/ct.sym")).unwrap()).unwrap();
        let mut packages: BTreeMap<&str, BTreeMap<&str, Vec<u8>>> = BTreeMap::new();
        let unwanted = regex::bytes::Regex::new(r"\bMethodParameters").unwrap();
        for release in ['L', '8'] {
            for index in 0..archive.len() {
                let mut entry = archive.by_index(index).unwrap();
                let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
                let is_wanted = path.split('/').next().unwrap().contains(release) && path.ends_with(".sig");
                if !is_wanted
                    || ["-info.sig", "/jdk/", "/sun/source/", "/foreign/"].iter().any(|part| path.contains(part))
                {
                    continue;
                }
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes).unwrap();
                // These files have flags in this attribute that the reader refuses, and it skips unknown ones.
                let bytes = unwanted.replace(&bytes, b"IgnoredAttribute");
                let mut class = class_file::read(&bytes).expect(&path);
                class.methods.retain(|method| method.modifiers.has(Modifiers::PUBLIC | Modifiers::PROTECTED));
                let (package, name) = split_package(class.name.as_str());
                packages.entry(package).or_default().entry(name).or_insert_with(|| encode(&class));
            }
        }
        let record = |to: &mut dyn Write, name: &str, value: &[u8]| {
            for part in [name.as_bytes(), value] {
                to.write_all(&(part.len() as u32).to_le_bytes()).unwrap();
                to.write_all(part).unwrap();
            }
        };
        let mut index = Vec::new();
        for (package, classes) in packages {
            let mut packed = DeflateEncoder::new(Vec::new(), Compression::best());
            classes.iter().for_each(|(name, encoded)| record(&mut packed, name, encoded));
            record(&mut index, package, &packed.finish().unwrap());
        }
        fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/library/jdk.bin"), index).unwrap();
    }
}
