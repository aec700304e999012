//! One shape on the map, with the bugs that lie in it.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::space::statistics::ratio;
use crate::space::{Point, Polygons};

/// One shape and what lies in it. Bugs that were not tried count neither for nor against it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub shape: Polygons,
    pub area: f64,
    pub inside: usize,
    pub good_inside: usize,
    /// The largest circumradius that TRACE3 kept.
    pub radius: Option<f64>,
    pub absence: Option<Absence>,
}

/// Why there is no shape. Each is an ordinary result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
pub enum Absence {
    #[strum(serialize = "no bug to enclose")]
    NoGoodBug,
    #[strum(serialize = "too few distinct points")]
    TooFew,
    #[strum(serialize = "the points lie on a line")]
    Collinear,
    #[strum(serialize = "too small a share of the space")]
    TooSmall,
    #[strum(serialize = "no area is pure enough")]
    Impure,
}

impl Absence {
    pub fn reason(self) -> &'static str {
        self.into()
    }
}

impl Region {
    pub(super) fn absent(absence: Absence) -> Self {
        Self { absence: Some(absence), ..Self::default() }
    }

    pub fn density(&self) -> Option<f64> {
        ratio(self.inside as f64, self.area)
    }

    pub fn purity(&self) -> Option<f64> {
        ratio(self.good_inside as f64, self.inside as f64)
    }
}

pub fn hull(bugs: &[(Point, bool)]) -> Region {
    let mut good: Vec<Point> = bugs.iter().filter(|bug| bug.1).map(|bug| bug.0).collect();
    let (shape, good_inside) = (Polygons::hull(&good), good.len());
    if shape.is_empty() {
        good.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        good.dedup();
        return Region::absent(match good.len() {
            0 => Absence::NoGoodBug,
            1 | 2 => Absence::TooFew,
            _ => Absence::Collinear,
        });
    }
    let covers = shape.covers();
    let inside = good_inside + bugs.iter().filter(|&&(point, good)| !good && covers(point)).count();
    Region { area: shape.area(), shape, inside, good_inside, radius: None, absence: None }
}
