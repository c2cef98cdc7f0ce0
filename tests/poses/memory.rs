//! Staggered updates, and the previous frame's palettes.

use std::collections::HashMap;

use fastrand::Rng;
use glam::DVec3;
use throng::{
    Backend, Counter, Crowd, Ik, Layer, Palette, PoseMemory, Posing, Selection, Snapshot, Time,
};
use throng_bake::model::Track;

use crate::harness::{FORMATS, bake, crowd_of, scene};
use crate::limb::{CLIP, HIP, limb, linear};
use crate::random;

#[test]
fn previous_palettes_are_last_frames_or_for_a_newcomer_this_frames() {
    let (archive, layers) = scene(7, 300);
    let cases = Backend::supported().flat_map(|backend| FORMATS.map(|format| (backend, format)));
    for ((backend, format), interval) in cases.flat_map(|case| [(case, 1), (case, 3)]) {
        let palette = Palette::skin(&archive, 0).unwrap().with_format(format);
        let (mut crowd, mut rng) = (crowd_of(&archive, backend, &layers), Rng::with_seed(1));
        let (mut memory, mut shown, mut returning) = (PoseMemory::new(interval), HashMap::new(), 0);
        for _ in 0..12 {
            let leaving = crowd.instances().nth(rng.usize(..300));
            crowd.despawn(leaving.unwrap()).unwrap();
            crowd.spawn();
            crowd.advance(Time::TICK).unwrap();
            let world: Vec<_> = (0..300).map(|_| random::transform(&mut rng)).collect();
            let mut visible: Vec<_> = crowd.instances().filter(|_| rng.f32() < 0.9).collect();
            rng.shuffle(&mut visible);

            let [mut direct, mut now, mut before] =
                [(); 3].map(|()| vec![0_u8; 300 * palette.stride()]);
            let posing =
                || Posing::new(&palette).of(Selection::Compacted(&visible)).in_world(&world);
            crowd.pose(posing(), &mut direct).unwrap();
            crowd.pose(posing().with_previous(&mut memory, &mut before), &mut now).unwrap();
            let [direct, now, before] = [direct, now, before]
                .map(|bytes| Vec::from_iter(bytes.chunks(palette.stride()).map(Vec::from)));
            for (place, instance) in visible.iter().enumerate() {
                assert!(before[place] == *shown.get(instance).unwrap_or(&now[place]));
                assert!(
                    now[place] == direct[place] || interval > 1 && shown.contains_key(instance)
                );
                returning += usize::from(before[place] != now[place]);
            }
            shown = visible.into_iter().zip(now).collect();
        }
        assert!(returning > 2000);
    }
}

#[test]
fn staggered_instances_move_every_frame_and_share_the_work_evenly() {
    // A centimetre a tick.
    let slide = Track::Translation(HIP, linear([(0, DVec3::ZERO), (2000, DVec3::X * 1.2)]));
    let archive = bake(&limb(2000, [slide]));
    let (palette, layer) =
        (Palette::model_space(&archive), Layer::new(archive.clip(CLIP).unwrap()));
    for backend in Backend::supported() {
        let mut crowd: Crowd = crowd_of(&archive, backend, &vec![vec![layer]; 400]);
        crowd.set_counting(true);
        // Every fourth slot, which would all fall on one frame if the slots set the turns.
        let visible: Vec<_> = crowd.instances().step_by(4).collect();
        let (mut memory, mut out, mut last) = (PoseMemory::new(4), palette.buffer(100), [0.0; 100]);
        for frame in 1..60 {
            crowd.advance(Time::TICK).unwrap();
            let posing = Posing::new(&palette).of(Selection::Compacted(&visible));
            crowd.pose(posing.staggered(&mut memory), &mut out).unwrap();
            let posed = crowd.take_counters().count(Counter::Samples);
            assert_eq!(posed, if frame <= 2 { 100 } else { 25 });
            for (place, last) in last.iter_mut().enumerate() {
                let centimetres = 100.0 * palette.matrices(&out, place).unwrap()[HIP][3];
                let (step, lag) = (centimetres - *last, frame as f32 - centimetres);
                let (slowest, least_lag) = if frame < 10 { (0.25, 0.0) } else { (1.0, 3.0) };
                assert!((slowest - 0.02..1.02).contains(&step), "{step} cm in frame {frame}");
                assert!((least_lag - 0.02..3.02).contains(&lag), "{lag} behind in frame {frame}");
                *last = centimetres;
            }
        }
    }
}

#[test]
fn a_memory_starts_afresh_with_another_palette() {
    let (archive, layers) = scene(9, 20);
    let (mut crowd, mut memory) =
        (crowd_of(&archive, Backend::fastest(), &layers), PoseMemory::new(4));
    for skin in [0, 1, 0] {
        let palette = Palette::skin(&archive, skin).unwrap();
        let [mut direct, mut staggered] = [(); 2].map(|()| palette.buffer(20));
        crowd.advance(Time::TICK).unwrap();
        crowd.pose(&palette, &mut direct).unwrap();
        crowd.pose(Posing::new(&palette).staggered(&mut memory), &mut staggered).unwrap();
        assert_eq!(*staggered, *direct);
    }
}

#[test]
fn a_crowd_that_is_restored_to_fewer_slots_and_grows_again_starts_afresh() {
    let (archive, layers) = scene(9, 200);
    let (palette, mut snapshot) = (Palette::model_space(&archive), Snapshot::new());
    for kept in [0, 1, 70] {
        let mut crowd = crowd_of(&archive, Backend::fastest(), &layers[..kept]);
        let (glance, mut memory) = (crowd.add_ik(Ik::look_at(3, 1.0)).unwrap(), PoseMemory::new(3));
        crowd.snapshot(&mut snapshot);
        for count in [200, 130, kept, 200] {
            crowd.restore(&snapshot).unwrap();
            for (instance, layers) in
                crowd.spawn_many(count - kept).into_iter().zip(&layers[count % 11..])
            {
                crowd.set_layers(instance, layers).unwrap();
            }
            crowd.ik_columns(glance).unwrap().1.fill(0.5);
            let [mut direct, mut now, mut before] = [(); 3].map(|()| palette.buffer(count));
            crowd.pose(&palette, &mut direct).unwrap();
            crowd
                .pose(Posing::new(&palette).with_previous(&mut memory, &mut before), &mut now)
                .unwrap();
            assert!(*now == *direct && *before == *direct, "{count}, of which {kept} are kept");
        }
    }
}

#[test]
fn a_reload_keeps_a_restart_that_no_pass_has_seen() {
    let slide = Track::Translation(HIP, linear([(0, DVec3::ZERO), (2000, DVec3::X)]));
    let archive = bake(&limb(2000, [slide]));
    let (mut crowd, palette) = (Crowd::with_player(&archive), Palette::model_space(&archive));
    let (mut memory, instance) = (PoseMemory::new(1), crowd.spawn());
    let mut pose = |crowd: &mut Crowd| {
        let [mut now, mut before] = [(); 2].map(|()| vec![0_u8; palette.stride()]);
        crowd
            .pose(Posing::new(&palette).with_previous(&mut memory, &mut before), &mut now)
            .unwrap();
        [before, now]
    };
    crowd.play(instance, archive.clip(CLIP).unwrap()).unwrap();
    let mut start = Snapshot::new();
    crowd.snapshot(&mut start);
    crowd.advance(1.0).unwrap();
    let [_, old] = pose(&mut crowd);

    crowd.restore(&start).unwrap();
    let _ = crowd.reload(&archive).unwrap();
    let [before, now] = pose(&mut crowd);
    assert!(before == now && now != old);
}
