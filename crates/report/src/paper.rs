//! The room that a paper gives a figure or a table. Figures are drawn to fit it, so that no label has to shrink.

use eapr_study::pipeline::{PaperWidth, ReportParams};

/// The smallest text is 11 pixels high, which makes it just over 7 points.
pub const POINTS_PER_PIXEL: f64 = 0.64;
/// Between two panels, in pixels.
pub const GAP: f64 = 8.0;
/// A small map or plot wants this many pixels.
const PANEL: f64 = 230.0;

#[derive(Clone, Copy)]
pub struct Paper {
    pub points: f64,
}

impl Paper {
    pub fn new(width: &PaperWidth) -> Self {
        Self { points: width.points() }
    }

    pub fn of(study: &eapr_study::Observations) -> Self {
        Self::new(&study.pipeline.report.width)
    }

    /// In pixels, as are the rest.
    pub fn whole(self) -> f64 {
        (self.points / POINTS_PER_PIXEL).floor()
    }

    /// The width of a panel, when as many as fit stand in a row and each has at least `least`.
    pub fn part(self, least: f64) -> f64 {
        let columns = ((self.whole() + GAP) / (least + GAP)).floor().max(1.0);
        ((self.whole() + GAP) / columns - GAP).floor()
    }

    pub fn small_plot(self) -> f64 {
        self.part(PANEL)
    }

    /// One of `count` small maps. Many are drawn smaller, to stay on one page, and at least two share a row.
    pub fn small_map(self, count: usize) -> f64 {
        let least = if count > 9 { 0.73 * PANEL } else { PANEL };
        self.part(least.min((self.whole() - GAP) / 2.0 - 1.0))
    }
}

impl Default for Paper {
    fn default() -> Self {
        Self::new(&ReportParams::default().width)
    }
}
