//! The sums of a set of samples, packed in one integer.
//!
//! A histogram then takes one plain addition a sample, and sums are exact, so equal cuts tie on every machine.

/// The top bits hold the weighted target, with its sign. The weight follows, and the count is lowest.
const TARGET_BITS: u32 = 24;
/// So that a weight converts as an `i32`.
const MOST_WEIGHT_BITS: u32 = 31;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sums(u64);

/// How one tree's samples are packed.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    count_bits: u32,
    weight_bits: u32,
    /// The units in a weight of 1.
    pub per_weight: f32,
}

impl Sums {
    pub fn plus(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Packing {
    /// Packs `samples`, which are weights with their targets, so that the sum of any of them fits.
    pub fn new(samples: impl ExactSizeIterator<Item = (f32, f32)> + Clone) -> (Self, impl Iterator<Item = Sums>) {
        let count_bits = usize::BITS - samples.len().leading_zeros();
        let weight_bits = (u64::BITS - TARGET_BITS - count_bits).min(MOST_WEIGHT_BITS);
        let add = |(weights, targets): (f32, f32), (weight, target): (f32, f32)| {
            (weights + weight, targets + (weight * target).abs())
        };
        let (weights, targets) = samples.clone().fold((f32::MIN_POSITIVE, 1e-30), add);
        // Half of each field is left for rounding.
        let (per_weight, per_target) =
            ((1 << (weight_bits - 1)) as f32 / weights, (1 << (TARGET_BITS - 2)) as f32 / targets);
        let pack = move |(weight, target): (f32, f32)| {
            let (weight, target) = ((weight * per_weight + 0.5) as u32, weight * target * per_target);
            let target = i64::from((target + 0.5f32.copysign(target)) as i32);
            Sums((target << (u64::BITS - TARGET_BITS)) as u64 | u64::from(weight) << count_bits | 1)
        };
        (Self { count_bits, weight_bits, per_weight }, samples.map(pack))
    }

    /// The weight and the weighted target, in units of their own, and the count.
    pub fn unpack(self, Sums(bits): Sums) -> (i32, i32, i32) {
        let lowest = |bits: u64, count: u32| (bits as u32 & ((1 << count) - 1)) as i32;
        let target = (bits >> 32) as i32 >> (32 - TARGET_BITS);
        (lowest(bits >> self.count_bits, self.weight_bits), target, lowest(bits, self.count_bits))
    }
}

#[cfg(test)]
mod tests {
    use eapr_base::Random;

    use super::*;

    #[test]
    fn any_sum_unpacks_to_its_parts() {
        for count in [1, 2, 255, 256, 3000, 100_000] {
            let mut random = Random::new(count, "sums");
            let samples = Vec::from_iter((0..count).map(|_| (0.1 + random.unit() as f32, random.unit() as f32 - 0.9)));
            let (packing, terms) = Packing::new(samples.iter().copied());
            let (mut packed, mut parts) = (Sums::default(), (0, 0, 0));
            for term in terms {
                let (weight, target, one) = packing.unpack(term);
                (packed, parts) = (packed.plus(term), (parts.0 + weight, parts.1 + target, parts.2 + one));
                assert_eq!(packing.unpack(packed), parts);
            }
            let weight: f32 = samples.iter().map(|sample| sample.0).sum();
            assert!((parts.0 as f32 / packing.per_weight / weight - 1.0).abs() < 1e-3 && parts.2 == count as i32);
        }
    }
}
