//! What a project's Maven or Gradle build says that its tests need.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use eapr_base::{Error, Result, process, text, write_atomically};
use regex::Regex;

use super::jars::Artifact;
use super::jdk::Jdk;

pub const BUILD_FILES: [&str; 4] = ["pom.xml", "build.gradle", "build.gradle.kts", "build.xml"];

const GRADLE_SCRIPT: &str = "allprojects { project ->
    project.task('eaprClasspath') { doLast {
        def test = project.sourceSets.test
        def files = (test.runtimeClasspath + test.compileClasspath - test.output - project.sourceSets.main.output).files
        new File(System.getProperty('eapr.output')).text = files.join(File.pathSeparator)
    } }
}";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BuildTool {
    Maven,
    Gradle,
}

#[derive(Debug)]
pub struct BuildFile {
    pub tool: BuildTool,
    pub path: PathBuf,
    pub text: String,
    /// The dependencies that the file itself names.
    pub declared: Vec<Artifact>,
    /// Whether JUnit is all that it needs, which saves starting the build tool.
    pub only_junit: bool,
}

impl BuildFile {
    pub fn find(module: &Path) -> Result<Option<Self>> {
        let Some(path) = BUILD_FILES[..3].iter().map(|name| module.join(name)).find(|path| path.is_file()) else {
            return Ok(None);
        };
        let text = text(&fs::read(&path).map_err(|error| Error::io(&path, error))?).0.into_owned();
        let tool = if path.ends_with("pom.xml") { BuildTool::Maven } else { BuildTool::Gradle };
        let (declared, complete) = match tool {
            BuildTool::Maven => read_pom(&text).unwrap_or_default(),
            BuildTool::Gradle => {
                let has_parent =
                    ["../settings.gradle", "../settings.gradle.kts"].iter().any(|up| module.join(up).is_file());
                let (declared, complete) = read_gradle(&text);
                (declared, complete && !has_parent)
            }
        };
        let only_junit = complete && declared.iter().all(is_junit);
        Ok(Some(Self { tool, path, text, declared, only_junit }))
    }

    /// Asks the build tool, which runs in `module`, a copy. The inner error is its complaint.
    pub fn classpath(&self, module: &Path, jdk: &Jdk, offline: bool) -> Result<Result<Vec<PathBuf>, String>> {
        let answer = module.join("eapr-classpath");
        let Some(program) = self.program(module, offline) else {
            return Ok(Err("it is not installed".into()));
        };
        let mut command = Command::new(program);
        command.current_dir(module).env("JAVA_HOME", &jdk.home).arg("--quiet").args(offline.then_some("--offline"));
        match self.tool {
            BuildTool::Maven => command
                .args(["--batch-mode", "dependency:build-classpath"])
                .arg(format!("-Dmdep.outputFile={}", answer.display())),
            BuildTool::Gradle => {
                write_atomically(&module.join("eapr-init.gradle"), GRADLE_SCRIPT.as_bytes())?;
                let task = if module.join("gradlew").is_file() { ":eaprClasspath" } else { "eaprClasspath" };
                command.args(["--no-daemon", "--init-script", "eapr-init.gradle", task]);
                command.arg(format!("-Deapr.output={}", answer.display()))
            }
        };
        Ok(process::output(&mut command)?.map_err(|printed| complaint(&printed)).map(|_| {
            let listed = fs::read_to_string(&answer).unwrap_or_default();
            std::env::split_paths(listed.trim()).filter(|entry| entry.exists()).collect()
        }))
    }

    /// A wrapper names the version that the build needs, but may download it.
    fn program(&self, module: &Path, offline: bool) -> Option<PathBuf> {
        let (wrapper, installed) = if self.tool == BuildTool::Maven { ("mvnw", "mvn") } else { ("gradlew", "gradle") };
        let wrapper = module.ancestors().take(3).map(|folder| folder.join(wrapper)).find(|path| path.is_file());
        wrapper.filter(|_| cfg!(unix) && !offline).or_else(|| process::on_path(installed))
    }
}

pub fn is_junit(artifact: &Artifact) -> bool {
    artifact.group == "junit"
        || ["org.junit", "org.junit.jupiter", "org.junit.platform", "org.junit.vintage"].contains(&&*artifact.group)
}

fn complaint(printed: &str) -> String {
    // Maven resets the terminal's colours even in batch mode.
    let printed = printed.replace("\x1b[0m", "");
    let mut lines = printed.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.clone().next().unwrap_or("it failed");
    let telling = lines.find(|line| {
        ["Could not", "not be resolved", "No plugin", "Non-resolvable"].iter().any(|words| line.contains(words))
    });
    format!("{:.300}", telling.unwrap_or(first))
}

/// The dependencies, and whether they are all that there are.
fn read_pom(text: &str) -> Option<(Vec<Artifact>, bool)> {
    static PROPERTY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([^}]+)\}").unwrap());
    fn child<'a, 'b>(node: roxmltree::Node<'a, 'b>, name: &str) -> Option<roxmltree::Node<'a, 'b>> {
        node.children().find(|child| child.tag_name().name() == name)
    }
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, options).ok()?;
    let project = document.root_element();
    let value = |node, name| {
        let property = |found: &regex::Captures| {
            let defined = child(project, "properties").and_then(|all| child(all, &found[1])?.text());
            defined.unwrap_or(&found[0]).trim().to_owned()
        };
        PROPERTY.replace_all(child(node, name).and_then(|node| node.text()).unwrap_or("").trim(), property).into_owned()
    };
    let listed =
        child(project, "dependencies").into_iter().flat_map(|all| all.children()).filter(|node| node.is_element());
    let declared = listed.map(|node| Artifact {
        group: value(node, "groupId"),
        name: value(node, "artifactId"),
        version: value(node, "version"),
    });
    Some((declared.collect(), child(project, "parent").is_none() && child(project, "profiles").is_none()))
}

fn read_gradle(text: &str) -> (Vec<Artifact>, bool) {
    static CONFIGURATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b(?:test)?(?:implementation|api|compile|runtime)(?:only)?[ (]([^\n;}]*)").unwrap()
    });
    static COORDINATES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"['"]([\w.-]+)(?::|['"], *name: *['"])([\w.-]+)(?:(?::|['"], *version: *['"])([^'":@]+))?['"]"#)
            .unwrap()
    });
    let artifact = |line: regex::Captures| {
        let found = COORDINATES.captures(&line[1])?;
        Some(Artifact::new(&found[1], &found[2], found.get(3).map_or("", |version| version.as_str())))
    };
    let lines: Vec<_> = CONFIGURATION.captures_iter(text).map(artifact).collect();
    let complete = !lines.is_empty() && lines.iter().all(Option::is_some);
    (lines.into_iter().flatten().collect(), complete)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pom_gives_its_own_dependencies_with_properties_filled_in() {
        let pom = "<project xmlns='http://maven.apache.org/POM/4.0.0'><properties><v>4.12</v></properties>
            <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>${v}</version>
            </dependency></dependencies></project>";
        assert_eq!(read_pom(pom), Some((vec![Artifact::new("junit", "junit", "4.12")], true)));
        assert!(!read_pom(&pom.replace("<properties>", "<parent/><properties>")).unwrap().1);
    }

    #[test]
    fn a_gradle_file_is_complete_only_when_every_dependency_is_spelt_out() {
        let script =
            "dependencies {\n testImplementation(\"a.b:c:1\")\n compile group: 'd', name: 'e', version: '2'\n}";
        assert_eq!(read_gradle(script), (vec![Artifact::new("a.b", "c", "1"), Artifact::new("d", "e", "2")], true));
        assert!(!read_gradle(&format!("{script}\nimplementation libs.guava")).1);
    }
}
