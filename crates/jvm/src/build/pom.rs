//! What a project's POMs plainly say, for when Maven cannot run. Profiles and other plugins are not read.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use eapr_source::parse_xml;
use regex::Regex;
use roxmltree::Node;

use super::files::ProjectFiles;
use super::filter::PathFilter;
use super::goals::{self, Goal};
use super::model::{BuildModel, Product, inside, rooted};
use crate::jars::Artifact;

/// The property that each setting takes if the POM does not give it.
const COMPILER_PROPERTIES: [&str; 8] =
    ["source", "target", "release", "testSource", "testTarget", "testRelease", "parameters", "proc"];
const SUREFIRE_PROPERTIES: [&str; 4] = ["argLine", "groups", "excludedGroups", "reuseForks"];
const MOST_PARENTS: usize = 8;

/// An element, without its attributes.
#[derive(Clone, Default)]
struct Element {
    name: String,
    text: String,
    children: Vec<Element>,
}

/// One module: its POM, and then those of its parents that are in the project.
struct Module {
    folder: String,
    poms: Vec<Element>,
}

/// `find` gives the jars for a dependency that is no module of the project.
pub fn model(project: &ProjectFiles, find: &mut dyn FnMut(&Artifact) -> Vec<String>) -> BuildModel {
    let (mut modules, mut pending) = (Vec::<Module>::new(), vec![String::new()]);
    while let Some(folder) = pending.pop() {
        let Some(module) = Module::read(project, &folder).filter(|_| modules.iter().all(|it| it.folder != folder))
        else {
            continue;
        };
        pending.extend(module.poms[0].all("modules/module").iter().rev().filter_map(|it| module.path(&it.text)));
        modules.push(module);
    }
    let mut goals = Vec::new();
    for module in &modules {
        let mut classpath = |with_tests| {
            let mut entries = Vec::new();
            module.add_classpath(&modules, with_tests, find, &mut entries);
            entries
        };
        let (main, test) = (classpath(false), classpath(true));
        goals.extend(module.goals(main, test));
    }
    let mut model = goals::model(&goals);
    model.suites.iter_mut().for_each(|suite| suite.frameworks.clear());
    model.products = modules.iter().flat_map(|module| module.resources(project)).collect();
    model
}

impl Element {
    fn of(node: Node) -> Self {
        let children = node.children().filter(Node::is_element).map(Self::of).collect();
        Self {
            name: node.tag_name().name().to_owned(),
            text: node.text().unwrap_or_default().trim().to_owned(),
            children,
        }
    }

    fn all(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |found, name| {
            found.into_iter().flat_map(|parent| &parent.children).filter(|child| child.name == name).collect()
        })
    }

    fn text_of(&self, path: &str) -> Option<&str> {
        self.all(path).first().map(|found| found.text.as_str())
    }

    fn leaves(&self, parents: &str, leaves: &mut Vec<(String, String)>) {
        let key = format!("{parents}{}", self.name);
        self.children.iter().for_each(|child| child.leaves(&format!("{key}/"), leaves));
        leaves.extend(self.children.is_empty().then(|| (key, self.text.clone())));
    }
}

impl Module {
    fn read(project: &ProjectFiles, folder: &str) -> Option<Self> {
        let parse = |path: &str| Some(Element::of(parse_xml(&project.text(path)?)?.root_element()));
        let mut path = inside(&format!("{}/pom.xml", rooted(folder)))?;
        let mut poms = vec![parse(&path)?];
        while let Some(parent) = poms[poms.len() - 1].all("parent").first().filter(|_| poms.len() < MOST_PARENTS) {
            let named = parent.text_of("relativePath").unwrap_or("..").trim_end_matches("pom.xml");
            path = inside(&format!("{}/../{named}/pom.xml", rooted(&path))).unwrap_or_default();
            match parse(&path).filter(|pom| pom.text_of("artifactId") == parent.text_of("artifactId")) {
                Some(pom) => poms.push(pom),
                None => break,
            }
        }
        Some(Self { folder: folder.to_owned(), poms })
    }

    /// The nearest POM's first.
    fn all(&self, path: &str) -> impl Iterator<Item = &Element> {
        self.poms.iter().flat_map(move |pom| pom.all(path))
    }

    fn property(&self, name: &str) -> Option<String> {
        let first = |path: &str| Some(self.all(path).next()?.text.clone());
        let target = |folder| Some(format!("{}/target{folder}", rooted(&self.folder)));
        match name.strip_prefix("project.").or(name.strip_prefix("pom.")).unwrap_or(name) {
            "basedir" => Some(rooted(&self.folder)),
            "build.directory" => target(""),
            "build.outputDirectory" => target("/classes"),
            "build.testOutputDirectory" => target("/test-classes"),
            own => {
                let mut declared = self.all("properties").flat_map(|all| &all.children);
                let of_project = || {
                    first(&own.replace('.', "/")).or_else(|| first(&format!("parent/{own}"))).filter(|_| own != name)
                };
                declared.find(|it| it.name == name).map(|it| it.text.clone()).or_else(of_project)
            }
        }
    }

    /// With each property filled in that is known.
    fn fill(&self, text: &str) -> String {
        static PROPERTY: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\$\{([^}]+)\}").expect("the pattern is valid"));
        let once = |text: String, _| {
            PROPERTY
                .replace_all(&text, |found: &regex::Captures| self.property(&found[1]).unwrap_or(found[0].to_owned()))
                .into_owned()
        };
        (0..4).fold(text.to_owned(), once)
    }

    /// From the top of the project.
    fn path(&self, declared: &str) -> Option<String> {
        let declared = self.fill(declared);
        inside(&declared).or_else(|| inside(&format!("{}/{declared}", rooted(&self.folder))))
    }

    fn output(&self, is_test: bool) -> String {
        self.fill(if is_test { "${project.build.testOutputDirectory}" } else { "${project.build.outputDirectory}" })
    }

    fn artifact(&self, dependency: &Element) -> Artifact {
        let name = dependency.text_of("artifactId");
        let managed = || self.all("dependencyManagement/dependencies/dependency");
        let same = || managed().find(|it| it.text_of("artifactId") == name);
        let of_junit = || {
            managed().find(|it| {
                it.text_of("artifactId") == Some("junit-bom") && name.is_some_and(|it| it.starts_with("junit-jupiter"))
            })
        };
        let version = dependency.text_of("version").or_else(|| same().or_else(of_junit)?.text_of("version"));
        let [group, name, version] =
            [dependency.text_of("groupId"), name, version].map(|it| self.fill(it.unwrap_or_default()));
        Artifact { group, name, version }
    }

    fn add_classpath(
        &self,
        modules: &[Self],
        with_tests: bool,
        find: &mut dyn FnMut(&Artifact) -> Vec<String>,
        entries: &mut Vec<String>,
    ) {
        if entries.contains(&self.output(with_tests)) {
            return;
        }
        entries.extend(with_tests.then(|| self.output(true)).into_iter().chain([self.output(false)]));
        for dependency in
            self.all("dependencies/dependency").filter(|it| with_tests || it.text_of("scope") != Some("test"))
        {
            let artifact = self.artifact(dependency);
            let needs_tests =
                dependency.text_of("type") == Some("test-jar") || dependency.text_of("classifier") == Some("tests");
            match (
                modules.iter().find(|it| it.poms[0].text_of("artifactId") == Some(&artifact.name)),
                dependency.text_of("systemPath"),
            ) {
                (Some(sibling), _) => sibling.add_classpath(modules, needs_tests, find, entries),
                (None, Some(jar)) => entries.push(self.fill(jar)),
                (None, None) => entries.extend(find(&artifact)),
            }
        }
    }

    /// A nearer POM's setting hides the whole of a farther one's, but for the entries of a map.
    fn configuration(&self, plugin: &str, properties: &[(&str, String)]) -> Vec<(String, String)> {
        let plugins = self
            .poms
            .iter()
            .flat_map(|pom| [pom.all("build/plugins/plugin"), pom.all("build/pluginManagement/plugins/plugin")]);
        let plugins = plugins.flatten().filter(|it| it.text_of("artifactId") == Some(plugin));
        let mut settings = BTreeMap::new();
        for setting in plugins.flat_map(|it| it.all("configuration")).flat_map(|it| &it.children) {
            let mut leaves = Vec::new();
            setting.leaves("", &mut leaves);
            if setting.name.ends_with("Variables") {
                leaves.into_iter().for_each(|leaf| _ = settings.entry(leaf.0.clone()).or_insert(vec![leaf]));
            } else {
                settings.entry(setting.name.clone()).or_insert(leaves);
            }
        }
        let usual = properties.iter().filter_map(|(key, property)| Some(((*key).to_owned(), self.property(property)?)));
        let all = settings.into_values().flatten().chain(usual).chain([("basedir".to_owned(), rooted(&self.folder))]);
        let filled = all.map(|(key, value)| (key, self.fill(&value)));
        filled
            .filter(|(key, value)| key == "argLine" || !value.replace(super::model::ROOT, "").contains("${"))
            .collect()
    }

    fn goals(&self, main: Vec<String>, test: Vec<String>) -> [Goal; 3] {
        let mut usual = COMPILER_PROPERTIES.map(|key| (key, format!("maven.compiler.{key}"))).to_vec();
        usual.push(("encoding", "project.build.sourceEncoding".to_owned()));
        let listed =
            |key: &str, values: &[String]| Vec::from_iter(values.iter().map(|value| (key.to_owned(), value.clone())));
        let compile = |name: &str, (element, root), classpath: &[String], is_test| {
            let root = self.all(element).next().map_or(root, |declared| declared.text.as_str());
            let own = [("compileSourceRoots", self.fill(root)), ("outputDirectory", self.output(is_test))];
            let mut settings = self.configuration("maven-compiler-plugin", &usual);
            settings.extend(
                own.map(|(key, value)| (key.to_owned(), value)).into_iter().chain(listed("compilePath", classpath)),
            );
            Goal { name: format!("maven-compiler-plugin:{name}"), settings }
        };
        let mut settings =
            self.configuration("maven-surefire-plugin", &SUREFIRE_PROPERTIES.map(|key| (key, key.to_owned())));
        let declared = self.all("properties").flat_map(|all| &all.children);
        settings.extend(declared.map(|property| (format!("property/{}", property.name), self.fill(&property.text))));
        let jupiter = self
            .all("dependencies/dependency")
            .map(|it| self.artifact(it))
            .filter(|it| it.name.starts_with("junit-jupiter"));
        settings.extend(
            jupiter.map(|artifact| ("jupiter".to_owned(), artifact.version)).chain(listed("testClasspath", &test)),
        );
        [
            compile("compile", ("build/sourceDirectory", "src/main/java"), &main, false),
            compile("testCompile", ("build/testSourceDirectory", "src/test/java"), &test, true),
            Goal { name: "maven-surefire-plugin:test".to_owned(), settings },
        ]
    }

    fn resources(&self, project: &ProjectFiles) -> Vec<(String, Product)> {
        let mut products = Vec::new();
        for (is_test, list, usual) in [
            (false, "resources/resource", "src/main/resources"),
            (true, "testResources/testResource", "src/test/resources"),
        ] {
            let usual = Element {
                children: vec![Element { name: "directory".into(), text: usual.into(), children: Vec::new() }],
                ..Element::default()
            };
            let declared =
                self.poms.iter().map(|pom| pom.all(&format!("build/{list}"))).find(|found| !found.is_empty());
            for resource in declared.unwrap_or(vec![&usual]) {
                let Some(folder) = resource.text_of("directory").and_then(|folder| self.path(folder)) else { continue };
                let patterns = |path| resource.all(path).iter().map(|pattern| pattern.text.clone()).collect();
                let is_taken =
                    PathFilter { includes: patterns("includes/include"), excludes: patterns("excludes/exclude") }
                        .matcher();
                let target = format!("{}/{}", self.output(is_test), resource.text_of("targetPath").unwrap_or_default());
                for (path, name) in project.under(&folder).filter(|(_, name)| is_taken(name)) {
                    let filtered = (resource.text_of("filtering") == Some("true"))
                        .then(|| String::from_utf8(project.read(path).ok()?).ok());
                    let product = filtered
                        .flatten()
                        .map_or(Product::Copy(path.to_owned()), |text| Product::Text(self.fill(&text)));
                    products.extend(inside(&format!("{target}/{name}")).map(|path| (path, product)));
                }
            }
        }
        products
    }
}
