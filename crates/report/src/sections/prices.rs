//! What each tool's successes cost. It opens the report of a study in money or tokens.

use std::collections::BTreeSet;

use eapr_select::portfolio::TrialTable;
use eapr_select::portfolio::cascade::{self, Yield};
use eapr_select::space::statistics::ratio;
use eapr_study::Finished;
use eapr_tables::Outcomes;

use super::tool_groups::{self, ToolGroup};
use crate::cost::CostWording;
use crate::draw::colour::BLUE;
use crate::draw::{Axis, Rows};
use crate::figure::Figure;
use crate::page::Section;
use crate::paper::Paper;
use crate::table::{Cell, ReportTable};
use crate::words::{count, number};

/// The tools of one group, on the bugs that they all tried.
pub struct GroupPrices {
    group: ToolGroup,
    /// Most successes first, and of those the cheapest.
    tools: Vec<ToolPrice>,
    /// Of a cascade that was ordered without the bugs that it is tried on.
    cascade: Option<Yield>,
}

struct ToolPrice {
    is_shown: bool,
    name: String,
    solved: usize,
    /// `None` unless every attempt has one.
    cost: Option<f64>,
}

/// Empty unless the study's costs are prices.
pub fn of(study: &Finished) -> Vec<GroupPrices> {
    if !study.data.outcomes.is_priced() {
        return Vec::new();
    }
    let shown = BTreeSet::from_iter(study.shown_tools());
    let prices = |group: ToolGroup| {
        let price = |&tool: &usize| {
            let outcomes = &study.data.tools[tool];
            let cost = group.bugs.iter().map(|&bug| outcomes.attempts[bug].as_ref()?.cost).sum();
            ToolPrice {
                is_shown: shown.contains(&tool),
                name: outcomes.tool.clone(),
                solved: group.solved_by(study, tool),
                cost,
            }
        };
        let mut tools: Vec<ToolPrice> = group.tools.iter().map(price).collect();
        let cost = |tool: &ToolPrice| tool.cost.unwrap_or(f64::INFINITY);
        tools.sort_by(|a, b| b.solved.cmp(&a.solved).then(cost(a).total_cmp(&cost(b))));
        GroupPrices { cascade: held_out_cascade(study, &group), group, tools }
    };
    tool_groups::of(study).into_iter().filter(|group| !group.bugs.is_empty()).map(prices).collect()
}

/// Each project gets the cheapest order that matches the best tool on the other projects.
fn held_out_cascade(study: &Finished, group: &ToolGroup) -> Option<Yield> {
    let data = &study.data;
    let priced = group.tools.iter().map(|&tool| &data.outcomes.tools[tool]).filter(|tool| tool.has_costs());
    let outcomes = Outcomes { tools: priced.cloned().collect(), cost_unit: data.outcomes.cost_unit };
    let project = |place: usize| &data.groups.projects[group.bugs[place]];
    let projects: BTreeSet<_> = (0..group.bugs.len()).map(project).collect();
    if outcomes.tools.len() < 2 || projects.len() < 2 {
        return None;
    }
    // The study's own cascade is of all its tools and bugs, so it serves where the group is too.
    if let Some(trained) = study.trained.as_ref().filter(|_| group.label.is_none() && !group.is_uneven) {
        return Some(trained.contest_on_new_projects()?.1.cascades.as_ref()?.held_out);
    }
    let history = TrialTable::new(&outcomes, &group.bugs, study.pipeline.training.cost.time_limit);
    let mut total = Yield::default();
    for held_out in projects {
        let (test, train): (Vec<_>, Vec<_>) = (0..group.bugs.len()).partition(|&place| project(place) == held_out);
        let order = cascade::cheapest(&history.only(&train));
        test.iter().for_each(|&place| total.add(&history.bugs[place], &order));
    }
    Some(total)
}

/// What a tool does on a bug that counts, and what a column of such bugs is called.
fn success_wording(study: &Finished) -> (&'static str, &'static str) {
    let statuses = study.pipeline.outcomes.good_statuses();
    if statuses == ["matches-fix"] { ("matches the developers' fix", "Matches") } else { ("succeeds", "Successes") }
}

impl GroupPrices {
    /// Its best tool and its cascade, for the findings.
    pub fn summary(&self, study: &Finished) -> Option<String> {
        let best = self.tools.first().filter(|best| best.solved > 0)?;
        let (unit, (succeeds, _)) = (CostWording::of(study).unit, success_wording(study));
        let often = if self.tools.len() > 1 { " most often," } else { "" };
        let price =
            best.cost.map_or("at a cost that is not known".into(), |cost| format!("for {} {unit}", number(cost)));
        let cascade = self.cascade.map_or(String::new(), |Yield { patched, cost }| {
            format!(
                " A cascade, with its order chosen on the other projects, gets {} for {}.",
                count(patched),
                number(cost)
            )
        });
        let (solved, ground) = (count(best.solved), self.group.ground());
        Some(
            self.group.labelled(&format!("{} {succeeds}{often} on {solved} of {ground}, {price}.{cascade}", best.name)),
        )
    }
}

pub fn section(study: &Finished, prices: &[GroupPrices]) -> Section {
    let mut section = Section::new("cost", "Cost");
    if prices.is_empty() {
        return section;
    }
    let (unit, (succeeds, successes)) = (CostWording::of(study).unit, success_wording(study));
    section.say(format!(
        "A bug counts for a tool that {succeeds} on it. A cost is of all the tool's attempts, in {unit}. A cascade tries \
         a few tools in one order and stops at the first success, so it needs a way to tell that an attempt succeeded."
    ));
    if tool_groups::is_mixed(study) {
        section.say(
            "Tools that were given the fault's place had an easier task, so they stand apart from the others. Each kind \
             is compared on the bugs that all of its tools tried.",
        );
    }
    let panels = prices.iter().filter(|prices| prices.tools.iter().any(|tool| tool.is_shown)).map(|prices| {
        let tools = Vec::from_iter(prices.tools.iter().filter(|tool| tool.is_shown));
        let (bugs, names) = (prices.group.bugs.len(), Vec::from_iter(tools.iter().map(|tool| &tool.name)));
        let axis = Axis::new(format!("share of {}", prices.group.ground()), [0.0, 1.0]).of_shares();
        let mut rows = Rows::new(prices.group.label, &names, axis, Paper::of(study).whole());
        for (row, tool) in tools.iter().enumerate() {
            rows.bars(row, &[(tool.solved as f64 / bugs as f64, BLUE)], &tool.cost.map(number).unwrap_or_default());
        }
        (prices.group.labelled(&format!("{successes} and cost of each tool, as in the table below")), rows.finish())
    });
    section.figure(
        Figure::grid("prices", format!("{successes} and their cost"), panels.collect())
            .caption(format!("The number beside a bar is the tool's cost in {unit}.")),
    );
    section.table(table(study, prices, successes));
    section
}

fn table(study: &Finished, prices: &[GroupPrices], successes: &str) -> ReportTable {
    let mut rows = Vec::new();
    for GroupPrices { group, tools, cascade } in prices {
        let mut row = |name: &str, solved: usize, cost: Option<f64>| {
            rows.push(vec![
                Cell::text(group.label.unwrap_or_default()),
                Cell::text(name),
                Cell::count(group.bugs.len()),
                Cell::count(solved),
                Cell::percent(ratio(solved as f64, group.bugs.len() as f64)),
                Cell::number(cost),
                Cell::number(cost.and_then(|cost| ratio(cost, solved as f64))),
            ]);
        };
        tools.iter().filter(|tool| tool.is_shown).for_each(|tool| row(&tool.name, tool.solved, tool.cost));
        if tools.len() > 1 {
            let solved = group.bugs.iter().filter(|&&bug| group.successes(study, bug) > 0).count();
            row("all of them together", solved, tools.iter().map(|tool| tool.cost).sum());
        }
        if let Some(cascade) = cascade {
            row("a cascade of them", cascade.patched, Some(cascade.cost));
        }
    }
    let columns = ["Task", "Tool", "Bugs", successes, "Share", "Cost", "Cost of one"];
    ReportTable::new("prices", format!("{successes} and cost, tool by tool"), &columns)
        .caption("A cascade's order is the cheapest found that does as well as the best tool on the other projects.")
        .rows(rows)
        .without_blank_columns()
}
