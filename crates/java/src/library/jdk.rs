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
    use std::collections::{BTreeMap, BTreeSet};
    use std::fs::{self, File};
    use std::io::Write;

    use cafebabe::attributes::{AttributeData, ModuleRequiresFlags};
    use eapr_base::encode;
    use flate2::Compression;
    use flate2::write::DeflateEncoder;

    use super::super::jdk_additions::Additions;
    use super::super::{class_file, split_package};
    use super::*;
    use crate::name::Name;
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
    fn the_index_has_java_25_and_what_was_removed_since_java_8() {
        assert!(class("java.util", "SequencedMap").is_some());
        assert!(class("javax.xml.bind", "JAXBContext").is_some());
        assert!(class("java.util.stream", "Gatherer").is_some());
        let stream = class("java.util.stream", "Stream").unwrap();
        assert!(stream.methods.iter().all(|method| &*method.name != "gather"), "Java 22 added it");
    }

    /// The files of one release in `ct.sym`, the JDK's own list of signatures. A top folder's name lists its releases,
    /// 21 as `L`.
    fn signatures(release: char) -> Vec<(String, Vec<u8>)> {
        let home = std::env::var("JAVA_HOME").expect("JAVA_HOME names a JDK");
        let mut archive = zip::ZipArchive::new(File::open(format!("{home}/lib/ct.sym")).unwrap()).unwrap();
        let unwanted = regex::bytes::Regex::new(r"\bMethodParameters").unwrap();
        let mut files = Vec::new();
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index).unwrap();
            let path = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if path.split('/').next().unwrap().contains(release) && path.ends_with(".sig") {
                let mut bytes = Vec::new();
                entry.read_to_end(&mut bytes).unwrap();
                // These files have flags in this attribute that the reader refuses, and it skips unknown ones.
                files.push((path, unwanted.replace(&bytes, b"IgnoredAttribute").into_owned()));
            }
        }
        assert!(!files.is_empty(), "{home} is too old");
        files
    }

    fn classes(release: char) -> impl Iterator<Item = ClassInfo> {
        // That package was a preview in Java 21, and changed after it.
        let unwanted =
            ["-info.sig", "/jdk/", "/sun/source/"].into_iter().chain((release == 'L').then_some("/foreign/"));
        let is_wanted = move |(path, _): &(String, _)| !unwanted.clone().any(|part| path.contains(part));
        signatures(release).into_iter().filter(is_wanted).map(|(path, bytes)| {
            let mut class = class_file::read(&bytes).expect(&path);
            class.methods.retain(|method| method.modifiers.has(Modifiers::PUBLIC | Modifiers::PROTECTED));
            class
        })
    }

    fn exports(release: char) -> Vec<(Name, Vec<Name>)> {
        let mut modules = BTreeMap::new();
        for (_, bytes) in signatures(release).iter().filter(|(path, _)| path.ends_with("module-info.sig")) {
            for attribute in cafebabe::parse_class(bytes).unwrap().attributes {
                let AttributeData::Module(module) = attribute.data else { continue };
                let to_all = module.exports.iter().filter(|export| export.exports_to.is_empty());
                let passed_on = module.requires.iter().filter(|it| it.flags.contains(ModuleRequiresFlags::TRANSITIVE));
                let packages = Vec::from_iter(to_all.map(|export| Name::new(&export.package_name.replace('/', "."))));
                modules.insert(
                    module.name.to_string(),
                    (packages, Vec::from_iter(passed_on.map(|it| it.name.to_string()))),
                );
            }
        }
        let exported_by = |module| {
            let (mut pending, mut packages) = (vec![module], BTreeSet::new());
            while let Some((own, passed_on)) = pending.pop().map(|module| &modules[module]) {
                packages.extend(own);
                pending.extend(passed_on);
            }
            packages.into_iter().collect()
        };
        modules.keys().map(|module| (Name::new(module), exported_by(module))).collect()
    }

    #[test]
    #[ignore = "rewrites jdk.bin and jdk-additions.bin from the JDK (25 or later) at JAVA_HOME"]
    fn regenerate_the_jdk_index() {
        let mut packages: BTreeMap<&str, BTreeMap<&str, ClassInfo>> = BTreeMap::new();
        for class in classes('L').chain(classes('8')) {
            let (package, name) = split_package(class.name.as_str());
            packages.entry(package).or_default().entry(name).or_insert(class);
        }
        let mut additions = Additions { exports: exports('P'), methods: Vec::new() };
        for mut class in classes('P') {
            let (package, name) = split_package(class.name.as_str());
            let classes = packages.entry(package).or_default();
            let Some(older) = classes.get(name) else {
                classes.insert(name, class);
                continue;
            };
            class.methods.retain(|method| older.methods.iter().all(|old| old.signature() != method.signature()));
            additions.methods.extend((!class.methods.is_empty()).then_some((class.name, class.methods)));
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
            classes.iter().for_each(|(name, class)| record(&mut packed, name, &encode(class)));
            record(&mut index, package, &packed.finish().unwrap());
        }
        fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/library/jdk.bin"), index).unwrap();
        fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/library/jdk-additions.bin"), encode(&additions)).unwrap();
    }
}
