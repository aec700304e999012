//! Which file a class or a path means.

use eapr_source::SourceFile;

pub fn top_level(binary_name: &str) -> &str {
    binary_name.split('$').next().unwrap_or(binary_name)
}

/// The test file that declares a class, going by its path: in the package's folder if one is, or else by name alone.
pub fn test_file(tests: &[SourceFile], binary_name: &str) -> Option<usize> {
    let path = format!("{}.java", top_level(binary_name).replace('.', "/"));
    let in_package = tests.iter().position(|test| ends_with(&test.path, &path));
    in_package.or_else(|| tests.iter().position(|test| ends_with(&test.path, file_name(&path))))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether `tail` is the last parts of `path`.
pub fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}
