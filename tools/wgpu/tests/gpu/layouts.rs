//! Formats, selections, chunks, large skeletons and limits.

use fastrand::Rng;
use glam::{DVec3, Mat4, Vec3};
use throng::{
    Archive, Crowd, GpuLimits, GpuRig, Layer, MatrixFormat, Palette, Posing, Samples, Selection,
    Threads, Time,
};
use throng_bake::Baker;
use throng_bake::model::{Clip, Joint, Model, Transform};
use throng_wgpu::Mapped;
use wgpu::BufferUsages;

use crate::harness::{Comparison, GPU, TOLERANCE, UNTOUCHED, open, pose_samples, poser};
use crate::rig;

pub fn crowd(archive: &Archive, instances: usize) -> Crowd {
    let (clips, mut rng) = (Vec::from_iter(archive.clips()), Rng::with_seed(1));
    let mut crowd = Crowd::with_layers(archive, 3);
    for instance in crowd.spawn_many(instances) {
        let layers = Vec::from_iter((0..rng.usize(1..=3)).map(|_| {
            let clip = rng.choice(&clips).unwrap();
            Layer::new(clip.id)
                .at(Time::from_units(rng.i64(0..=clip.length.units())))
                .with_weight(0.4)
        }));
        crowd.set_layers(instance, &layers).unwrap();
    }
    crowd
}

#[test]
fn any_selection_and_format_goes_where_the_cpu_puts_it_in_any_number_of_chunks() {
    let archive = open(rig::baker(&rig::model()));
    let (mut crowd, mut samples) = (crowd(&archive, 2500), Samples::new());
    crowd.set_threads(Threads::Pool);
    let mut some = Vec::from_iter(crowd.instances());
    some.drain(100..300).for_each(|instance| crowd.despawn(instance).unwrap());
    Rng::with_seed(2).shuffle(&mut some);
    some.truncate(2000);

    let bind = Mat4::from_scale_rotation_translation(
        Vec3::new(1.0, 0.5, 0.7),
        glam::Quat::from_rotation_y(1.0),
        Vec3::Y,
    );
    let few = Palette::new(&archive, [40, 0, 45, 40, 33].map(|joint| (joint, bind))).unwrap();
    for (format, selection, limits) in [
        (MatrixFormat::Rows3x4, Selection::All, GPU.limits()),
        (MatrixFormat::Columns4x4, Selection::Compacted(&some), GpuLimits::new(200_000, 65_535)),
        (MatrixFormat::HalfRows3x4, Selection::AtSlots(&some), GpuLimits::new(1 << 20, 9)),
        (MatrixFormat::Rows3x4, Selection::Compacted(&[]), GPU.limits()),
    ] {
        let palette = few.clone().with_format(format).with_stride(5 * format.bytes() + 4).unwrap();
        crowd.samples(selection, &mut samples).unwrap();
        let chunks = GpuRig::new(&palette, limits).unwrap().chunks(&samples).unwrap();
        assert_eq!(chunks.len() > 1, limits != GPU.limits());

        let found = pose_samples(&poser(&palette, limits), &palette, &samples);
        let mut expected = vec![UNTOUCHED; found.len()];
        crowd.pose(Posing::new(&palette).of(selection), &mut expected).unwrap();
        for (&found, &expected) in found.iter().zip(&expected) {
            if format == MatrixFormat::HalfRows3x4 {
                for shift in [0, 16] {
                    let [a, b] = [found, expected]
                        .map(|it| half::f16::from_bits((it >> shift) as u16).to_f32());
                    assert!((a - b).abs() <= b.abs() / 1024.0 + TOLERANCE, "{a} for {b}");
                }
            } else {
                assert!(
                    (f32::from_bits(found) - f32::from_bits(expected)).abs() < TOLERANCE,
                    "{format:?}"
                );
            }
        }
    }
}

/// So many joints, each with the parent that `parent` gives.
fn skeleton(joints: usize, parent: fn(usize) -> usize) -> Archive {
    let (rest, mut rng) = (Transform::from_translation(DVec3::Y * 0.01), Rng::with_seed(4));
    let joint =
        |index: usize| Joint::new(format!("j{index}"), (index > 0).then(|| parent(index)), rest);
    let mut clip = Clip::new("clip", Time::from_millis(200));
    (0..joints)
        .step_by(joints / 20 + 1)
        .for_each(|joint| rig::animate(&mut clip, joint, rest, &mut rng));
    open(Baker::new(&Model::new((0..joints).map(joint).collect(), vec![clip])))
}

#[test]
fn skeletons_of_any_size_take_one_dispatch() {
    for archive in [skeleton(1, |_| 0), skeleton(256, |it| it - 1), skeleton(1000, |it| it * 2 / 3)]
    {
        let (mut crowd, palette) = (crowd(&archive, 7), Palette::model_space(&archive));
        let mut comparison = Comparison::new(palette.clone());
        comparison.check(&mut crowd, "a large skeleton");
        assert_eq!(
            GpuRig::new(&palette, GPU.limits()).unwrap().chunks(&comparison.samples).unwrap().len(),
            1
        );
    }
}

#[test]
fn mapped_memory_gets_the_same_bytes_as_a_slice() {
    let archive = open(rig::baker(&rig::model()));
    let (mut crowd, palette) = (crowd(&archive, 1500), Palette::model_space(&archive));
    let mut expected = vec![0_u32; 1500 * palette.stride() / 4];
    crowd.pose(&palette, &mut expected).unwrap();

    let buffer =
        GPU.buffer(4 * expected.len() as u64, BufferUsages::COPY_DST | BufferUsages::COPY_SRC);
    let mut view =
        GPU.queue.write_buffer_with(&buffer, 0, buffer.size().try_into().unwrap()).unwrap();
    crowd.pose_write_only(&palette, Mapped(view.slice(..))).unwrap();
    drop(view);
    assert!(GPU.download(&buffer).unwrap() == expected);
}
