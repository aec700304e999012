//! The result of a repair: its patches in the order in which a person should read them, and what they cost.

use std::cmp::Reverse;

use eapr_base::Result;
use eapr_base::words::counted;
use eapr_repair::{PlausiblePatch, Repair, SideFile, StopReason};
use serde_json::json;

use super::session::Session;

const PASSED: &str = "generated_tests_passed";

impl Session<'_> {
    pub fn report(mut self, stop: StopReason) -> Result<Repair> {
        let (patches, usage, counts) = (self.ranked()?, self.model.usage, self.validator.counts);
        let money = usage.money();
        let cost = money.map(|money| format!("; cost: {money}")).unwrap_or_default();
        let replies = format!(
            "replies: {} ({} recorded earlier); tokens: {} of prompts, {} of replies{cost}",
            usage.replies, usage.replayed, usage.prompt_tokens, usage.reply_tokens
        );
        let tried = format!(
            "{} ({} did not compile), {} skipped, {}",
            counted(counts.candidates, "candidate"),
            counts.not_compiling,
            counted(counts.duplicates, "duplicate"),
            counted(counts.test_runs, "test run")
        );
        let specification = self.specification.as_ref().map(|it| format!(", {} specification", it.verdict.name()));
        let noun = if usage.replies == 1 { "reply" } else { "replies" };
        Ok(Repair {
            money,
            files: self.side_files(patches.is_empty()),
            patches,
            stop,
            counts,
            // Recorded replies would make the tool look faster than it is, and a busy server slower.
            seconds: self.task.start.elapsed().saturating_sub(self.model.delay).as_secs_f64() + usage.replayed_seconds,
            tokens: Some(usage.tokens()),
            note: format!("{} {noun}{}", usage.replies, specification.unwrap_or_default()),
            summary: vec![replies, tried],
            advice: match stop {
                _ if self.obstacles.is_mostly_thinking() => {
                    "no patch; most replies were cut off while the model was thinking, so raise --reply-tokens"
                }
                StopReason::OutOfTokens => {
                    "no patch within the tokens; run again with a larger --max-tokens, and the replies so far are free"
                }
                StopReason::OutOfTime => "no patch within the budget; run the same command again to go on from here",
                _ => "no patch; try more --rounds, another --seed, or --at FILE:LINE",
            },
            details: json!({ "specification": self.specification, "generated_tests": self.tests, "tokens": usage.tokens(), "money": money, "usage": usage }),
            log: self.model.transcript,
        })
    }

    /// By the generated tests that each passes, and then by assessment.
    fn ranked(&mut self) -> Result<Vec<PlausiblePatch>> {
        let mut ranked = Vec::new();
        for plausible in std::mem::take(&mut self.trials.plausible) {
            let origin = match (plausible.written, plausible.with_specification) {
                (None, _) => "given",
                (Some(_), false) => "plain",
                (Some(_), true) => "specified",
            };
            let passed = self.generated_tests_passed(&plausible.patch)?;
            let tests = passed.zip(self.tests.as_ref());
            let tests = tests.map(|(passed, tests)| {
                format!("; it passes {passed} of {}", counted(tests.kept.len(), "generated test"))
            });
            let description = format!("({origin}){}", tests.unwrap_or_default());
            let details = json!({ "origin": origin, PASSED: passed });
            ranked.push(PlausiblePatch::new(plausible.patch, description, details));
        }
        if ranked.len() > 1 {
            self.task.rank(&mut ranked)?;
        }
        ranked.sort_by_key(|plausible| Reverse(plausible.details[PASSED].as_u64()));
        (1..)
            .zip(&mut ranked)
            .for_each(|(number, plausible)| plausible.description.insert_str(0, &format!("{number} ")));
        Ok(ranked)
    }

    fn side_files(&self, has_no_patch: bool) -> Vec<SideFile> {
        let file = |name: &str, bytes: &[u8], flag| SideFile { name: name.into(), bytes: bytes.into(), flag };
        let tests = self
            .tests
            .as_ref()
            .map(|it| file(it.path.rsplit('/').next().unwrap_or_default(), it.source.as_bytes(), None));
        let transcript = Some(file("transcript.txt", self.model.transcript.as_bytes(), None));
        let specification = self.specification.as_ref().filter(|specified| specified.rounds > 0);
        let specification =
            specification.map(|it| file("specification.jml", it.file().as_bytes(), Some("--specification")));
        let closest = self.trials.closest.as_ref().filter(|_| has_no_patch);
        let closest =
            closest.map(|(_, patch)| file("closest.patch", &patch.diff(self.task.project), Some("--from-patch")));
        [tests, transcript, specification, closest].into_iter().flatten().collect()
    }
}
