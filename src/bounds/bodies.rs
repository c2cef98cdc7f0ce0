//! Widening the joints' ranges for mirroring and for proportions, in the order that posing applies them.

use throng_formats::variety::{self, Mirror, Proportion, VectorMap};

use super::ranges::{RotationRange, ValueRange};
use crate::variety::Variety;

/// The local transforms that one joint can have.
#[derive(Clone, Copy)]
pub(super) struct LocalRanges {
    pub(super) translation: [ValueRange; 3],
    pub(super) turn: RotationRange,
    pub(super) scale: [ValueRange; 3],
}

/// The changes to the body that bounds are to allow for.
#[derive(Default)]
pub(crate) struct Bodies<'a> {
    mirror: Option<&'a Mirror>,
    proportions: Vec<&'a Proportion>,
}

impl<'a> Bodies<'a> {
    /// All that an archive offers.
    pub(super) fn offered(variety: &'a variety::Variety) -> Self {
        Self { mirror: variety.mirror.as_ref(), proportions: variety.proportions.iter().collect() }
    }

    /// All that a crowd has put to use.
    pub(crate) fn used(variety: &'a Variety) -> Self {
        Self {
            mirror: variety.mirror(),
            proportions: variety.proportions().map(|it| it.0).collect(),
        }
    }

    /// `morphs` are the differences of the morph weights from rest.
    pub(super) fn widen(&self, joints: &mut [LocalRanges], morphs: &mut [ValueRange]) {
        if let Some(mirror) = self.mirror {
            mirror_joints(mirror, joints);
            for pair in &mirror.morphs {
                let [left, right] = pair.map(|channel| channel as usize);
                let either = morphs[left].hull(morphs[right]);
                (morphs[left], morphs[right]) = (either, either);
            }
        }
        for Proportion { range, translations, scales, pelvis, .. } in &self.proportions {
            // Each number is linear in the factor, so the two ends of its range bound the rest.
            let stretch = |vector: &mut [ValueRange; 3], centre: [f32; 3]| {
                for (axis, centre) in std::iter::zip(vector, centre) {
                    let own = axis.plus(ValueRange::at(-centre));
                    *axis = own
                        .times(range[0].into())
                        .hull(own.times(range[1].into()))
                        .plus(ValueRange::at(centre));
                }
            };
            translations
                .iter()
                .for_each(|&it| stretch(&mut joints[it as usize].translation, [0.0; 3]));
            scales.iter().for_each(|&it| stretch(&mut joints[it as usize].scale, [0.0; 3]));
            pelvis
                .iter()
                .for_each(|&(it, centre)| stretch(&mut joints[it as usize].translation, centre));
        }
    }
}

fn mirror_joints(mirror: &Mirror, joints: &mut [LocalRanges]) {
    let plain = joints.to_vec();
    let include = |own: &mut [ValueRange; 3], map: &VectorMap, from: [ValueRange; 3]| {
        for (axis, row) in std::iter::zip(own, map.rows.as_chunks::<4>().0) {
            let terms =
                std::iter::zip(from, row).map(|(range, &factor)| range.times(factor.into()));
            *axis = axis.hull(terms.fold(ValueRange::at(row[3]), ValueRange::plus));
        }
    };
    for map in &mirror.translations {
        include(
            &mut joints[map.joint as usize].translation,
            map,
            plain[map.from as usize].translation,
        );
    }
    for map in &mirror.scales {
        include(&mut joints[map.joint as usize].scale, map, plain[map.from as usize].scale);
    }
    // A range of rotations is a box about the joint's own rest, which a map need not keep.
    mirror.rotations.iter().for_each(|map| joints[map.joint as usize].turn = RotationRange::FREE);
}
