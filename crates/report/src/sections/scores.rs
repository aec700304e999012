//! How well the learners predict each tool's outcome, under each protocol.

use std::collections::BTreeSet;

use eapr_select::selector::{Protocol, ScoreRow};
use eapr_select::space::statistics::ratio;
use eapr_study::Finished;
use eapr_study::stages::training::{Evaluation, Trained};

use crate::draw::colour::{BLUE, FAINT, MUTED, ORANGE, category};
use crate::draw::{Axes, Axis, Estimate, Legend, Pen, Rows, Swatch};
use crate::figure::Figure;
use crate::page::Section;
use crate::paper::Paper;
use crate::table::{Cell, ReportTable};
use crate::words::{decimal, note};

/// A calibration bin with fewer attempts than this says too little to draw.
const FEWEST_IN_BIN: usize = 10;

pub fn section(study: &Finished, trained: &Trained) -> Section {
    let (evaluations, paper) = (&trained.evaluations, Paper::of(study));
    let mut section = Section::new("prediction", "Prediction");
    let by_protocol: Vec<&[Evaluation]> = evaluations.chunk_by(|a, b| a.protocol == b.protocol).collect();
    if !evaluations.is_empty() {
        let protocols: Vec<&str> = by_protocol.iter().map(|group| explanation(group[0].protocol)).collect();
        section.say(format!("Every bug is predicted by models that were trained without it. {}", protocols.join(" ")));
    }
    if evaluations.iter().any(|one| one.protocol.is_optimistic()) {
        section.warn("The paper protocol is optimistic: its test rows shape its training rows, so even noise can score well under it.");
    }
    trained.notes.iter().for_each(|message| section.warn(note(message)));
    if !evaluations.is_empty() {
        section.figure(comparison(evaluations, paper));
        section.table(score_table(evaluations));
        section.figure(per_tool(study, &by_protocol));
        section.table(tool_table(study, evaluations));
        section.figure(calibration(&by_protocol, paper));
    }
    section
}

fn explanation(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::KFold => "Under k-fold they know other bugs of its project, which are often near copies.",
        Protocol::LeaveProjectOut => "Under leave-project-out they know nothing of its project.",
        Protocol::LeaveBenchmarkOut => "Under leave-benchmark-out they know none of its benchmark's projects.",
        Protocol::Paper => "Under paper, features are selected and rows resampled before the split.",
    }
}

/// The best micro F1 and average precision that can be had without looking at the bug, from each tool's success rate.
pub fn blind(evaluation: &Evaluation) -> (Option<f64>, Option<f64>) {
    let mut tools: Vec<&ScoreRow> =
        evaluation.scores.rows[..evaluation.data.tools.len()].iter().filter(|row| row.good > 0).collect();
    tools.sort_by(|a, b| (b.good * a.attempts).cmp(&(a.good * b.attempts)));
    let all_good = evaluation.scores.micro().good as f64;
    let (mut said, mut right, mut best_f1, mut precisions) = (0.0, 0.0, None, 0.0);
    for tool in tools {
        (said, right) = (said + tool.attempts as f64, right + tool.good as f64);
        best_f1 = Some(f64::max(best_f1.unwrap_or(0.0), 2.0 * right / (said + all_good)));
        precisions += tool.good as f64 * right / said;
    }
    (best_f1, ratio(precisions, all_good))
}

fn base_rate(row: &ScoreRow) -> Option<f64> {
    ratio(row.good as f64, row.attempts as f64)
}

fn f1(row: &ScoreRow, baseline: Option<f64>) -> Option<Estimate> {
    row.score.f1.map(|value| Estimate { value, interval: row.f1_interval, baseline })
}

fn average_precision(row: &ScoreRow, baseline: Option<f64>) -> Option<Estimate> {
    row.score.average_precision.map(|value| Estimate { value, interval: row.average_precision_interval, baseline })
}

fn legend(baseline: &str) -> Legend {
    let legend = Legend::default()
        .with(Swatch::Dot(BLUE), "score")
        .with(Swatch::Line(Pen::new(BLUE, 2.0)), "90% interval, by project");
    legend.with(Swatch::Tick(MUTED), baseline)
}

fn plot(rows: &mut Rows, row: usize, estimate: Option<Estimate>, protocol: Protocol) {
    if let Some(estimate) = estimate {
        let note = decimal(estimate.value, 2);
        rows.estimate(row, estimate, if protocol.is_optimistic() { ORANGE } else { BLUE }, &note);
    }
}

fn comparison(evaluations: &[Evaluation], paper: Paper) -> Figure {
    let is_one_learner = evaluations.iter().all(|one| one.learner == evaluations[0].learner);
    let name = |one: &Evaluation| match is_one_learner {
        true => one.protocol.title(),
        false => format!("{} · {}", one.learner, one.protocol.title()),
    };
    let (names, width) =
        (Vec::from_iter(evaluations.iter().map(name)), paper.part(if is_one_learner { 340.0 } else { 520.0 }));
    let panel = |title: &str, measure: fn(&Evaluation) -> Option<Estimate>| {
        let mut rows = Rows::new(Some(title), &names, Axis::new("", [0.0, 1.0]), width);
        for (row, one) in evaluations.iter().enumerate() {
            plot(&mut rows, row, measure(one), one.protocol);
        }
        (format!("{title} of each learner and protocol, as in the table below"), rows.finish())
    };
    Figure::grid(
        "scores",
        "The learners under each protocol",
        vec![
            panel("Micro F1", |one| f1(one.scores.micro(), blind(one).0)),
            panel("Average precision", |one| average_precision(one.scores.micro(), blind(one).1)),
        ],
    )
    .legend(legend("without looking at the bug"))
    .caption("All tools' predictions together. The tick is the best that each tool's overall success rate gives alone.")
}

fn score_table(evaluations: &[Evaluation]) -> ReportTable {
    let row = |one: &Evaluation| {
        let (micro, averages) = (one.scores.micro(), one.scores.rows.iter().rev().take(2).rev());
        let mut cells = vec![Cell::text(one.protocol.title()), Cell::text(one.learner)];
        let scores = [micro.score.precision, micro.score.recall, micro.score.f1]
            .into_iter()
            .chain(averages.map(|mean| mean.score.f1));
        let without_errors = micro.without_errors.f1.filter(|_| micro.without_errors != micro.score);
        cells
            .extend(scores.chain([micro.score.average_precision, without_errors]).map(|score| Cell::decimal(score, 2)));
        cells.extend([micro.score.brier, micro.calibration_error].map(|score| Cell::decimal(score, 3)));
        cells
    };
    let columns = [
        "Protocol",
        "Learner",
        "Precision",
        "Recall",
        "F1",
        "Macro F1",
        "Weighted F1",
        "Average precision",
        "F1 without errors",
        "Brier",
        "Calibration error",
    ];
    ReportTable::new("scores", "Scores", &columns)
        .caption("Micro averages, unless named otherwise. Brier score and calibration error are better when lower.")
        .rows(evaluations.iter().map(row))
        .without_blank_columns()
}

/// The rows of the tools to show, without the averages.
fn tool_rows<'a>(study: &Finished, evaluation: &'a Evaluation) -> Vec<&'a ScoreRow> {
    let shown = BTreeSet::from_iter(study.shown_tools().into_iter().map(|tool| &study.data.tools[tool].tool));
    evaluation.scores.rows[..evaluation.data.tools.len()].iter().filter(|row| shown.contains(&row.tool)).collect()
}

fn per_tool(study: &Finished, by_protocol: &[&[Evaluation]]) -> Figure {
    let panel = |group: &&[Evaluation]| {
        let (one, title) = (&group[0], group[0].protocol.title());
        let tools = tool_rows(study, one);
        let names: Vec<&str> = tools.iter().map(|row| row.tool.as_str()).collect();
        let mut rows = Rows::new(
            Some(&title),
            &names,
            Axis::new("average precision", [0.0, 1.0]),
            Paper::of(study).part(if names.iter().all(|name| name.len() < 13) { 230.0 } else { 340.0 }),
        );
        tools
            .iter()
            .enumerate()
            .for_each(|(row, scores)| plot(&mut rows, row, average_precision(scores, base_rate(scores)), one.protocol));
        (format!("Each tool's average precision under {title}"), rows.finish())
    };
    Figure::grid("tool-scores", "How predictable each tool is", by_protocol.iter().map(panel).collect())
        .legend(legend("base rate"))
        .caption(format!("By {}. A tool with no success has no score.", by_protocol[0][0].learner))
}

fn tool_table(study: &Finished, evaluations: &[Evaluation]) -> ReportTable {
    let rows = evaluations.iter().flat_map(|one| {
        let averages = &one.scores.rows[one.data.tools.len()..];
        tool_rows(study, one).into_iter().chain(averages).map(|ScoreRow { tool, good, score, .. }| {
            let names = [one.protocol.title(), one.learner.to_owned(), tool.clone()].map(Cell::text);
            let scores =
                [score.precision, score.recall, score.f1, score.average_precision].map(|score| Cell::decimal(score, 2));
            names.into_iter().chain([Cell::count(*good)]).chain(scores).collect()
        })
    });
    let columns = ["Protocol", "Learner", "Tool", "Successes", "Precision", "Recall", "F1", "Average precision"];
    ReportTable::new("tool-scores", "Scores, tool by tool", &columns).rows(rows).folded()
}

fn calibration(by_protocol: &[&[Evaluation]], paper: Paper) -> Figure {
    let curve = |one: &Evaluation| -> Vec<[f64; 2]> {
        let bins = one.scores.calibration.iter().filter(|bin| bin.attempts >= FEWEST_IN_BIN);
        bins.map(|bin| [bin.mean_chance, bin.good_share]).collect()
    };
    let highest = by_protocol.iter().copied().flatten().flat_map(curve).flatten().fold(0.1, f64::max);
    let reach = (10.0 * highest).ceil() / 10.0;
    let panel = |group: &&[Evaluation]| {
        let title = group[0].protocol.title();
        let [x, y] =
            ["predicted chance", "share that succeeded"].map(|label| Axis::new(label, [0.0, reach]).of_shares());
        let mut axes = Axes::new([paper.small_plot(), 225.0], &[&title], x, y);
        axes.line([[0.0, 0.0], [reach, reach]], Pen::new(FAINT, 1.2).dashed());
        for (place, one) in group.iter().enumerate() {
            axes.line(curve(one), Pen::new(category(place), 1.5));
            axes.drawing.dots(axes.pixels(curve(one)), 6.0, category(place));
        }
        (format!("Predicted chances against outcomes under {title}"), axes.drawing)
    };
    let drawn = by_protocol.iter().filter(|group| group.iter().any(|one| !curve(one).is_empty()));
    let learners =
        by_protocol[0].iter().enumerate().map(|(place, one)| (Swatch::Dot(category(place)), one.learner.to_owned()));
    Figure::grid("calibration", "Calibration", drawn.map(panel).collect())
        .legend(Legend(learners.collect()).with(Swatch::Line(Pen::new(FAINT, 1.2).dashed()), "perfect"))
        .caption(format!(
            "Attempts grouped by their predicted chance. Below the diagonal, a learner promises too much. Groups of \
             under {FEWEST_IN_BIN} attempts are not drawn."
        ))
}
