//! The cache of decoded key frames changes nothing but the time that a pose takes.

use fastrand::Rng;
use glam::Mat4;
use throng::{Archive, Backend, Counter, Crowd, Layer, Palette, Threads, Time};
use throng_cli::demo;
use throng_cli::random_input::RandomInput;

use crate::harness::{bits, crowd_of, matrices, scene};

/// Off, room for a few blocks, and room for all.
const LIMITS: [usize; 3] = [0, 40_000, 4 << 20];

/// Poses a crowd for some frames. Returns the bits of every pose, and the share of the samples of
/// the last frame that were found in the cache.
fn run(mut crowd: Crowd, limit: usize, mut drive: impl FnMut(&mut Crowd)) -> (Vec<Vec<u32>>, f64) {
    let archive = crowd.archive().clone();
    let socket = Palette::socket(&archive, archive.joints().len() - 1, Mat4::IDENTITY).unwrap();
    crowd.set_key_cache_limit(limit);
    crowd.set_counting(true);
    let (mut poses, mut found) = (Vec::new(), 0.0);
    for _ in 0..12 {
        drive(&mut crowd);
        crowd.advance(Time::TICK * 3).unwrap();
        for palette in [&socket, &Palette::model_space(&archive)] {
            let mut out = palette.buffer(crowd.slot_count());
            crowd.pose(palette, &mut out).unwrap();
            poses.push(bits(&out));
        }
        let counters = crowd.take_counters();
        assert!(counters.count(Counter::CacheBytes) <= limit as u64);
        found = counters.count(Counter::CacheHits) as f64 / counters.count(Counter::Samples) as f64;
    }
    (poses, found)
}

fn assert_same_with_any_limit(run: impl Fn(usize) -> (Vec<Vec<u32>>, f64)) {
    let [off, small, large] = LIMITS.map(run);
    assert!(off.0 == small.0 && off.0 == large.0);
    assert!(off.1 == 0.0 && small.1 <= large.1 && large.1 > 0.9, "{} and {}", small.1, large.1);
}

#[test]
fn a_hit_and_a_miss_give_the_same_bits() {
    for (joints, backend) in
        [3, 21, 70].into_iter().flat_map(|it| Backend::supported().map(move |b| (it, b)))
    {
        let (archive, mut layers) = scene(joints, 150);
        let mut rng = Rng::with_seed(0);
        for layer in layers.iter_mut().flatten().filter(|_| rng.u8(..4) == 0) {
            *layer = Layer::additive(*layer);
        }
        assert_same_with_any_limit(|limit| {
            run(crowd_of(&archive, backend, &layers), limit, |_| {})
        });
    }
}

fn soldiers(archive: &Archive, backend: Backend, limit: usize) -> (Vec<Vec<u32>>, f64) {
    let graph = archive.graph("soldier").unwrap();
    let mut crowd = Crowd::new(&graph);
    crowd.set_backend(backend).unwrap();
    crowd.set_threads(if limit == 0 { Threads::Caller } else { Threads::Pool });
    crowd.spawn_many(300);
    let mut input = RandomInput::new(&graph, &mut crowd, 0).unwrap();
    run(crowd, limit, |crowd| (0..20).for_each(|_| input.drive(crowd).unwrap()))
}

#[test]
fn masks_and_additives_have_the_same_bits_too() {
    let archive = demo::soldier().unwrap();
    for backend in Backend::supported() {
        assert_same_with_any_limit(|limit| soldiers(&archive, backend, limit));
    }
}

#[test]
fn a_full_cache_makes_way_for_what_is_played_now() {
    let archive = demo::soldier().unwrap();
    let (mut crowd, palette) = (Crowd::with_layers(&archive, 1), Palette::model_space(&archive));
    let (everyone, mut out) = (crowd.spawn_many(2000), palette.buffer(2000));
    crowd.set_threads(Threads::Caller);
    crowd.set_key_cache_limit(LIMITS[1]);
    crowd.set_counting(true);
    for clip in archive.clips() {
        everyone.iter().for_each(|&it| crowd.set_layers(it, &[Layer::new(clip.id)]).unwrap());
        let hits = [(); 2].map(|()| {
            crowd.pose(&palette, &mut out).unwrap();
            crowd.take_counters().count(Counter::CacheHits)
        });
        assert_eq!(hits, [0, 2000], "{}", clip.name);
    }
}

#[test]
fn a_change_of_backend_or_archive_empties_the_cache() {
    let (archive, layers) = scene(21, 50);
    let (other, _) = scene(9, 1);
    let mut crowd = crowd_of(&archive, Backend::fastest(), &layers);
    crowd.set_key_cache_limit(1 << 20);
    crowd.set_counting(true);
    let hits = |crowd: &mut Crowd| {
        let palette = Palette::model_space(crowd.archive());
        crowd.pose(&palette, &mut palette.buffer(50)).unwrap();
        crowd.take_counters().count(Counter::CacheHits)
    };
    assert!(hits(&mut crowd) == 0 && hits(&mut crowd) > 0);
    crowd.set_backend(Backend::Portable).unwrap();
    let palette = Palette::model_space(&archive);
    assert!(
        matrices(&mut crowd, &palette)
            == matrices(&mut crowd_of(&archive, Backend::Portable, &layers), &palette)
    );
    crowd.take_counters();
    let _ = crowd.reload(&other).unwrap();
    assert_eq!((hits(&mut crowd), crowd.key_cache_limit()), (0, 1 << 20));
}
