//! Adds to a pipeline file without disturbing what its author wrote.

use std::path::{Path, PathBuf};

use eapr_base::{Error, Result, guard, text, unix_lines};
use eapr_tables::InputFile;
pub use toml_edit::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use super::file::PipelineFile;
use super::host::StudyHost;

/// A pipeline file with one more table, ready to be written.
pub struct Addition {
    path: PathBuf,
    before: Vec<u8>,
    after: String,
}

impl Addition {
    /// Reads the file again, since it may have been edited while a long command ran.
    pub fn new(
        host: &'static dyn StudyHost,
        path: &Path,
        list: &str,
        keys: &[(&str, impl Clone + Into<Value>)],
    ) -> Result<Self> {
        let before = InputFile::read(path)?.bytes.into_owned();
        let (old, has_other_bytes) = text(&before);
        if has_other_bytes {
            return Err(Error::new(format!(
                "{} has bytes that are not UTF-8, which adding to it would lose",
                path.display()
            ))
            .help("save it as UTF-8, or unpack it if it is a bundle"));
        }
        let after = append(&old, list, keys);
        PipelineFile::parse(host, &after, Some(path))?;
        Ok(Self { path: path.to_owned(), before, after })
    }

    pub fn write(&self) -> Result<()> {
        guard::edit(&self.path, &self.before, self.after.as_bytes())
    }
}

/// `text` with one more table in the list `name`, such as `[[benchmark]]`.
pub fn append(text: &str, name: &str, keys: &[(&str, impl Clone + Into<Value>)]) -> String {
    let table: Table = keys.iter().map(|(key, value)| (*key, value.clone().into())).collect();
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = unix_lines(text).into_owned();
    let mut document = text.parse::<DocumentMut>().unwrap_or_default();
    let edited = if let Some(Item::Value(Value::Array(inline))) = document.get_mut(name) {
        inline.push(table.into_inline_table());
        document.to_string()
    } else {
        // At the very end, so that no comment is parted from the keys above it.
        let mut addition = DocumentMut::new();
        addition[name] = Item::ArrayOfTables(ArrayOfTables::from_iter([table]));
        format!("{}\n\n{addition}", text.trim_end_matches('\n'))
    };
    edited.replace('\n', line_end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(text: &str) -> String {
        append(text, "benchmark", &[("bugs", "a \"b\".csv".to_owned())])
    }

    #[test]
    fn comments_and_line_ends_stay() {
        let text = "# Mine\r\n[[benchmark]]\r\nbugs = 'x.csv'  # first\r\n# outcomes = 'later.csv'\r\n";
        assert_eq!(add(text), format!("{text}\r\n[[benchmark]]\r\nbugs = 'a \"b\".csv'\r\n"));
    }

    #[test]
    fn an_inline_list_grows_in_place() {
        let edited = add("benchmark = [{ bugs = 'x.csv' }] # all\nseed = 2\n");
        assert_eq!(edited, "benchmark = [{ bugs = 'x.csv' }, { bugs = 'a \"b\".csv' }] # all\nseed = 2\n");
    }
}
