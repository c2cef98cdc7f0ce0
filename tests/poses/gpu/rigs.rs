//! What the posing shader is given. `tools/wgpu` runs it.

use glam::DVec3;
use throng::{Crowd, Error, GpuLimits, GpuRig, Palette, Samples, Selection, Threads, Time};
use throng_bake::model::{Joint, Model, Transform};
use throng_cli::demo;
use throng_cli::random_input::RandomInput;

use crate::harness::bake;

#[test]
fn chunks_cover_every_place_within_the_devices_limits() {
    let archive = demo::archive().unwrap();
    let (mut crowd, mut samples) = (Crowd::with_layers(&archive, 1), Samples::new());
    crowd.spawn_many(5000);
    crowd.samples(Selection::All, &mut samples).unwrap();
    let palette = Palette::skin(&archive, 0).unwrap();
    for (stride, bytes, workgroups) in
        [(3072, 1 << 20, 65_535), (2788, 1 << 20, 65_535), (3072, u64::MAX, 100)]
    {
        let rig = GpuRig::new(
            &palette.clone().with_stride(stride).unwrap(),
            GpuLimits::new(bytes, workgroups),
        );
        let mut next = 0;
        for chunk in rig.unwrap().chunks(&samples).unwrap() {
            assert_eq!(
                (chunk.places.start, chunk.bytes.start),
                (next, u64::from(next) * stride as u64)
            );
            assert!(chunk.bytes.start % 256 == 0 && chunk.bytes.end - chunk.bytes.start <= bytes);
            assert!(chunk.workgroups.iter().all(|count| (1..=workgroups).contains(count)));
            next = chunk.places.end;
        }
        assert_eq!(next, 5000);
    }
}

#[test]
fn what_is_past_a_limit_is_refused_with_its_cause() {
    let (archive, usual) = (demo::archive().unwrap(), GpuLimits::default());
    let link = |index: usize| {
        Joint::new(
            format!("link{index}"),
            index.checked_sub(1),
            Transform::from_translation(DVec3::Y),
        )
    };
    let rope = bake(&Model::new((0..257).map(link).collect(), Vec::new()));
    let palette = Palette::skin(&archive, 0).unwrap();
    for (palette, limits, cause) in [
        (Palette::model_space(&rope), usual, "\"link256\" ends a longer one"),
        (Palette::new(&archive, []).unwrap(), usual, "0 matrices"),
        (palette.clone().with_stride(4001).unwrap(), usual, "every 4001 bytes"),
        (palette.clone(), GpuLimits::new(1000, 9), "the archive's keys take"),
        (palette.clone().with_stride(1 << 30).unwrap(), usual, "palettes of a chunk"),
        (palette.clone(), GpuLimits::new(1 << 20, 0), "0 workgroups"),
    ] {
        let refusal = GpuRig::new(&palette, limits).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }

    let (rig, mut samples) =
        (GpuRig::new(&palette, GpuLimits::new(1 << 17, 9)).unwrap(), Samples::new());
    let mut crowd = Crowd::with_layers(&archive, 1);
    crowd.spawn_many(9000);
    crowd.samples(Selection::All, &mut samples).unwrap();
    assert!(rig.chunks(&samples).err().unwrap().to_string().contains("the samples take"));
    Crowd::with_layers(&rope, 1).samples(Selection::All, &mut samples).unwrap();
    assert!(matches!(rig.chunks(&samples).err(), Some(Error::Mismatch(_))));
}

#[test]
fn jobs_leave_little_between_their_samples() {
    let graph = demo::soldier().unwrap().graphs().next().unwrap();
    let mut crowd = Crowd::new(&graph);
    crowd.spawn_many(6000);
    let mut input = RandomInput::new(&graph, &mut crowd, 0).unwrap();
    let [mut alone, mut shared] = [Samples::new(), Samples::new()];
    for _ in 0..60 {
        input.drive(&mut crowd).unwrap();
        crowd.advance_with(Time::TICK, |_, _| {}).unwrap();
        for (threads, samples) in [(Threads::Caller, &mut alone), (Threads::Pool, &mut shared)] {
            crowd.set_threads(threads);
            crowd.samples(Selection::All, samples).unwrap();
        }
    }
    let mut fresh = Samples::new();
    crowd.samples(Selection::All, &mut fresh).unwrap();
    let [alone, shared @ ..] = [alone, shared, fresh].map(|it| it.bytes().len());
    assert!(
        shared.iter().all(|it| (alone..alone + alone / 5).contains(it)),
        "{shared:?} for {alone}"
    );
}
