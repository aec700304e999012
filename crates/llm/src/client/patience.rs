//! How long to wait for a server before asking again, and when to give up.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use eapr_base::process::POLL;

use super::stop::{Stop, check_time};

/// For a fault that may not pass, or whose every try may be charged for.
pub const TRIES: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// The waits of one request.
pub struct Patience {
    left: Duration,
    next: Duration,
}

impl Patience {
    pub fn new(total: Duration) -> Self {
        Self { left: total, next: FIRST_WAIT }
    }

    /// The next wait, which is at least what the server `asked` for. `None` if too little is left.
    pub fn wait(&mut self, asked: Option<Duration>) -> Option<Duration> {
        let wait = self.next.min(self.left).max(asked.unwrap_or_default());
        self.left = self.left.checked_sub(wait).filter(|_| !wait.is_zero())?;
        self.next = (2 * self.next).min(LONGEST_WAIT);
        Some(wait)
    }
}

/// Waits up to a quarter longer, so that jobs that failed together do not come back together.
pub fn pause(wait: Duration, deadline: Option<Instant>) -> Result<(), Stop> {
    let (start, wait) = (Instant::now(), wait + wait / 1024 * (RandomState::new().hash_one(()) % 256) as u32);
    while start.elapsed() < wait {
        check_time(deadline)?;
        std::thread::sleep(POLL);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_double_up_to_a_limit_until_the_patience_is_spent() {
        let mut patience = Patience::new(Duration::from_secs(100));
        let waits: Vec<_> = std::iter::from_fn(|| patience.wait(None)).map(|wait| wait.as_secs_f64()).collect();
        assert_eq!(waits, [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 30.0, 30.0, 8.5]);
    }

    #[test]
    fn a_server_may_ask_for_longer_but_not_for_shorter() {
        let mut patience = Patience::new(Duration::from_secs(100));
        let waits = [0, 60, 60].map(|asked| patience.wait(Some(Duration::from_secs(asked))));
        assert_eq!(waits, [Some(FIRST_WAIT), Some(Duration::from_secs(60)), None]);
    }
}
