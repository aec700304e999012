//! `eapr cache`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use eapr_base::{Result, maintenance};
use eapr_study::pipeline::PipelineFile;
use indicatif::HumanBytes;
use serde::Serialize;

use crate::cli::{Answer, Context};
use crate::host::Eapr;

#[derive(clap::Args)]
pub struct CacheArgs {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say where the cache is and how much it holds
    Info(CacheChoice),
    /// Read every entry; exit 1 if any is damaged
    Check {
        #[command(flatten)]
        whose: CacheChoice,
        /// Remove what is damaged, and keep the rest
        #[arg(long)]
        repair: bool,
    },
    /// Remove the least recently used results; safe beside a running study
    #[command(group = clap::ArgGroup::new("limit").required(true).multiple(true))]
    Gc {
        #[command(flatten)]
        whose: CacheChoice,
        /// Shrink the cache to this size, such as 500MB or 2GiB
        #[arg(long, value_name = "SIZE", value_parser = parse_size, group = "limit")]
        max_size: Option<u64>,
        /// Remove what has not been used for this long, such as 30d
        #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration, group = "limit")]
        max_age: Option<Duration>,
    },
}

#[derive(clap::Args)]
struct CacheChoice {
    /// The study whose cache is meant [default: eapr.toml, or else the user's cache]
    pipeline: Option<PathBuf>,
}

pub fn run(args: CacheArgs, context: &Context) -> Result<Answer> {
    let (Action::Info(whose) | Action::Check { whose, .. } | Action::Gc { whose, .. }) = &args.action;
    let of_study = if context.cache.is_some() {
        None
    } else {
        PipelineFile::find(&Eapr, whose.pipeline.as_deref())?.cache_folder()
    };
    let folder = context.cache_folder(of_study.as_deref());
    match args.action {
        Action::Info(_) => {
            let usage = maintenance::usage(&folder);
            let text = format!("{} results in {} packs, {}", usage.entries, usage.packs, HumanBytes(usage.bytes));
            print(context, &folder, &usage, text).map(|()| Answer::Yes)
        }
        Action::Check { repair, .. } => {
            let checked = maintenance::check(&folder, repair)?;
            let mut text = format!("{} sound results", checked.sound_entries);
            for pack in &checked.damaged_packs {
                let fate =
                    if repair { "was damaged, and is repaired" } else { "is damaged; --repair removes the damage" };
                text += &format!("\n{} {fate}", pack.display());
            }
            print(context, &folder, &checked, text).map(|()| Answer::from(repair || checked.damaged_packs.is_empty()))
        }
        Action::Gc { max_size, max_age, .. } => {
            let collected = maintenance::collect(&folder, max_size, max_age)?;
            let text =
                format!("removed {}, kept {}", HumanBytes(collected.removed_bytes), HumanBytes(collected.kept_bytes));
            print(context, &folder, &collected, text).map(|()| Answer::Yes)
        }
    }
}

fn print(context: &Context, folder: &Path, result: &impl Serialize, text: String) -> Result<()> {
    if !context.json {
        return context.print(format!("{}: {text}\n", folder.display()));
    }
    let mut object = serde_json::json!(result);
    object["cache"] = folder.to_string_lossy().into();
    context.print_json(&object)
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    text.parse().map(|bytesize::ByteSize(bytes)| bytes).map_err(|_| "write a size such as 500MB or 2GiB")
}

#[test]
fn sizes_are_decimal_or_binary() {
    assert_eq!(["0", "12B", "1.5 kB", "2M", "2GiB"].map(parse_size), [0, 12, 1500, 2_000_000, 2 << 30].map(Ok));
    assert!(["", "-1", "big", "3 parsecs"].map(parse_size).iter().all(Result::is_err));
}
