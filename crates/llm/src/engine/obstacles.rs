//! Telling a model that found no patch from one that never got to answer, which is no result.

use eapr_base::Error;

use crate::client::{Flaw, Refusal};

/// If so many replies are flawed before any is sound, the rest would be too, and each is paid for.
const MOST_FLAWED: u32 = 4;

#[derive(Default)]
pub struct Obstacles {
    sound: u32,
    flawed: u32,
    only_thinking: u32,
    last_flaw: Option<Flaw>,
    last_refusal: Option<Refusal>,
}

impl Obstacles {
    /// Fails once it is of no use to go on.
    pub fn count_reply(&mut self, flaw: Option<Flaw>) -> Result<(), Error> {
        self.sound += u32::from(flaw.is_none());
        self.flawed += u32::from(flaw.is_some());
        self.only_thinking += u32::from(flaw == Some(Flaw::OnlyThinking));
        self.last_flaw = flaw;
        if self.flawed < MOST_FLAWED { Ok(()) } else { self.check() }
    }

    pub fn count_refusal(&mut self, refusal: Refusal) {
        self.last_refusal = Some(refusal);
    }

    pub fn is_mostly_thinking(&self) -> bool {
        self.only_thinking > self.sound
    }

    /// Fails if the model was asked, and no answer came through. The error is of one bug, so a campaign goes on.
    /// A record keeps the message alone, which therefore names the option.
    pub fn check(&self) -> Result<(), Error> {
        let (message, remedy) = match (self.last_flaw, self.last_refusal) {
            _ if self.sound > 0 => return Ok(()),
            (None, None) => return Ok(()),
            (Some(Flaw::OnlyThinking), _) => (
                "every reply reached --reply-tokens before the model had finished thinking",
                "raise --reply-tokens, and leave out --start-replies, which keeps replies short",
            ),
            (Some(Flaw::NotContinued), _) => (
                "the server does not go on from the start that --start-replies gives a reply",
                "leave out --start-replies",
            ),
            (None, Some(Refusal::TooLong | Refusal::Cut)) => (
                "every prompt is too long for the model, even with the least --context-tokens",
                "give the server a larger context window, or name a shorter method with --at FILE:LINE",
            ),
            (None, Some(Refusal::Filtered)) => (
                "the server's content filter refused every prompt",
                "send less of the project with --context-tokens, or have the filter eased",
            ),
        };
        Err(Error::new(message).help(remedy))
    }
}
