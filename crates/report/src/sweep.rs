//! A sweep's page: which settings did best, whether the others can be told from them, and what each key changes.

use eapr_base::Result;
use eapr_study::outputs;

use super::draw::colour::{BLUE, FAINT, MUTED};
use super::draw::{Axis, Estimate, Legend, Pen, Rows, Swatch};
use super::figure::Figure;
use super::page::{Page, Section};
use super::table::{Cell, ReportTable};
use super::words::{count, counted};
use crate::sections::warnings;

/// The ranking draws this many points; the table has them all.
const MOST_DRAWN: usize = 30;

/// One setting that was tried.
#[derive(Clone, Copy)]
pub struct SweepPoint<'a> {
    /// Its value for each key, as the pipeline file would write it.
    pub values: &'a [String],
    pub figures: &'a [outputs::SweepScore],
}

impl SweepPoint<'_> {
    fn figure(&self, name: &str) -> Option<&outputs::SweepScore> {
        self.figures.iter().find(|figure| figure.name == name && figure.value.is_finite())
    }
}

/// The page for `points`, which are sorted best first by the figure called `measure`.
pub fn sweep(keys: &[String], points: &[SweepPoint], measure: &str, warnings: &[String]) -> Result<String> {
    let scored: Vec<_> = points.iter().filter_map(|point| Some((point, point.figure(measure)?))).collect();
    let (mut ranking, mut effects) = (Section::new("ranking", "Ranking"), Section::new("effects", "Key by key"));
    let mut findings = Vec::new();
    if let Some(&(winner, best)) = scored.first() {
        let settings: Vec<String> =
            keys.iter().zip(winner.values).map(|(key, value)| format!("{key} = {value}")).collect();
        findings.push(("Best", format!("{measure} is {} with {}.", shown(best.value), settings.join(", "))));
        findings.extend(best.interval.map(|(low, high)| {
            let alike = scored[1..].iter().filter(|(_, figure)| (low..=high).contains(&figure.value)).count();
            let (interval, others) =
                (format!("{} to {}", shown(low), shown(high)), counted(scored.len() - 1, "other point"));
            ("Margin", format!("Its 90% interval, {interval}, holds the scores of {} of {others}.", count(alike)))
        }));
        ranking.warn(format!(
            "The winner's score is optimistic: it is the best of {} tried on the same bugs. Confirm it on new bugs \
             before quoting it.",
            counted(scored.len(), "setting")
        ));
        ranking.figure(ranking_figure(keys, &scored, measure));
        effects.figure(key_figure(keys, &scored, measure));
    } else {
        ranking.warn(format!("No point has a value for {measure}."));
    }
    ranking.table(point_table(keys, points));
    let sections = [ranking, effects, warnings::listed(warnings)]
        .into_iter()
        .filter(|section| !section.blocks.is_empty())
        .collect();
    let subtitle = format!("{} · {} · sorted by {measure}", counted(points.len(), "point"), counted(keys.len(), "key"));
    Page { title: "Parameter sweep".to_owned(), subtitle, findings, terms: Vec::new(), explorer: None, sections }
        .html(env!("CARGO_PKG_VERSION"))
}

/// Neighbouring points often differ only in a score's third decimal.
fn shown(value: f64) -> String {
    cell(value).shown()
}

fn cell(value: f64) -> Cell {
    if value.abs() < 1.0 { Cell::decimal(value, 3) } else { Cell::number(value) }
}

type Scored<'a> = (&'a SweepPoint<'a>, &'a outputs::SweepScore);

fn ranking_figure(keys: &[String], scored: &[Scored], measure: &str) -> Figure {
    let drawn = &scored[..scored.len().min(MOST_DRAWN)];
    let ends =
        drawn.iter().flat_map(|(_, figure)| <[f64; 2]>::from(figure.interval.unwrap_or((figure.value, figure.value))));
    let axis = Axis::around(measure, ends.chain(drawn.iter().map(|(_, figure)| figure.value)));
    let names: Vec<String> = drawn.iter().map(|(point, _)| point.values.join(" · ")).collect();
    let mut rows = Rows::new(None, &names, axis, 860.0);
    for (row, (_, figure)) in drawn.iter().enumerate() {
        let estimate = Estimate { value: figure.value, interval: figure.interval, baseline: None };
        rows.estimate(row, estimate, if row == 0 { BLUE } else { MUTED }, &shown(figure.value));
    }
    let mut legend = Legend::default().with(Swatch::Dot(BLUE), "winner");
    if drawn.iter().any(|(_, figure)| figure.interval.is_some()) {
        legend = legend.with(Swatch::Line(Pen::new(MUTED, 2.0)), "90% interval");
    }
    Figure::new("ranking", format!("The best {}", counted(drawn.len(), "point")), rows.finish())
        .legend(legend)
        .caption(format!("Each is named by its values of {}.", keys.join(" · ")))
}

fn key_figure(keys: &[String], scored: &[Scored], measure: &str) -> Figure {
    let panel = |(column, key): (usize, &String)| {
        let mut values: Vec<&String> = scored.iter().map(|(point, _)| &point.values[column]).collect();
        let as_number = |value: &str| value.parse().unwrap_or(f64::INFINITY);
        values.sort_by(|a, b| as_number(a).total_cmp(&as_number(b)).then(a.cmp(b)));
        values.dedup();
        let mut rows =
            Rows::new(Some(key), &values, Axis::around(measure, scored.iter().map(|(_, figure)| figure.value)), 460.0);
        for (row, value) in values.iter().enumerate() {
            let with_value = scored.iter().filter(|(point, _)| &&point.values[column] == value);
            let scores: Vec<f64> = with_value.map(|(_, figure)| figure.value).collect();
            rows.strip(row, &scores, 7.0, FAINT);
            rows.strip(row, &[scores.iter().sum::<f64>() / scores.len() as f64], 10.0, BLUE);
        }
        (format!("{measure} for each value of {key}"), rows.finish())
    };
    Figure::grid("keys", "What each key changes", keys.iter().enumerate().map(panel).collect())
        .legend(Legend::default().with(Swatch::Dot(FAINT), "one point").with(Swatch::Dot(BLUE), "their mean"))
        .caption("A key matters where its means lie far apart, compared with the spread that the other keys cause.")
}

fn point_table(keys: &[String], points: &[SweepPoint]) -> ReportTable {
    let mut names: Vec<&String> = Vec::new();
    for figure in points.iter().flat_map(|point| point.figures) {
        names.extend((!names.contains(&&figure.name)).then_some(&figure.name));
    }
    let rows = points.iter().map(|point| {
        let figures = names.iter().map(|name| point.figure(name).map_or(Cell::Missing, |figure| cell(figure.value)));
        point.values.iter().map(Cell::text).chain(figures).collect()
    });
    ReportTable::new("sweep", "Every point", &keys.iter().chain(names.iter().copied()).collect::<Vec<_>>()).rows(rows)
}
