//! An instance gives the same bits however it is surrounded, and whichever thread poses it.

use fastrand::Rng;
use rayon::ThreadPoolBuilder;
use throng::{Archive, Backend, Crowd, Layer, Palette, Selection, Threads, Time};

use crate::harness::{bits, crowd_of, scene};

/// Enough for many jobs, and for output that is too large to go through the cache.
const INSTANCES: usize = 1001;
const JOINTS: usize = 53;

/// The bits of each live instance's matrices and morph weights, after one more step.
fn step_and_pose(crowd: &mut Crowd) -> Vec<Vec<u32>> {
    let palette = Palette::skin(crowd.archive(), 0).unwrap();
    let targets = crowd.archive().morph_target_count();
    let (mut out, mut weights) =
        (palette.buffer(crowd.slot_count()), vec![0.0; crowd.slot_count() * targets]);
    crowd.advance(Time::TICK).unwrap();
    crowd.pose(&palette, &mut out).unwrap();
    crowd.morph_weights(Selection::All, &mut weights).unwrap();
    let of_slot = |slot| {
        let matrices = palette.matrices(&out, slot).unwrap().as_flattened();
        bits(&[matrices, &weights[slot * targets..][..targets]].concat())
    };
    crowd.instances().map(|instance| of_slot(instance.slot())).collect()
}

fn each_alone(archive: &Archive, backend: Backend, instances: &[Vec<Layer>]) -> Vec<Vec<u32>> {
    instances
        .chunks(1)
        .flat_map(|one| step_and_pose(&mut crowd_of(archive, backend, one)))
        .collect()
}

#[track_caller]
fn assert_same(got: &[Vec<u32>], alone: &[Vec<u32>], case: &str) {
    assert_eq!(got.len(), alone.len(), "{case}");
    let different = got.iter().zip(alone).position(|(got, alone)| got != alone);
    assert_eq!(different, None, "{case}: this instance differs from itself alone");
}

#[test]
fn the_size_of_the_crowd_does_not_show() {
    let (archive, layers) = scene(JOINTS, INSTANCES);
    for backend in Backend::supported() {
        let alone = each_alone(&archive, backend, &layers);
        for size in (2..=33).chain([129, INSTANCES]) {
            let together = step_and_pose(&mut crowd_of(&archive, backend, &layers[..size]));
            assert_same(&together, &alone[..size], &format!("{size} on {backend}"));
        }
    }
}

#[test]
fn the_number_of_threads_does_not_show() {
    let (archive, layers) = scene(JOINTS, INSTANCES);
    for backend in Backend::supported() {
        let alone = each_alone(&archive, backend, &layers);
        for (threads, pool_size) in
            [(Threads::Pool, 1), (Threads::Pool, 2), (Threads::Pool, 7), (Threads::Caller, 7)]
        {
            let mut crowd = crowd_of(&archive, backend, &layers);
            crowd.set_threads(threads.clone());
            let pool = ThreadPoolBuilder::new().num_threads(pool_size).build().unwrap();
            let together = pool.install(|| step_and_pose(&mut crowd));
            assert_same(&together, &alone, &format!("{threads:?} of {pool_size} on {backend}"));
        }
    }
}

#[test]
fn holes_in_the_crowd_do_not_show() {
    let (archive, layers) = scene(JOINTS, INSTANCES);
    let pool = ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let mut rng = Rng::with_seed(1);
    for backend in Backend::supported() {
        let alone = each_alone(&archive, backend, &layers);
        for share_kept in [0.0, 0.02, 0.5, 0.98] {
            let mut crowd = crowd_of(&archive, backend, &layers);
            for instance in crowd.instances().collect::<Vec<_>>() {
                // The run of vacant slots is longer than a job.
                if rng.f64() >= share_kept || (200..500).contains(&instance.slot()) {
                    crowd.despawn(instance).unwrap();
                }
            }
            let kept: Vec<_> = crowd.instances().map(|each| alone[each.slot()].clone()).collect();
            let together = pool.install(|| step_and_pose(&mut crowd));
            assert_same(&together, &kept, &format!("{share_kept} kept on {backend}"));
        }
    }
}

#[test]
fn earlier_layers_palettes_and_backends_do_not_show() {
    let (archive, layers) = scene(JOINTS, 40);
    let (earlier, later) = layers.split_at(20);
    let mut crowd = crowd_of(&archive, Backend::fastest(), earlier);
    let other_palette = Palette::skin(&archive, 1).unwrap();
    for backend in Backend::supported() {
        crowd.advance(0.1).unwrap();
        crowd.pose(&other_palette, &mut other_palette.buffer(earlier.len())).unwrap();

        crowd.set_backend(backend).unwrap();
        for (instance, layers) in crowd.instances().collect::<Vec<_>>().into_iter().zip(later) {
            crowd.set_layers(instance, layers).unwrap();
        }
        let alone = each_alone(&archive, backend, later);
        assert_same(&step_and_pose(&mut crowd), &alone, &backend.to_string());
    }
}
