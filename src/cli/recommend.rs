//! `eapr recommend`.

use super::{Answer, Context};
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, _context: &Context) -> Result<Answer> {
    Ok(Answer::No)
}
