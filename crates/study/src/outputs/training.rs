//! The selector's files, and its part of the summary.

use std::collections::BTreeMap;

use eapr_base::words::percent;
use eapr_select::selector::{BUDGET_SHARES, BootstrapEstimate, Strategy, wording};
use eapr_tables::CostUnit;
use eapr_tables::write::{CsvWriter, aligned};

use super::cells::{estimate, rounded};
use super::replay::{self, replay_unit, within_name};
use super::{OutputFile, Outputs, SweepScore};
use crate::stages::training::{Evaluation, Trained};

pub fn training(trained: &Trained) -> Outputs {
    let tables = [
        ("predictions.csv", predictions(trained)),
        ("thresholds.csv", thresholds(trained)),
        ("scores.csv", scores(trained)),
        ("calibration.csv", calibration(trained)),
    ];
    let mut files = Vec::from(tables.map(|(name, csv)| OutputFile::new(name, csv.finish())));
    files.extend(replay::files(trained));
    if !trained.choices.is_empty() {
        let mut csv = CsvWriter::new(["fold", "families", "learner"]);
        trained
            .choices
            .iter()
            .for_each(|[fold, families, learner]| csv.text(fold).text(families).text(learner).end_row());
        files.push(OutputFile::new("choices.csv", csv.finish()));
    }
    files.extend(trained.model.iter().map(|model| OutputFile::new("model.eapr", model.to_vec())));
    let summary = score_summary(trained) + &replay::summary(trained);
    Outputs { files, summary, warnings: trained.notes.clone(), figures: figures(trained) }
}

fn predictions(trained: &Trained) -> CsvWriter {
    // Scripts count on a `seconds` column, so another unit gets a column after it.
    let other_unit = trained.data.outcomes.cost_unit.filter(|&unit| unit != CostUnit::Seconds);
    let header = ["protocol", "learner", "fold", "bug", "tool", "chance", "seconds"];
    let mut csv = CsvWriter::new(header.into_iter().chain(other_unit.map(wording::unit_name)));
    for evaluation @ Evaluation { data, predicted, .. } in &trained.evaluations {
        for row in predicted.iter() {
            for (tool, prediction) in data.tools.iter().zip(&row.tools) {
                let Some(prediction) = prediction else { continue };
                begin_row(&mut csv, evaluation).count(row.fold).text(&data.table.bugs[row.bug]).text(&tool.tool);
                csv.number(rounded(prediction.chance));
                if other_unit.is_some() {
                    csv.text("");
                }
                csv.number(rounded(prediction.cost)).end_row();
            }
        }
    }
    csv
}

fn thresholds(trained: &Trained) -> CsvWriter {
    let mut csv = CsvWriter::new(["protocol", "learner", "fold", "tool", "threshold"]);
    for evaluation in &trained.evaluations {
        let folds: BTreeMap<_, _> = evaluation.predicted.iter().map(|row| (row.fold, &row.tools)).collect();
        for (fold, predictions) in folds {
            for (tool, prediction) in evaluation.data.tools.iter().zip(predictions) {
                let threshold = rounded(prediction.map(|prediction| prediction.threshold));
                begin_row(&mut csv, evaluation).count(fold).text(&tool.tool).number(threshold).end_row();
            }
        }
    }
    csv
}

fn scores(trained: &Trained) -> CsvWriter {
    let header = "protocol learner tool precision recall f1 f1_low f1_high \
                  average_precision average_precision_low average_precision_high brier calibration_error \
                  precision_without_errors recall_without_errors f1_without_errors average_precision_without_errors \
                  attempts good optimistic";
    let mut csv = CsvWriter::new(header.split_whitespace());
    for evaluation in &trained.evaluations {
        for row in &evaluation.scores.rows {
            let (all, clean) = (row.score, row.without_errors);
            begin_row(&mut csv, evaluation).text(&row.tool).number(rounded(all.precision)).number(rounded(all.recall));
            estimate(&mut csv, BootstrapEstimate { value: all.f1, interval: row.f1_interval });
            estimate(
                &mut csv,
                BootstrapEstimate { value: all.average_precision, interval: row.average_precision_interval },
            );
            for score in
                [all.brier, row.calibration_error, clean.precision, clean.recall, clean.f1, clean.average_precision]
            {
                csv.number(rounded(score));
            }
            csv.count(row.attempts).count(row.good).text(&evaluation.protocol.is_optimistic().to_string()).end_row();
        }
    }
    csv
}

fn calibration(trained: &Trained) -> CsvWriter {
    let mut csv = CsvWriter::new(["protocol", "learner", "low", "high", "attempts", "mean_chance", "good_share"]);
    for evaluation in &trained.evaluations {
        for bin in &evaluation.scores.calibration {
            begin_row(&mut csv, evaluation).number(bin.low).number(bin.high).count(bin.attempts);
            csv.number(rounded(bin.mean_chance)).number(rounded(bin.good_share)).end_row();
        }
    }
    csv
}

fn begin_row<'a>(csv: &'a mut CsvWriter, evaluation: &Evaluation) -> &'a mut CsvWriter {
    csv.text(evaluation.protocol.name()).text(evaluation.learner)
}

fn score_summary(trained: &Trained) -> String {
    let Some(first) = trained.evaluations.first() else { return String::new() };
    let shown = |score: Option<f64>| score.map_or("-".to_owned(), |score| format!("{score:.2}"));
    let row = |evaluation: &Evaluation| {
        let score = evaluation.scores.micro().score;
        let names = [evaluation.protocol.title(), evaluation.learner.to_owned()];
        names.into_iter().chain([score.precision, score.recall, score.f1, score.average_precision].map(shown)).collect()
    };
    let header = ["protocol", "learner", "precision", "recall", "F1", "average precision"];
    let honest = trained.evaluations.iter().find(|evaluation| !evaluation.protocol.is_optimistic());
    let micro = honest.unwrap_or(first).scores.micro();
    let base_rate = percent(micro.good as f64 / micro.attempts.max(1) as f64);
    let title = format!("Scores on held-out bugs, over all tools; {base_rate} of attempts succeed");
    title + "\n" + &aligned(&header, trained.evaluations.iter().map(row), 0..2, 2)
}

/// Those of the first learner, with the first protocol's under plain names.
fn figures(trained: &Trained) -> Vec<SweepScore> {
    let Some(first) = trained.evaluations.first() else { return Vec::new() };
    let mut figures = Vec::new();
    for Evaluation { protocol, scores, .. } in trained.evaluations.iter().filter(|other| other.learner == first.learner)
    {
        let prefix = match *protocol {
            _ if protocol.is_optimistic() => "optimistic_".to_owned(),
            _ if *protocol == first.protocol => String::new(),
            _ => protocol.name().replace('-', "_") + "_",
        };
        let mut add = |name: &str, BootstrapEstimate { value, interval }, higher_is_better| {
            figures.extend(value.map(|value| SweepScore {
                name: format!("{prefix}{name}"),
                value,
                interval,
                higher_is_better,
            }));
        };
        let micro = scores.micro();
        add("micro_f1", BootstrapEstimate { value: micro.score.f1, interval: micro.f1_interval }, true);
        add(
            "average_precision",
            BootstrapEstimate { value: micro.score.average_precision, interval: micro.average_precision_interval },
            true,
        );
        if let Some((_, contest)) = trained.contests.iter().find(|(other, _)| other == protocol) {
            let selector = contest.result(Strategy::Selector);
            add(&within_name(BUDGET_SHARES[1]), selector.within[1], true);
            add(
                &format!("adaptive_{}", within_name(BUDGET_SHARES[1])),
                contest.result(Strategy::Adaptive).within[1],
                true,
            );
            add(
                "cost_patched",
                BootstrapEstimate { value: Some(selector.cost_patched / replay_unit(trained).1), interval: None },
                false,
            );
        }
    }
    figures
}
