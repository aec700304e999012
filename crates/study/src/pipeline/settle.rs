//! A pipeline with its overrides written into its text, as a sweep's winner is.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, Value};

use super::{BUILT_IN_PREFIX, Override, PipelineFile};

const PATH_KEYS: [&str; 8] = ["cache", "freeze", "bugs", "outcomes", "failures", "suspicious", "features", "metadata"];

impl PipelineFile {
    /// The text of a file at `path` that gives this study with no `--set` and no `[sweep]`.
    pub fn settled_text(&self, path: &Path) -> String {
        let mut document: DocumentMut = self.text.parse().expect("the text was read as TOML");
        document.remove("sweep");
        self.overrides.iter().for_each(|setting| set(&mut document, setting));
        let (from, to) = (absolute(&self.resolve("")), absolute(path.parent().unwrap_or(Path::new(""))));
        if from != to {
            rebase(document.as_table_mut(), &from, &to);
            for list in ["benchmark", "results"] {
                let tables = document.get_mut(list).and_then(Item::as_array_of_tables_mut);
                tables.into_iter().flat_map(|tables| tables.iter_mut()).for_each(|table| rebase(table, &from, &to));
            }
        }
        document.to_string()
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
            // An item of the study that this one extends, which has no line here.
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

/// Rewrites the paths in `table`, which are relative to `from`, as relative to `to`.
fn rebase(table: &mut toml_edit::Table, from: &Path, to: &Path) {
    let way = pathdiff::diff_paths(from, to).unwrap_or_else(|| from.to_owned());
    for (_, item) in table.iter_mut().filter(|(key, _)| PATH_KEYS.contains(&key.get())) {
        if let Some(declared) = item.as_str().filter(|declared| !declared.starts_with(BUILT_IN_PREFIX)) {
            let moved = way.join(declared).to_string_lossy().replace('\\', "/");
            replace(item, moved.into());
        }
    }
}

fn absolute(folder: &Path) -> PathBuf {
    let folder = Path::new(".").join(folder);
    folder.canonicalize().or_else(|_| std::path::absolute(&folder)).unwrap_or(folder)
}
