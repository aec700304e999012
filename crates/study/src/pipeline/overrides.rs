//! `--set KEY=VALUE`, and the dotted keys that it shares with sweeps and the lock file.

use std::fmt;
use std::str::FromStr;

use eapr_base::{Error, Result};
use toml::{Table, Value};

use super::{Pipeline, diagnose};

#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    /// Dotted. A number picks from a list, from 0: `benchmark.0.outcomes`.
    pub key: String,
    pub value: Value,
}

impl FromStr for Override {
    type Err = String;

    fn from_str(setting: &str) -> Result<Self, String> {
        let (key, value) = setting.split_once('=').ok_or("write KEY=VALUE, such as localisation.top=50")?;
        Ok(Self { key: key.trim().to_owned(), value: parse_value(value) })
    }
}

impl fmt::Display for Override {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}

impl Override {
    /// The value as a list, which a shell user writes as `a,b`.
    pub fn values(&self) -> Vec<Value> {
        match &self.value {
            Value::Array(items) => items.clone(),
            Value::String(text) => text.trim_matches(['[', ']']).split(',').map(parse_value).collect(),
            one => vec![one.clone()],
        }
    }

    /// Also gives this setting as the pipeline file would write it: a list, where the key takes one.
    pub(super) fn apply(&self, table: &Table, host: &dyn super::StudyHost) -> Result<(Table, Pipeline, Self)> {
        let attempt = |value: Value| -> Result<(Table, Pipeline, Self), (String, String)> {
            let mut table = table.clone();
            insert(&mut table, &self.key, value.clone())?;
            let pipeline =
                Pipeline::read(&table.to_string(), host).map_err(|error| diagnose::explain(error.message()))?;
            Ok((table, pipeline, Self { key: self.key.clone(), value }))
        };
        attempt(self.value.clone())
            .or_else(|as_given| {
                let wants_list = as_given.0.starts_with("expected a list");
                if wants_list { attempt(Value::Array(self.values())) } else { Err(as_given) }
            })
            .map_err(|(message, help)| Error::new(format!("cannot set {self}: {message}")).help(help))
    }
}

/// TOML if it is that, and otherwise text, since a shell eats the quotes.
fn parse_value(text: &str) -> Value {
    let text = text.trim();
    text.parse().unwrap_or_else(|_| Value::String(text.to_owned()))
}

fn insert(table: &mut Table, key: &str, value: Value) -> Result<(), (String, String)> {
    let mut parts = key.split('.');
    let first = parts.next().unwrap_or_default();
    let mut slot = table.entry(first).or_insert(Value::Table(Table::new()));
    for part in parts {
        slot = match slot {
            Value::Table(table) => table.entry(part).or_insert(Value::Table(Table::new())),
            Value::Array(items) => {
                let help = format!("pick an item by its number, from 0, as in `{first}.0`; there are {}", items.len());
                let item = part.parse().ok().and_then(|place: usize| items.get_mut(place));
                item.ok_or((format!("the list has no item `{part}`"), help))?
            }
            _ => return Err((format!("there is no table for `{part}` to be in"), format!("leave out `.{part}`"))),
        };
    }
    *slot = value;
    Ok(())
}

/// Every value of `table` that is not a table, under its dotted key.
pub fn flatten(table: &Table) -> Vec<Override> {
    let entry = |(key, value): (&String, &Value)| match value {
        Value::Table(inner) => {
            flatten(inner).into_iter().map(|leaf| Override { key: format!("{key}.{}", leaf.key), ..leaf }).collect()
        }
        value => vec![Override { key: key.clone(), value: value.clone() }],
    };
    table.iter().flat_map(entry).collect()
}
