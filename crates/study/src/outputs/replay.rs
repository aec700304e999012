//! The replay's files, and its part of the summary.

use eapr_base::guard::OutputFile;
use eapr_base::words::percent;
use eapr_select::selector::{BUDGET_SHARES, Cascades, OrderComparison, Strategy, TOOL_LIMITS, wording};
use eapr_tables::CostUnit;
use eapr_tables::write::{CsvWriter, aligned};

use super::cells::{estimate, rounded};
use crate::stages::training::Trained;

/// The queues that are set beside a cascade.
const QUEUES: [Strategy; 3] = [Strategy::Fixed, Strategy::Selector, Strategy::Adaptive];

pub fn files(trained: &Trained) -> Vec<OutputFile> {
    let has_cascades = trained.contests.iter().any(|(_, contest)| contest.cascades.is_some());
    let tables = [
        Some(("queue.csv", queue(trained, |contest| &contest.queue))),
        Some(("adaptive-queue.csv", queue(trained, |contest| &contest.adaptive_queue))),
        Some(("portfolio.csv", portfolio(trained))),
        Some(("curves.csv", curves(trained))),
        has_cascades.then(|| ("cascades.csv", cascades(trained))),
    ];
    tables.into_iter().flatten().map(|(name, csv)| OutputFile::new(name, csv.finish())).collect()
}

fn queue(Trained { data, contests, .. }: &Trained, attempts: fn(&OrderComparison) -> &[(usize, usize)]) -> CsvWriter {
    let mut csv = CsvWriter::new(["protocol", "position", "bug", "tool"]);
    for (protocol, contest) in contests {
        for (place, &(bug, tool)) in attempts(contest).iter().enumerate() {
            csv.text(protocol.name())
                .count(place + 1)
                .text(&data.table.bugs[bug])
                .text(&data.tools[tool].tool)
                .end_row();
        }
    }
    csv
}

fn portfolio(trained: &Trained) -> CsvWriter {
    let with_interval = |name: String| [name.clone(), format!("{name}_low"), format!("{name}_high")];
    let mut header = Vec::from(
        ["protocol", "order", "bugs", "patched", "unit", "full_cost", "cost_all", "cost_patched"].map(String::from),
    );
    header.extend(with_interval("gap_closed".to_owned()));
    header.extend(TOOL_LIMITS.map(|limit| format!("top_{limit}")));
    for prefix in ["", "each_project_"] {
        header.extend(
            BUDGET_SHARES.into_iter().flat_map(|share| with_interval(format!("{prefix}{}", within_name(share)))),
        );
    }

    let mut csv = CsvWriter::new(header);
    let (unit, size) = replay_unit(trained);
    for (protocol, contest) in &trained.contests {
        for entrant in &contest.results {
            csv.text(protocol.name())
                .text(entrant.strategy.name())
                .count(contest.bugs)
                .count(contest.patched)
                .text(unit);
            for cost in [contest.full_cost, entrant.cost_all, entrant.cost_patched] {
                csv.number(rounded(cost / size));
            }
            estimate(&mut csv, entrant.gap_closed);
            for patched in entrant.with_tools {
                csv.number(rounded(patched));
            }
            entrant
                .within
                .into_iter()
                .chain(entrant.within_each_project)
                .for_each(|patched| estimate(&mut csv, patched));
            csv.end_row();
        }
    }
    csv
}

fn curves(trained: &Trained) -> CsvWriter {
    let (mut csv, (unit, size)) =
        (CsvWriter::new(["protocol", "order", "patched", "cost", "unit"]), replay_unit(trained));
    for (protocol, contest) in &trained.contests {
        for entrant in &contest.results {
            for (before, spent) in entrant.curve.iter().enumerate() {
                csv.text(protocol.name()).text(entrant.strategy.name()).count(before + 1);
                csv.number(rounded(spent / size)).text(unit).end_row();
            }
        }
    }
    csv
}

fn cascades(trained: &Trained) -> CsvWriter {
    let mut csv = CsvWriter::new(["protocol", "order", "patched", "cost", "unit", "tools"]);
    for (protocol, contest) in &trained.contests {
        let Some(Cascades { best_single: (tool, single), commonest, held_out, .. }) = &contest.cascades else {
            continue;
        };
        let mut row = |order: &str, patched: usize, cost: Option<f64>, tools: &[usize]| {
            csv.text(protocol.name()).text(order).count(patched).number(rounded(cost));
            csv.text(replay_unit(trained).0).text(&trained.order_in_words(tools)).end_row();
        };
        row("best-single", single.patched, Some(single.cost), &[*tool]);
        row("cascade", held_out.patched, Some(held_out.cost), &commonest.0);
        QUEUES
            .iter()
            .for_each(|&queue| row(queue.name(), single.patched, contest.result(queue).cost_of(single.patched), &[]));
    }
    csv
}

pub fn within_name(share: f64) -> String {
    format!("within_{:.0}", 100.0 * share)
}

/// The unit in which replays are shown, and its size in the study's own.
pub fn replay_unit(trained: &Trained) -> (&'static str, f64) {
    match trained.data.outcomes.cost_unit {
        Some(CostUnit::Seconds) => ("hours", 3600.0),
        Some(unit) => (wording::unit_name(unit), 1.0),
        None => ("attempts", 1.0),
    }
}

pub fn summary(trained: &Trained) -> String {
    let Some((_, first)) = trained.contests.first() else { return String::new() };
    let (unit, size) = replay_unit(trained);
    let mut rows = Vec::new();
    for (protocol, contest) in &trained.contests {
        for entrant in QUEUES.iter().rev().map(|&strategy| contest.result(strategy)) {
            let patched = entrant.within.iter().map(|it| it.value.unwrap_or(0.0)).chain([entrant.with_tools[1]]);
            let mut row = vec![protocol.title(), entrant.strategy.name().to_owned()];
            row.extend(patched.map(|bugs| format!("{bugs:.0}")).chain([wording::number(entrant.cost_patched / size)]));
            rows.push(row);
        }
    }
    let mut header = vec!["protocol".to_owned(), "order".to_owned()];
    header.extend(BUDGET_SHARES.map(|share| percent(share) + " of cost"));
    header.extend([format!("{} tools a bug", TOOL_LIMITS[1]), format!("{unit} to patch all")]);
    let (patched, cost) = (first.patched, wording::number(first.full_cost / size));
    let title =
        format!("Bugs patched by each order of attempts; running everything gets {patched} for {cost} {unit}\n");
    title + &aligned(&header, rows, 0..2, 2) + &cascade_summary(trained).unwrap_or_default()
}

fn cascade_summary(trained: &Trained) -> Option<String> {
    let (protocol, contest) = trained.contest_on_new_projects()?;
    let Cascades { best_single: (tool, single), commonest, folds, held_out } = contest.cascades.as_ref()?;
    let price = |cost: f64| format!("{} {}", wording::number(cost), replay_unit(trained).0);
    Some(format!(
        "The best single tool, {}, patches {} for {}. Under {}:\n  the cascade that matched it in training patches {} for {}\n    \
         {} (in {} of {folds} folds)\n  the adaptive queue matches it for {}\n",
        trained.order_in_words(&[*tool]),
        single.patched,
        price(single.cost),
        protocol.name(),
        held_out.patched,
        price(held_out.cost),
        trained.order_in_words(&commonest.0),
        commonest.1,
        price(contest.result(Strategy::Adaptive).cost_of(single.patched)?),
    ))
}
