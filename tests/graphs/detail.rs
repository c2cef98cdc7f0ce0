//! Levels of detail: tiers, records and shared poses.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use fastrand::Rng;
use glam::{Mat4, Vec3};
use rayon::ThreadPoolBuilder;
use throng::{
    Archive, Budget, Crowd, Ik, Instance, Layer, Palette, PoseMemory, Posing, Record, Selection,
    Sharing, Threads, Tier, Tiers, Time,
};

use crate::{cast, everything};

const NUMBERS: &[f32] = &[-1.0, 0.2, 0.4, 0.7, 1.5];

/// Runs a busy crowd, and hashes its states, events and root motion.
fn history(mut show: impl FnMut(&mut Crowd, &[Instance])) -> u64 {
    let graph = Archive::from_bytes(&everything::bytes()).unwrap().graph("everything").unwrap();
    let (controls, mut crowd, mut hash) =
        (everything::Controls::of(&graph), Crowd::new(&graph), DefaultHasher::new());
    let (people, mut events) = (crowd.spawn_many(150), 0);
    for frame in 0..90 {
        for &person in people.iter().filter(|person| (person.slot() + frame) % 5 == 0) {
            controls.stir(&mut crowd, person, (frame * 150 + person.slot()) as u64, NUMBERS);
        }
        crowd.advance(Time::TICK).unwrap();
        show(&mut crowd, &people);
        for (&person, (_, machine)) in
            people.iter().flat_map(|it| graph.machines().map(move |machine| (it, machine)))
        {
            crowd.state_in(person, machine).unwrap().hash(&mut hash);
        }
        format!("{:?}", crowd.root_motion()).hash(&mut hash);
        crowd.flush_events(|_, event| {
            events += 1;
            format!("{event:?}").hash(&mut hash);
        });
    }
    assert!(events > 100);
    hash.finish()
}

#[test]
fn states_events_and_root_motion_are_the_same_in_every_tier() {
    let archive = Archive::from_bytes(&everything::bytes()).unwrap();
    let palette = Palette::model_space(&archive);
    let (mut out, mut records) = (palette.buffer(150), vec![Record::default(); 150]);
    let (mut memory, mut sharing) = (PoseMemory::new(3), Sharing::new(Time::TICK, 0.1).unwrap());
    let mut show = |crowd: &mut Crowd, tier: Tier, list: &[Instance]| {
        let posing = Posing::new(&palette).of(Selection::Compacted(list));
        match tier {
            Tier::Near => crowd.pose(posing, &mut out),
            Tier::Middle => crowd
                .pose(posing.staggered(&mut memory), &mut out)
                .and(crowd.share(list, &mut sharing)),
            Tier::Far => crowd.records(Selection::AtSlots(list), &mut records),
            Tier::Culled => Ok(()),
        }
        .unwrap()
    };

    let culled = history(|_, _| {});
    let shown = [Tier::Near, Tier::Middle, Tier::Far];
    for tier in shown {
        assert_eq!(history(|crowd, people| show(crowd, tier, people)), culled, "{tier:?}");
    }
    let (mut tiers, mut rng) =
        (Tiers::new(Budget::Counts { near: 20, middle: 40 }), Rng::with_seed(0));
    let shifting = history(|crowd, people| {
        tiers.choose(crowd, &Vec::from_iter(people.iter().map(|_| rng.f32() - 0.2))).unwrap();
        shown.into_iter().for_each(|tier| show(crowd, tier, tiers.instances(tier)));
    });
    assert_eq!(shifting, culled);
}

#[test]
fn a_socket_is_right_under_masks_and_inertia_and_for_the_culled_and_the_new() {
    let archive = Archive::from_bytes(&everything::bytes()).unwrap();
    let (full, hand) =
        (Palette::model_space(&archive), Palette::socket(&archive, 4, Mat4::IDENTITY).unwrap());
    let mut crowd = Crowd::new(&archive.graph("everything").unwrap());
    let compare = |crowd: &mut Crowd, people: &[Instance]| {
        let (mut out, mut hands) = (full.buffer(150), [[0.0; 12]; 150]);
        crowd.pose(Posing::new(&hand).of(Selection::Compacted(people)), &mut hands).unwrap();
        crowd.pose(&full, &mut out).unwrap();
        for (person, hand) in people.iter().zip(hands) {
            let wanted = full.matrices(&out, person.slot()).unwrap()[4];
            assert!(hand.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 1e-5));
        }
    };
    let newcomer = crowd.spawn();
    compare(&mut crowd, &[newcomer]);
    history(|crowd, people| compare(crowd, &people[40..]));
}

#[test]
fn sparse_lists_on_several_threads_have_the_inertia_and_montages_of_a_whole_pass() {
    let graph = Archive::from_bytes(&everything::bytes()).unwrap().graph("everything").unwrap();
    let (controls, palette) =
        (everything::Controls::of(&graph), Palette::model_space(graph.archive()));
    let [mut whole, mut sparse] = [(); 2].map(|()| Crowd::new(&graph));
    whole.set_threads(Threads::Caller);
    let (pool, mut rng) =
        (ThreadPoolBuilder::new().num_threads(3).build().unwrap(), Rng::with_seed(0));
    let (mut everyone, mut list) = (Vec::new(), Vec::new());
    for frame in 0..40 {
        // It grows, and leaves whole batches out.
        let newcomers = whole.spawn_many(if frame % 10 == 0 { 501 } else { 0 });
        assert_eq!(sparse.spawn_many(newcomers.len()), newcomers);
        // As they would be sent to a peer, so that both crowds accept them.
        let newcomers =
            Vec::from_iter(newcomers.iter().map(|it| Instance::from_bits(it.to_bits())));
        list.extend(newcomers.iter().filter(|it| it.slot() / 150 % 2 == 1 && rng.bool()));
        everyone.extend(newcomers);
        rng.shuffle(&mut list);
        for crowd in [&mut whole, &mut sparse] {
            for &person in everyone.iter().filter(|it| (it.slot() + frame) % 5 == 0) {
                controls.stir(crowd, person, (frame * 2004 + person.slot()) as u64, NUMBERS);
            }
            crowd.advance(Time::TICK).unwrap();
            crowd.flush_events(|_, _| {});
        }
        let [mut all, mut some] = [everyone.len(), list.len()].map(|count| palette.buffer(count));
        whole.pose(&palette, &mut all).unwrap();
        let posing = Posing::new(&palette).of(Selection::Compacted(&list));
        pool.install(|| sparse.pose(posing, &mut some)).unwrap();
        for (place, person) in list.iter().enumerate() {
            assert_eq!(
                palette.matrices(&some, place).unwrap(),
                palette.matrices(&all, person.slot()).unwrap()
            );
        }
    }
}

fn layered(archive: &Archive, instances: &[&[(&str, i64, f32)]]) -> (Crowd, Vec<Instance>) {
    let mut crowd = Crowd::with_layers(archive, 5);
    let people = crowd.spawn_many(instances.len());
    for (&person, layers) in people.iter().zip(instances) {
        let layer = |&(clip, millis, weight): &(&str, i64, f32)| {
            Layer::new(archive.clip(clip).unwrap())
                .at(Time::from_millis(millis))
                .with_weight(weight)
        };
        crowd.set_layers(person, &Vec::from_iter(layers.iter().map(layer))).unwrap();
    }
    (crowd, people)
}

#[test]
fn a_record_has_the_four_heaviest_clips_with_the_weight_of_them_all() {
    let archive = cast::archive();
    let five = [
        ("idle", 100, 0.1),
        ("walk", 200, 0.3),
        ("run", 300, 0.2),
        ("jump", 400, 0.15),
        ("roll", 500, 0.25),
    ];
    let (mut crowd, _) = layered(
        &archive,
        &[&[], &[("run", 250, 0.5)], &five, &[("idle", 0, 1.0), ("run", 0, 3.0)]],
    );
    let mut records = [Record::default(); 4];
    crowd.records(Selection::All, &mut records).unwrap();

    let shared = [1, 4, 2, 3].map(|index| (five[index].0, five[index].1, five[index].2 / 0.9));
    let wanted: [&[_]; 4] =
        [&[], &[("run", 250, 0.5)], &shared, &[("run", 0, 0.75), ("idle", 0, 0.25)]];
    for (record, wanted) in records.iter().zip(wanted) {
        for (got, &(clip, millis, weight)) in record.clips.iter().zip(wanted) {
            assert_eq!(
                (got.clip(), got.time),
                (archive.clip(clip).unwrap().index(), millis as f32 / 1000.0)
            );
            assert!((got.weight() - weight).abs() < 1e-4);
        }
        assert!(record.clips[wanted.len()..].iter().all(|unused| *unused == Default::default()));
    }
    assert_eq!(
        records[2].clips.iter().map(|clip| clip.clip_and_weight & 0xffff).sum::<u32>(),
        0xffff
    );
}

#[test]
fn a_graphs_record_has_only_clips_that_it_blends() {
    let mut additives = 0;
    history(|crowd, people| {
        let mut records = [Record::default(); 150];
        crowd.records(Selection::All, &mut records).unwrap();
        for (&person, record) in people.iter().zip(records) {
            let shown = crowd.shown_clips(person).unwrap();
            additives += shown.iter().filter(|shown| shown.additive).count();
            for clip in record.clips.iter().filter(|clip| clip.weight() > 0.0) {
                let mut blended = shown
                    .iter()
                    .filter(|shown| !shown.additive && shown.clip.index() == clip.clip());
                assert!(blended.any(|shown| (shown.time.as_secs_f32() - clip.time).abs() < 1e-6));
            }
            assert!(record.clips.is_sorted_by(|a, b| a.weight() >= b.weight()));
        }
    });
    assert!(additives > 0);
}

#[test]
fn instances_share_a_pose_only_within_the_steps_given() {
    let archive = cast::archive();
    let (mut crowd, mut people) = layered(
        &archive,
        &[
            &[("walk", 210, 1.0)],
            &[("run", 210, 1.0)],
            &[("walk", 240, 0.98), ("idle", 0, 0.02)],
            &[("walk", 260, 1.0)],
            &[("walk", 210, 0.8), ("idle", 0, 0.2)],
            &[("walk", 210, 1.0)],
            &[("run", 201, 1.0)],
        ],
    );
    let glance = crowd.add_ik(Ik::look_at(5, 1.0)).unwrap();
    let (targets, weights) = crowd.ik_columns(glance).unwrap();
    (targets[5], weights[5]) = (Vec3::X, 1.0);
    let mut sharing = Sharing::new(Time::from_millis(50), 0.1).unwrap();
    crowd.share(&people, &mut sharing).unwrap();
    assert_eq!(sharing.groups(), [0, 1, 0, 2, 3, 4, 1]);
    assert_eq!(sharing.leaders(), [0, 1, 3, 4, 5].map(|slot| people[slot]));

    people.reverse();
    crowd.share(&people[..6], &mut sharing).unwrap();
    assert_eq!(sharing.groups(), [0, 1, 2, 3, 4, 0]);
    assert!(Sharing::new(Time::ZERO, 0.1).is_err() && Sharing::new(Time::TICK, f32::NAN).is_err());
}

fn idlers(count: usize) -> Crowd {
    let mut crowd = Crowd::with_player(&cast::archive());
    crowd.spawn_many(count);
    crowd
}

#[test]
fn the_most_significant_are_nearest_and_keep_their_places_against_a_small_lead() {
    use Tier::{Culled, Far, Middle, Near};
    let (mut crowd, mut tiers) = (idlers(7), Tiers::new(Budget::Counts { near: 1, middle: 2 }));
    let leaving = crowd.instances().last();
    crowd.despawn(leaving.unwrap()).unwrap();
    for (significance, wanted) in [
        (
            [1.0, 3.0, 2.0, 2.1, 0.0, f32::NAN, 9.0],
            [Far, Near, Middle, Middle, Culled, Culled, Culled],
        ),
        ([2.1, 3.0, 2.0, 3.2, -1.0, 0.1, 9.0], [Far, Near, Middle, Middle, Culled, Far, Culled]),
        ([2.3, 3.0, 2.0, 3.4, -1.0, 0.1, 9.0], [Middle, Middle, Far, Near, Culled, Far, Culled]),
        (
            [0.0, 0.0, 0.0, 0.0, f32::INFINITY, 0.0, 9.0],
            [Culled, Culled, Culled, Culled, Near, Culled, Culled],
        ),
    ] {
        tiers.choose(&crowd, &significance).unwrap();
        assert_eq!(tiers.by_slot(), wanted);
        for tier in [Near, Middle, Far] {
            let listed = tiers.instances(tier).iter().map(|instance| instance.slot());
            assert!(listed.eq((0..7).filter(|&slot| wanted[slot] == tier)));
        }
    }
    assert!(tiers.choose(&crowd, &[1.0; 6]).is_err());
}

#[test]
fn tiers_are_those_that_sorting_everyone_gives_however_significance_jumps() {
    let (crowd, mut rng) = (idlers(300), Rng::with_seed(0));
    let mut tiers = Tiers::new(Budget::Counts { near: 0, middle: 0 });
    let (mut significance, mut expected) = (vec![0.0; 300], vec![Tier::Culled; 300]);
    for _ in 0..400 {
        let (near, middle) = (rng.usize(..20), rng.choice([0, 30, 33, 400]).unwrap());
        let overall = rng.choice([0.5, 0.87, 1.0, 1.0, 1.4, 2.0]).unwrap();
        for value in &mut significance {
            *value = if rng.u8(..) < 20 { rng.f32() - 0.2 } else { *value * overall };
        }

        let best_first = |slots: &mut [usize], tier: Tier| {
            let favoured =
                |slot| significance[slot] * if expected[slot] >= tier { 1.1 } else { 1.0 };
            slots.sort_by(|&a, &b| f32::total_cmp(&favoured(b), &favoured(a)).then(a.cmp(&b)));
        };
        let mut seen: Vec<_> = (0..300).filter(|&slot| significance[slot] > 0.0).collect();
        let posed = seen.len().min(near + middle);
        best_first(&mut seen, Tier::Middle);
        best_first(&mut seen[..posed], Tier::Near);
        expected.fill(Tier::Culled);
        for (count, tier) in [(300, Tier::Far), (posed, Tier::Middle), (near, Tier::Near)] {
            seen.iter().take(count).for_each(|&slot| expected[slot] = tier);
        }

        tiers.budget = Budget::Counts { near, middle };
        tiers.choose(&crowd, &significance).unwrap();
        assert_eq!(tiers.by_slot(), expected);
    }
}

#[test]
fn a_time_budget_settles_within_a_tenth_and_follows_a_change_of_cost() {
    let (crowd, mut rng) = (idlers(4000), Rng::with_seed(0));
    let significance: Vec<_> = (0..4000).map(|slot| 1.0 / (1.0 + slot as f32)).collect();
    let time = Duration::from_micros(4000 / 2);
    let mut tiers = Tiers::new(Budget::Time { time, middle_per_near: 3 });
    // In microseconds for a full pose. The last is more than any choice of tiers can pay for.
    for (full, can_settle) in [(1.0, true), (2.5, true), (0.6, true), (9.0, false), (1.0, true)] {
        for frame in 0..120 {
            tiers.choose(&crowd, &significance).unwrap();
            let shares = [(Tier::Near, 1.0), (Tier::Middle, 0.45), (Tier::Far, 0.12)];
            let cost: f64 = shares
                .iter()
                .map(|&(tier, share)| tiers.instances(tier).len() as f64 * share * full)
                .sum();
            tiers.spent(Duration::from_secs_f64(cost * 1e-6 * (0.9 + 0.2 * rng.f64())));
            assert!(
                frame < 60 || !can_settle || (cost / 2000.0 - 1.0).abs() < 0.1,
                "{cost} at {full}, frame {frame}"
            );
            let near = tiers.instances(Tier::Near);
            assert!(!near.is_empty() && near.iter().map(|it| it.slot()).eq(0..near.len()));
        }
    }
}

/// Runs some frames in which each posed instance takes a microsecond. Returns near and middle.
fn settled(tiers: &mut Tiers, crowd: &Crowd, significance: f32, frames: usize) -> [usize; 2] {
    let counts = |tiers: &Tiers| [Tier::Near, Tier::Middle].map(|it| tiers.instances(it).len());
    for _ in 0..frames {
        tiers.choose(crowd, &vec![significance; crowd.slot_count()]).unwrap();
        tiers.spent(Duration::from_micros(counts(tiers).iter().sum::<usize>() as u64));
    }
    counts(tiers)
}

#[test]
fn a_time_budget_goes_from_one_pose_to_all_whatever_the_share_of_the_middle() {
    let crowd = idlers(2000);
    for middle_per_near in [0, 3, u16::MAX] {
        let mut tiers = Tiers::new(Budget::Counts { near: 0, middle: 0 });
        let mut under = |time| {
            tiers.budget = Budget::Time { time, middle_per_near };
            settled(&mut tiers, &crowd, 1.0, 150)
        };
        assert_eq!(under(Duration::ZERO), [1, 0]);
        let [near, middle] = under(Duration::from_micros(500));
        assert!((450..550).contains(&(near + middle)), "{near} and {middle}");
        assert_eq!(under(Duration::MAX), [2000, 0]);
    }
}

#[test]
fn a_time_budget_is_not_forgotten_while_nobody_is_seen() {
    let (crowd, time) = (idlers(2000), Duration::from_micros(800));
    let mut tiers = Tiers::new(Budget::Time { time, middle_per_near: 1 });
    let before = settled(&mut tiers, &crowd, 1.0, 60);
    assert_eq!(settled(&mut tiers, &crowd, 0.0, 60), [0, 0]);
    assert_eq!(settled(&mut tiers, &crowd, 1.0, 1), before);
}
