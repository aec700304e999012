//! Jars by their Maven coordinates: from a local repository, the system, or a checked download.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use eapr_base::{Error, Result, write_atomically};
use ring::digest;

use super::https;

const MAVEN_CENTRAL: &str = "https://repo.maven.apache.org/maven2";
const SYSTEM_JARS: &str = "/usr/share/java";
const SYSTEM_REPOSITORY: &str = "/usr/share/maven-repo";
const LARGEST_JAR: u64 = 256 << 20;

/// The SHA-256 of the jars that eapr itself asks for. Others are checked against the repository's own hash.
const PINNED: [(&str, &str); 3] = [
    ("junit:junit:4.13.2", "8e495b634469d64fb8acfa3495a065cbacc8a0fff55ce1e31007be4c16dc57d3"),
    ("org.hamcrest:hamcrest-core:1.3", "66fdef91e9739348df7a096aa384a5685f4e875584cce89386a7a47251c4d8e9"),
    ("org.ow2.asm:asm:9.7.1", "8cadd43ac5eb6d09de05faecca38b917a040bb9139c7edeb4cc81c740b713281"),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Artifact {
    pub group: String,
    pub name: String,
    pub version: String,
}

impl Artifact {
    pub fn new(group: &str, name: &str, version: &str) -> Self {
        Self { group: group.into(), name: name.into(), version: version.into() }
    }

    /// Its place in a repository. `None` unless the coordinates are plain, so that none leads out of it.
    fn path(&self) -> Option<String> {
        let Self { group, name, version } = self;
        let plain = |part: &&String| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
        };
        let path = format!("{}/{name}/{version}/{name}-{version}.jar", group.replace('.', "/"));
        [group, name, version].iter().all(plain).then_some(path)
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.group, self.name, self.version)
    }
}

pub struct Jars {
    /// Repositories on this machine. Downloads go to the first.
    local: Vec<PathBuf>,
    system: PathBuf,
    /// `None` when offline.
    remote: Option<String>,
}

impl Jars {
    pub fn new(cache: &Path, offline: bool) -> Self {
        let of_user = std::env::home_dir().map(|home| home.join(".m2/repository"));
        let local = [Some(cache.join("jars")), of_user, Some(SYSTEM_REPOSITORY.into())].into_iter().flatten().collect();
        let remote = std::env::var("EAPR_MAVEN_REPOSITORY").unwrap_or_else(|_| MAVEN_CENTRAL.into());
        Self { local, system: SYSTEM_JARS.into(), remote: (!offline).then_some(remote) }
    }

    /// Maven's own, where that is not the usual one.
    pub fn add_repository(&mut self, repository: Option<PathBuf>) {
        self.local.splice(1..1, repository);
    }

    /// Jars that must match one another. The system's, of whatever version, beat a download.
    pub fn any_version(&self, artifacts: &[Artifact]) -> Result<Vec<PathBuf>> {
        let local: Option<_> = artifacts.iter().map(|artifact| self.local(artifact)).collect();
        local.or_else(|| self.of_system(artifacts)).map_or_else(|| self.download_all(artifacts), Ok)
    }

    /// Jars that must match one that is already in use, so the system's are the last resort.
    pub fn this_version(&self, artifacts: &[Artifact]) -> Result<Vec<PathBuf>> {
        self.download_all(artifacts).or_else(|error| self.of_system(artifacts).ok_or(error))
    }

    fn local(&self, artifact: &Artifact) -> Option<PathBuf> {
        let path = artifact.path()?;
        self.local.iter().map(|repository| repository.join(&path)).find(|jar| jar.is_file())
    }

    fn of_system(&self, artifacts: &[Artifact]) -> Option<Vec<PathBuf>> {
        let find = |artifact: &Artifact| {
            // Debian's junit.jar is JUnit 3.
            let name = if artifact.name == "junit" { "junit4" } else { &artifact.name };
            Some(self.system.join(format!("{name}.jar"))).filter(|jar| jar.is_file())
        };
        artifacts.iter().map(find).collect()
    }

    fn download_all(&self, artifacts: &[Artifact]) -> Result<Vec<PathBuf>> {
        artifacts.iter().map(|artifact| self.local(artifact).map_or_else(|| self.download(artifact), Ok)).collect()
    }

    fn download(&self, artifact: &Artifact) -> Result<PathBuf> {
        let missing = |why: String| {
            Error::environment(format!("{artifact} is not on this machine, and {why}")).help(
                "install it in the local Maven repository or as a system package, or name its jar with --classpath",
            )
        };
        let remote = self.remote.as_ref().ok_or_else(|| missing("eapr is offline".into()))?;
        let path = artifact.path().ok_or_else(|| missing("its version is not known".into()))?;
        let url = format!("{}/{path}", remote.trim_end_matches('/'));
        let get = |url: &str| {
            get(url).map_err(|cause| {
                let error = missing(format!("{url} could not be fetched: {cause}"));
                https::certificate_remedy(&cause).into_iter().fold(error, Error::help)
            })
        };
        let jar = get(&url)?;
        let (algorithm, expected) = match PINNED.iter().find(|(name, _)| *name == artifact.to_string()) {
            Some((_, hash)) => (&digest::SHA256, hash.to_string()),
            None => {
                let published = String::from_utf8_lossy(&get(&format!("{url}.sha1"))?).to_lowercase();
                (&digest::SHA1_FOR_LEGACY_USE_ONLY, published.split_whitespace().next().unwrap_or("").to_owned())
            }
        };
        let found = eapr_base::hexadecimal(digest::digest(algorithm, &jar).as_ref());
        if found != expected {
            return Err(Error::environment(format!(
                "{url} has the hash {found}, not {expected:.64}, so it was not kept"
            ))
            .help("try again, or set EAPR_MAVEN_REPOSITORY to another mirror"));
        }
        let kept = self.local[0].join(path);
        write_atomically(&kept, &jar)?;
        Ok(kept)
    }
}

/// The first entry of a classpath that has this file.
pub fn provider<'a>(entries: &'a [PathBuf], file: &str) -> Option<&'a PathBuf> {
    entries.iter().find(|entry| {
        let jar = || zip::ZipArchive::new(std::io::BufReader::new(std::fs::File::open(entry).ok()?)).ok();
        entry.join(file).is_file() || jar().is_some_and(|jar| jar.index_for_name(file).is_some())
    })
}

/// The user's entries, with `dir/*` standing for the jars in `dir`, as it does for `java`.
pub fn expand(entries: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut expanded = Vec::new();
    for entry in entries.iter().filter(|entry| !entry.as_os_str().is_empty()) {
        let entry = std::path::absolute(entry).map_err(|error| Error::io(entry, error))?;
        let folder = entry.parent().filter(|_| entry.ends_with("*"));
        if !folder.unwrap_or(&entry).exists() {
            return Err(Error::new(format!("the classpath names {}, which does not exist", entry.display()))
                .help("give jars and folders of classes, joined as for `java -cp`"));
        }
        expanded.extend(folder.map_or_else(|| vec![entry.clone()], |folder| jars_in(folder, 1)));
    }
    Ok(expanded)
}

pub fn jars_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.extension().is_some_and(|end| end == "jar")).collect()
}

fn get(url: &str) -> Result<Vec<u8>, ureq::Error> {
    let config = ureq::Agent::config_builder()
        .tls_config(https::tls_config())
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_global(Some(Duration::from_secs(300)));
    config.build().new_agent().get(url).call()?.body_mut().with_config().limit(LARGEST_JAR).read_to_vec()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    const SHA1_OF_ABC: &str = "a9993e364706816aba3e25717850c26c9cd0d89d";

    /// A repository on loopback whose every jar is `abc`, and whose every hash is `hash`.
    fn jars(folder: &Path, hash: &'static str) -> Jars {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let remote = Some(format!("http://{}/", listener.local_addr().unwrap()));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head: Vec<_> =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                let body = if head[0].contains(".sha1 ") { hash } else { "abc" };
                write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len())
                    .unwrap();
            }
        });
        Jars { local: vec![folder.join("local")], system: folder.join("system"), remote }
    }

    #[test]
    fn a_download_is_checked_and_then_serves_offline() {
        let folder = tempfile::tempdir().unwrap();
        let wanted = [Artifact::new("org.example", "lib", "1.0")];
        let online = jars(folder.path(), SHA1_OF_ABC);
        let found = online.any_version(&wanted).unwrap();
        assert_eq!(found, [folder.path().join("local/org/example/lib/1.0/lib-1.0.jar")]);
        assert_eq!(std::fs::read(&found[0]).unwrap(), b"abc");
        assert_eq!(Jars { remote: None, ..online }.any_version(&wanted), Ok(found));
    }

    #[test]
    fn a_wrong_hash_keeps_nothing_and_a_pinned_one_overrules_the_repository() {
        let folder = tempfile::tempdir().unwrap();
        for (artifact, hash) in [
            (Artifact::new("org.example", "lib", "1.0"), "00"),
            (Artifact::new("junit", "junit", "4.13.2"), SHA1_OF_ABC),
        ] {
            let error = jars(folder.path(), hash).any_version(&[artifact]).unwrap_err();
            assert!(error.to_string().contains("so it was not kept"), "{error}");
        }
        assert!(!folder.path().join("local").exists());
    }

    #[test]
    fn the_systems_jar_beats_a_download_unless_the_version_matters() {
        let folder = tempfile::tempdir().unwrap();
        let of_system = folder.path().join("system/lib.jar");
        write_atomically(&of_system, b"other").unwrap();
        let (jars, wanted) = (jars(folder.path(), SHA1_OF_ABC), [Artifact::new("org.example", "lib", "1.0")]);
        assert_eq!(jars.any_version(&wanted).unwrap(), [of_system]);
        assert!(jars.this_version(&wanted).unwrap()[0].ends_with("lib-1.0.jar"));
        assert!(jars.this_version(&[Artifact::new("org.example", "other", "../..")]).is_err());
    }
}
