//! `eapr tools`: the repair tools that eapr knows, and the block that declares each.

use eapr_base::{Error, Result, did_you_mean};
use eapr_tables::write::aligned;

use super::engines::BUILT_IN_NAME;
use super::{Answer, Context};
use crate::catalogue::{CatalogueEntry, Checked, catalogue, entry_named};

#[derive(clap::Args)]
pub struct Args {
    /// Print these tools' details and blocks, as TOML to append to eapr.toml [default: list all the tools]
    #[arg(value_name = "NAME", value_delimiter = ',')]
    names: Vec<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Answer> {
    let mut entries: Vec<&CatalogueEntry> = Vec::new();
    for name in &args.names {
        let entry = entry_named(name).ok_or_else(|| unknown(name))?;
        if entries.iter().all(|earlier| earlier.name != entry.name) {
            entries.push(entry);
        }
    }
    if args.names.is_empty() {
        entries.extend(catalogue());
    }
    if context.json {
        context.print_json(&serde_json::json!({ "tools": entries }))?;
    } else if args.names.is_empty() {
        context.print(table(&entries))?;
    } else {
        context.print(entries.into_iter().map(commented_block).collect::<String>())?;
    }
    Ok(Answer::Yes)
}

fn unknown(name: &str) -> Error {
    if name.eq_ignore_ascii_case(BUILT_IN_NAME) {
        return Error::new("the built-in repairer needs no block").help("run it with `eapr repair DIR`");
    }
    let guess = did_you_mean(name, catalogue().iter().map(|entry| &*entry.name));
    Error::new(format!("eapr knows no tool called `{name}`")).help(guess.unwrap_or("`eapr tools` lists them".into()))
}

fn table(entries: &[&CatalogueEntry]) -> String {
    let row = |entry: &&CatalogueEntry| {
        let checked = match entry.checked {
            Checked::RealBug => "on a real bug",
            Checked::Scripted => "with no model",
            Checked::NotRun => "not run",
        };
        [&entry.name, &entry.jdk, junit(entry), checked, &entry.does].map(str::to_owned).to_vec()
    };
    let table = aligned(&["tool", "JDK", "JUnit", "block tried", "what it does"], entries.iter().map(row), 0..5, 0);
    format!(
        "{table}\n`eapr tools NAME` says where to get a tool, and `eapr tools NAME >> eapr.toml` declares it for\n\
         `eapr repair --portfolio`. `eapr repair` alone needs none of them.\n"
    )
}

fn junit(entry: &CatalogueEntry) -> &'static str {
    if entry.needs_old_junit { "3 or 4" } else { "any" }
}

/// It opens with a line end, so that it can follow any file.
fn commented_block(entry: &CatalogueEntry) -> String {
    let CatalogueEntry { name, does, repository, revision, jdk, setup, block, .. } = entry;
    let not_run = "This block has not been run: it was written from the tool's source.";
    let mut lines = vec![
        format!("{name} {does}."),
        format!("Get it from {repository}; this is for revision {revision}."),
        format!("JDK: {jdk}. JUnit: {}. eapr's --jdk chooses the JDK.", junit(entry)),
        setup.clone(),
    ];
    lines.extend(entry.notes.iter().cloned());
    lines.push(entry.trial.as_deref().unwrap_or(not_run).to_owned());
    format!("\n# {}\n{block}", lines.join("\n# "))
}
