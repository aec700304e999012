//! Finding the JDK that the user means.

use std::path::{Path, PathBuf};
use std::process::Command;

use eapr_base::{Cause, Error, Result, process};

const OLDEST: u32 = 8;

#[derive(Clone, Debug)]
pub struct Jdk {
    pub home: PathBuf,
    /// As the JDK writes it: `1.8.0_472` or `17.0.15`.
    pub version: String,
    pub major: u32,
}

impl Jdk {
    /// `chosen`, or else `JAVA_HOME`, or else the `javac` on the `PATH`.
    pub fn find(chosen: Option<&Path>) -> Result<Self> {
        let from_variable = std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        let (home, named_by) = match (chosen, from_variable) {
            (Some(home), _) => (home.to_owned(), "--jdk"),
            (None, Some(home)) => (home.into(), "JAVA_HOME"),
            (None, None) => (home_on_path()?.ok_or_else(absent)?, "the PATH"),
        };
        let home = std::path::absolute(&home).map_err(|error| Error::io(&home, error))?;
        if !tool(&home, "javac").is_file() || !tool(&home, "java").is_file() {
            return Err(Error::environment(format!("{named_by} names {}, which is not a JDK", home.display()))
                .because(Cause::NoJdk)
                .help("name the folder that holds bin/java and bin/javac; a Java runtime alone cannot compile"));
        }
        let home = real_home(&tool(&home, "java"), &home)?.unwrap_or(home);
        let version = version(&home)?;
        let major = major(&version).filter(|&major| major >= OLDEST).ok_or_else(|| {
            Error::environment(format!("{} is JDK {version}", home.display()))
                .because(Cause::NoJdk)
                .help(format!("use JDK {OLDEST} or later"))
        })?;
        Ok(Self { home, version, major })
    }

    pub fn command(&self, name: &str) -> Command {
        Command::new(tool(&self.home, name))
    }

    pub fn program(&self, name: &str) -> PathBuf {
        tool(&self.home, name)
    }

    /// javac's options for each language level to try when the declared one fails, newest first. Old code may use a word
    /// that a later Java reserves, or a call that it finds ambiguous.
    pub fn language_levels(&self) -> Vec<Vec<String>> {
        let older: &[&str] = match self.major {
            8 => &["7", "1.4"],
            9..=19 => &["8", "7"],
            _ => &["8"],
        };
        let options = |level: &&str| ["-source", level, "-target", level].map(String::from).to_vec();
        std::iter::once(Vec::new()).chain(older.iter().map(options)).collect()
    }
}

fn absent() -> Error {
    Error::environment("this command runs Java, and no JDK was found")
        .because(Cause::NoJdk)
        .help("install JDK 8 or later, or name one with --jdk DIR or JAVA_HOME")
}

fn tool(home: &Path, name: &str) -> PathBuf {
    home.join("bin").join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
}

fn home_on_path() -> Result<Option<PathBuf>> {
    let Some(javac) = process::on_path("javac") else { return Ok(None) };
    let Some(above) = dunce::canonicalize(&javac).ok().and_then(|real| Some(real.ancestors().nth(2)?.to_owned()))
    else {
        return Ok(None);
    };
    let java = Some(javac.with_file_name("java")).filter(|java| java.is_file()).unwrap_or("java".into());
    Ok(Some(real_home(&java, &above)?.unwrap_or(above)))
}

/// A shim of jenv's, asdf's or macOS's lies outside any JDK, so unless `seeming` is one, `java` is asked.
fn real_home(java: &Path, seeming: &Path) -> Result<Option<PathBuf>> {
    if seeming.join("release").is_file() || seeming.join("lib/tools.jar").is_file() {
        return Ok(None);
    }
    let printed =
        process::output(without_home(java).args(["-XshowSettings:properties", "-version"]))?.unwrap_or_default();
    let home = printed.lines().find_map(|line| line.trim().strip_prefix("java.home = ")).map(Path::new);
    // JDK 8 names the runtime within it.
    Ok(home.and_then(|home| home.ancestors().take(2).find(|home| tool(home, "javac").is_file())).map(Into::into))
}

/// macOS's `/usr/bin/java` starts the `java` of `JAVA_HOME`, and so itself without end if that is `/usr`.
fn without_home(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_remove("JAVA_HOME");
    command
}

/// Read from the `release` file where there is one, which saves starting a JVM.
fn version(home: &Path) -> Result<String> {
    let release = std::fs::read_to_string(home.join("release")).unwrap_or_default();
    if let Some(version) = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=")) {
        return Ok(version.trim().trim_matches('"').to_owned());
    }
    let printed = process::output(without_home(&tool(home, "javac")).arg("-version"))?.map_err(|_| absent())?;
    printed.lines().find_map(|line| Some(line.strip_prefix("javac ")?.trim().to_owned())).ok_or_else(absent)
}

fn major(version: &str) -> Option<u32> {
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_numbering_schemes_are_read() {
        let majors = ["1.8.0_472", "17.0.15", "25", "26-ea", "unknown"].map(super::major);
        assert_eq!(majors, [Some(8), Some(17), Some(25), Some(26), None]);
    }
}
