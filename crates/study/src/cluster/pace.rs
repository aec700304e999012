//! How often the controller is asked, which the whole cluster shares, and for how long its failures are borne.

use std::time::Duration;

use eapr_base::{Result, interrupt};

use super::clients::{Complaint, Obstacle};

const STEP: Duration = Duration::from_millis(250);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Failures in a row. With their pauses they outlast a controller's restart.
const MOST_PASSING_FAILURES: usize = 15;
const MOST_OTHER_FAILURES: usize = 3;

/// Pauses that double.
#[derive(Default)]
pub struct Pace {
    last: Duration,
}

impl Pace {
    /// Says whether `is_over` ended the pause.
    pub fn wait(&mut self, is_over: impl Fn() -> bool) -> Result<bool> {
        for _ in 0..self.next_pause().as_millis() / STEP.as_millis() {
            interrupt::check()?;
            std::thread::sleep(STEP);
            if is_over() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn next_pause(&mut self) -> Duration {
        self.last = (2 * self.last).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        self.last
    }
}

/// Counts one client's failures in a row.
#[derive(Default)]
pub struct Patience {
    failures: usize,
    is_spent: bool,
}

impl Patience {
    /// `None` for a failure that is borne.
    pub fn take<T>(&mut self, answer: Result<T, Complaint>, note: &dyn Fn(&str)) -> Result<Option<T>> {
        if answer.is_ok() {
            self.failures = 0;
        }
        answer.map(Some).or_else(|complaint| self.bear(&complaint, note).map(|()| None))
    }

    pub fn bear(&mut self, complaint: &Complaint, note: &dyn Fn(&str)) -> Result<()> {
        // Ctrl-C ends a client too.
        interrupt::check()?;
        self.failures += 1;
        let most = if complaint.obstacle() == Obstacle::Other { MOST_OTHER_FAILURES } else { MOST_PASSING_FAILURES };
        self.is_spent = self.failures >= most;
        if self.failures == 1 {
            note(&format!("{complaint}; it is tried again"));
        }
        if self.is_spent { Err(complaint.error()) } else { Ok(()) }
    }

    pub fn is_spent(&self) -> bool {
        self.is_spent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_minute() {
        let mut pace = Pace::default();
        assert_eq!([(); 8].map(|()| pace.next_pause().as_secs()), [1, 2, 4, 8, 16, 32, 60, 60]);
    }

    #[test]
    fn a_silent_controller_is_borne_for_a_while_and_not_for_ever() {
        let mut patience = Patience::default();
        let silence = || Err::<(), _>(Complaint { client: "squeue".into(), said: "Socket timed out".into() });
        (0..10).for_each(|_| assert_eq!(patience.take(silence(), &|_| {}), Ok(None)));
        assert_eq!(patience.take(Ok(()), &|_| {}), Ok(Some(())));
        assert_eq!((0..100).take_while(|_| patience.take(silence(), &|_| {}).is_ok()).count(), 14);
    }
}
