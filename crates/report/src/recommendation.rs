//! The page of `eapr recommend --html`: new bugs on the study's map, with the tools to try and why.

use eapr_base::Result;
use eapr_select::selector::{Recommendation, SelectorModel};
use eapr_select::space::{Point, Polygons};

use super::draw::colour::{BLUE, FAINT, ORANGE};
use super::draw::{Legend, Pen, Scatter, Swatch};
use super::figure::Figure;
use super::page::{Page, Section};
use super::paper::Paper;
use super::table::{Cell, ReportTable};
use super::words::{counted, list, note, number, percent};

/// How many of the first tools get a map of their own.
const MOST_TOOLS_DRAWN: usize = 4;
/// More names than this would hide the map.
const MOST_NAMED: usize = 5;

pub fn recommendation(model: &SelectorModel, advice: &Recommendation) -> Result<String> {
    let (mut map, mut order) = (Section::new("place", "On the map"), Section::new("order", "Tools to try"));
    advice.bugs.iter().flat_map(|bug| &bug.warnings).for_each(|warning| map.warn(note(warning)));
    if advice.bugs.iter().any(|bug| bug.place.is_some()) {
        map.figure(whole_map(model, advice));
        map.figure(tool_maps(model, advice));
    } else {
        map.say("There is no place on the map, since none of the map's features could be measured.");
    }
    map.table(neighbour_table(advice));
    order.table(attempt_table(advice));
    order.table(set_aside_table(advice));
    let title = match advice.bugs.as_slice() {
        [only] => format!("Which tool to try on {}", only.bug),
        bugs => format!("Which tools to try on {}", counted(bugs.len(), "bug")),
    };
    let subtitle = format!(
        "By {}, trained on {} and {}",
        model.origin.learner,
        counted(model.bugs.len(), "bug"),
        counted(model.tools.len(), "tool")
    );
    let sections = [map, order].into_iter().filter(|section| !section.blocks.is_empty()).collect();
    Page { title, subtitle, findings: findings(advice), terms: Vec::new(), explorer: None, sections }
        .html(env!("CARGO_PKG_VERSION"))
}

fn findings(advice: &Recommendation) -> Vec<(&'static str, String)> {
    let Some(first) = advice.tools.first() else {
        return vec![("Advice", "No tool is worth running within the limits.".to_owned())];
    };
    let time =
        first.seconds.map_or_else(String::new, |seconds| format!(", in about {} minutes", number(seconds / 60.0)));
    let attempts = counted(advice.tools.len(), "attempt");
    let (target, overall) = match advice.bugs.as_slice() {
        [only] => (String::new(), format!("The chance of a success within {attempts} is {}.", percent(only.chance))),
        bugs => {
            let expected = number(bugs.iter().map(|bug| bug.chance).sum());
            (format!(" on {}", first.bug), format!("Expect {expected} of the bugs to be solved within {attempts}."))
        }
    };
    let start = format!("Try {}{target}: its chance is {}{time}.", first.tool, percent(first.chance));
    vec![("First", start), ("In all", overall)]
}

/// The known bugs' places, with those of the new ones.
fn extent(model: &SelectorModel, advice: &Recommendation) -> Vec<Point> {
    model.plane.points.iter().flatten().copied().chain(advice.bugs.iter().filter_map(|bug| bug.place)).collect()
}

/// Draws the known bugs, and gives the places of those whose successes `counts` accepts.
fn draw_known(scatter: &mut Scatter, model: &SelectorModel, counts: impl Fn(&[bool]) -> bool) -> Vec<Point> {
    let placed = model.plane.points.iter().enumerate().filter_map(|(bug, point)| Some((bug, (*point)?)));
    let solved = placed.filter(|&(bug, _)| counts(&model.planner.outcomes().patches(bug)));
    let solved: Vec<Point> = solved.map(|(_, point)| point).collect();
    scatter.bugs(model.plane.points.iter().flatten().copied(), FAINT, 0.9);
    scatter.bugs(solved.iter().copied(), BLUE, 1.0);
    solved
}

fn whole_map(model: &SelectorModel, advice: &Recommendation) -> Figure {
    let mut scatter = Scatter::whole(&extent(model, advice), &model.projection, Paper::default().whole());
    draw_known(&mut scatter, model, |tools| tools.contains(&true));
    for (bug, place) in advice.bugs.iter().filter_map(|bug| Some((bug, bug.place?))) {
        scatter.pin(place, (advice.bugs.len() <= MOST_NAMED).then_some(&bug.bug), ORANGE);
    }
    let legend = Legend::default().with(Swatch::Dot(ORANGE), "new").with(Swatch::Dot(BLUE), "some tool succeeded");
    Figure::new("place", "Among the known bugs", scatter.finish()).legend(legend.with(Swatch::Dot(FAINT), "none did")).caption(format!(
        "The map shows {} in two axes. The chances draw on more than that, so they can differ from what the neighbours \
         suggest.",
        counted(model.projection.features.len(), "feature")
    ))
}

fn tool_maps(model: &SelectorModel, advice: &Recommendation) -> Figure {
    let mut tools: Vec<(usize, usize)> = (0..model.tools.len())
        .filter_map(|tool| {
            Some((advice.tools.iter().position(|attempt| attempt.tool == model.tools[tool].name)?, tool))
        })
        .collect();
    tools.sort_unstable();
    let panel = |&(first, tool): &(usize, usize)| {
        let attempt = &advice.tools[first];
        let note = format!("attempt {} · chance {}", first + 1, percent(attempt.chance));
        let mut scatter = Scatter::panel(
            &extent(model, advice),
            &[&attempt.tool, &note],
            Paper::default().small_map(MOST_TOOLS_DRAWN),
        );
        let solved = draw_known(&mut scatter, model, |tools| tools[tool]);
        scatter.outline(&Polygons::hull(&solved), Pen::new(BLUE, 1.2));
        advice.bugs.iter().filter_map(|bug| bug.place).for_each(|place| scatter.pin(place, None, ORANGE));
        (format!("{}: {note}", attempt.tool), scatter.finish())
    };
    Figure::grid("footprints", "The first tools' footprints", tools.iter().take(MOST_TOOLS_DRAWN).map(panel).collect())
        .caption("The known bugs on which each tool succeeded, and their convex hull.")
}

fn neighbour_table(advice: &Recommendation) -> ReportTable {
    let rows = advice.bugs.iter().flat_map(|bug| {
        bug.nearest.iter().map(|known| {
            let tools: Vec<&str> = known.patched_by.iter().map(String::as_str).collect();
            let tools = if tools.is_empty() { "none".to_owned() } else { list(&tools, 12) };
            vec![name(advice, &bug.bug), Cell::text(&known.bug), Cell::text(tools)]
        })
    });
    ReportTable::new("nearest", "The most similar known bugs", &["Bug", "Known bug", "Tools that succeeded"])
        .rows(rows)
        .without_blank_columns()
}

fn attempt_table(advice: &Recommendation) -> ReportTable {
    let rows = advice.tools.iter().enumerate().map(|(place, attempt)| {
        let reasons: Vec<&str> = attempt.reasons.iter().map(|reason| reason.text.as_str()).collect();
        let mut cells = vec![
            Cell::count(place + 1),
            name(advice, &attempt.bug),
            Cell::text(&attempt.tool),
            Cell::percent(attempt.chance),
        ];
        cells.extend([attempt.seconds.map(|seconds| seconds / 60.0), attempt.tokens, attempt.money].map(Cell::number));
        cells.push(Cell::text(reasons.join("\n")));
        cells
    });
    ReportTable::new(
        "attempts",
        "Attempts, in the order to make them",
        &["Order", "Bug", "Tool", "Chance", "Minutes", "Tokens", "Money", "Why"],
    )
    .caption("Skip a bug's later attempts once one succeeds.")
    .rows(rows)
    .without_blank_columns()
}

fn set_aside_table(advice: &Recommendation) -> ReportTable {
    let rows = advice.bugs.iter().flat_map(|bug| {
        let unfit = bug.set_aside.iter();
        unfit.map(|unfit| vec![name(advice, &bug.bug), Cell::text(&unfit.tool), Cell::text(&unfit.reason)])
    });
    ReportTable::new("set-aside", "Tools that cannot run the project", &["Bug", "Tool", "Why"])
        .rows(rows)
        .without_blank_columns()
}

/// The title names a lone bug, so the tables need not.
fn name(advice: &Recommendation, bug: &str) -> Cell {
    if advice.bugs.len() > 1 { Cell::text(bug) } else { Cell::Missing }
}
