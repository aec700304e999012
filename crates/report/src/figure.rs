//! A figure: panels that the page lays out to fit the screen, and that a file lays out in a fixed grid.

use super::draw::{Drawing, Legend};

const GAP: f64 = 8.0;

pub struct Figure {
    /// The file's name under `figures/`, and its anchor in the page.
    pub id: &'static str,
    pub title: String,
    pub caption: String,
    /// Each panel, with what a screen reader says of it.
    pub panels: Vec<(String, Drawing)>,
    pub legend: Legend,
    /// How many panels a file has in a row.
    columns: usize,
}

impl Figure {
    pub fn new(id: &'static str, title: impl Into<String>, drawing: Drawing) -> Self {
        let title = title.into();
        Self::grid(id, title.clone(), 1, vec![(title, drawing)])
    }

    pub fn grid(id: &'static str, title: impl Into<String>, columns: usize, panels: Vec<(String, Drawing)>) -> Self {
        Self { id, title: title.into(), caption: String::new(), panels, legend: Legend::default(), columns }
    }

    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn legend(self, legend: Legend) -> Self {
        Self { legend, ..self }
    }

    /// The panels with the legend above them. The caption is left to the paper.
    pub fn sheet(&self) -> Drawing {
        let drawings = || self.panels.iter().map(|(_, drawing)| drawing);
        let cell_width = drawings().map(|panel| panel.width).fold(0.0, f64::max) + GAP;
        let cell_height = drawings().map(|panel| panel.height).fold(0.0, f64::max) + GAP;
        let width = cell_width * self.columns.min(self.panels.len()) as f64;
        let legend = self.legend.draw(width - GAP);
        let rows = self.panels.len().div_ceil(self.columns) as f64;
        let mut sheet = Drawing::new(width.max(legend.width) + GAP, GAP + legend.height + rows * cell_height);
        sheet.place(&legend, [GAP, GAP]);
        for (place, panel) in drawings().enumerate() {
            let (column, row) = ((place % self.columns) as f64, (place / self.columns) as f64);
            sheet.place(panel, [GAP + column * cell_width, GAP + legend.height + row * cell_height]);
        }
        sheet
    }
}
