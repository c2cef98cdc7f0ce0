//! A steady frame allocates nothing, on any thread.

#[path = "common/cast.rs"]
mod cast;
#[path = "common/everything.rs"]
mod everything;

use std::alloc::System;
use std::hint::black_box;
use std::sync::{Arc, Barrier};

use rayon::ThreadPoolBuilder;
use rayon::iter::{IntoParallelIterator, ParallelIterator};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, Stats, StatsAlloc};
use throng::glam::{Affine3A, Mat4, Quat, Vec3};
use throng::{
    Action, ActionChange, Archive, Budget, Clock, Crowd, Ease, EventKind, Handlers, Ik, IkId,
    Instance, Intervals, JobSystem, Layer, LocalPoses, LoopMode, Matrix3x4, Oscillators, Pacing,
    PairedAction, Palette, PoseHook, PoseMemory, Posing, Record, RootAxes, RootMotion, SeekMode,
    Selection, Sharing, Snapshot, Targets, Threads, Tier, Tiers, Time, Warp,
};
use throng_bake::{Baker, Builder};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const INSTANCES: usize = 1001;
const FRAMES: usize = 150;

/// What every thread of the process asked of the allocator while `work` ran.
fn counted(work: impl FnOnce()) -> Stats {
    let region = Region::new(ALLOCATOR);
    work();
    region.change()
}

/// Stands in for a game's job system, and itself allocates nothing inside a pool.
struct Scheduler;

impl JobSystem for Scheduler {
    fn parallel_for(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).into_par_iter().for_each(job);
    }
}

/// Every cheaper way to show a crowd, with instances that come and go among them.
struct Detail {
    tiers: Tiers,
    socket: Palette,
    memory: PoseMemory,
    sharing: Sharing,
    glance: IkId<Vec3>,
    significance: Vec<f32>,
    backwards: Vec<Instance>,
    placed: [Vec<Matrix3x4>; 2],
    records: Vec<Record>,
    samples: throng::Samples,
}

impl Detail {
    fn new(crowd: &mut Crowd) -> Self {
        Self {
            tiers: Tiers::new(Budget::Counts { near: 300, middle: 400 }),
            socket: Palette::socket(crowd.archive(), 2, Mat4::IDENTITY).unwrap(),
            memory: PoseMemory::new(3),
            sharing: Sharing::new(Time::TICK, 0.1).unwrap(),
            glance: crowd.add_ik(Ik::look_at(1, 1.0)).unwrap(),
            significance: vec![0.0; INSTANCES],
            backwards: Vec::with_capacity(INSTANCES),
            placed: [(); 2].map(|()| vec![[0.0; 12]; INSTANCES]),
            records: vec![Record::default(); INSTANCES],
            samples: throng::Samples::with_capacity(256 * INSTANCES),
        }
    }

    fn show(&mut self, crowd: &mut Crowd, frame: usize) {
        let mut rng = fastrand::Rng::with_seed(frame as u64 / 5);
        self.significance.fill_with(|| 1.0 + rng.f32());
        self.tiers.choose(crowd, &self.significance).unwrap();
        let [near, middle, far] =
            [Tier::Near, Tier::Middle, Tier::Far].map(|it| self.tiers.instances(it));
        crowd.ik_columns(self.glance).unwrap().1.fill_with(|| rng.f32() - 0.8);
        self.backwards.clear();
        self.backwards.extend(near.iter().rev());

        let [now, before] = &mut self.placed;
        let posing = |list| Posing::new(&self.socket).of(Selection::Compacted(list));
        crowd.pose(posing(&self.backwards), now).unwrap();
        // It is at its largest in the first frame.
        let middle = &middle[frame % 7 * 50..];
        crowd.pose(posing(middle).with_previous(&mut self.memory, before), now).unwrap();
        crowd.share(middle, &mut self.sharing).unwrap();
        crowd.records(Selection::AtSlots(far), &mut self.records).unwrap();
        crowd.samples(Selection::Compacted(far), &mut self.samples).unwrap();
    }
}

/// Runs one frame to warm up, and then counts. Returns how many transitions fired.
fn assert_steady(
    mut crowd: Crowd,
    threads: Threads,
    steer: impl Fn(&mut Crowd, Instance, usize),
) -> usize {
    crowd.set_threads(threads.clone());
    crowd.set_counting(true);
    let instances = crowd.spawn_many(INSTANCES);
    let palette = Palette::model_space(crowd.archive());
    let mut matrices = palette.buffer(INSTANCES);
    let mut weights = vec![0.0; INSTANCES * crowd.archive().morph_target_count()];
    let mut detail = Detail::new(&mut crowd);
    let (mut events, mut transitions) = (0, 0);
    let mut frame = |number: usize| {
        for &instance in &instances {
            steer(&mut crowd, instance, number + instance.slot());
        }
        transitions += crowd.advance(Time::TICK).unwrap().transitions;
        crowd.pose(&palette, &mut matrices).unwrap();
        crowd.morph_weights(Selection::All, &mut weights).unwrap();
        detail.show(&mut crowd, number);
        crowd.flush_events(|_, _| events += 1);
    };

    frame(0);
    assert_eq!(counted(|| (1..FRAMES).for_each(frame)), Stats::default(), "on {threads:?}");
    assert!(events > 4 * INSTANCES);
    assert!(crowd.root_motion().iter().all(|motion| *motion != RootMotion::NONE));
    assert!(weights.iter().any(|&weight| weight != 0.0));
    transitions
}

fn assert_a_graph_is_steady(archive: &Archive, threads: Threads) {
    let graph = archive.graph("busy").unwrap();
    let speed = graph.parameter("speed").unwrap();
    let [jump, roll] = ["jump", "roll"].map(|name| graph.parameter(name).unwrap());
    let transitions = assert_steady(Crowd::new(&graph), threads, |crowd, instance, beat| {
        crowd.column_mut(speed).unwrap()[instance.slot()] = (beat % 50) as f32 / 10.0;
        // A flurry of interrupted fades, and then calm.
        crowd.set(instance, jump, matches!(beat % 120, 0 | 4 | 8)).unwrap();
        crowd.set(instance, roll, matches!(beat % 120, 2 | 6 | 10)).unwrap();
    });
    assert!(transitions > 6 * INSTANCES);
}

fn assert_every_node_is_steady(archive: &Archive, threads: Threads) {
    let graph = archive.graph("everything").unwrap();
    let (controls, wave) = (everything::Controls::of(&graph), graph.montage("wave").unwrap());
    let transitions = assert_steady(Crowd::new(&graph), threads, |crowd, instance, beat| {
        if beat == 0 {
            crowd.reserve_montages(INSTANCES);
            crowd.reserve_inertialization(INSTANCES);
            crowd.play_montage(instance, wave).unwrap();
        }
        let seed = (beat * INSTANCES + instance.slot()) as u64;
        assert_eq!(controls.stir(crowd, instance, seed, &[-1.0, 0.2, 0.4, 0.7, 1.5]), 0);
    });
    assert!(transitions > 6 * INSTANCES);
}

/// Notes where a joint is, and turns it.
struct Nod;

impl PoseHook for Nod {
    type State = Vec3;

    fn adjust(&self, poses: &mut LocalPoses<'_>, states: &mut [Vec3]) {
        poses.in_model(1).zip(states).for_each(|(joint, state)| *state = joint.translation.into());
        poses.turn(1, std::iter::repeat(Quat::from_rotation_x(0.1)));
    }
}

fn assert_locomotion_is_steady() {
    let mut clips = Builder::from(cast::model());
    clips.edit("roll").span(0.1..0.3, "close");
    let model = clips.build().unwrap();
    let archive = Archive::from_bytes(
        &Baker::new(&model).root_motion("joint0", RootAxes::ALL).bake().unwrap().bytes,
    )
    .unwrap();
    let (roll, close, ahead) = (
        archive.clip("roll").unwrap(),
        archive.name("close").unwrap(),
        Affine3A::from_translation(Vec3::Z),
    );
    let mut crowd = Crowd::with_player(&archive);
    crowd.set_threads(Threads::Caller);
    let instances = crowd.spawn_many(INSTANCES);
    crowd.reserve_montages(INSTANCES);
    crowd.reserve_warps(INSTANCES);
    let foot = crowd.add_ik(Ik::ground([0, 1, 2], None)).unwrap();
    let palette = Palette::model_space(&archive);
    let (mut matrices, mut states, mut warped) =
        (palette.buffer(INSTANCES), vec![Vec3::ZERO; INSTANCES], 0);
    let mut frame = |number: usize| {
        for pair in instances.chunks_exact(2).skip(number % 50).step_by(50) {
            crowd
                .play_pair(
                    pair[0],
                    pair[1],
                    PairedAction::new(roll, roll).meeting(close, ahead, ahead),
                )
                .unwrap();
            crowd.warp(pair[1], Warp::new(close, Vec3::X)).unwrap();
        }
        crowd.ik_columns(foot).unwrap().1.fill(1.0);
        crowd.advance(Time::TICK).unwrap();
        crowd.pose(Posing::new(&palette).with_hook(&Nod, &mut states), &mut matrices).unwrap();
        crowd.flush_events(|_, _| {});
        warped += usize::from(crowd.warp_target(instances[0]).unwrap().is_some());
    };
    // Spans take memory as they are first opened.
    (0..50).for_each(&mut frame);
    assert_eq!(counted(|| (50..FRAMES).for_each(frame)), Stats::default());
    assert!((1..FRAMES).contains(&warped));
}

fn assert_layers_are_steady(archive: &Archive, threads: Threads) {
    let clips = ["walk", "run"].map(|name| Layer::new(archive.clip(name).unwrap()));
    assert_steady(Crowd::with_layers(archive, 2), threads, |crowd, instance, beat| {
        if beat == 0 {
            crowd.enable_inertialization();
            crowd.reserve_inertialization(INSTANCES);
        }
        if beat % 40 == 0 {
            crowd.inertialize(instance, 0.2).unwrap();
        }
        let mut layers = clips;
        for (layer, playing) in layers.iter_mut().zip(crowd.layers(instance).unwrap()) {
            *layer = playing.with_weight((1 + beat % 10) as f32 / 20.0);
        }
        crowd.set_layers(instance, &layers).unwrap();
    });
}

fn props() -> Archive {
    let mut clips = Builder::new();
    clips.reset_clip().set("Sword:angle", 0.0);
    let swing = clips.clip("swing").length(0.4).track("Sword:angle", [(0.0, 0.0), (0.4, 90.0)]);
    swing.span(0.1..0.3, "hitbox").sound(0.2, "swish").play_on(0.05, "Trail", "glow").fade(0.1);
    let rest = clips.clip("rest").length(0.3).set("Sword:angle", 10.0);
    rest.sound(0.0, "swish").call(0.25, "ready").fade(0.1);
    clips.clip("glow").length(0.2).loop_mode(LoopMode::Linear).span(0.0..0.1, "spark");
    Archive::from_bytes(&clips.bake().unwrap().bytes).unwrap()
}

fn assert_players_are_steady(archive: &Archive, threads: Threads) {
    let mut crowd = Crowd::with_player(archive);
    crowd.set_threads(threads.clone());
    let targets = Targets::new().value("Sword:angle", 0.0).node("Trail");
    crowd.bind(&targets.sound("swish", Time::from_millis(300))).unwrap();
    crowd.event_settings_mut().voice_budget = Some(32);
    let angle = crowd.property::<f32>("Sword:angle").unwrap();
    let [swing, rest] = ["swing", "rest"].map(|name| archive.clip(name).unwrap());
    let [trail, spark] = ["Trail", "spark"].map(|name| archive.name(name).unwrap());

    let (mut clock, mut blinks, mut waves) =
        (Clock::new(), Intervals::default(), Oscillators::default());
    clock.set_clock_speed(1.5).unwrap();
    let knights = crowd.spawn_many(INSTANCES);
    for &knight in &knights {
        let child = crowd.spawn();
        crowd.attach(knight, trail, child).unwrap();
        crowd.set_time_group(knight, knight.slot() as u16 % 2).unwrap();
        crowd.play(knight, swing).unwrap();
        blinks.push(0.7 + knight.slot() as f64 / 500.0).unwrap();
        waves.push(1.0, 0.5, 0.5 + knight.slot() as f32 / 100.0).unwrap();
    }
    let mut handlers = Handlers::<usize>::new(archive);
    for (name, clip) in [("finished", rest), ("ready", swing)] {
        let play = move |requests: &mut usize, crowd: &mut Crowd, event: throng::Event| {
            *requests += 1;
            crowd.play(event.instance, clip).unwrap();
        };
        handlers.on(name, play).unwrap();
    }

    let (mut requests, mut refused, mut sparks, mut gains) = (0, 0, 0, 0);
    let mut frame = |number: usize| {
        let step = clock.advance(Time::TICK).unwrap();
        blinks.advance(&step);
        waves.advance(&step);
        crowd.audibility_mut()[..INSTANCES].copy_from_slice(waves.values());
        for (&knight, _) in knights.iter().zip(blinks.firings()).filter(|(_, count)| **count > 0) {
            crowd.reset(knight).unwrap();
            crowd.play(knight, swing).unwrap();
            crowd.seek(knight, Time::from_millis(220), SeekMode::LastKey).unwrap();
        }
        let times = [Pacing::Engine, Pacing::Scaled].map(|pacing| step.amount(pacing));
        refused += crowd.advance(times).unwrap().refused_voices;
        if number.is_multiple_of(4) {
            for event in crowd.take_events() {
                sparks += usize::from(event.name == spark);
                gains += usize::from(matches!(event.kind, EventKind::AudioGain { .. }));
            }
        }
        crowd.flush_events(|crowd, event| handlers.dispatch(&mut requests, crowd, event));
    };

    frame(0);
    assert_eq!(counted(|| (1..FRAMES).for_each(frame)), Stats::default(), "on {threads:?}");
    assert!(requests > INSTANCES && refused > INSTANCES && sparks > INSTANCES && gains > 0);
    assert!(crowd.values(angle).unwrap().iter().any(|&angle| angle > 10.0));
}

fn assert_actions_are_steady(archive: &Archive) {
    let mut crowd = Crowd::with_layers(archive, 1);
    crowd.set_threads(Threads::Caller);
    crowd.bind(&Targets::new().value(".:glow", 0.0).lenient()).unwrap();
    let glow = Action::new(crowd.property(".:glow").unwrap(), 1.0, Time::TICK * 7);
    let glow = glow.with_ease(Ease::Custom(vec![[0.5, 0.9]]));
    let timer = Action::timer(Time::TICK * 3).with_delay(Time::TICK);
    let instances = crowd.spawn_many(INSTANCES);

    let (mut completed, mut stopped) = (0, 0);
    let mut frame = |number: usize| {
        for &instance in &instances {
            match (number + instance.slot()) % 20 {
                0 | 10 | 13 => _ = crowd.start_action(instance, &glow).unwrap(),
                5 => _ = crowd.start_action(instance, &timer).unwrap(),
                _ => {}
            }
        }
        crowd.advance(Time::TICK).unwrap();
        for event in crowd.take_events() {
            let EventKind::Action { change, .. } = event.kind else { continue };
            completed += usize::from(change == ActionChange::Completed);
            stopped += usize::from(change == ActionChange::Stopped);
        }
    };

    // By then there have been as many at once as there will be.
    (0..40).for_each(&mut frame);
    assert_eq!(counted(|| (40..FRAMES).for_each(frame)), Stats::default());
    assert!(completed > 15 * INSTANCES && stopped > 5 * INSTANCES);
}

/// Rolls back three frames in every one, and an instance by itself.
fn assert_rollback_is_steady(mut crowd: Crowd, steer: impl Fn(&mut Crowd, Instance, usize)) {
    crowd.set_threads(Threads::Caller);
    let instances = crowd.spawn_many(100);
    let (mut start, mut history) = (Snapshot::new(), vec![Snapshot::new(); 4]);
    let (mut bytes, mut corrections) = (Vec::new(), 0);
    let [mut timers, mut old_timers]: [(Intervals, Oscillators); 2] = Default::default();
    timers.0.push(1.0).unwrap();
    timers.1.push(0.0, 1.0, 1.0).unwrap();
    crowd.snapshot(&mut start);
    let mut play = || {
        crowd.restore(&start).unwrap();
        crowd.snapshot(&mut history[0]);
        for now in 0..60_usize {
            crowd.set_resimulating(true);
            crowd.restore(&history[now.saturating_sub(3) % 4]).unwrap();
            for frame in now.saturating_sub(3)..=now {
                crowd.set_resimulating(frame < now);
                crowd.snapshot(&mut history[frame % 4]);
                instances.iter().for_each(|&it| steer(&mut crowd, it, frame + now % 2 + it.slot()));
                crowd.advance(Time::TICK).unwrap();
                crowd.flush_events(|_, event| corrections += usize::from(event.correction));
            }
            crowd.save_instance(instances[now], &mut bytes).unwrap();
            crowd.load_instance(instances[0], &bytes).unwrap();
            old_timers.0.clone_from(&timers.0);
            old_timers.1.clone_from(&timers.1);
        }
    };

    // By then every buffer has held as much as it will.
    (0..2).for_each(|_| play());
    assert_eq!(counted(play), Stats::default());
    assert!(corrections > 100);
}

fn assert_rollbacks_are_steady(everything: &Archive, props: &Archive) {
    let graph = everything.graph("everything").unwrap();
    let (mut crowd, controls) = (Crowd::new(&graph), everything::Controls::of(&graph));
    crowd.bind(&Targets::new().sound("rustle", Time::from_millis(300)).lenient()).unwrap();
    assert_rollback_is_steady(crowd, |crowd, instance, beat| {
        controls.stir(crowd, instance, beat as u64, &[0.2, 0.7]);
    });

    let (mut crowd, swing) = (Crowd::with_player(props), props.clip("swing").unwrap());
    let [knight, trail] = [(); 2].map(|()| crowd.spawn());
    crowd.attach(knight, props.name("Trail").unwrap(), trail).unwrap();
    let timer = Action::timer(Time::from_millis(100));
    assert_rollback_is_steady(crowd, |crowd, instance, beat| {
        if beat.is_multiple_of(30) {
            crowd.play(instance, swing).unwrap();
            crowd.start_action(instance, &timer).unwrap();
        }
    });
}

/// What `try_reserve` leaves out could still end the process.
fn assert_reserving_covers_spawning(mut crowd: Crowd) {
    crowd.try_reserve(INSTANCES).unwrap();
    assert_eq!(counted(|| (0..INSTANCES).for_each(|_| _ = crowd.spawn())), Stats::default());
}

/// One test, because the counter would see any other that ran beside it.
#[test]
fn steady_frames_allocate_nothing() {
    let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let archive = pool.install(cast::archive);

    // The barrier makes the other worker steal, which allocates the first time that it does so.
    let barrier = Barrier::new(2);
    let on_both_workers = |work: &(dyn Fn() + Sync)| _ = rayon::join(work, work);
    pool.install(|| {
        on_both_workers(&|| _ = barrier.wait());
        let allocate = || drop(black_box(Box::new(barrier.wait())));
        assert_eq!(counted(|| on_both_workers(&allocate)).allocations, 2, "the counter is blind");
    });

    for assert_steady in [assert_a_graph_is_steady, assert_layers_are_steady] {
        assert_steady(&archive, Threads::Caller);
        pool.install(|| assert_steady(&archive, Threads::Pool));
        let host = Threads::Host { system: Arc::new(Scheduler), workers: 2 };
        pool.install(|| assert_steady(&archive, host));
    }
    let everything = Archive::from_bytes(&pool.install(everything::bytes)).unwrap();
    assert_every_node_is_steady(&everything, Threads::Caller);
    pool.install(|| assert_every_node_is_steady(&everything, Threads::Pool));
    let props = pool.install(props);
    let mut adjusted = Crowd::new(&everything.graph("everything").unwrap());
    adjusted.add_ik(Ik::look_at(1, 1.0)).unwrap();
    assert_reserving_covers_spawning(adjusted);
    assert_reserving_covers_spawning(Crowd::with_layers(&props, 3));
    assert_actions_are_steady(&props);
    pool.install(assert_locomotion_is_steady);
    assert_rollbacks_are_steady(&everything, &props);
    assert_players_are_steady(&props, Threads::Caller);
    pool.install(|| assert_players_are_steady(&props, Threads::Pool));
}
