//! How the values of options are read.

use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use eapr_base::{Error, Result, near_or_all, text};

/// A time such as `90s` or `2h`; a bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    eapr_repair::parse_duration(text).ok_or_else(|| "write a time above zero, such as 90s, 10m or 2h".into())
}

/// One of an enum's names.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: strum::VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

/// The place of `name` among a study's `names` of one `kind`. Letter case counts only where it tells two apart.
pub fn place_among(kind: &str, name: &str, names: &[&str]) -> Result<usize> {
    let in_any_case = || names.iter().position(|other| other.to_lowercase() == name.to_lowercase());
    let place = names.iter().position(|other| *other == name).or_else(in_any_case);
    place.ok_or_else(|| Error::new(format!("the study has no {kind} `{name}`")).help(near_or_all(name, names)))
}

pub fn read_text(path: &Path) -> Result<String> {
    let content = text(&std::fs::read(path).map_err(|error| Error::io(path, error))?).0.into_owned();
    if content.trim().is_empty() || content.contains('\0') {
        return Err(
            Error::new(format!("{} holds no text", path.display())).help("name a plain text file that is not empty")
        );
    }
    Ok(content)
}
