//! Colours that readers with any kind of colour vision can tell apart: Okabe and Ito's set, and viridis.
//! style.css finds the greys and the blues by their values to swap them on a dark page, so change both together.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub struct Colour(u32);

pub const PAPER: Colour = Colour(0xff_ff_ff);
pub const INK: Colour = Colour(0x1c_21_28);
pub const MUTED: Colour = Colour(0x59_63_6e);
/// Bugs in the background.
pub const FAINT: Colour = Colour(0xc1_c7_cf);
pub const GRID: Colour = Colour(0xe4_e7_eb);

pub const BLUE: Colour = Colour(0x00_72_b2);
pub const ORANGE: Colour = Colour(0xe6_9f_00);
pub const GREEN: Colour = Colour(0x00_9e_73);
pub const VERMILION: Colour = Colour(0xd5_5e_00);
pub const PURPLE: Colour = Colour(0xcc_79_a7);
pub const SKY: Colour = Colour(0x56_b4_e9);

const CATEGORIES: [Colour; 6] = [BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION];

/// The colour of the series at `place`. Past six, hues go round by the golden angle, so that none repeats.
pub fn category(place: usize) -> Colour {
    CATEGORIES.get(place).copied().unwrap_or_else(|| {
        let turn = (0.03 + 0.381_966 * (place - CATEGORIES.len()) as f64).fract();
        let level = if place.is_multiple_of(2) { 110.0 } else { 150.0 };
        let channel =
            |third: f64| (level + 85.0 * libm::cos(std::f64::consts::TAU * (turn + third / 3.0 + 0.25))) as u8;
        Colour(u32::from_be_bytes([0, channel(0.0), channel(1.0), channel(2.0)]))
    })
}

/// Viridis from 0 to 1, without the two ends, which vanish on a dark or a light page.
pub fn ramp(share: f64) -> Colour {
    let colorous::Color { r, g, b } = colorous::VIRIDIS.eval_continuous(0.12 + 0.82 * share);
    Colour(u32::from_be_bytes([0, r, g, b]))
}

impl Colour {
    /// Red, green and blue, from 0 to 1.
    pub(super) fn channels(self) -> [f32; 3] {
        let [_, channels @ ..] = self.0.to_be_bytes();
        channels.map(|channel| f32::from(channel) / 255.0)
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}
