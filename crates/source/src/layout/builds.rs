//! The roots that one module's build file declares. Builds are programs, so this reads only what they
//! state outright, and Maven's layout stands in for the rest.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use eapr_base::text;
use eapr_tables::manifest::clean_root;
use regex::Regex;
use roxmltree::{Document, Node, ParsingOptions};

use crate::files::DEFECTS4J;

/// Gives the bytes of one of the project's files.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

#[derive(Clone, Debug, Default)]
pub struct Roots {
    pub main: Vec<String>,
    pub test: Vec<String>,
}

type Properties = BTreeMap<String, String>;

/// Reads a build file's text, given a way to read the files beside it.
type Build = fn(&str, ReadFile<'_>) -> Option<Roots>;

const BUILDS: [(&str, &str, Build); 5] = [
    (DEFECTS4J, "a Defects4J checkout", defects4j),
    ("pom.xml", "a Maven project", maven),
    ("build.gradle", "a Gradle project", gradle),
    ("build.gradle.kts", "a Gradle project", gradle),
    ("build.xml", "an Ant project", ant),
];

/// The kind of build in `folder`, if it has one, and its roots from the top of the project.
pub fn roots(folder: &str, has: &dyn Fn(&str) -> bool, read: ReadFile<'_>) -> (Option<&'static str>, Roots) {
    let beside = |name: &str| read(&format!("{folder}{}", clean_root(name)?));
    let build = BUILDS.iter().find(|(file, ..)| has(file));
    let declared = build.and_then(|(file, _, parse)| parse(&text(&beside(file)?).0, &beside)).unwrap_or_default();
    let from_top = |mut roots: Vec<String>, usual: &str| {
        roots.push(usual.to_owned());
        let cleaned = roots.iter().filter_map(|root| clean_root(&format!("{folder}{}", clean_root(root.trim())?)));
        let mut roots: Vec<String> = cleaned.collect();
        roots.sort();
        roots.dedup();
        roots
    };
    let roots =
        Roots { main: from_top(declared.main, "src/main/java"), test: from_top(declared.test, "src/test/java") };
    (build.map(|(_, kind, _)| *kind), roots)
}

/// The keys and values of a Java properties file.
pub fn properties(text: &str) -> Properties {
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with(['#', '!']));
    let pairs = lines.filter_map(|line| line.split_once('='));
    pairs.map(|(key, value)| (key.trim().to_owned(), value.trim().replace("\\:", ":"))).collect()
}

/// Only the two keys for folders are read: others name the classes that the developers' fix edits.
fn defects4j(text: &str, _: ReadFile<'_>) -> Option<Roots> {
    let mut properties = properties(text);
    let mut root = |key| properties.remove(key).into_iter().collect();
    Some(Roots { main: root("d4j.dir.src.classes"), test: root("d4j.dir.src.tests") })
}

fn maven(text: &str, _: ReadFile<'_>) -> Option<Roots> {
    let pom = parse_xml(text)?;
    let declared = children(pom.root_element(), "properties").flat_map(|properties| properties.children());
    let properties =
        declared.filter_map(|node| Some((node.tag_name().name().to_owned(), node.text()?.to_owned()))).collect();
    let roots = |tag| {
        let nodes = children(pom.root_element(), "build").flat_map(move |build| children(build, tag));
        nodes.filter_map(|node| expand(node.text()?, &properties)).collect()
    };
    Some(Roots { main: roots("sourceDirectory"), test: roots("testSourceDirectory") })
}

fn gradle(text: &str, _: ReadFile<'_>) -> Option<Roots> {
    static SOURCE_DIRS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"[sS]rcDirs?(?:\s|[=+(\[]|listOf|files?)*((?:["'][^"'\n]+["'][\s,]*)+)"#)
            .expect("the pattern is valid")
    });
    let lists = SOURCE_DIRS.captures_iter(text).map(|found| found.extract::<1>().1[0]);
    Some(by_name(lists.flat_map(|list| list.split(['"', '\'']).skip(1).step_by(2)).map(String::from)))
}

fn ant(text: &str, beside: ReadFile<'_>) -> Option<Roots> {
    let build = parse_xml(text)?;
    // In Ant the first definition of a property stands.
    let mut known = Properties::new();
    for node in build.descendants().filter(|node| node.has_tag_name("property")) {
        let file = node.attribute("file").and_then(|file| beside(&expand(file, &known)?));
        let own = node.attribute("name").zip(node.attribute("value").or(node.attribute("location")));
        let from_file = file.iter().flat_map(|bytes| properties(&eapr_base::text(bytes).0));
        for (key, value) in from_file.chain(own.map(|(key, value)| (key.to_owned(), value.to_owned()))) {
            known.entry(key).or_insert(value);
        }
    }
    let compilations = build.descendants().filter(|node| node.has_tag_name("javac"));
    let lists = compilations.flat_map(|javac| {
        children(javac, "src").filter_map(|src| src.attribute("path")).chain(javac.attribute("srcdir"))
    });
    let lists: Vec<String> = lists.filter_map(|list| expand(list, &known)).collect();
    Some(by_name(lists.iter().flat_map(|list| list.split([':', ';'])).map(String::from)))
}

/// Sorts folders into the two roles by their names.
fn by_name(folders: impl Iterator<Item = String>) -> Roots {
    let (test, main) = folders.partition(|folder| folder.to_lowercase().contains("test"));
    Roots { main, test }
}

/// `text` with each `${name}` filled in, unless one is unknown or they never end.
fn expand(text: &str, properties: &Properties) -> Option<String> {
    const MOST_NAMES: usize = 16;
    let mut text = text.to_owned();
    for _ in 0..MOST_NAMES {
        let Some((before, rest)) = text.split_once("${") else { return Some(text) };
        let (name, after) = rest.split_once('}')?;
        let is_top = matches!(name, "basedir" | "project.basedir" | "pom.basedir");
        text = [before, if is_top { "." } else { properties.get(name)? }, after].concat();
    }
    None
}

pub fn parse_xml(text: &str) -> Option<Document<'_>> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() }).ok()
}

fn children<'a, 'input>(node: Node<'a, 'input>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(move |child| child.tag_name().name() == tag)
}
