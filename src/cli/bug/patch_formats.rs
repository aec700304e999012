//! A repair's result as a pull request's comment, and as a code-scanning result.

use eapr_assess::Chance;
use eapr_jvm::{ChangedFile, Project, TestRun};
use eapr_repair::PlausiblePatch;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use similar::{Algorithm, DiffTag};

const SHOWN_TESTS: usize = 5;
const RULE: &str = "plausible-patch";
const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// What a bot tells of one repair.
pub struct Findings<'a> {
    pub project: &'a Project,
    pub failing: Vec<&'a TestRun>,
    /// Best first, each with its chance and a sentence on what it has passed.
    pub patches: Vec<(&'a PlausiblePatch, Option<Chance>, String)>,
    /// Why there is no patch.
    pub advice: &'a str,
}

impl Findings<'_> {
    /// All that comes from the project stands in code, where no mark, link or mention counts.
    pub fn markdown(&self) -> String {
        let title = if self.patches.is_empty() { "eapr found no patch" } else { "eapr suggests a patch" };
        let mut text = format!("### {title}\n\nThese tests fail:\n\n");
        for run in self.failing.iter().take(SHOWN_TESTS) {
            text += &format!("- {}: {}\n", inline_code(&run.test.to_string()), inline_code(&run.reason()));
        }
        if self.failing.len() > SHOWN_TESTS {
            text += &format!("- and {} more\n", self.failing.len() - SHOWN_TESTS);
        }
        for (place, (plausible, chance, checks)) in self.patches.iter().enumerate() {
            let diff = String::from_utf8_lossy(&plausible.patch.diff(self.project)).into_owned();
            let fence = ticks_beyond(&diff, 3);
            text += &if place == 0 { String::new() } else { format!("\n#### Patch {}\n", place + 1) };
            text += &format!("\n{fence}diff\n{diff}{fence}\n\n{}", sentence(checks));
            text +=
                &(chance.as_ref().map_or(String::new(), |chance| format!(" {}", sentence(&chance.to_string()))) + "\n");
        }
        if self.patches.is_empty() {
            text += &format!("\n{}\n", sentence(self.advice));
        }
        text
    }

    /// SARIF 2.1.0: one result at the best patch, with each patch as a fix.
    pub fn sarif(&self) -> Value {
        let fix = |(plausible, ..): &(&PlausiblePatch, _, _)| {
            let changes = plausible.patch.files.iter().map(|file| (file, self.replacements(file)));
            let changes = changes.filter(|(_, replacements)| !replacements.is_empty());
            let changes = changes.map(|(file, it)| json!({ "artifactLocation": artifact(file), "replacements": it }));
            json!({ "description": message(&format!("A patch {}.", plausible.description)), "artifactChanges": Vec::from_iter(changes) })
        };
        let result = self.patches.first().map(|best @ (_, chance, checks)| {
            let (change, test) = (&fix(best)["artifactChanges"][0], &self.failing[0].test);
            let region = json!({ "startLine": change["replacements"][0]["deletedRegion"]["startLine"] });
            json!({
                "ruleId": RULE,
                "level": "warning",
                "message": message(&format!("The test {test} fails, and there is a patch here. {}", sentence(checks))),
                "locations": [{ "physicalLocation": { "artifactLocation": change["artifactLocation"], "region": region } }],
                "fixes": Vec::from_iter(self.patches.iter().map(fix)),
                "properties": { "chance": chance.as_ref().map(|chance| chance.value) },
            })
        });
        let rule = json!({ "id": RULE, "shortDescription": message("A change here makes the failing tests pass.") });
        let driver = json!({ "name": "eapr", "version": env!("CARGO_PKG_VERSION"), "rules": [rule] });
        json!({
            "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
            "version": "2.1.0",
            "runs": [{ "tool": { "driver": driver }, "columnKind": "utf16CodeUnits", "results": Vec::from_iter(result) }],
        })
    }

    /// Whole lines, so that they mean the same in any encoding.
    fn replacements(&self, file: &ChangedFile) -> Vec<Value> {
        let on_disk =
            || std::fs::read(self.project.folder.join(&file.path)).map(|bytes| eapr_base::text(&bytes).0.into_owned());
        let known = self.project.files.iter().find(|known| known.path == file.path);
        let old = known.map_or_else(|| on_disk().unwrap_or_default(), |known| known.text.clone());
        let [old, new] = [&old, &file.text].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        // The line and column at which a line starts, or at which the text ends.
        let start_of = |line: usize| match old.last().filter(|last| line == old.len() && !last.ends_with('\n')) {
            Some(last) => (line, last.encode_utf16().count() + 1),
            None => (line + 1, 1),
        };
        let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        let changes = operations.iter().map(similar::DiffOp::as_tag_tuple).filter(|(tag, ..)| *tag != DiffTag::Equal);
        let replacement = |(_, olds, news): (_, std::ops::Range<usize>, std::ops::Range<usize>)| {
            let (start, end) = (start_of(olds.start), start_of(olds.end));
            let region = json!({ "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 });
            json!({ "deletedRegion": region, "insertedContent": { "text": new[news].concat() } })
        };
        changes.map(replacement).collect()
    }
}

fn artifact(file: &ChangedFile) -> Value {
    json!({ "uri": utf8_percent_encode(&file.path, IN_A_PATH).to_string(), "uriBaseId": "%SRCROOT%" })
}

/// In SARIF's plain text, square brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let escaped = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": escaped.replace('{', "{{").replace('}', "}}") })
}

fn sentence(clause: &str) -> String {
    let first = clause.ceil_char_boundary(1);
    format!("{}{}.", clause[..first].to_uppercase(), &clause[first..])
}

/// More backticks than any run of them in `text`.
fn ticks_beyond(text: &str, least: usize) -> String {
    "`".repeat(least.max(text.split(|letter| letter != '`').map(|run| run.len() + 1).max().unwrap_or(0)))
}

fn inline_code(text: &str) -> String {
    let ticks = ticks_beyond(text, 1);
    format!("{ticks} {} {ticks}", text.replace(char::is_control, " "))
}
