//! A project with no build to ask: a folder of Java, an Ant project, a Defects4J checkout, or Gradle's as it reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use eapr_base::process;
use eapr_source::{DEFECTS4J, package_of, properties};
use eapr_tables::Source;
use regex::Regex;

use super::files::ProjectFiles;
use super::filter::PathFilter;
use super::model::{BuildModel, Product, Suite, Unit, rooted, under};
use crate::jars::{Artifact, jars_in};
use crate::workspace::slashed;

/// For the main source and for the tests, where tests that were written for Maven look for them.
pub const OUTPUTS: [&str; 2] = ["target/classes", "target/test-classes"];
/// Defects4J runs every test in it, and some fail in any other.
const DEFECTS4J_ZONE: &str = "America/Los_Angeles";

/// `sources` are the Java files from the top, each with whether it is a test. They are compiled together.
pub fn model(
    project: &ProjectFiles,
    source: &Source,
    sources: &[(String, bool)],
    libraries: Vec<String>,
) -> BuildModel {
    let [main, test] = OUTPUTS.map(rooted);
    let classpath = [&[test.clone(), main.clone()][..], &libraries].concat();
    // Integration tests, by Failsafe's names.
    let excludes =
        vec![r"%regex[(.*/)?([^/]*[a-z]IT|[A-Z]{3,}IT|IT[A-Z][a-z][^/]*|[^/]*ITCase)([$].*)?[.]class]".to_owned()];
    let zone = is_defects4j(&project.top).then(|| ("TZ".to_owned(), DEFECTS4J_ZONE.to_owned()));
    let folder = rooted(&module_of(source, project));
    let suite = Suite {
        jvm_args: vec![format!("-Dbasedir={folder}")],
        folder,
        outputs: vec![test.clone()],
        classpath: classpath.clone(),
        classes: PathFilter { includes: Vec::new(), excludes },
        environment: zone.into_iter().collect(),
        ..Suite::default()
    };
    let unit = Unit { module: rooted(""), classpath, resources: main.clone(), output: main, ..Unit::default() };
    BuildModel {
        units: vec![unit],
        suites: vec![suite],
        products: resources(project, source, sources),
        ..BuildModel::default()
    }
}

pub fn is_defects4j(folder: &Path) -> bool {
    [DEFECTS4J, ".defects4j.config"].iter().any(|name| folder.join(name).is_file())
}

/// The deepest folder with a build file that holds every root, from the top.
pub fn module_of(source: &Source, project: &ProjectFiles) -> String {
    let roots =
        || source.source_roots.iter().chain(&source.test_roots).map(|root| Path::new(&project.prefix).join(root));
    let holds_all = |module: &&Path| roots().all(|root| root.starts_with(module));
    let names = crate::workspace::BUILD_FILES;
    let has_build = |module: &&Path| names.iter().any(|name| project.top.join(module).join(name).is_file());
    let first = roots().next().unwrap_or_default();
    first.ancestors().filter(holds_all).find(has_build).map_or(project.prefix.clone(), slashed)
}

/// Jars that are kept with the source, as in most Ant projects, and those that Defects4J keeps for a project.
pub fn vendored(module: &Path) -> Vec<PathBuf> {
    let mut folders = ["lib", "libs"].map(|name| module.join(name)).to_vec();
    if is_defects4j(module) {
        folders.push(module.join("build/lib"));
        let home = process::on_path("defects4j")
            .and_then(|it| Some(dunce::canonicalize(it).ok()?.ancestors().nth(3)?.to_owned()));
        let home = std::env::var_os("D4J_HOME").map(PathBuf::from).or(home);
        let read = |name| properties(&std::fs::read_to_string(module.join(name)).unwrap_or_default());
        let id = read(DEFECTS4J).remove("d4j.project.id").or_else(|| read(".defects4j.config").remove("pid"));
        folders.extend(home.zip(id).map(|(home, id)| home.join("framework/projects").join(id).join("lib")));
    }
    folders.iter().flat_map(|folder| jars_in(folder, usize::MAX)).collect()
}

/// The files beside the source and in `resources`, under each root and each folder at which packages begin.
fn resources(project: &ProjectFiles, source: &Source, sources: &[(String, bool)]) -> Vec<(String, Product)> {
    let package_root = |path: &str| {
        let folder = package_of(&project.text(path)?)?.replace('.', "/");
        Some(path.rsplit_once('/')?.0.strip_suffix(&folder)?.trim_end_matches('/').to_owned())
    };
    let mut products = Vec::new();
    for (is_test, declared) in [(false, &source.source_roots), (true, &source.test_roots)] {
        let mut folders = BTreeSet::new();
        let firsts = sources.iter().filter(|it| it.1 == is_test && folders.insert(Path::new(&it.0).parent()));
        let mut roots: BTreeSet<String> = firsts.filter_map(|(path, _)| package_root(path)).collect();
        roots.extend(declared.iter().map(|root| {
            slashed(&Path::new(&project.prefix).join(root)).trim_end_matches('.').trim_end_matches('/').to_owned()
        }));
        let beside =
            Vec::from_iter(roots.iter().filter_map(|root| Some(format!("{}resources", root.strip_suffix("java")?))));
        let is_resource = |(path, name): &(&str, &str)| {
            let is_code = path.ends_with(".java") || path.ends_with(".class");
            !name.is_empty() && (!is_code || beside.iter().any(|folder| under(path, folder).is_some()))
        };
        for (path, name) in roots.iter().chain(&beside).flat_map(|root| project.under(root)).filter(is_resource) {
            products.push((format!("{}/{name}", OUTPUTS[usize::from(is_test)]), Product::Copy(path.to_owned())));
        }
    }
    // `defects4j compile` makes some, such as Joda-Time's zones.
    for built in
        ["target/classes", "build/classes"].map(|it| project.top.join(it)).iter().filter(|_| is_defects4j(&project.top))
    {
        let files =
            walkdir::WalkDir::new(built).sort_by_file_name().into_iter().flatten().map(walkdir::DirEntry::into_path);
        let made = files.filter(|file| file.extension().is_none_or(|end| end != "class")).filter_map(|file| {
            Some((
                format!("{}/{}", OUTPUTS[0], slashed(file.strip_prefix(built).ok()?)),
                Product::Bytes(std::fs::read(&file).ok()?),
            ))
        });
        products.splice(0..0, made);
    }
    products
}

/// What the Gradle scripts say in so many words.
#[derive(Debug, Default, PartialEq)]
pub struct GradleWords {
    pub dependencies: Vec<Artifact>,
    pub encoding: Option<String>,
    pub options: Vec<String>,
    pub jvm_args: Vec<String>,
}

impl GradleWords {
    pub fn of(scripts: &str) -> Self {
        static PATTERNS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
            [
                r#"(?i)\b(?:test)?(?:implementation|api|compile|runtime|annotationProcessor)(?:only)?[ (]+(?:platform\()?(?:group *[:=] *)?['"]([\w.-]+)(?::|['"], *name *[:=] *['"])([\w.-]+)(?:(?::|['"], *version *[:=] *['"])([^'":@]+))?['"]"#,
                r#"options\.encoding *= *['"]([\w-]+)"#,
                r#"options\.release(?: *= *|\.set\()(\d+)"#,
                r#"systemProperty[ (]+['"]([^'"$]+)['"], *['"]([^'"$]*)['"]"#,
                r#"jvmArgs\b([^\n]*)"#,
                r#"['"](-[^'"$]+|java\.[^'"$]+)['"]"#,
                r#"['"]-parameters['"]"#,
            ]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
        });
        let [dependency, encoding, release, property, jvm_args, word, parameters] = &*PATTERNS;
        let artifact =
            |found: regex::Captures| Artifact::new(&found[1], &found[2], found.get(3).map_or("", |it| it.as_str()));
        let release =
            release.captures(scripts).into_iter().flat_map(|found| ["--release".to_owned(), found[1].to_owned()]);
        let words = jvm_args
            .find_iter(scripts)
            .flat_map(|line| word.captures_iter(line.as_str()))
            .map(|found| found[1].to_owned());
        Self {
            dependencies: dependency.captures_iter(scripts).map(artifact).collect(),
            encoding: encoding.captures(scripts).map(|found| found[1].to_owned()),
            options: release.chain(parameters.is_match(scripts).then(|| "-parameters".to_owned())).collect(),
            jvm_args: words
                .chain(property.captures_iter(scripts).map(|found| format!("-D{}={}", &found[1], &found[2])))
                .collect(),
        }
    }
}

#[test]
fn a_gradle_script_gives_what_it_spells_out() {
    let script = "dependencies {\n testImplementation(\"a.b:c:1\")\n compile group: 'd', name: 'e', version: '2'\n api libs.guava\n}
        compileJava { options.encoding = 'Cp1252'; options.release = 8 }
        test { systemProperty 'mode', 'strict'\n jvmArgs '-Xss2m', \"-Dhome=$dir\" }";
    let words = GradleWords::of(script);
    assert_eq!(words.dependencies, [Artifact::new("a.b", "c", "1"), Artifact::new("d", "e", "2")]);
    assert_eq!((words.encoding.unwrap(), words.options.join(" ")), ("Cp1252".into(), "--release 8".into()));
    assert_eq!(words.jvm_args, ["-Xss2m", "-Dmode=strict"]);
}
