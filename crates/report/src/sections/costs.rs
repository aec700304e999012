//! What the predictions are worth: bugs solved for what is spent, when each strategy orders the attempts.

use eapr_select::selector::{
    BUDGET_SHARES, Cascades, OrderComparison, Protocol, Strategy, StrategyResult, TOOL_LIMITS,
};
use eapr_study::Finished;
use eapr_study::nodes::Stored;
use eapr_study::stages::training::Trained;

use super::tool_groups;
use crate::cost::CostWording;
use crate::draw::colour::{BLUE, GREEN, MUTED, ORANGE, PURPLE};
use crate::draw::{Axes, Axis, Drawing, Legend, Pen, Swatch};
use crate::figure::Figure;
use crate::page::Section;
use crate::paper::Paper;
use crate::table::{Cell, ReportTable};
use crate::words::{counted, number, percent};

/// The figure ends where the selector has solved this share of the solvable bugs, or at twice the largest budget.
const SHOWN_SHARE: f64 = 0.9;

pub fn section(study: &Finished, trained: &Trained) -> Section {
    let (contests, costs) = (&trained.contests, CostWording::of(study));
    let mut section = Section::new("budget", "Budget");
    let Some((_, first)) = contests.first().filter(|(_, contest)| contest.patched > 0) else { return section };
    section.say(format!(
        "Making {} takes {} {} and solves {}. Here the recorded attempts are replayed in each \
         strategy's order, and a bug's attempts stop at its first success. The selector and the fixed orders are \
         fitted without the bugs that they order. The adaptive queue starts from the selector, and learns from each \
         attempt that it has paid for. The oracle knows the outcomes.",
        if study.data.outcomes.cost_unit.is_none() || study.data.tools.iter().all(|tool| tool.has_costs()) {
            "every recorded attempt"
        } else {
            "every attempt of the tools that have a recorded cost"
        },
        number(first.full_cost / costs.per_unit),
        costs.unit,
        counted(first.patched, "bug"),
    ));
    let is_mixed = tool_groups::is_mixed(study);
    if is_mixed {
        section
            .warn("These queues draw on every tool, so they take the fault's place to be known where a tool needs it.");
    }
    let panels = contests
        .iter()
        .map(|(protocol, contest)| curves(*protocol, contest, &costs, horizon(first), Paper::of(study)))
        .collect();
    let legend = first
        .results
        .iter()
        .map(|entrant| style(entrant.strategy))
        .map(|(name, pen)| (Swatch::Line(pen), name.to_owned()));
    section.figure(
        Figure::grid("budget", format!("Bugs solved against {}", costs.unit), panels)
            .legend(Legend(legend.collect()))
            .caption("One queue of attempts over all bugs, the most promising for its cost first."),
    );
    section.table(budget_table(contests, &costs));
    section.table(lead_table(contests, &costs));
    section.table(project_budget_table(contests, &costs));
    if let Some(table) = cascade_table(trained, &costs).filter(|_| !is_mixed) {
        section.table(table);
    }
    section
}

fn style(strategy: Strategy) -> (&'static str, Pen) {
    match strategy {
        Strategy::Selector => ("selector", Pen::new(BLUE, 2.5)),
        Strategy::Fixed => ("best fixed order", Pen::new(ORANGE, 1.8)),
        Strategy::Random => ("random order", Pen::new(MUTED, 1.2)),
        Strategy::Oracle => ("oracle", Pen::new(GREEN, 1.5).dashed()),
        Strategy::Adaptive => ("adaptive queue", Pen::new(PURPLE, 2.5)),
        Strategy::ProjectFixed => ("fixed for each project", Pen::new(ORANGE, 1.2).dashed()),
    }
}

fn horizon(contest: &OrderComparison) -> f64 {
    let curve = &contest.result(Strategy::Selector).curve;
    let most_solved = curve.get((SHOWN_SHARE * curve.len() as f64) as usize).copied().unwrap_or(0.0);
    (1.05 * most_solved).max(2.0 * BUDGET_SHARES[BUDGET_SHARES.len() - 1] * contest.full_cost)
}

fn curves(
    protocol: Protocol,
    contest: &OrderComparison,
    costs: &CostWording,
    horizon: f64,
    paper: Paper,
) -> (String, Drawing) {
    let x = Axis::new(costs.unit, [0.0, horizon / costs.per_unit]);
    let y = Axis::new("bugs solved", [0.0, 1.04 * contest.patched as f64]).of_counts();
    let mut axes = Axes::new([paper.small_plot(), 225.0], &[&protocol.title()], x, y);
    for StrategyResult { strategy, curve, .. } in contest.results.iter().rev() {
        let shown = &curve[..curve.partition_point(|&spent| spent <= horizon)];
        let steps = shown.iter().enumerate().flat_map(|(before, &spent)| [(spent, before), (spent, before + 1)]);
        let corners = [(0.0, 0)].into_iter().chain(steps).chain([(horizon, shown.len())]);
        axes.line(corners.map(|(spent, solved)| [spent / costs.per_unit, solved as f64]), style(*strategy).1);
    }
    (format!("Bugs solved by each strategy under {}, as in the table below", protocol.title()), axes.drawing)
}

fn budget_table(contests: &[(Protocol, Stored<OrderComparison>)], costs: &CostWording) -> ReportTable {
    let limits = &TOOL_LIMITS[..2];
    let row = |protocol: Protocol, entrant: &StrategyResult| {
        let mut cells = vec![Cell::text(protocol.title()), Cell::text(style(entrant.strategy).0)];
        cells.extend(entrant.within.iter().map(|solved| Cell::decimal(solved.value, 0)));
        cells.extend(entrant.with_tools[..limits.len()].iter().map(|&solved| Cell::decimal(solved, 0)));
        let is_learned = matches!(entrant.strategy, Strategy::Selector | Strategy::Adaptive);
        let (low, high) = entrant.gap_closed.interval.filter(|_| is_learned).unzip();
        cells.push(Cell::number(entrant.cost_patched / costs.per_unit));
        cells.extend([entrant.gap_closed.value, low, high].map(Cell::percent));
        cells
    };
    let mut columns = vec!["Protocol".to_owned(), "Strategy".to_owned()];
    columns.extend(BUDGET_SHARES.map(|share| format!("Within {}", percent(share))));
    columns.extend(limits.iter().map(|&limit| format!("With {}", counted(limit, "tool"))));
    columns.extend(["Cost", "Gap closed", "Low", "High"].map(str::to_owned));
    let rows =
        contests.iter().flat_map(|(protocol, contest)| contest.results.iter().map(|entrant| row(*protocol, entrant)));
    ReportTable::new("budget", "Bugs solved by each strategy", &columns).rows(rows).without_blank_columns().caption(format!(
        "Within a share of all {}, or with a limit on tools for each bug. Cost is the {} spent on the solvable bugs, \
         one at a time; the gap is from the best fixed order's cost to the oracle's, with a 90% interval by project.",
        costs.name, costs.unit
    ))
}

fn lead_table(contests: &[(Protocol, Stored<OrderComparison>)], costs: &CostWording) -> ReportTable {
    let mut rows = Vec::new();
    for (protocol, contest) in contests {
        for strategy in [Strategy::Selector, Strategy::Adaptive] {
            for (share, lead) in BUDGET_SHARES.iter().zip(contest.result(strategy).lead) {
                let names = [protocol.title(), style(strategy).0.to_owned(), percent(*share)].map(Cell::text);
                let (low, high) = lead.interval.unzip();
                rows.push(names.into_iter().chain([lead.value, low, high].map(|it| Cell::decimal(it, 0))).collect());
            }
        }
    }
    let columns = ["Protocol", "Strategy", "Within", "Lead", "Low", "High"];
    ReportTable::new("leads", "The lead over the best fixed order", &columns).rows(rows).folded().caption(format!(
        "How many more bugs are solved within a share of all {}, with a 90% interval by project.",
        costs.name
    ))
}

fn project_budget_table(contests: &[(Protocol, Stored<OrderComparison>)], costs: &CostWording) -> ReportTable {
    let row = |protocol: Protocol, entrant: &StrategyResult| {
        let solved = entrant.within_each_project.iter().map(|solved| Cell::decimal(solved.value, 0));
        [Cell::text(protocol.title()), Cell::text(style(entrant.strategy).0)].into_iter().chain(solved).collect()
    };
    let mut columns = vec!["Protocol".to_owned(), "Strategy".to_owned()];
    columns.extend(BUDGET_SHARES.map(|share| format!("Within {}", percent(share))));
    let rows = contests.iter().flat_map(|(protocol, contest)| contest.results.iter().map(|it| row(*protocol, it)));
    ReportTable::new("project-budget", "Bugs solved when each project has its own budget", &columns).rows(rows).caption(
        format!(
            "Each project gets that share of its own {}, so no strategy gains by choosing among projects.",
            costs.name
        ),
    )
}

fn cascade_table(trained: &Trained, costs: &CostWording) -> Option<ReportTable> {
    let (protocol, contest) = trained.contest_on_new_projects()?;
    let Cascades { best_single: (tool, single), commonest, folds, held_out } = contest.cascades.as_ref()?;
    let row =
        |name: &str, solved: usize, cost: Option<f64>| vec![Cell::text(name), Cell::count(solved), Cell::number(cost)];
    let queue = |strategy| row(style(strategy).0, single.patched, contest.result(strategy).cost_of(single.patched));
    let fixed = [
        row("best single tool", single.patched, Some(single.cost)),
        row("cascade", held_out.patched, Some(held_out.cost)),
    ];
    let rows = fixed.into_iter().chain([Strategy::Fixed, Strategy::Selector, Strategy::Adaptive].map(queue));
    Some(ReportTable::new("cascades", "The cost of matching the best tool", &["Strategy", "Solved", "Cost"]).rows(rows).caption(format!(
        "In {}, under {}. The best single tool is {}. A cascade is the cheapest order found that matches the best \
         tool on a fold's training bugs; {} of {folds} folds chose {}. The queues stop once they have matched it.",
        costs.unit,
        protocol.title(),
        trained.order_in_words(&[*tool]),
        commonest.1,
        trained.order_in_words(&commonest.0),
    )))
}
