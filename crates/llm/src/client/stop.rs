//! Why no more can be asked of a model.

use std::time::Instant;

use eapr_base::{Error, interrupt};

#[derive(Debug)]
pub enum Stop {
    Tokens,
    Time,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub fn check_time(deadline: Option<Instant>) -> Result<(), Stop> {
    interrupt::check()?;
    if deadline.is_some_and(|deadline| Instant::now() >= deadline) { Err(Stop::Time) } else { Ok(()) }
}
