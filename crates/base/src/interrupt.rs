//! Ctrl-C: long work polls a flag and winds down, so that nothing finished is lost.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::error::{Error, Result};

/// The shell's status for a program that Ctrl-C ended.
pub const EXIT_STATUS: u8 = 130;

/// How long work may take to notice. The store seals itself well within this.
const GRACE: Duration = Duration::from_secs(4);

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Takes over Ctrl-C, SIGTERM and a hang-up for this process. Under `nohup`, a hang-up stays ignored.
pub fn install() {
    #[cfg(unix)]
    keeping_nohup(set_handler);
    #[cfg(not(unix))]
    set_handler();
}

#[cfg(unix)]
fn keeping_nohup(set_handler: fn()) {
    use nix::sys::signal::{SigHandler, SigSet, Signal, signal};

    // SAFETY: ignoring a signal runs no code, and the earlier handler is never called.
    let ignore = || unsafe { signal(Signal::SIGHUP, SigHandler::SigIgn) };
    // Held back meanwhile, since the handler takes a hang-up over for a moment.
    let hang_up = SigSet::from(Signal::SIGHUP);
    let _ = hang_up.thread_block();
    let was_ignored = matches!(ignore(), Ok(SigHandler::SigIgn));
    set_handler();
    if was_ignored {
        let _ = ignore();
    }
    let _ = hang_up.thread_unblock();
}

fn set_handler() {
    // Without a handler the signal ends the process at once, which the store survives.
    let _ = ctrlc::set_handler(|| {
        REQUESTED.store(true, Ordering::Relaxed);
        std::thread::sleep(GRACE);
        std::process::exit(EXIT_STATUS.into());
    });
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// An error once the user has pressed Ctrl-C.
pub fn check() -> Result<()> {
    if requested() { Err(Error::interrupted()) } else { Ok(()) }
}
