//! Mirroring and proportions, with one instance in each lane. They come before overrides and IK.

use throng_formats::skeleton::{Joint, Matrix3x4};
use throng_formats::variety::{Mirror, Proportion, RotationMap, VectorMap};

use super::geometry::{choose, per_lane};
use super::locals::{Locals, SCALE, TRANSLATION, blended_rotation, blended_vector};
use crate::pose::hierarchy::{Channels, splat};
use crate::simd::Lanes;
use crate::variety::Variety;

impl<V: Lanes> Locals<'_, '_, V> {
    /// Changes the bodies of some `slots`. `blended` are the channels that these locals were made from.
    #[inline(always)]
    pub(in crate::pose) fn vary(
        &mut self,
        variety: &Variety,
        slots: &[usize],
        blended: Channels<'_, V>,
    ) {
        let mirrored = variety.mirrored();
        if let Some(mirror) = variety.mirror().filter(|_| slots.iter().any(|&it| mirrored[it])) {
            let [mirrored] = per_lane(slots, |slot| [mirrored[slot].into()]);
            self.mirror(mirror, mirrored, blended);
        }
        for (proportion, factor) in variety.proportions() {
            let [factor] = per_lane(slots, |slot| [factor(slot)]);
            self.stretch(proportion, factor);
        }
    }

    /// Mirrors the lanes in which `mirrored` is positive.
    #[inline(always)]
    fn mirror(&mut self, mirror: &Mirror, mirrored: V, blended: Channels<'_, V>) {
        let joints: &[Joint] = self.joints;
        for RotationMap { joint, from, rows } in &mirror.rotations {
            let [x, y, z, w] = blended_rotation(&joints[*from as usize], blended);
            let mut turned = [x; 4];
            for row in 0..4 {
                let [a, b, c, d] = splat::<V, 4>(&rows[row]);
                turned[row] = x.mul_add(a, y.mul_add(b, z.mul_add(c, w * d)));
            }
            let own = &mut self.rotations[*joint as usize];
            *own = choose(mirrored, turned, *own);
        }
        for (part, maps) in [(TRANSLATION, &mirror.translations), (SCALE, &mirror.scales)] {
            for VectorMap { joint, from, rows } in maps {
                let moved = mapped(rows, blended_vector(&joints[*from as usize], part, blended));
                let own = &mut self.vectors[*joint as usize][part];
                *own = choose(mirrored, moved, *own);
            }
        }
    }

    /// A lane whose `factor` is one stays exactly as it is.
    #[inline(always)]
    fn stretch(&mut self, proportion: &Proportion, factor: V) {
        for (part, joints) in [(TRANSLATION, &proportion.translations), (SCALE, &proportion.scales)]
        {
            for &joint in joints {
                for axis in &mut self.vectors[joint as usize][part] {
                    *axis = *axis * factor;
                }
            }
        }
        if let Some((pelvis, centre)) = &proportion.pelvis {
            let (own, growth) =
                (&mut self.vectors[*pelvis as usize][TRANSLATION], factor - V::splat(1.0));
            for axis in 0..3 {
                own[axis] = (own[axis] - V::splat(centre[axis])).mul_add(growth, own[axis]);
            }
        }
    }
}

#[inline(always)]
fn mapped<V: Lanes>(rows: &Matrix3x4, [x, y, z]: [V; 3]) -> [V; 3] {
    let mut result = [x; 3];
    for (axis, row) in std::iter::zip(&mut result, rows.as_chunks().0) {
        let [a, b, c, d] = splat::<V, 4>(row);
        *axis = x.mul_add(a, y.mul_add(b, z.mul_add(c, d)));
    }
    result
}
