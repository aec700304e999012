//! The fields of a JSON record: what each is usually called, and what `--field` calls it.

use std::str::FromStr;

use eapr_base::words::list;
use eapr_tables::ids::{BUG_COLUMN, PROJECT_COLUMN};
use eapr_tables::table::snake_case;
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Records,
    Bug,
    Project,
    Tool,
    Status,
    Plausible,
    Correct,
    MatchesFix,
    Seconds,
    Tokens,
    Money,
}

/// Each role, what `--field` calls it, and the fields that have it by default.
const ROLES: [(Role, &str, &[&[&str]]); 11] = [
    (Role::Records, "records", &[&["data", "results", "records", "bugs"]]),
    (Role::Bug, "bug", &[&["identifier", "slug"], BUG_COLUMN]),
    (Role::Project, "project", &[PROJECT_COLUMN]),
    (Role::Tool, "tool", &[&["tool", "technique", "model"]]),
    (Role::Status, "status", &[&["status", "outcome", "result", "verdict", "fixed"]]),
    (Role::Plausible, "plausible", &[&["plausible", "is_plausible", "patched", "test"]]),
    (Role::Correct, "correct", &[&["correct", "is_correct", "correctness", "semantical_match"]]),
    (Role::MatchesFix, "matches-fix", &[&["matches_fix", "exact_match", "ast_match"]]),
    (Role::Seconds, "seconds", &[&["seconds"]]),
    (Role::Tokens, "tokens", &[&["tokens"]]),
    (Role::Money, "money", &[&["money", "cost"]]),
];

/// `ROLE=NAME`, or `ROLE=NAME=VALUE` for a field that says yes by having that value.
#[derive(Clone, Debug)]
pub struct JsonField {
    pub(super) role: Role,
    pub(super) name: String,
    pub(super) yes: Option<String>,
}

/// A field that a record has.
pub struct Found<'a> {
    pub name: &'a str,
    pub value: &'a Value,
    pub yes: Option<&'a str>,
}

impl FromStr for JsonField {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.splitn(3, '=');
        let (role, name, yes) = (parts.next(), parts.next().filter(|name| !name.is_empty()), parts.next());
        let (Some(&(role, ..)), Some(name)) = (ROLES.iter().find(|known| Some(known.1) == role), name) else {
            return Err(format!(
                "write ROLE=NAME, where the roles are {}",
                list(&ROLES.map(|role| role.1), ROLES.len())
            ));
        };
        if yes.is_some() && !matches!(role, Role::Plausible | Role::Correct | Role::MatchesFix) {
            return Err("only plausible, correct and matches-fix take a value after the name".to_owned());
        }
        Ok(Self { role, name: name.to_owned(), yes: yes.map(str::to_owned) })
    }
}

/// The fields of `object` that have `role`, the likeliest first. A field that the user `named` has no other role.
pub fn find<'a>(object: &'a Map<String, Value>, role: Role, named: &'a [JsonField]) -> Vec<Found<'a>> {
    let own: Vec<&JsonField> = named.iter().filter(|field| field.role == role).collect();
    if !own.is_empty() {
        let found = |field: &'a JsonField| {
            Some(Found { name: &field.name, value: object.get(&field.name)?, yes: field.yes.as_deref() })
        };
        return own.into_iter().filter_map(found).collect();
    }
    let usual: Vec<&str> = ROLES.iter().filter(|known| known.0 == role).flat_map(|known| known.2.concat()).collect();
    let free = object.iter().filter(|(name, _)| named.iter().all(|field| field.name != **name));
    let rank = |name: &str| Some(snake_case(name)).and_then(|name| usual.iter().position(|usual| *usual == name));
    let mut ranked: Vec<_> =
        free.filter_map(|(name, value)| Some((rank(name)?, Found { name, value, yes: None }))).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, found)| found).collect()
}

/// A string, number or boolean as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
