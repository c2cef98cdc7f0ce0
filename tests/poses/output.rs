//! Which bytes of the caller's buffer are written, at any stride and alignment.

use glam::{Mat4, Vec3};
use throng::{Backend, Crowd, Error, Palette, Posing, Selection};

use crate::harness::{FORMATS, UNTOUCHED, crowd_of, scene};

const LINE: usize = 64;
const MATRIX: usize = 48;

fn with_holes(mut crowd: Crowd) -> Crowd {
    let leaving: Vec<_> = crowd.instances().filter(|instance| instance.slot() % 7 == 3).collect();
    leaving.into_iter().for_each(|instance| crowd.despawn(instance).unwrap());
    crowd
}

/// Poses `offset` bytes past the start of a cache line, into the shortest buffer that will do,
/// and checks every byte in and around it. A `stride` of `None` is the default.
#[track_caller]
fn assert_layout(crowd: &mut Crowd, palette: &Palette, stride: Option<usize>, offset: usize) {
    let mut plain = palette.buffer(crowd.slot_count());
    crowd.pose(palette, &mut plain).unwrap();
    let plain: &[u8] = bytemuck::cast_slice(&plain);
    let spaced = stride.map_or(palette.clone(), |it| palette.clone().with_stride(it).unwrap());
    let bytes = palette.len() * palette.format().bytes();
    let written = if stride.is_some() { bytes } else { bytes.next_multiple_of(LINE) };
    let stride = stride.unwrap_or(written);
    assert_eq!(spaced.stride(), stride);

    let mut memory = spaced.buffer(crowd.slot_count() + 4);
    assert_eq!(memory.as_ptr().addr() % LINE, 0);
    memory.fill(UNTOUCHED);
    let memory: &mut [u8] = bytemuck::cast_slice_mut(&mut memory);
    let mut wanted = memory.to_vec();
    for slot in crowd.instances().map(|instance| instance.slot()) {
        let (matrices, padding) = wanted[offset + slot * stride..][..written].split_at_mut(bytes);
        matrices.copy_from_slice(&plain[slot * palette.stride()..][..bytes]);
        padding.fill(0);
    }

    let needed = (crowd.slot_count() - 1) * stride + written;
    crowd.pose(&spaced, &mut memory[offset..][..needed]).unwrap();
    let wrong = memory.iter().zip(&wanted).position(|(got, wanted)| got != wanted);
    let case = format!("{bytes} bytes, stride {stride}, offset {offset} on {}", crowd.backend());
    assert_eq!(wrong, None, "{case}: this byte is wrong");
}

#[test]
fn any_stride_and_alignment_gets_the_same_matrices_and_nothing_else() {
    let (archive, layers) = scene(9, 21);
    for backend in Backend::supported() {
        let mut crowd = with_holes(crowd_of(&archive, backend, &layers));
        for (matrices, format) in (1..=9).flat_map(|count| FORMATS.map(|format| (count, format))) {
            let entries = (0..matrices).map(|joint| (joint, Mat4::IDENTITY));
            let palette = Palette::new(&archive, entries).unwrap().with_format(format);
            let gaps = (0..4).chain((4..=2 * LINE).step_by(4));
            for stride in gaps.map(|gap| Some(matrices * format.bytes() + gap)).chain([None]) {
                for offset in [0, 1, 2, 3, 4, 8, 16, 32, 60, 63] {
                    assert_layout(&mut crowd, &palette, stride, offset);
                }
            }
        }
    }
}

#[test]
fn each_format_holds_the_same_numbers() {
    let (archive, layers) = scene(11, 37);
    // From below the least half float to beyond the greatest.
    let sizes =
        (0..11).map(|joint| (joint, Mat4::from_scale(Vec3::splat(20_f32.powi(joint as i32 - 6)))));
    let rows = Palette::new(&archive, sizes).unwrap();
    for backend in Backend::supported() {
        let mut crowd = crowd_of(&archive, backend, &layers);
        let [plain, square, halves] = FORMATS.map(|format| {
            let palette =
                rows.clone().with_format(format).with_stride(11 * format.bytes()).unwrap();
            let mut out = palette.buffer(crowd.slot_count());
            crowd.pose(&palette, &mut out).unwrap();
            out
        });
        for (rows, columns) in plain.chunks(12).zip(square.chunks(16)) {
            let transposed = Mat4::from_cols_slice(columns).transpose().to_cols_array();
            assert_eq!(transposed[..], [rows, &[0.0, 0.0, 0.0, 1.0]].concat());
        }
        let nearest: Vec<_> =
            plain.iter().map(|&number| half::f16::from_f32(number).to_bits()).collect();
        assert_eq!(bytemuck::cast_slice::<f32, u16>(&halves), nearest, "{backend}");
        assert!(nearest.contains(&0x7c00) && nearest.iter().any(|bits| (1..0x400).contains(bits)));
    }
}

#[test]
fn output_too_large_for_the_cache_is_laid_out_alike() {
    let (archive, layers) = scene(53, 1001);
    let palette = Palette::skin(&archive, 0).unwrap();
    let tight = palette.len() * MATRIX;
    for backend in Backend::supported() {
        let mut crowd = with_holes(crowd_of(&archive, backend, &layers));
        for stride in [None, Some(tight), Some(tight + 4), Some(tight.next_multiple_of(LINE))] {
            for offset in [0, 1, 16, 32] {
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
        let mut out = vec![UNTOUCHED; (crowd.slot_count() + 2) * archive.morph_target_count()];
        crowd.morph_weights(Selection::All, &mut out).unwrap();
        for (slot, weights) in out.chunks(archive.morph_target_count()).enumerate() {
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

#[test]
fn the_largest_stride_has_room_for_the_first_place_alone() {
    let (archive, layers) = scene(2, 2);
    let palette = Palette::model_space(&archive).with_stride(usize::MAX).unwrap();
    let mut crowd = crowd_of(&archive, Backend::fastest(), &layers);
    let backwards = Vec::from_iter(crowd.instances()).into_iter().rev().collect::<Vec<_>>();
    let mut out = [UNTOUCHED; 25];
    let mut pose = |selection| crowd.pose(Posing::new(&palette).of(selection), &mut out);
    for selection in [Selection::All, Selection::Compacted(&backwards)] {
        assert!(matches!(pose(selection), Err(Error::ShortBuffer { .. })));
    }
    pose(Selection::Compacted(&backwards[..1])).unwrap();
    assert_eq!(out.iter().position(|&number| number == UNTOUCHED), Some(24));
}
