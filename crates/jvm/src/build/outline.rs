//! A build's model, applied to today's files: what to compile and in which order, and which tests to run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use eapr_base::{Error, Result};
use regex::Regex;
use serde::Serialize;

use super::files::ProjectFiles;
use super::filter::PathFilter;
use super::model::{BuildModel, Product, Suite, Unit, inside, rooted, under};
use super::plain::OUTPUTS;
use crate::options::Options;

pub struct Outline {
    /// Each after those that it needs.
    pub units: Vec<SourceUnit>,
    pub suites: Vec<Suite>,
    pub products: BTreeMap<String, Product>,
    /// The folders of modules that have tests and were not chosen.
    pub untested: Vec<String>,
    /// Whether no build said which nested classes hold tests.
    pub is_plain: bool,
}

/// One run of javac. The paths of its own files and outputs are from the top.
#[derive(Clone, Serialize)]
pub struct SourceUnit {
    pub roots: Vec<String>,
    /// Each with whether it is a test. Those that the build generates are among the products.
    pub files: Vec<(String, bool)>,
    pub encoding: Option<String>,
    pub options: Vec<String>,
    pub classpath: Vec<String>,
    pub processors: Option<Vec<String>>,
    /// For the classes of its main source, and of its tests.
    pub outputs: [String; 2],
    pub resources: String,
}

impl Outline {
    /// `tested` are the folders whose tests are wanted, or none for all. `None` if the build has no such test.
    pub fn of_build(mut model: BuildModel, project: &ProjectFiles, tested: &[String]) -> Option<Self> {
        use_folders_for_archives(&mut model);
        let products: BTreeMap<_, _> = model.products.into_iter().collect();
        let mut units: Vec<SourceUnit> = Vec::new();
        for unit in model.units.iter().filter_map(|unit| SourceUnit::new(unit, project, &products)) {
            // A build may compile one folder twice, such as once for `module-info.java`. The last time counts.
            for earlier in units.iter_mut().filter(|earlier| earlier.outputs == unit.outputs) {
                let again: BTreeSet<_> = unit.files.iter().collect();
                earlier.files.retain(|file| !again.contains(file));
            }
            units.push(unit);
        }
        let tests_of = |suite: &Suite| {
            let outputs: Vec<_> = suite.outputs.iter().filter_map(|output| inside(output)).collect();
            let own = units.iter().filter(move |unit| outputs.contains(&unit.outputs[1]));
            Vec::from_iter(own.flat_map(|unit| &unit.files).map(|file| file.0.as_str()))
        };
        let is_chosen = |suite: &Suite| {
            let is_in = |path: &str, folder: &String| {
                if folder.is_empty() {
                    inside(&suite.module).as_ref() == Some(folder)
                } else {
                    under(path, folder).is_some()
                }
            };
            tested.is_empty() || tests_of(suite).iter().any(|path| tested.iter().any(|folder| is_in(path, folder)))
        };
        let (suites, others): (Vec<_>, Vec<_>) =
            model.suites.into_iter().filter(|suite| !tests_of(suite).is_empty()).partition(is_chosen);
        let untested = others.iter().filter_map(|suite| inside(&suite.module)).collect();

        let (mut ordered, mut seen) = (Vec::new(), BTreeSet::new());
        suites.iter().for_each(|suite| add_needed(&suite.classpath, &units, &mut seen, &mut ordered));
        (!suites.is_empty()).then_some(Self { units: ordered, suites, products, untested, is_plain: false })
    }

    pub fn of_folder(mut model: BuildModel, files: Vec<(String, bool)>) -> Self {
        let Unit { encoding, options, classpath, .. } = model.units.remove(0);
        let (outputs, resources) = (OUTPUTS.map(str::to_owned), OUTPUTS[0].to_owned());
        let unit =
            SourceUnit { roots: Vec::new(), files, encoding, options, classpath, processors: None, outputs, resources };
        let products = model.products.into_iter().collect();
        Self { units: vec![unit], suites: model.suites, products, untested: Vec::new(), is_plain: true }
    }

    /// With the user's options, and with services in place of each `module-info.java`.
    pub fn adjusted(mut self, project: &ProjectFiles, options: &Options) -> Result<Self> {
        let from_top = |path: &str| inside(&format!("{}/{path}", rooted(&project.prefix)));
        let is_main = |unit: &&mut SourceUnit| unit.files.iter().any(|file| !file.1);
        for root in &options.sources {
            let missing = || {
                Error::new(format!("--source names {root}, which has no Java files"))
                    .help("name a folder inside the project, by its path from there")
            };
            let root = from_top(root).ok_or_else(missing)?;
            let added = generated_or_not(project, &root, &mut self.products)?;
            let known: BTreeSet<String> =
                self.units.iter().flat_map(|unit| &unit.files).map(|file| file.0.clone()).collect();
            let shared = |unit: &&mut SourceUnit| {
                unit.outputs[0].split('/').zip(root.split('/')).take_while(|(a, b)| a == b).count()
            };
            let nearest = self.units.iter_mut().rev().filter(is_main).max_by_key(shared).filter(|_| !added.is_empty());
            nearest
                .ok_or_else(missing)?
                .files
                .extend(added.into_iter().filter(|path| !known.contains(path)).map(|path| (path, false)));
        }
        let anywhere = |pattern: &String| {
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            [format!("**/{pattern}"), format!("**/{pattern}/**"), format!("**/{pattern}.java")]
        };
        let is_kept =
            PathFilter { includes: Vec::new(), excludes: options.excludes.iter().flat_map(anywhere).collect() }
                .matcher();
        for unit in &mut self.units {
            unit.files.retain(|(path, _)| is_kept(path));
            unit.encoding = options.encoding.clone().or(unit.encoding.take());
            for (descriptor, _) in unit.files.extract_if(.., |file| file.0.ends_with("module-info.java")) {
                for (service, providers) in provided(&project.text(&descriptor).unwrap_or_default()) {
                    self.products
                        .entry(format!("{}/META-INF/services/{service}", unit.resources))
                        .or_insert(Product::Text(providers));
                }
            }
        }
        Ok(self)
    }
}

impl SourceUnit {
    /// `None` if its output lies outside the project.
    fn new(unit: &Unit, project: &ProjectFiles, products: &BTreeMap<String, Product>) -> Option<Self> {
        let (roots, is_compiled) =
            (Vec::from_iter(unit.roots.iter().filter_map(|root| inside(root))), unit.sources.matcher());
        let mut files = BTreeSet::new();
        for root in &roots {
            let generated = products.keys().filter_map(|path| Some((path.as_str(), under(path, root)?)));
            let all =
                project.under(root).chain(generated).filter(|(_, name)| name.ends_with(".java") && is_compiled(name));
            files.extend(all.map(|(path, _)| (path.to_owned(), unit.is_test)));
        }
        let (output, Unit { encoding, options, classpath, processors, .. }) = (inside(&unit.output)?, unit.clone());
        let (files, outputs, resources) =
            (files.into_iter().collect(), [output.clone(), output], inside(&unit.resources)?);
        Some(Self { roots, files, encoding, options, classpath, processors, outputs, resources })
    }
}

/// Adds the units whose output `classpath` names, each after those that it needs.
fn add_needed(classpath: &[String], units: &[SourceUnit], seen: &mut BTreeSet<usize>, ordered: &mut Vec<SourceUnit>) {
    for entry in classpath.iter().filter_map(|entry| inside(entry)) {
        let mut writers: Vec<usize> = (0..units.len()).filter(|&place| units[place].outputs[0] == entry).collect();
        writers.retain(|&place| seen.insert(place));
        for unit in writers.into_iter().map(|place| &units[place]) {
            add_needed(
                &[&unit.classpath[..], unit.processors.as_deref().unwrap_or_default()].concat(),
                units,
                seen,
                ordered,
            );
            ordered.push(unit.clone());
        }
    }
}

/// So a sibling module stays source.
fn use_folders_for_archives(model: &mut BuildModel) {
    let mut folders = BTreeMap::new();
    for unit in &model.units {
        folders.extend(
            unit.archives.iter().map(|archive| (archive.clone(), vec![unit.output.clone(), unit.resources.clone()])),
        );
    }
    let of_units = model.units.iter_mut().flat_map(|unit| unit.processors.iter_mut().chain([&mut unit.classpath]));
    for classpath in of_units.chain(model.suites.iter_mut().map(|suite| &mut suite.classpath)) {
        *classpath =
            classpath.iter().flat_map(|entry| folders.get(entry).cloned().unwrap_or(vec![entry.clone()])).collect();
    }
    model.products.retain(|(path, _)| !folders.contains_key(&rooted(path)));
}

/// The Java files under `root`. Those in a build's output are no files of the project, and become products.
fn generated_or_not(
    project: &ProjectFiles,
    root: &str,
    products: &mut BTreeMap<String, Product>,
) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in walkdir::WalkDir::new(project.top.join(root)).sort_by_file_name().into_iter().flatten() {
        let path = crate::workspace::slashed(entry.path().strip_prefix(&project.top).unwrap_or(entry.path()));
        if path.ends_with(".java") && project.hash(&path).is_none() {
            products.insert(path.clone(), Product::Bytes(project.read(&path)?));
        }
        paths.extend(path.ends_with(".java").then_some(path));
    }
    Ok(paths)
}

/// Each service of a module's descriptor, with the text of the file that says the same on a classpath.
fn provided(descriptor: &str) -> Vec<(String, String)> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"(?m)^\s*import\s+([\w.]+)\s*;", r"(?m)(?:^|[{;])\s*provides\s+([\w.]+)\s+with\s+([\w.,\s]+)"]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [import, provides] = &*PATTERNS;
    let binary = |name: &str| {
        let (first, name) = (name.trim().split('.').next().unwrap_or_default(), name.trim());
        let imported = import
            .captures_iter(descriptor)
            .find_map(|found| Some(found[1].strip_suffix(first)?.to_owned()).filter(|it| it.ends_with('.')));
        let whole = imported.unwrap_or_default() + name;
        // A part after the first with a capital is a nested class.
        let class = whole
            .match_indices('.')
            .map(|(at, _)| at + 1)
            .find(|&at| whole[at..].starts_with(char::is_uppercase))
            .unwrap_or(0);
        format!("{}{}", &whole[..class], whole[class..].replace('.', "$"))
    };
    provides
        .captures_iter(descriptor)
        .map(|found| (binary(&found[1]), found[2].split(',').map(|name| binary(name) + "\n").collect()))
        .collect()
}

#[test]
fn a_modules_services_get_their_binary_names() {
    let descriptor =
        "import a.Tariff;\nmodule m { provides Tariff with b.Flat,\n b.Outer.Inner; provides x.Y with Tariff.Own; }";
    let expected = [("a.Tariff", "b.Flat\nb.Outer$Inner\n"), ("x.Y", "a.Tariff$Own\n")];
    assert_eq!(provided(descriptor), expected.map(|(service, text)| (service.to_owned(), text.to_owned())));
}
