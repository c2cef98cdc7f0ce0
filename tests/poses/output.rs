//! Which floats of the caller's buffer are written, at any stride and alignment.

use glam::Mat4;
use throng::{Backend, Crowd, Palette};

use crate::harness::{UNTOUCHED, bits, crowd_of, scene};

const LINE: usize = 16;
const MATRIX: usize = 12;

fn with_holes(mut crowd: Crowd) -> Crowd {
    let leaving: Vec<_> = crowd.instances().filter(|instance| instance.slot() % 7 == 3).collect();
    leaving.into_iter().for_each(|instance| crowd.despawn(instance).unwrap());
    crowd
}

/// Poses `offset` floats past the start of a cache line, into the shortest buffer that will do,
/// and checks every float in and around it. A `stride` of `None` is the default.
#[track_caller]
fn assert_layout(crowd: &mut Crowd, palette: &Palette, stride: Option<usize>, offset: usize) {
    let mut plain = palette.buffer(crowd.slots());
    crowd.pose(palette, &mut plain).unwrap();
    let spaced = stride.map_or(palette.clone(), |it| palette.clone().with_stride(it).unwrap());
    let floats = palette.len() * MATRIX;
    let written = if stride.is_some() { floats } else { floats.next_multiple_of(LINE) };
    let stride = stride.unwrap_or(written);
    assert_eq!(spaced.stride(), stride);

    let mut memory = spaced.buffer(crowd.slots() + 4);
    assert_eq!(memory.as_ptr().addr() % (LINE * size_of::<f32>()), 0);
    memory.fill(UNTOUCHED);
    let mut wanted = memory.to_vec();
    for slot in crowd.instances().map(|instance| instance.slot()) {
        let (matrices, padding) = wanted[offset + slot * stride..][..written].split_at_mut(floats);
        matrices.copy_from_slice(palette.matrices(&plain, slot).as_flattened());
        padding.fill(0.0);
    }

    let needed = (crowd.slots() - 1) * stride + written;
    crowd.pose(&spaced, &mut memory[offset..][..needed]).unwrap();
    let wrong =
        bits(&memory).into_iter().zip(bits(&wanted)).position(|(got, wanted)| got != wanted);
    let case = format!("{floats} floats, stride {stride}, offset {offset} on {}", crowd.backend());
    assert_eq!(wrong, None, "{case}: this float is wrong");
}

#[test]
fn any_stride_and_alignment_gets_the_same_matrices_and_nothing_else() {
    let (archive, layers) = scene(9, 21);
    for backend in Backend::supported() {
        let mut crowd = with_holes(crowd_of(&archive, backend, &layers));
        for matrices in 1..=9 {
            let entries = (0..matrices).map(|joint| (joint, Mat4::IDENTITY));
            let palette = Palette::new(&archive, entries).unwrap();
            let strides = (0..=2 * LINE).map(|gap| Some(matrices * MATRIX + gap));
            for stride in strides.chain([None]) {
                (0..LINE).for_each(|offset| assert_layout(&mut crowd, &palette, stride, offset));
            }
        }
    }
}

#[test]
fn output_too_large_for_the_cache_is_laid_out_alike() {
    let (archive, layers) = scene(53, 1001);
    let palette = Palette::skin(&archive, 0).unwrap();
    let tight = palette.len() * MATRIX;
    for backend in Backend::supported() {
        let mut crowd = with_holes(crowd_of(&archive, backend, &layers));
        for stride in [None, Some(tight), Some(tight + 1), Some(tight.next_multiple_of(LINE))] {
            for offset in [0, 1, 4, 8] {
                assert_layout(&mut crowd, &palette, stride, offset);
            }
        }
    }
}

#[test]
fn morph_weights_leave_vacant_slots_and_the_rest_of_the_buffer_alone() {
    let (archive, layers) = scene(2, 300);
    for backend in Backend::supported() {
        let mut crowd = with_holes(crowd_of(&archive, backend, &layers));
        let live: Vec<_> = crowd.instances().map(|instance| instance.slot()).collect();
        let mut out = vec![UNTOUCHED; (crowd.slots() + 2) * archive.morph_targets()];
        crowd.morph_weights(&mut out).unwrap();
        for (slot, weights) in out.chunks(archive.morph_targets()).enumerate() {
            let vacant = !live.contains(&slot);
            assert!(weights.iter().all(|&weight| (weight == UNTOUCHED) == vacant), "slot {slot}");
        }
    }
}

#[test]
fn an_empty_palette_or_crowd_writes_nothing() {
    let (archive, layers) = scene(2, 3);
    let empty = Palette::new(&archive, []).unwrap();
    let mut out = [UNTOUCHED; 64];
    for backend in Backend::supported() {
        let mut crowd = crowd_of(&archive, backend, &layers);
        crowd.pose(&empty, &mut out).unwrap();
        crowd.pose(&empty.clone().with_stride(LINE).unwrap(), &mut out).unwrap();
        crowd_of(&archive, backend, &[]).pose(&Palette::model_space(&archive), &mut out).unwrap();
    }
    assert_eq!(out, [UNTOUCHED; 64]);
}
