//! Keys that hold anything at all.

use fastrand::Rng;
use throng::{GpuRig, Palette, Samples, Selection};
use wgpu::BufferUsages;

use crate::harness::{GPU, UNTOUCHED, open, pose_samples, poser};
use crate::layouts::crowd;
use crate::rig;

/// A device may let a shader read anywhere in a buffer. So the keys are followed by other words, and a read
/// of those would show in the result.
#[test]
fn damaged_keys_are_never_read_past_and_always_finish() {
    let archive = open(rig::baker(&rig::model()));
    let (palette, mut samples) = (Palette::model_space(&archive), Samples::new());
    crowd(&archive, 64).samples(Selection::All, &mut samples).unwrap();
    let (mut poser, mut rng) = (poser(&palette, GPU.limits()), Rng::with_seed(0));
    let (whole, rig) =
        (pose_samples(&poser, &palette, &samples), GpuRig::new(&palette, GPU.limits()).unwrap());

    for round in 0..24 {
        let mut keys: Vec<u32> = bytemuck::pod_collect_to_vec(rig.keys());
        let len = keys.len() as u32;
        for word in &mut keys {
            if rng.u32(..1 << (round % 6)) == 0 {
                *word = [rng.u32(..), rng.u32(..8 * len), u32::MAX, rng.u32(..64) * 0x1_0001]
                    [round / 6];
            }
        }
        let [first, second] = [0x3333_3333, 0x3c3c_3c3c].map(|beyond| {
            let followed = [keys.clone(), vec![beyond; 4 * keys.len()]].concat();
            poser.keys = GPU.upload(bytemuck::cast_slice(&followed), BufferUsages::STORAGE);
            pose_samples(&poser, &palette, &samples)
        });
        assert!(first == second && first != whole, "round {round}");
        assert!(
            std::iter::zip(first, &whole)
                .all(|(found, &whole)| (found == UNTOUCHED) == (whole == UNTOUCHED))
        );
    }
}
