//! Ctrl-C: long work polls a flag and winds down, so that nothing finished is lost.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::error::{Error, Result};

/// The shell's status for a program that Ctrl-C ended.
pub const EXIT_STATUS: u8 = 130;

/// How long work may take to notice. The store seals itself well within this.
const GRACE: Duration = Duration::from_secs(4);

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Takes over Ctrl-C and SIGTERM for this process.
pub fn install() {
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
