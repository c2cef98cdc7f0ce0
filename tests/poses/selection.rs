//! Posing only some instances, at their slots or compacted.

use fastrand::Rng;
use rayon::ThreadPoolBuilder;
use throng::{
    Backend, Crowd, Error, Instance, Palette, Posing, Record, Result, Selection, Threads,
};

use crate::harness::{UNTOUCHED, bits, crowd_of, scene};

const INSTANCES: usize = 1500;

type Pass<'a> = &'a (dyn Fn(&mut Crowd, Selection<'_>, &mut [f32]) -> Result<()> + Sync);

/// Lists that are sparse, dense, bunched at one end, and empty, each in order and shuffled.
fn lists(crowd: &Crowd, rng: &mut Rng) -> Vec<Vec<Instance>> {
    let choices: [&dyn Fn(usize, f32) -> bool; 5] = [
        &|_, dice| dice < 0.01,
        &|_, dice| dice < 0.6,
        &|slot, dice| slot > 1100 || dice < 0.002,
        &|slot, _| slot == 777,
        &|_, _| false,
    ];
    let both_ways = choices.map(|is_chosen| {
        let sorted: Vec<_> =
            crowd.instances().filter(|it| is_chosen(it.slot(), rng.f32())).collect();
        let mut shuffled = sorted.clone();
        rng.shuffle(&mut shuffled);
        [sorted, shuffled]
    });
    both_ways.concat()
}

/// `pass` writes so many floats for an instance.
fn assert_selects(crowd: &mut Crowd, floats: usize, pass: Pass<'_>) {
    let mut everyone = vec![UNTOUCHED; INSTANCES * floats];
    pass(crowd, Selection::All, &mut everyone).unwrap();
    for list in lists(crowd, &mut Rng::with_seed(floats as u64)) {
        for (selection, is_compact) in
            [(Selection::AtSlots(&list), false), (Selection::Compacted(&list), true)]
        {
            let (mut wanted, mut needed) = (vec![UNTOUCHED; everyone.len()], 0);
            for (index, instance) in list.iter().enumerate() {
                let start = floats * if is_compact { index } else { instance.slot() };
                wanted[start..][..floats]
                    .copy_from_slice(&everyone[instance.slot() * floats..][..floats]);
                needed = needed.max(start + floats);
            }
            let mut out = vec![UNTOUCHED; everyone.len()];
            if let Some(short) = needed.checked_sub(floats) {
                assert!(matches!(
                    pass(crowd, selection, &mut out[..short]),
                    Err(Error::ShortBuffer { .. })
                ));
            }
            pass(crowd, selection, &mut out[..needed]).unwrap();
            assert!(bits(&out) == bits(&wanted), "{} of them, compact: {is_compact}", list.len());
        }
    }
}

#[test]
fn a_list_in_any_order_gets_what_everyone_would_and_nothing_else_is_written() {
    let (archive, layers) = scene(5, INSTANCES);
    let palette = Palette::skin(&archive, 0).unwrap();
    let pool = ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for (backend, threads) in
        Backend::supported().flat_map(|it| [(it, Threads::Caller), (it, Threads::Pool)])
    {
        let mut crowd = crowd_of(&archive, backend, &layers);
        crowd.set_threads(threads);
        for leaving in Vec::from_iter(crowd.instances().filter(|it| it.slot() / 100 == 3)) {
            crowd.despawn(leaving).unwrap();
        }
        pool.install(|| {
            assert_selects(&mut crowd, palette.stride() / 4, &|crowd, selection, out| {
                crowd.pose(Posing::new(&palette).of(selection), out)
            });
            assert_selects(&mut crowd, archive.morph_target_count(), &Crowd::morph_weights);
            assert_selects(&mut crowd, size_of::<Record>() / 4, &|crowd, selection, out| {
                crowd.records(selection, bytemuck::cast_slice_mut(out))
            });
        });
    }
}

#[test]
fn a_list_with_a_repeat_or_a_stale_handle_is_refused_before_anything_is_written() {
    let (archive, layers) = scene(2, 4);
    let (palette, mut crowd) =
        (Palette::model_space(&archive), crowd_of(&archive, Backend::fastest(), &layers));
    let [a, b, gone, _] = Vec::from_iter(crowd.instances())[..] else { unreachable!() };
    crowd.despawn(gone).unwrap();
    crowd.spawn();
    let mut out = [UNTOUCHED; 128];
    for (list, message) in [
        ([a, b, b], "the instance in slot 1 is listed twice"),
        ([b, a, b], "the instance in slot 1 is listed twice"),
        ([a, b, gone], "the instance of slot 2 has been despawned, or is another crowd's"),
        ([gone, b, a], "the instance of slot 2 has been despawned, or is another crowd's"),
    ] {
        for selection in [Selection::AtSlots(&list), Selection::Compacted(&list)] {
            let error = crowd.pose(Posing::new(&palette).of(selection), &mut out).unwrap_err();
            assert_eq!(error.to_string(), message);
        }
    }
    assert_eq!(out, [UNTOUCHED; 128]);
}
