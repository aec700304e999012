//! The rankings and spectra that fault-localisation tools write. People rename these files, so a format is
//! known by its content. Nothing here reads Java: lines become statements later.

mod gzoltar_dstar;
pub mod ranking;
pub mod spectrum;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use eapr_base::{Error, ErrorKind, Result};
use eapr_tables::{Formula, InputFile, RankedLine};
use ranking::Content;
use walkdir::WalkDir;

/// How far below a folder its results may lie: GZoltar's are in `site/gzoltar/sfl/txt` of Maven's `target`.
const DEPTH: usize = 5;
/// More files than this are a project, not one run's results.
const MOST_FILES: usize = 200;

/// The lines that the file or folder at `path` ranks, in its order. A spectrum is scored by `formula`.
///
/// Scores are finite: a missing one is 0, and an infinite one is the highest of the others plus 1.
pub fn read(path: &Path, formula: Formula, warnings: &mut Vec<String>) -> Result<Vec<RankedLine>> {
    if path.is_dir() {
        return read_folder(path, formula, warnings);
    }
    let beside =
        || files_in(path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")), 1);
    if spectrum::is_matrix(path) {
        return score_spectrum(path, &beside(), formula);
    }
    let file = InputFile::read(path)?;
    match ranking::parse(&file, formula)? {
        Content::Ranking(lines)
            if is_named_after(path, Formula::Dstar) && gzoltar_dstar::may_hide_lines(&file, &lines) =>
        {
            let beside = beside();
            let is_witness = |file: &&PathBuf| gzoltar_dstar::WITNESSES.iter().any(|&it| is_named_after(file, it));
            match (&matrices(&beside)[..], beside.iter().find(is_witness)) {
                ([matrix], _) => score_spectrum(matrix, &beside, Formula::Dstar),
                (_, Some(witness)) => Ok(gzoltar_dstar::restore(lines, &read(witness, formula, warnings)?)),
                _ => {
                    warnings.push(gzoltar_dstar::warning(path));
                    Ok(lines)
                }
            }
        }
        Content::Ranking(lines) => Ok(lines),
        Content::Elements(elements) => match &matrices(&beside())[..] {
            [matrix] => spectrum::score_file(matrix, elements, formula),
            _ => Err(Error::new(format!(
                "{} lists lines with no scores, and there is not one matrix beside it",
                path.display()
            ))
            .help("give a ranking, or a spectrum's folder; a list of the known fault's lines would give the fix away")),
        },
    }
}

fn read_folder(folder: &Path, formula: Formula, warnings: &mut Vec<String>) -> Result<Vec<RankedLine>> {
    let files = files_in(folder, DEPTH);
    let shown = folder.display();
    if files.len() > MOST_FILES {
        return Err(Error::new(format!("{shown} has over {MOST_FILES} files, so it is not one ranking or spectrum"))
            .help("name the ranking's file, or the folder that holds the matrix"));
    }
    let several = |what: &str, a: &Path, b: &Path| {
        Error::new(format!("{shown} holds several {what}, such as {} and {}", a.display(), b.display()))
            .help("name the one that belongs to this program")
    };
    match &matrices(&files)[..] {
        [] => {}
        [matrix] => return score_spectrum(matrix, &files, formula),
        [a, b, ..] => return Err(several("spectra", a, b)),
    }
    if let [only] = &files[..] {
        return read(only, formula, warnings);
    }
    let named: Vec<&PathBuf> = files.iter().filter(|file| is_named_after(file, formula)).collect();
    if let [only] = named[..] {
        return read(only, formula, warnings);
    }
    let mut rankings = Vec::new();
    for file in &files {
        match InputFile::read(file).and_then(|file| ranking::parse(&file, formula)) {
            Ok(Content::Ranking(lines)) => rankings.push((file, lines)),
            Err(error) if error.kind() != ErrorKind::Input => return Err(error),
            _ => {}
        }
    }
    let mut rankings = rankings.into_iter();
    let Some((first, lines)) = rankings.next() else {
        return Err(Error::new(format!("{shown} holds no ranking or spectrum")).help(
            "name a ranking's file to see why it cannot be read; a spectrum needs its matrix and its list of lines",
        ));
    };
    // Flacoco writes one ranking in two formats.
    rankings.find(|(_, other)| *other != lines).map_or(Ok(lines), |(other, _)| Err(several("rankings", first, other)))
}

/// Scores `matrix` by the list of elements that lies beside it, among `files`.
fn score_spectrum(matrix: &Path, files: &[PathBuf], formula: Formula) -> Result<Vec<RankedLine>> {
    let mut beside: Vec<&PathBuf> = files
        .iter()
        .filter(|file| file.parent() == matrix.parent() || matrix.parent() == Some(Path::new("")))
        .collect();
    beside.retain(|file| file.file_name() != matrix.file_name());
    let has_usual_name = |file: &Path| file_name(file).starts_with("spectra");
    beside.sort_by_key(|file| !has_usual_name(file));
    for file in beside {
        match InputFile::read(file).and_then(|file| ranking::parse(&file, formula)) {
            Ok(Content::Elements(elements)) => return spectrum::score_file(matrix, elements, formula),
            // GZoltar 1.6 keeps its scores in the list of elements.
            Ok(Content::Ranking(lines)) if has_usual_name(file) => return spectrum::score_file(matrix, lines, formula),
            Err(error) if has_usual_name(file) || error.kind() != ErrorKind::Input => return Err(error),
            _ => {}
        }
    }
    Err(Error::new(format!("{} is a spectrum's matrix, but its list of lines is not beside it", matrix.display()))
        .help("keep `spectra.csv` or `spectra` in the same folder"))
}

fn matrices(files: &[PathBuf]) -> Vec<&Path> {
    files.iter().map(PathBuf::as_path).filter(|file| spectrum::is_matrix(file)).collect()
}

fn files_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    let shown = walk.filter_entry(|entry| entry.depth() == 0 || !file_name(entry.path()).starts_with('.')).flatten();
    shown.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).take(MOST_FILES + 1).collect()
}

/// Whether `file` is `formula`'s among a ranking for each. GZoltar calls Op2 `opt`.
fn is_named_after(file: &Path, formula: Formula) -> bool {
    let name = file_name(file);
    let stem = name.split('.').next().unwrap_or_default();
    stem == formula.name() || (formula == Formula::Op2 && stem == "opt")
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}
