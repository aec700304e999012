//! A figure: panels that the page lays out to fit the screen, and that a file lays out to fit the paper.

use super::draw::{Drawing, Legend};
use super::paper::{GAP, Paper};

pub struct Figure {
    /// The file's name under `figures/`, and its anchor in the page.
    pub id: &'static str,
    pub title: String,
    pub caption: String,
    /// Each panel, with what a screen reader says of it.
    pub panels: Vec<(String, Drawing)>,
    pub legend: Legend,
}

impl Figure {
    pub fn new(id: &'static str, title: impl Into<String>, drawing: Drawing) -> Self {
        let title = title.into();
        Self::grid(id, title.clone(), vec![(title, drawing)])
    }

    pub fn grid(id: &'static str, title: impl Into<String>, panels: Vec<(String, Drawing)>) -> Self {
        Self { id, title: title.into(), caption: String::new(), panels, legend: Legend::default() }
    }

    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn legend(self, legend: Legend) -> Self {
        Self { legend, ..self }
    }

    /// The panels with the legend above them. The caption is left to the paper.
    pub fn sheet(&self, paper: Paper) -> Drawing {
        let cell = self.panels.iter().map(|(_, panel)| panel.width).fold(0.0, f64::max) + GAP;
        let columns = (((paper.whole() + GAP) / cell) as usize).clamp(1, self.panels.len().max(1));
        let width = cell * columns as f64 - GAP;
        let legend = self.legend.draw(width, paper.whole());
        let mut sheet = Drawing::new(width.max(legend.width), legend.height + 1.0);
        sheet.place(&legend, [0.0, 1.0]);
        for row in self.panels.chunks(columns) {
            let top = sheet.height;
            row.iter().enumerate().for_each(|(column, (_, panel))| sheet.place(panel, [cell * column as f64, top]));
            sheet.height += row.iter().map(|(_, panel)| panel.height).fold(0.0, f64::max) + GAP / 2.0;
        }
        sheet
    }
}
