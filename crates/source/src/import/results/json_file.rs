//! Results as JSON or JSON Lines: a record for each bug, in a list or under the bug's id.

use std::sync::LazyLock;

use eapr_base::words::{counted, some_of};
use eapr_base::{Error, Result, text, unix_lines};
use eapr_tables::InputFile;
use eapr_tables::ids::{is_number, place};
use eapr_tables::outcomes::Achievement;
use eapr_tables::table::{is_missing, plain_number, quoted, unpack};
use regex::Regex;
use serde_json::{Value, json};

use super::json_fields::{JsonField, Role, find, scalar};
use super::json_samples::{Samples, Strange};
use super::listing::{Entry, Listing};

/// clm's keys go on from the id to the faulty file and lines.
static ID_AND_PLACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([A-Za-z]+_\d+)_.*\.java_[\d-]+$").expect("the pattern is valid"));

struct JsonRecord {
    /// What it stands under, in an object of records.
    key: Option<String>,
    /// 0 unless the file has one record a line.
    line: u32,
    value: Value,
}

pub fn is_json(file: &InputFile) -> bool {
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^\s*(\{\s*["}]|\[\s*[\[\]{"\d])"#).expect("the pattern is valid"));
    unpack(&file.name, &file.bytes).is_ok_and(|bytes| START.is_match(&text(&bytes).0))
}

/// `is_list` says that records with no outcomes are meant as a list of bugs.
pub fn read(file: &InputFile, named: &[JsonField], is_list: bool) -> Result<Listing> {
    let values = parse(file)?;
    if let Some(absent) = named.iter().find(|field| !values.iter().any(|(_, value)| has_field(value, &field.name))) {
        return Err(Error::new(format!("{} has no field {}", file.name, quoted(&absent.name)))
            .help("give --field a name as the file spells it, with no path before it"));
    }
    let (mut listing, mut samples) = (Listing::named(&file.name), Samples::new(named));
    let records = records(values, named);
    for (position, record) in records.iter().enumerate() {
        let mut entry = entry_of(file, position, record, named)?;
        entry.achievement = samples.best(&record.value).map_err(|Strange(name, value)| {
            let (place, bug) = (place(&file.name, record.line), quoted(&entry.bug));
            Error::new(format!("{place}: {bug} has {} in {}, which is not a status that eapr knows", quoted(&value), quoted(&name)))
                .help(format!("say which value is a success, as in --field plausible={name}=VALUE, or where the records are, with --field records=NAME"))
        })?;
        listing.entries.push(entry);
    }
    if samples.has_outcomes {
        settle(&mut listing, &samples)?;
    } else if !is_list && records.iter().any(|record| record.value.is_object() || record.value.is_array()) {
        return Err(Error::new(format!("{} has no field of outcomes that eapr knows", file.name))
            .help("name one, as in --field plausible=NAME; if every record is a fixed bug, give --status"));
    }
    Ok(listing)
}

/// The bugs that have a record, whatever it says.
pub fn read_ids(file: &InputFile) -> Result<Vec<String>> {
    let records = records(parse(file)?, &[]);
    records.iter().enumerate().map(|(position, record)| Ok(entry_of(file, position, record, &[])?.bug)).collect()
}

/// Decides what turns on all the records together.
fn settle(listing: &mut Listing, samples: &Samples<'_>) -> Result<()> {
    let name = &listing.name;
    if samples.is_wrong_ambiguous() {
        return Err(Error::new(format!("{name} calls patches `wrong`, and does not show whether they pass the tests"))
            .help("say which value is a success, as in --field correct=NAME=correct"));
    }
    let unknown = listing.entries.extract_if(.., |entry| entry.achievement.is_none());
    let unknown: Vec<String> = unknown.map(|entry| quoted(&entry.bug)).collect();
    if !unknown.is_empty() {
        listing.warnings.push(format!(
            "{name} has no outcome in {}, which count as not tried unless --tried names them: {}",
            counted(unknown.len(), "record"),
            some_of(&unknown, 3)
        ));
    }
    for ((field, value), &count) in samples.unclear.iter().take(3) {
        let (field, value, count) = (quoted(field), quoted(value), counted(count, "sample"));
        listing.warnings.push(format!("{name}: {field} is {value} in {count}, which is read as neither yes nor no"));
    }
    // Harnesses write `false` before anyone has judged a patch.
    if !listing.has(Achievement::Correct) && listing.has(Achievement::MatchesFix) {
        let wrong = listing.entries.iter_mut().filter(|entry| entry.achievement == Some(Achievement::Incorrect));
        let count = wrong.map(|entry| entry.achievement = Some(Achievement::Plausible)).count();
        listing.warnings.extend((count > 0).then(|| {
            format!(
                "{name} calls only matches of the fix correct, so it leaves {} not judged",
                counted(count, "other bug")
            )
        }));
    }
    listing.says_plausible = !samples.has_judgements;
    listing.is_complete = true;
    Ok(())
}

/// The file's values, each with the line on which it starts.
fn parse(file: &InputFile) -> Result<Vec<(u32, Value)>> {
    let bytes = unpack(&file.name, &file.bytes)?;
    let decoded = text(&bytes).0;
    let text = unix_lines(&decoded);
    let mut stream = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    let (mut values, mut line, mut counted_to) = (Vec::new(), 1, 0);
    loop {
        let start = text.len() - text[stream.byte_offset()..].trim_start().len();
        line += text[counted_to..start].matches('\n').count() as u32;
        counted_to = start;
        let Some(value) = stream.next() else { return Ok(values) };
        let value = value.map_err(|cause| {
            Error::new(format!("{} is not valid JSON: {cause}", file.name)).help("mend that place, or export it again")
        })?;
        values.push((line, value));
    }
}

fn has_field(value: &Value, name: &str) -> bool {
    match value {
        Value::Object(object) => object.contains_key(name) || object.values().any(|value| has_field(value, name)),
        Value::Array(items) => items.iter().any(|value| has_field(value, name)),
        _ => false,
    }
}

fn records(values: Vec<(u32, Value)>, named: &[JsonField]) -> Vec<JsonRecord> {
    let has_lines = values.len() > 1;
    let mut records = Vec::new();
    for (line, value) in values {
        collect(value, if has_lines { line } else { 0 }, named, &mut records);
    }
    records
}

fn collect(value: Value, line: u32, named: &[JsonField], records: &mut Vec<JsonRecord>) {
    let mut add = |key, value| records.push(JsonRecord { key, line, value });
    match value {
        Value::Array(items) => items.into_iter().for_each(|item| add(None, item)),
        Value::Object(mut object) => {
            let holder = find(&object, Role::Records, named).into_iter().find(|found| scalar(found.value).is_none());
            let is_named = named.iter().any(|field| field.role == Role::Records);
            let has_id = find(&object, Role::Bug, named).iter().any(|found| scalar(found.value).is_some());
            if let Some(holder) = holder.filter(|_| is_named || !has_id).map(|found| found.name.to_owned()) {
                return collect(object[&holder].take(), line, named, records);
            } else if has_id {
                return add(None, Value::Object(object));
            }
            for (key, value) in object {
                match value {
                    // A project's bugs, by their numbers.
                    Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_u64) => {
                        items.iter().for_each(|number| add(Some(format!("{key}/{number}")), Value::Null));
                    }
                    Value::Array(items) if items.iter().any(|item| scalar(item).is_some()) => {
                        add(Some(key), items.into_iter().map(|status| json!({ "status": status })).collect());
                    }
                    Value::Array(_) | Value::Object(_) => add(Some(key), value),
                    status => add(Some(key), json!({ "status": status })),
                }
            }
        }
        other => add(None, other),
    }
}

/// All that a record says but its outcome.
fn entry_of(file: &InputFile, position: usize, record: &JsonRecord, named: &[JsonField]) -> Result<Entry> {
    let error = |fact: &str| Error::new(format!("{}: record {} {fact}", place(&file.name, record.line), position + 1));
    let field = |role| find(record.value.as_object()?, role, named).iter().find_map(|found| scalar(found.value));
    let is_named = named.iter().any(|field| field.role == Role::Bug);
    let key = record.key.clone().filter(|key| !is_named && (!is_number(key) || field(Role::Bug).is_none()));
    let Some(id) = key.or_else(|| field(Role::Bug)).or_else(|| scalar(&record.value)) else {
        return Err(error("names no bug").help("say which field holds the id, with --field bug=NAME"));
    };
    let bug = match (ID_AND_PLACE.captures(&id), field(Role::Project)) {
        (Some(found), _) => found[1].to_owned(),
        (None, Some(project)) if is_number(&id) => format!("{project}/{id}"),
        (None, _) => id,
    };
    let cost = |role| {
        let read = |text: String| {
            let number = plain_number(&text).filter(|number| number.is_finite() && *number >= 0.0);
            number.ok_or_else(|| {
                error(&format!("has the cost {}", quoted(&text))).help("write a number that is not negative")
            })
        };
        field(role).filter(|text| !is_missing(text)).map(read).transpose()
    };
    let costs = [cost(Role::Seconds)?, cost(Role::Tokens)?, cost(Role::Money)?];
    Ok(Entry { bug, line: record.line, tool: field(Role::Tool), achievement: None, costs })
}
