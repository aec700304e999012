//! macOS's sandbox.

use std::path::Path;
use std::process::Command;

use super::rules::Rules;

const PROGRAM: &str = "/usr/bin/sandbox-exec";
const PROFILE: &str = r#"(version 1) (allow default) (deny file-write*) (deny network*) (deny signal) (deny process-info*)
(allow signal (target same-sandbox)) (allow process-info* (target same-sandbox))
(allow network-bind network-inbound (local ip "localhost:*")) (allow network-outbound (remote ip "localhost:*"))
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))"#;

pub fn is_available() -> bool {
    let runs = || eapr_base::process::ask(command(&Rules::default()).arg("/usr/bin/true"));
    cfg!(target_os = "macos") && Path::new(PROGRAM).is_file() && matches!(runs(), Ok(Ok(_)))
}

/// Paths go in as parameters, so that none is read as part of the profile.
pub fn command(rules: &Rules) -> Command {
    let (mut command, mut profile) = (Command::new(PROGRAM), PROFILE.to_owned());
    for (place, folder) in rules.writable.iter().enumerate() {
        let real = folder.canonicalize().unwrap_or_else(|_| folder.clone());
        command.arg("-D").arg(format!("FOLDER{place}={}", real.display()));
        profile += &format!(r#"(allow file-write* (subpath (param "FOLDER{place}")))"#);
    }
    command.arg("-p").arg(profile);
    command
}
