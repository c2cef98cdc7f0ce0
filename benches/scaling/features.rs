//! Each way to step, show and ask about a crowd, in a small one and in a large one.

use std::hint::black_box;
use std::time::Duration;

use throng::glam::{Affine3A, Mat4, Vec3};
use throng::{
    Budget, Crowd, Graph, Ik, Instance, MatrixFormat, Montage, Palette, PoseMemory, Posing, Record,
    Selection, Sharing, Snapshot, Threads, Tiers, Time,
};
use throng_cli::random_input::RandomInput;

use crate::{print_header, time};

/// Each size, and how many frames it is timed for.
const SIZES: [(usize, usize); 2] = [(50, 600), (20_000, 12)];
/// Long enough for the instances to spread over their states.
const SETTLING_FRAMES: usize = 120;

/// Something to do once a frame, after the step.
type Work = Box<dyn FnMut(&mut Crowd, &[Instance])>;

pub fn table(graph: &Graph) {
    let [small, large] = SIZES.map(|(instances, frames)| measure(graph, instances, frames));
    print_header(&["ns an instance", "Of 50", "Of 20,000"]);
    for ((name, small), (_, large)) in std::iter::zip(small, large) {
        println!("| {name} | {small:.0} | {large:.0} |");
    }
}

/// The median time of each feature, in nanoseconds for an instance.
fn measure(graph: &Graph, instances: usize, frames: usize) -> Vec<(&'static str, f64)> {
    let mut crowd = Crowd::new(graph);
    crowd.set_threads(Threads::Caller);
    let everyone = crowd.spawn_many(instances);
    let mut input = RandomInput::new(graph, &mut crowd, 0).unwrap();
    let mut step = |crowd: &mut Crowd| {
        input.drive(crowd).unwrap();
        time(|| _ = crowd.advance_with(Time::TICK, |_, _| {}).unwrap())
    };
    let median = |mut times: Vec<Duration>| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e9 / instances as f64
    };
    (0..SETTLING_FRAMES).for_each(|_| _ = step(&mut crowd));

    let mut rows = vec![("Advance", median((0..frames).map(|_| step(&mut crowd)).collect()))];
    for (name, mut work) in poses(&mut crowd).into_iter().chain(others(&crowd)) {
        let frame = |_| {
            step(&mut crowd);
            time(|| work(&mut crowd, &everyone))
        };
        rows.push((name, median((0..frames).map(frame).collect())));
    }

    let clip = graph.archive().clips().max_by_key(|clip| clip.length).unwrap().id;
    let with_montages = |_| {
        for &instance in &everyone {
            if crowd.montage(instance).unwrap().is_none() {
                crowd
                    .play_montage(instance, Montage::new(clip).with_blend_in(Time::from_secs(1)))
                    .unwrap();
            }
        }
        step(&mut crowd)
    };
    rows.push(("Advance, each with a montage", median((0..frames).map(with_montages).collect())));
    rows
}

fn poses(crowd: &mut Crowd) -> Vec<(&'static str, Work)> {
    let (archive, slots) = (crowd.archive().clone(), crowd.slot_count());
    let whole = Palette::skin(&archive, 0).unwrap_or_else(|_| Palette::model_space(&archive));
    let hand =
        archive.joints().position(|joint| joint.name.to_lowercase().contains("hand")).unwrap();
    let plain = |palette: Palette| -> Work {
        let mut out = palette.buffer(slots);
        Box::new(move |crowd, _| crowd.pose(Posing::new(&palette).unadjusted(), &mut out).unwrap())
    };
    let mut rows = vec![
        ("Pose", plain(whole.clone())),
        ("Pose, in half floats", plain(whole.clone().with_format(MatrixFormat::HalfRows3x4))),
        ("A hand's socket", plain(Palette::socket(&archive, hand, Mat4::IDENTITY).unwrap())),
    ];
    if let Some(subset) = archive.subsets().min_by_key(|subset| subset.joints.len()) {
        rows.push((
            "Pose of the smallest subset",
            plain(whole.clone().with_subset(subset.name).unwrap()),
        ));
    }

    let (palette, mut out, world) =
        (whole.clone(), whole.buffer(slots), vec![Affine3A::IDENTITY; slots]);
    let in_world = move |crowd: &mut Crowd, _: &[Instance]| {
        crowd.pose(Posing::new(&palette).unadjusted().in_world(&world), &mut out).unwrap();
    };
    let (palette, mut out, mut memory) = (whole.clone(), whole.buffer(slots), PoseMemory::new(4));
    let staggered = move |crowd: &mut Crowd, _: &[Instance]| {
        crowd.pose(Posing::new(&palette).unadjusted().staggered(&mut memory), &mut out).unwrap();
    };
    let (mut out, glance) = (whole.buffer(slots), crowd.add_ik(Ik::look_at(hand, 1.0)).unwrap());
    let with_ik = move |crowd: &mut Crowd, _: &[Instance]| {
        let (targets, weights) = crowd.ik_columns::<Vec3>(glance).unwrap();
        targets.fill(Vec3::ONE);
        weights.fill(1.0);
        crowd.pose(&whole, &mut out).unwrap();
        crowd.ik_columns(glance).unwrap().1.fill(0.0);
    };
    rows.push(("Pose, in the world", Box::new(in_world)));
    rows.push(("Pose, staggered over four frames", Box::new(staggered)));
    rows.push(("Pose, each with a look-at", Box::new(with_ik)));
    rows
}

fn others(crowd: &Crowd) -> Vec<(&'static str, Work)> {
    let slots = crowd.slot_count();
    let (mut records, mut snapshot) = (vec![Record::default(); slots], Snapshot::new());
    let mut sharing = Sharing::new(Time::TICK * 4, 0.25).unwrap();
    let mut tiers = Tiers::new(Budget::Counts { near: slots / 20, middle: slots / 7 });
    let mut rng = fastrand::Rng::with_seed(0);
    let significance = Vec::from_iter((0..slots).map(|_| rng.f32()));
    let each = |ask: fn(&Crowd, Instance)| -> Work {
        Box::new(move |crowd, everyone| everyone.iter().for_each(|&instance| ask(crowd, instance)))
    };
    vec![
        ("Records", Box::new(move |crowd, _| crowd.records(Selection::All, &mut records).unwrap())),
        ("Sharing", Box::new(move |crowd, everyone| crowd.share(everyone, &mut sharing).unwrap())),
        ("Choosing tiers", Box::new(move |crowd, _| tiers.choose(crowd, &significance).unwrap())),
        ("Snapshot", Box::new(move |crowd, _| crowd.snapshot(&mut snapshot))),
        ("`state`", each(|crowd, instance| _ = black_box(crowd.state(instance)))),
        ("`phase`", each(|crowd, instance| _ = black_box(crowd.phase(instance)))),
        ("`root_pose`", each(|crowd, instance| _ = black_box(crowd.root_pose(instance)))),
    ]
}
