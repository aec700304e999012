//! A pipeline with its overrides written into its text, as a sweep's winner is.

use std::path::{Path, PathBuf};

use eapr_base::{Error, Result};
use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::{BUILT_IN_PREFIX, Override, PipelineFile};

const PATH_KEYS: [&str; 10] =
    ["cache", "freeze", "bugs", "outcomes", "failures", "suspicious", "features", "metadata", "probes", "table"];

impl PipelineFile {
    /// The text of a file at `path` that gives this study with no `--set` and no `[sweep]`.
    pub fn settled_text(&self, path: &Path) -> Result<String> {
        if self.bundle.is_some() {
            return Err(Error::new("a bundle's pipeline finds its files only in the bundle")
                .help("leave out --write-best, and give the winning values to `eapr run` with --set"));
        }
        let parse = |text: &str| text.parse::<DocumentMut>().expect("the text was read as TOML");
        let mut document = parse(&self.text);
        self.overrides.iter().for_each(|setting| set(&mut document, setting));
        // An item of the study that this one extends has no line here, so then the whole study is written out.
        let edited = Self::parse(self.host, &document.to_string(), self.path());
        if !edited.is_ok_and(|edited| edited.pipeline == self.pipeline) {
            document = parse(&self.merged_text());
        }
        document.remove("sweep");
        let (from, to) = (absolute(&self.resolve("")), absolute(path.parent().unwrap_or(Path::new(""))));
        if from != to {
            if self.pipeline.has_own_commands() {
                return Err(Error::new("the study's own commands find their files only beside its pipeline file")
                    .help("write the new file in the same folder"));
            }
            let way = pathdiff::diff_paths(&from, to).unwrap_or(from);
            rebase(document.as_table_mut(), &way);
            for list in ["benchmark", "results", "tool", "features"] {
                for place in 0.. {
                    let table = document.get_mut(list).and_then(|list| list.get_mut(place)?.as_table_like_mut());
                    let Some(table) = table else { break };
                    rebase(table, &way);
                }
            }
        }
        Ok(document.to_string())
    }
}

fn set(document: &mut DocumentMut, setting: &Override) {
    let mut item = document.as_item_mut();
    for part in setting.key.split('.') {
        if item.is_none() {
            *item = toml_edit::table();
        }
        item = match part.parse::<usize>() {
            Ok(place) if item.get(place).is_some() => &mut item[place],
            _ if item.is_table_like() => &mut item[part],
            _ => return,
        };
    }
    replace(item, setting.value.to_string().parse().expect("both crates write the same TOML"));
}

/// Keeps the comment that follows the old value.
fn replace(item: &mut Item, mut value: Value) {
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
}

/// Rewrites the paths in `table` for a file from whose folder `way` leads to this one's.
fn rebase(table: &mut dyn TableLike, way: &Path) {
    let moved = |declared: &str| way.join(declared).to_string_lossy().replace('\\', "/");
    for (key, item) in table.iter_mut() {
        match item.as_str() {
            Some(declared) if PATH_KEYS.contains(&key.get()) && !declared.starts_with(BUILT_IN_PREFIX) => {
                replace(item, moved(declared).into());
            }
            _ => {}
        }
        let arguments =
            item.as_array_mut().filter(|_| key == "command").into_iter().flat_map(|command| command.iter_mut());
        for (place, argument) in arguments.enumerate() {
            *argument = match argument.as_str().unwrap_or_default() {
                program if place == 0 && program.contains('/') && !program.starts_with('{') => moved(program),
                text => text.replace("{study}", &format!("{{study}}/{}", moved("").trim_end_matches('/'))),
            }
            .into();
        }
    }
}

fn absolute(folder: &Path) -> PathBuf {
    let folder = Path::new(".").join(folder);
    dunce::canonicalize(&folder).or_else(|_| std::path::absolute(&folder)).unwrap_or(folder)
}
