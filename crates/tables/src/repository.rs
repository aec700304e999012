//! What a manifest's `repository` and `revision` may say. Manifests come from strangers and these values
//! reach `git`, so only plain names, addresses and paths get through.

use std::path::{Path, PathBuf};

use eapr_base::Hash;

/// Where a repository is.
#[derive(Debug, PartialEq)]
pub enum Repository {
    /// On this machine, and read in place.
    Local(PathBuf),
    /// Fetched from `url` into `<sources>/<owner>/<name>`, unless another repository has that folder.
    Remote { url: String, owner: String, name: String },
}

/// In the git folder of a clone that eapr has fetched into: the address of the repository that it is a clone of.
pub const CLAIM_FILE: &str = "eapr-address";

const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

impl Repository {
    /// Reads `owner/name` (on GitHub), a URL, or a path that starts with `.` or is absolute.
    pub fn parse(text: &str) -> Option<Self> {
        if text.starts_with('.') || Path::new(text).is_absolute() {
            return Some(Self::Local(text.into()));
        }
        let (url, path) = match (text.split_once("://"), text.split_once(':')) {
            (Some((scheme, rest)), _) if SCHEMES.contains(&scheme) && !rest.starts_with('-') => (text.to_owned(), rest),
            (None, Some((login, path)))
                if login.split_once('@').is_some_and(|(user, host)| is_name(user) && is_name(host)) =>
            {
                (text.to_owned(), path)
            }
            (None, None) if text.matches('/').count() == 1 => (format!("https://github.com/{text}"), text),
            _ => return None,
        };
        let mut parts = path.trim_end_matches('/').rsplit('/');
        let name = parts.next().map(|name| name.strip_suffix(".git").unwrap_or(name))?;
        let owner = parts.next()?;
        let is_plain = is_name(owner) && is_name(name) && !text.contains(char::is_control);
        is_plain.then(|| Self::Remote { url, owner: owner.to_owned(), name: name.to_owned() })
    }

    /// The folder that holds, or will hold, the repository.
    pub fn folder(&self, sources: &Path) -> PathBuf {
        match self {
            Self::Local(path) => path.clone(),
            Self::Remote { owner, name, .. } => {
                // `git clone --mirror` adds `.git` to the name.
                let (plain, mirror) = (sources.join(owner).join(name), sources.join(owner).join(format!("{name}.git")));
                let usual = if !plain.exists() && mirror.exists() { mirror } else { plain };
                let address = self.address().unwrap_or_default();
                let own = sources.join(owner).join(format!("{name}@{:.8}", Hash::of(&address)));
                let claim = git_folder(&usual).and_then(|clone| std::fs::read_to_string(clone.join(CLAIM_FILE)).ok());
                if own.exists() || claim.is_some_and(|claim| claim.trim() != address) { own } else { usual }
            }
        }
    }

    /// A remote repository's host and path, which are the same whichever way it is reached.
    pub fn address(&self) -> Option<String> {
        let Self::Remote { url, .. } = self else { return None };
        let rest = url.split_once("://").map_or_else(|| url.replacen(':', "/", 1), |(_, rest)| rest.to_owned());
        let (login, path) = rest.trim_end_matches('/').trim_end_matches(".git").split_once('/')?;
        let host = login.rsplit('@').next()?.to_lowercase();
        Some(if host == "github.com" { format!("{host}/{}", path.to_lowercase()) } else { format!("{host}/{path}") })
    }
}

/// Where the clone at `folder`, bare or not, keeps its objects and branches, if it is a clone.
pub fn git_folder(folder: &Path) -> Option<PathBuf> {
    let is_bare = || folder.join("HEAD").is_file() && folder.join("objects").is_dir();
    Some(folder.join(".git")).filter(|inner| inner.exists()).or_else(|| is_bare().then(|| folder.to_owned()))
}

/// Whether `text` is a hash, branch or tag, perhaps followed by steps to an ancestor such as `~2`.
pub fn is_revision(text: &str) -> bool {
    let (name, steps) = split_revision(text);
    !name.starts_with(['-', '+'])
        && gix_validate::reference::name_partial(name.into()).is_ok()
        && steps.chars().all(|step| matches!(step, '~' | '^' | '0'..='9'))
}

/// A revision's hash or name, and the steps after it.
pub fn split_revision(text: &str) -> (&str, &str) {
    text.split_at(text.find(['~', '^']).unwrap_or(text.len()))
}

/// Whether `revision` is a full hash, of SHA-1 or SHA-256, and so means the same tree for ever.
pub fn is_full_hash(revision: &str) -> bool {
    matches!(revision.len(), 40 | 64) && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_name(text: &str) -> bool {
    !matches!(text, "" | "." | "..")
        && !text.starts_with('-')
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '+' | '~'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_address_of_a_repository_has_the_same_folder() {
        for text in ["o/n", "https://example.org/o/n.git", "git@example.org:o/n.git", "file:///srv/o/n/"] {
            assert_eq!(Repository::parse(text).unwrap().folder(Path::new("s")), Path::new("s/o/n"), "{text}");
        }
    }

    #[test]
    fn options_commands_and_escapes_are_refused() {
        for text in
            ["--upload-pack=x/y", "-o/n", "ext::sh -c x/y", "ssh://-oProxyCommand=x/o/n", "o/..", "o/n;ls", "a/b/c", ""]
        {
            assert_eq!(Repository::parse(text), None, "{text}");
        }
        for text in ["--all", "+main", "a b", "a:b", "a..b", "main^{/fix}", "*", ""] {
            assert!(!is_revision(text), "{text}");
        }
        for text in ["main", "bugs/Lang-1~2", "v1.0^", "0a1b2c3"] {
            assert!(is_revision(text), "{text}");
        }
    }
}
