//! The jars of the test frameworks, as far as a build's own classpath lacks them.

use std::path::PathBuf;

use eapr_base::Result;

use super::build::{Framework, Suite};
use super::jars::{Artifact, Jars, provider};

const JUPITER_VERSION: &str = "5.10.2";
const JUPITER_API: &str = "org/junit/jupiter/api/Test.class";
const JUNIT3: &str = "junit/framework/TestCase.class";
/// Came with JUnit 4.5, the oldest that the runner can drive.
const JUNIT4: &str = "org/junit/runners/model/Statement.class";

/// Jars for both ends of a classpath.
#[derive(Default)]
pub struct Supplied {
    pub first: Vec<PathBuf>,
    pub last: Vec<PathBuf>,
}

/// The frameworks that these sources use.
pub fn imported(sources: &[&str]) -> Vec<Framework> {
    let mentions = |name: &str| sources.iter().any(|text| text.contains(name));
    let is_old = |text: &&str| {
        let is_new = |at: usize| ["jupiter", "platform"].iter().any(|new| text[at..].starts_with(new));
        text.contains("junit.framework")
            || text.match_indices("org.junit.").any(|(at, start)| !is_new(at + start.len()))
    };
    let (platform, testng) = (mentions("org.junit.jupiter") || mentions("org.junit.platform"), mentions("org.testng"));
    let junit4 = !(platform || testng) || sources.iter().any(is_old);
    let all = [(Framework::JUnit4, junit4), (Framework::Platform, platform), (Framework::TestNg, testng)];
    all.into_iter().filter(|one| one.1).map(|one| one.0).collect()
}

/// `entries` are the suite's classpath, and `sources` its tests.
pub fn supply(suite: &Suite, entries: &[PathBuf], sources: &[&str], jars: &Jars) -> Result<Supplied> {
    let (mut supplied, lacks) = (Supplied::default(), |file| provider(entries, file).is_none());
    // A JUnit 3 that comes earlier would hide half of JUnit 4.
    let four = provider(entries, JUNIT4);
    if suite.frameworks.contains(&Framework::JUnit4) && (four.is_none() || four != provider(entries, JUNIT3)) {
        let of_ours = || jars.any_version(&[Artifact::new("junit", "junit", "4.13.2")]);
        supplied.first = four.map_or_else(of_ours, |jar| Ok(vec![jar.clone()]))?;
    }
    if suite.frameworks.contains(&Framework::JUnit4) && lacks("org/hamcrest/SelfDescribing.class") {
        supplied.last = jars.any_version(&[Artifact::new("org.hamcrest", "hamcrest-core", "1.3")])?;
    }
    if suite.frameworks.contains(&Framework::TestNg) && lacks("org/testng/TestNG.class") {
        let wanted =
            [Artifact::new("org.testng", "testng", "6.14.3"), Artifact::new("com.beust", "jcommander", "1.72")];
        supplied.last.extend(jars.any_version(&wanted)?);
    }
    if suite.frameworks.contains(&Framework::Platform) {
        let declared = suite.jupiter.as_deref().filter(|version| version.starts_with(['5', '6']));
        supplied.last.extend(platform(entries, declared.unwrap_or(JUPITER_VERSION), sources, jars)?);
    }
    Ok(supplied)
}

/// Builds bring Jupiter's API, and leave the engine and launcher of its version to their test plugin.
fn platform(entries: &[PathBuf], declared: &str, sources: &[&str], jars: &Jars) -> Result<Vec<PathBuf>> {
    let version_of = |file, name| provider(entries, file)?.file_stem()?.to_str()?.strip_prefix(name);
    let api = version_of(JUPITER_API, "junit-jupiter-api-");
    let jupiter = api.unwrap_or(declared);
    let commons = version_of("org/junit/platform/commons/util/Preconditions.class", "junit-platform-commons-");
    let platform = commons
        .map(str::to_owned)
        .or(jupiter.strip_prefix("5.").map(|rest| format!("1.{rest}")))
        .unwrap_or(jupiter.to_owned());
    let uses = |package: &str| sources.iter().any(|text| text.contains(package));
    let has_suites = uses("org.junit.platform.suite");
    let needed = [
        ("api/Test", "jupiter-api", uses("org.junit.jupiter")),
        ("params/ParameterizedTest", "jupiter-params", uses("org.junit.jupiter.params")),
        ("engine/JupiterTestEngine", "jupiter-engine", uses("org.junit.jupiter") || api.is_some()),
        ("commons/util/Preconditions", "platform-commons", true),
        ("engine/TestEngine", "platform-engine", true),
        ("launcher/Launcher", "platform-launcher", true),
        ("suite/api/SelectClasses", "platform-suite-api", has_suites),
        ("suite/engine/SuiteTestEngine", "platform-suite-engine", has_suites),
        (
            "suite/commons/SuiteLauncherDiscoveryRequestBuilder",
            "platform-suite-commons",
            has_suites && platform.starts_with('1'),
        ),
    ];
    let of_junit = needed.iter().filter(|one| one.2).map(|(class, name, _)| {
        let (part, version) = if name.starts_with("jupiter") { ("jupiter", jupiter) } else { ("platform", &*platform) };
        (
            format!("org/junit/{part}/{class}.class"),
            Artifact::new(&format!("org.junit.{part}"), &format!("junit-{name}"), version),
        )
    });
    let others = [
        (
            "org/opentest4j/AssertionFailedError.class".to_owned(),
            Artifact::new("org.opentest4j", "opentest4j", "1.3.0"),
        ),
        ("org/apiguardian/api/API.class".to_owned(), Artifact::new("org.apiguardian", "apiguardian-api", "1.1.2")),
    ];
    let absent: Vec<_> =
        of_junit.chain(others).filter(|one| provider(entries, &one.0).is_none()).map(|one| one.1).collect();
    if api.is_some() { jars.this_version(&absent) } else { jars.any_version(&absent) }
}

/// For the runner alone; the project never sees it. Its own may stand in.
pub fn asm(entries: &[PathBuf], jars: &Jars) -> Result<PathBuf> {
    let found = jars.any_version(&[Artifact::new("org.ow2.asm", "asm", "9.7.1")]).map(|mut found| found.remove(0));
    found.or_else(|error| provider(entries, "org/objectweb/asm/ClassReader.class").cloned().ok_or(error))
}
