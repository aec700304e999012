//! The release of Java that a project's Maven or Gradle files state outright.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use eapr_java::lexer::{TokenKind, scan};
use eapr_source::parse_xml;
use regex::Regex;

pub struct StatedRelease {
    pub release: u32,
    /// From the top of the project.
    pub file: String,
}

/// Gives the text of one of the project's files.
type ReadFile<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The oldest release that the modules of `source_roots` are compiled for, if each of them states one.
pub fn stated_release(source_roots: &[String], read: ReadFile) -> Option<StatedRelease> {
    let of_root = |root: &String| {
        let inner = root.rmatch_indices('/').map(|(at, _)| &root[..=at]);
        let folders: Vec<&str> = inner.chain([""]).collect();
        maven(&folders, read).or_else(|| gradle(&folders, read))
    };
    source_roots.iter().map(of_root).collect::<Option<Vec<_>>>()?.into_iter().min_by_key(|stated| stated.release)
}

/// `folders` go from the module outwards. Profiles and executions are passed over, since they may not apply.
fn maven(folders: &[&str], read: ReadFile) -> Option<StatedRelease> {
    // Each property, and each setting of the compiler as `<name>`, with the nearest file that gives it.
    let mut settings = BTreeMap::<String, (String, String)>::new();
    for file in folders.iter().map(|folder| format!("{folder}pom.xml")) {
        let Some(text) = read(&file) else { continue };
        let pom = parse_xml(&text)?;
        for node in pom.descendants().filter(|node| node.is_element()) {
            let path: Vec<&str> =
                node.ancestors().filter(|it| it.is_element()).map(|it| it.tag_name().name()).collect();
            let is_of_compiler = || {
                let mut parts = node.ancestors().nth(2).into_iter().flat_map(|plugin| plugin.children());
                parts.any(|part| part.text().map(str::trim) == Some("maven-compiler-plugin"))
            };
            let key = match path[..] {
                [name, "properties", "project"] => name.to_owned(),
                [name, "configuration", "plugin", .., "build", "project"] if is_of_compiler() => format!("<{name}>"),
                _ => continue,
            };
            settings.entry(key).or_insert_with(|| (node.text().unwrap_or_default().trim().to_owned(), file.clone()));
        }
        if !pom.root_element().children().any(|node| node.tag_name().name() == "parent") {
            break;
        }
    }
    let keys = ["<release>", "maven.compiler.release", "<source>", "maven.compiler.source"];
    let stated = keys.iter().find_map(|key| settings.get(*key));
    let referred = |(value, _): &&(String, String)| settings.get(value.strip_prefix("${")?.strip_suffix('}')?);
    let (value, file) = std::iter::successors(stated, referred).take(settings.len()).last()?;
    Some(StatedRelease { release: release_number(value)?, file: file.clone() })
}

/// A script is a program, so the oldest level that it names stands, and a level that it computes is unknown.
fn gradle(folders: &[&str], read: ReadFile) -> Option<StatedRelease> {
    static LEVEL: LazyLock<Regex> = LazyLock::new(|| {
        let setting = r"\b(?:sourceCompatibility|options\.release)(?:\s*=\s*|\.set\(|[ (]+)";
        Regex::new(&format!(r#"{setting}(?:JavaVersion\.VERSION_|["'])?([\w.]*)"#)).expect("the pattern is valid")
    });
    let files = folders.iter().flat_map(|folder| ["", ".kts"].map(|end| format!("{folder}build.gradle{end}")));
    // Whether an outer script's setting reaches this module cannot be told.
    let (script, file) = files.into_iter().find_map(|file| Some((read(&file)?, file)))?;
    let code: String = scan(&script).filter(|token| token.kind != TokenKind::Comment).map(|token| token.text).collect();
    let release = LEVEL.captures_iter(&code).map(|found| release_number(&found[1].replace('_', "."))).min()??;
    Some(StatedRelease { release, file })
}

/// `1.8` is 8.
fn release_number(level: &str) -> Option<u32> {
    level.strip_prefix("1.").unwrap_or(level).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn release(roots: &[&str], files: &[(&str, &str)]) -> Option<u32> {
        let read = |wanted: &str| files.iter().find(|(name, _)| *name == wanted).map(|(_, text)| (*text).to_owned());
        let roots: Vec<_> = roots.iter().map(|root| format!("{root}src/main/java")).collect();
        stated_release(&roots, &read).map(|stated| stated.release)
    }

    fn pom_with_compiler(inside: &str) -> String {
        let plugin = format!("<plugin><artifactId>maven-compiler-plugin</artifactId>{inside}</plugin>");
        format!("<project><properties><v>17</v></properties><build><plugins>{plugin}</plugins></build></project>")
    }

    #[test]
    fn a_module_inherits_its_parents_level_and_may_override_it() {
        let parent = pom_with_compiler("<configuration><release>${v}</release></configuration>");
        let files = [
            ("pom.xml", &*parent),
            ("heir/pom.xml", "<project><parent/></project>"),
            ("old/pom.xml", "<project><parent/><properties><v>1.8</v></properties></project>"),
            ("apart/pom.xml", "<project/>"),
            ("loop/pom.xml", "<project><parent/><properties><v>${v}</v></properties></project>"),
        ];
        assert_eq!(release(&["heir/"], &files), Some(17));
        assert_eq!(release(&["heir/", "old/"], &files), Some(8));
        assert_eq!(release(&["heir/", "apart/"], &files), None);
        assert_eq!(release(&["loop/"], &files), None);
    }

    #[test]
    fn a_level_that_may_not_apply_is_unknown() {
        let level = "<configuration><release>9</release></configuration>";
        let in_profile = "<properties><maven.compiler.release>11</maven.compiler.release></properties>";
        for pom in [
            pom_with_compiler(&format!("<executions><execution>{level}</execution></executions>")),
            pom_with_compiler(level).replace("compiler", "javadoc"),
            format!("<project><profiles><profile>{in_profile}</profile></profiles></project>"),
            "<project".to_owned(),
        ] {
            assert_eq!(release(&[""], &[("pom.xml", &pom)]), None, "{pom}");
        }
    }

    #[test]
    fn a_gradle_script_gives_the_oldest_level_that_it_names() {
        for (script, stated) in [
            ("java { sourceCompatibility = JavaVersion.VERSION_11 }", Some(11)),
            ("options.release.set(21)", Some(21)),
            ("sourceCompatibility '1.8'\ncompileModule { options.release = 9 }", Some(8)),
            ("sourceCompatibility = level\ncompileModule { options.release = 9 }", None),
            ("// sourceCompatibility = 17", None),
        ] {
            assert_eq!(release(&[""], &[("build.gradle", script)]), stated, "{script}");
        }
    }
}
