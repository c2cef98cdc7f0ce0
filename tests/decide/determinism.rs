//! Seeded checks that neither company, threads nor the cutting of time change a result.

use fastrand::Rng;
use rayon::ThreadPoolBuilder;
use throng::{Archive, Crowd, EventOrigin, Instance, Layer, LoopMode, Palette, Threads, Time};

use crate::cast;
use crate::support::{Actor, Heard, flush};

const CROWD: u64 = 1001;
const STEPS: usize = 40;

/// All that can be seen of one instance after a step, with floats as their bits.
#[derive(Debug, PartialEq)]
struct Seen {
    state: Option<(usize, u64)>,
    events: Vec<(String, EventOrigin, u32)>,
    motion: Vec<u32>,
    pose: Vec<u32>,
}

/// A kind of crowd, and what a game might do to one of its instances before a step.
struct Game {
    crowd: fn(&Archive) -> Crowd,
    steer: fn(&mut Crowd, Instance, &mut Rng),
}

const GRAPH: Game = Game {
    crowd: |archive| Crowd::new(&archive.graph("busy").unwrap()),
    steer: |crowd, instance, rng| {
        let graph = crowd.archive().graph("busy").unwrap();
        match rng.choice(["speed", "speed", "haste", "jump", "roll", "", "", ""]).unwrap() {
            "" => Ok(()),
            name @ ("jump" | "roll") => crowd.set(instance, graph.parameter(name).unwrap(), true),
            name => crowd.set(instance, graph.parameter(name).unwrap(), rng.f32() * 6.0 - 1.0),
        }
        .unwrap();
    },
};

const LAYERS: Game = Game {
    crowd: |archive| Crowd::with_layers(archive, 4),
    steer: |crowd, instance, rng| {
        if rng.u8(..8) == 0 {
            let layers = Vec::from_iter((0..rng.u8(1..=4)).map(|_| layer(crowd.archive(), rng)));
            crowd.set_layers(instance, &layers).unwrap();
        }
    },
};

fn layer(archive: &Archive, rng: &mut Rng) -> Layer {
    let clip = archive.clips().nth(rng.usize(..archive.clips().len())).unwrap();
    let modes = [LoopMode::None, LoopMode::Linear, LoopMode::PingPong];
    Layer::new(clip.id)
        .at(rng.choice([Time::ZERO, Time::from_millis(123), clip.length]).unwrap())
        .with_weight(rng.f32())
        .with_speed(rng.f32() * 6.0 - 3.0)
        .with_loop_mode(rng.choice(modes).unwrap())
}

fn bits<'a>(floats: impl IntoIterator<Item = &'a f32>) -> Vec<u32> {
    floats.into_iter().map(|float| float.to_bits()).collect()
}

/// The history of an instance for each seed, all in one crowd.
fn play(game: &Game, archive: &Archive, seeds: &[u64], threads: Threads) -> Vec<Vec<Seen>> {
    let mut crowd = (game.crowd)(archive);
    crowd.set_threads(threads);
    let instances = crowd.spawn_many(seeds.len());
    let mut rngs = Vec::from_iter(seeds.iter().map(|&seed| Rng::with_seed(seed)));
    let mut histories = Vec::from_iter(seeds.iter().map(|_| Vec::new()));
    let palette = Palette::model_space(archive);
    let mut out = palette.buffer(crowd.slot_count());

    let mut clock = Rng::with_seed(0);
    for _ in 0..STEPS {
        for (&instance, rng) in instances.iter().zip(&mut rngs) {
            (game.steer)(&mut crowd, instance, rng);
        }
        crowd.advance(clock.choice([0.0, 0.016, 0.016, 0.05, 0.11, 1.7]).unwrap()).unwrap();
        crowd.pose(&palette, &mut out).unwrap();
        let heard = flush(&mut crowd);
        assert!(heard.is_sorted_by_key(|event| event.instance.slot()));

        let mut heard = heard.into_iter().peekable();
        for (&instance, history) in instances.iter().zip(&mut histories) {
            let own = std::iter::from_fn(|| heard.next_if(|event| event.instance == instance));
            let state = crowd.state(instance).and_then(|state| Ok((state, crowd.phase(instance)?)));
            let motion = crowd.root_motion()[instance.slot()];
            history.push(Seen {
                state: state.ok().map(|(state, phase)| (state.index(), phase.to_bits())),
                events: own
                    .map(|event| (event.name, event.origin, event.weight.to_bits()))
                    .collect(),
                motion: bits(motion.translation.as_ref().iter().chain(motion.rotation.as_ref())),
                pose: bits(palette.matrices(&out, instance.slot()).unwrap().as_flattened()),
            });
        }
    }
    histories
}

fn assert_alone_as_in_a_crowd(game: &Game) {
    let (archive, seeds) = (cast::archive(), Vec::from_iter(0..CROWD));
    let by_itself = |&seed| play(game, &archive, &[seed], Threads::Caller).remove(0);
    let alone = Vec::from_iter(seeds.iter().map(by_itself));
    assert!(alone.iter().flatten().filter(|seen| !seen.events.is_empty()).count() > 1000);

    for threads in [1, 2, 7] {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let together = pool.install(|| play(game, &archive, &seeds, Threads::Pool));
        for (seed, (together, alone)) in together.iter().zip(&alone).enumerate() {
            assert_eq!(together, alone, "seed {seed} on {threads} threads");
        }
    }
}

#[test]
fn an_instance_of_a_graph_has_the_same_bits_alone_as_in_a_crowd() {
    assert_alone_as_in_a_crowd(&GRAPH);
}

#[test]
fn a_layered_instance_has_the_same_bits_alone_as_in_a_crowd() {
    assert_alone_as_in_a_crowd(&LAYERS);
}

/// The events of six seconds, cut at so many random times.
fn heard_in_pieces(actor: &mut Actor, cuts: usize, rng: &mut Rng) -> Vec<Heard> {
    let end = Time::from_secs(6).units();
    // A coarse grid lands steps right on keys and seams, and makes zero steps.
    let grid = rng.choice([1, Time::from_millis(10).units(), Time::from_millis(100).units()]);
    let grid = grid.unwrap();
    let mut times = Vec::from_iter((0..cuts).map(|_| rng.i64(0..end) / grid * grid));
    times.extend([0, end]);
    times.sort_unstable();
    for pair in times.windows(2) {
        actor.advance(Time::from_units(pair[1] - pair[0]));
    }
    flush(&mut actor.crowd)
}

fn assert_cuts_change_nothing(actor: impl Fn(&mut Rng) -> Actor) {
    let mut events = 0;
    for seed in 0..300 {
        let [mut whole, mut cut] = [(); 2].map(|()| actor(&mut Rng::with_seed(seed)));
        let rng = &mut Rng::with_seed(!seed);
        let expected = heard_in_pieces(&mut whole, 0, rng);
        assert_eq!(heard_in_pieces(&mut cut, rng.usize(1..200), rng), expected, "seed {seed}");
        assert_eq!(cut.joint("joint5"), whole.joint("joint5"), "seed {seed}");
        events += expected.len();
    }
    assert!(events > 3000);
}

#[test]
fn layers_fire_the_same_events_however_time_is_cut() {
    let archive = cast::archive();
    assert_cuts_change_nothing(|rng| {
        let mut actor = Actor::new((LAYERS.crowd)(&archive));
        let speed = rng.choice([1.0, -1.0, 2.5]).unwrap();
        let [steady, other] = [(); 2].map(|()| layer(&archive, rng));
        actor.play(&[steady.with_speed(speed), other]);
        actor
    });
}

#[test]
fn a_blend_fires_the_same_events_however_time_is_cut() {
    let archive = cast::archive();
    assert_cuts_change_nothing(|rng| {
        let mut actor = Actor::new((GRAPH.crowd)(&archive));
        actor.set("speed", rng.f32() * 5.0);
        actor.set("haste", rng.f32() * 6.0 - 3.0);
        actor
    });
}
