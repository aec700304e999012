//! From a failing test to a patch.

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeclaredTool {}

impl DeclaredTool {
    pub fn check(&self) -> Result<(), crate::error::BadParameter> {
        Ok(())
    }
}

/// A time above zero, such as `90s` or `2h`; a bare number is seconds.
pub fn parse_duration(text: &str) -> Option<std::time::Duration> {
    const CENTURY: std::time::Duration = std::time::Duration::from_secs(100 * 365 * 24 * 3600);
    let bare = text.trim().parse().ok().and_then(|seconds| std::time::Duration::try_from_secs_f64(seconds).ok());
    bare.or_else(|| humantime::parse_duration(text).ok()).filter(|time| !time.is_zero()).map(|time| time.min(CENTURY))
}
