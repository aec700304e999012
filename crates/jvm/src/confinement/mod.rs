//! Keeps a JVM from changing the user's files, from the network, and from eapr's own process.
//!
//! On Linux, eapr starts itself again as a helper, which confines itself and then becomes the JVM.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod mounts;
mod rules;
mod seatbelt;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use eapr_base::process;
pub use rules::{Confinement, Rules};

const HELPER_FLAG: &str = "--confine-and-run";
/// Names the strongest means that may be tried.
const CHOICE_VARIABLE: &str = "EAPR_CONFINEMENT";

static HAS_HELPER: AtomicBool = AtomicBool::new(false);

/// A program that runs Java calls this before it starts any thread. In the helper it does not return.
pub fn serve_as_helper() {
    #[cfg(target_os = "linux")]
    if std::env::args_os().nth(1).is_some_and(|first| first == HELPER_FLAG) {
        linux::confine_and_run(std::env::args_os().skip(2));
    }
    HAS_HELPER.store(cfg!(target_os = "linux"), Ordering::Relaxed);
}

impl Confinement {
    /// The strongest that works on this machine.
    pub fn best() -> Self {
        static BEST: OnceLock<Confinement> = OnceLock::new();
        *BEST.get_or_init(|| {
            let most = std::env::var(CHOICE_VARIABLE).ok().and_then(|name| name.parse().ok()).unwrap_or(Self::Overlay);
            let mut all = [Self::Overlay, Self::Landlock, Self::Seatbelt].into_iter();
            all.find(|&means| means >= most && means.works()).unwrap_or(Self::None)
        })
    }

    fn works(self) -> bool {
        if self == Self::Seatbelt {
            return seatbelt::is_available();
        }
        let Some(scratch) = tempfile::tempdir().ok().filter(|_| HAS_HELPER.load(Ordering::Relaxed)) else {
            return false;
        };
        let [folder, changes] = ["work", "changes"].map(|name| scratch.path().join(name));
        let is_made = [&folder, &changes].iter().all(|folder| std::fs::create_dir(folder).is_ok());
        // With no program to run, the helper ends once it is confined.
        let rules = Rules { overlaid: vec![folder.clone()], folder, changes, writable: Vec::new() };
        is_made && matches!(process::ask(&mut self.helper(&rules)), Ok(Ok(_)))
    }

    pub(crate) fn command(self, program: &Path, rules: &Rules) -> Command {
        let mut command = match self {
            Self::Overlay | Self::Landlock => self.helper(rules),
            Self::Seatbelt => seatbelt::command(rules),
            Self::None => Command::new(program),
        };
        command.args((self != Self::None).then_some(program)).current_dir(&rules.folder);
        command
    }

    fn helper(self, rules: &Rules) -> Command {
        let mut command = Command::new("/proc/self/exe");
        command.arg(HELPER_FLAG).arg(serde_json::to_string(&(self, rules)).unwrap_or_default());
        command
    }

    /// The folders in which a test may expect to write, outermost first.
    pub(crate) fn folders_to_overlay() -> &'static [PathBuf] {
        #[cfg(target_os = "linux")]
        return mounts::writable_folders();
        #[cfg(not(target_os = "linux"))]
        &[]
    }

    /// Whether a test that failed with these words met the confinement.
    pub(crate) fn refused(self, failure: &str) -> bool {
        const NETWORK: [&str; 3] = ["UnknownHostException", "UnresolvedAddressException", "Network is unreachable"];
        let others: &[&str] = match self {
            // The second is what a layer says of a file whose owner or group is not the user's own.
            Self::Overlay => &["Read-only file system", "Value too large for defined data type"],
            Self::Landlock => &["Permission denied", "AccessDeniedException"],
            Self::Seatbelt => &["Operation not permitted"],
            Self::None => return false,
        };
        NETWORK.iter().chain(others).any(|words| failure.contains(words))
    }
}
