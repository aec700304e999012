//! Adds to a pipeline file without disturbing what its author wrote.

use eapr_base::unix_lines;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, Value};

/// `text` with one more table in the list `name`, such as `[[benchmark]]`.
pub fn append(text: &str, name: &str, keys: &[(&str, String)]) -> String {
    let table: Table = keys.iter().map(|(key, value)| (*key, value.as_str())).collect();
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
