//! Maven's goals with their settings, and what those of the compiler and of Surefire mean.

use std::path::Path;

use super::filter::PathFilter;
use super::model::{BuildModel, Framework, ROOT, Suite, Unit};

/// Parts of the names of plugins that neither read the Java source nor need its classes to make what tests use.
const IGNORE_SOURCE: &str = "resources compiler surefire enforcer jacoco build-helper dependency checkstyle rat- \
    license spotless formatter toolchains buildnumber git-commit flatten properties animal-sniffer bundle";

/// One goal as it was run, or as a POM declares it.
#[derive(Debug, Default)]
pub struct Goal {
    /// As in `maven-compiler-plugin:compile`.
    pub name: String,
    /// An element within another has the path to it as its key.
    pub settings: Vec<(String, String)>,
}

impl Goal {
    pub fn one(&self, key: &str) -> Option<&str> {
        self.settings.iter().find(|(name, value)| name == key && !value.is_empty()).map(|(_, value)| value.trim())
    }

    fn is_on(&self, key: &str) -> bool {
        self.one(key) == Some("true")
    }

    /// The values of a list, however its items are called.
    fn all(&self, key: &str) -> Vec<String> {
        let is_item = |name: &str| name.split('/').next() == Some(key);
        let items = self.settings.iter().filter(|(name, value)| is_item(name) && !value.trim().is_empty());
        items.map(|(_, value)| value.trim().to_owned()).collect()
    }

    fn map(&self, key: &str) -> impl Iterator<Item = (&str, &str)> {
        self.settings
            .iter()
            .filter_map(move |(name, value)| Some((name.strip_prefix(key)?.strip_prefix('/')?, &**value)))
    }

    fn basedir(&self) -> &str {
        self.one("basedir").unwrap_or(ROOT)
    }

    fn path(&self, path: &str) -> String {
        let is_whole = path.starts_with(ROOT) || Path::new(path).is_absolute();
        if is_whole { path.to_owned() } else { format!("{}/{path}", self.basedir()) }
    }

    fn paths(&self, key: &str) -> Vec<String> {
        self.all(key).iter().map(|path| self.path(path)).collect()
    }
}

pub fn model(goals: &[Goal]) -> BuildModel {
    let mut model = BuildModel::default();
    for goal in goals {
        let is_skipped = ["skip", "skipMain", "skipTests"].iter().any(|key| goal.is_on(key));
        match goal.name.as_str() {
            _ if is_skipped => {}
            "maven-compiler-plugin:compile" => model.units.push(unit(goal, false)),
            "maven-compiler-plugin:testCompile" => model.units.push(unit(goal, true)),
            "maven-surefire-plugin:test" => model.suites.push(suite(goal)),
            name => {
                model.reads_source |=
                    !IGNORE_SOURCE.split(' ').any(|part| name.split(':').next().unwrap_or(name).contains(part))
            }
        }
        model.repository = goal.one("repository").map(Into::into).or(model.repository);
    }
    // These are for a later Java, in a multi-release jar, and no test on the classpath sees them.
    model.units.retain(|unit| !unit.output.contains("META-INF"));
    model
}

fn unit(goal: &Goal, is_test: bool) -> Unit {
    let for_tests = |key: &str| format!("test{}{}", key[..1].to_uppercase(), &key[1..]);
    let setting = |key: &str| goal.one(&for_tests(key)).filter(|_| is_test).or(goal.one(key));
    let list = |key: &str| goal.all(&if is_test { for_tests(key) } else { key.to_owned() });
    let level = match setting("release") {
        Some(release) => vec![("--release", Some(release))],
        None => vec![("-source", setting("source")), ("-target", setting("target"))],
    };
    let mut options: Vec<String> =
        level.iter().filter_map(|(flag, value)| Some([*flag, (*value)?])).flatten().map(Into::into).collect();
    let flags = [("parameters", "-parameters"), ("enablePreview", "--enable-preview")];
    options.extend(flags.iter().filter(|flag| goal.is_on(flag.0)).map(|flag| flag.1.to_owned()));
    options.extend(goal.all("compilerArgs"));
    options.extend(setting("compilerArgument").into_iter().flat_map(str::split_whitespace).map(Into::into));
    let named = goal.all("annotationProcessors").join(",");
    options.extend(["-processor", &named].into_iter().filter(|_| !named.is_empty()).map(Into::into));

    let output = goal.path(goal.one("outputDirectory").unwrap_or("target/classes"));
    let output = if goal.is_on("multiReleaseOutput") { output + "/META-INF/versions" } else { output };
    let classpath = ["testPath", "compilePath", "classpathElements"].iter().map(|key| goal.paths(key));
    // eapr runs the processors itself.
    let processed = ["generatedSourcesDirectory", "generatedTestSourcesDirectory"].map(|key| goal.one(key));
    Unit {
        module: goal.basedir().to_owned(),
        is_test,
        roots: goal.paths("compileSourceRoots").into_iter().filter(|root| !processed.contains(&Some(root))).collect(),
        sources: PathFilter { includes: list("includes"), excludes: list("excludes") },
        encoding: goal.one("encoding").map(Into::into),
        options,
        classpath: classpath.into_iter().find(|entries| !entries.is_empty()).unwrap_or_default(),
        processors: if goal.one("proc") == Some("none") { Some(Vec::new()) } else { processor_path(goal) },
        resources: output.clone(),
        output,
        archives: Vec::new(),
    }
}

/// The plugin resolves it as it runs, after its own jars.
fn processor_path(goal: &Goal) -> Option<Vec<String>> {
    let declared: Vec<_> =
        goal.map("annotationProcessorPaths").filter(|(key, _)| key.ends_with("/artifactId")).collect();
    let is_declared = |jar: &String| declared.iter().any(|(_, name)| Path::new(jar).iter().any(|part| part == *name));
    let jars = goal.all("resolved").into_iter().filter(|file| file.ends_with(".jar"));
    Some(Vec::from_iter(jars.skip_while(|jar| !is_declared(jar)))).filter(|jars| !jars.is_empty())
}

fn suite(goal: &Goal) -> Suite {
    let mut classpath = goal.paths("testClasspath");
    for excluded in goal.all("classpathDependencyExcludes") {
        let (group, name) = excluded.split_once(':').unwrap_or((&excluded, ""));
        let folder = format!("/{}/{}", group.replace('.', "/"), name.split(':').next().unwrap_or(name));
        classpath.retain(|entry| !entry.replace('\\', "/").contains(&format!("{folder}/")));
    }
    classpath.extend(goal.paths("additionalClasspathElements"));
    let patterns = |key: &str, usual: &[&str]| {
        let declared: Vec<_> = goal.all(key).iter().flat_map(|patterns| class_patterns(patterns)).collect();
        if declared.is_empty() { usual.iter().flat_map(|usual| class_patterns(usual)).collect() } else { declared }
    };
    let tags = |key| goal.all(key).iter().flat_map(|tags| tags.split(',')).map(|tag| tag.trim().to_owned()).collect();
    Suite {
        module: goal.basedir().to_owned(),
        folder: goal.path(goal.one("workingDirectory").unwrap_or(goal.basedir())),
        outputs: vec![goal.path(goal.one("testClassesDirectory").unwrap_or("target/test-classes"))],
        jvm_args: jvm_args(goal),
        environment: goal.map("environmentVariables").map(|(name, value)| (name.into(), value.into())).collect(),
        classes: PathFilter {
            includes: patterns("includes", &["Test*", "*Test", "*Tests", "*TestCase"]),
            excludes: patterns("excludes", &["*$*"]),
        },
        frameworks: frameworks(&[&classpath[..], &goal.all("pluginDependency")].concat()),
        included_tags: tags("groups"),
        excluded_tags: tags("excludedGroups"),
        suite_files: goal.paths("suiteXmlFiles"),
        assertions: goal.one("enableAssertions") != Some("false"),
        jvm_for_each_class: goal.one("reuseForks") == Some("false")
            || matches!(goal.one("forkMode"), Some("always" | "pertest")),
        jupiter: goal.one("jupiter").map(Into::into),
        classpath,
    }
}

fn jvm_args(goal: &Goal) -> Vec<String> {
    let mut line = goal.one("argLine").unwrap_or_default().to_owned();
    for (name, value) in goal.map("property") {
        line = line.replace(&format!("@{{{name}}}"), value);
    }
    // What is left is for a plugin that did not run, such as JaCoCo.
    let is_unset = |word: &String| word.starts_with("@{") || word.starts_with("${") && !word.starts_with(ROOT);
    let mut arguments = shlex::split(&line.replace('\\', "\\\\")).unwrap_or_default();
    arguments.retain(|word| !is_unset(word));
    let listed: Vec<_> = goal.map("systemProperties").collect();
    let paired = listed.chunks(2).filter_map(|pair| match pair {
        [("property/name", name), ("property/value", value)] => Some((*name, *value)),
        _ => None,
    });
    let platform = goal.one("properties/configurationParameters").unwrap_or_default().lines();
    let properties = [("basedir", goal.basedir())]
        .into_iter()
        .chain(goal.one("repository").map(|folder| ("localRepository", folder)))
        .chain(platform.filter_map(|line| line.split_once('=')).map(|(name, value)| (name.trim(), value.trim())))
        .chain(paired.chain(listed.iter().copied().filter(|(name, _)| !name.contains('/'))))
        .chain(goal.map("systemPropertyVariables"));
    arguments.extend(properties.map(|(name, value)| format!("-D{name}={value}")));
    arguments
}

/// Surefire takes a class's name with dots or slashes, with any ending, at any depth.
fn class_patterns(patterns: &str) -> Vec<String> {
    if patterns.starts_with("%regex[") {
        return vec![patterns.to_owned()];
    }
    let of_class = |pattern: &str| {
        let name = [".java", ".class", ".*"].iter().find_map(|ending| pattern.strip_suffix(ending)).unwrap_or(pattern);
        let name = name.replace('.', "/");
        let ending = if name.ends_with("**") || name.ends_with('/') { "" } else { ".class" };
        format!("**/{}{ending}", name.trim_start_matches("**/"))
    };
    patterns
        .split(',')
        .map(str::trim)
        .filter(|pattern| !pattern.is_empty() && !pattern.contains('#'))
        .map(of_class)
        .collect()
}

/// Surefire chooses one provider by what the tests depend on.
fn frameworks(libraries: &[String]) -> Vec<Framework> {
    let has = |start: &str| {
        libraries.iter().any(|it| it.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with(start)))
    };
    if has("junit-platform") || has("junit-jupiter") {
        [Framework::Platform].into_iter().chain(has("junit-vintage").then_some(Framework::JUnit4)).collect()
    } else if has("testng") {
        [Framework::TestNg].into_iter().chain(has("junit-").then_some(Framework::JUnit4)).collect()
    } else {
        Vec::new()
    }
}

#[test]
fn an_argument_line_is_split_and_filled_as_surefire_does() {
    let settings = [
        ("argLine", "@{argLine} @{more} -Dname='a b' ${jacoco}"),
        ("property/more", "-Xss2m"),
        ("systemPropertyVariables/mode", "strict"),
    ];
    let goal = Goal { name: String::new(), settings: settings.map(|(key, value)| (key.into(), value.into())).into() };
    assert_eq!(jvm_args(&goal), ["-Xss2m", "-Dname=a b", "-Dbasedir=${eapr.root}", "-Dmode=strict"]);
}
