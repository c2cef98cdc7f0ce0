//! Random graphs under random steering: the crowd must do what the naive interpreter does.
//!
//! `THRONG_GRAPH_SEEDS=1000..5000` tries other graphs than the usual ones.

mod comparing;
mod steering;

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use throng::{Backend, Crowd, Graph, Instance, RootAxes, Targets, Threads, Time, Variation};
use throng_bake::Proportion;

use self::comparing::{Observed, THRESHOLD};
use crate::naive::{Interpreter, Reader};
use crate::support::{baker, open, source};
use crate::{generator, repertoire};

const SEEDS: Range<u64> = 0..200;
const GRAPHS_PER_ARCHIVE: usize = 50;
const STEPS: usize = 90;

const BEHAVIOURS: &str = "blend2, blend3, add2, add3, sub2, filters are stacked, an input freezes, \
    an idle input is kept in sync, time runs backwards, a seek, a clip plays backward, \
    a clip plays ping-pong, a step spans whole loops, three points blend, a discrete space, \
    time is carried to another point, a constant cycle, a mutable cycle, a shot is aborted, \
    a shot is faded out, a shot restarts itself, a running shot is fired, a shot is added, \
    a shot ends, a broken loop is held, an inertial transition, a fade has a curve, a state resumes, \
    time is carried to another state, phase is carried to another state, a fade is interrupted, \
    a fifth source is dropped, a state plays twice at once, two visits share a home, \
    an exit time is reached, an input is requested, an input advances by itself, \
    a trigger is spent, a machine is halted, a state is started, a route has several hops, \
    a travel leaves End, a teleport, a loop of cuts stalls, a wait is cut short, \
    an end is waited for, cuts chain, a group is crossed, an expression holds, End is reached, \
    a travel is refused, an inner machine is steered, an instance rests, a slot is reused, \
    markers keep a blend in step, any state is left, a routed fade is interrupted, \
    a route is overridden, a source is silenced, clips share a call, \
    a fade in step makes a call once, a cycle has a backward clip, a repeat is avoided, \
    a random node picks another input, a clip set changes in mid-stride, \
    a loop starts at an offset, an instance is varied";

/// An instance, and the interpreter that it must agree with.
struct Twin {
    instance: Instance,
    naive: Interpreter,
    is_active: bool,
    time_scale: f64,
    pace: f64,
    is_mirrored: bool,
    /// The factor on the length of the chest.
    build: f64,
    /// What has been done to it, to tell when it disagrees.
    history: Vec<String>,
}

#[derive(Default)]
struct Tally {
    reached: BTreeSet<&'static str>,
    steps: usize,
    too_close: usize,
}

#[test]
fn a_crowd_does_what_a_naive_interpreter_does() {
    let seeds = std::env::var("THRONG_GRAPH_SEEDS").map_or(SEEDS, |range| {
        let (first, end) = range.split_once("..").expect("a range such as 0..100");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let (model, mut tally, mut failures) = (repertoire::model(), Tally::default(), Vec::new());
    for seeds in Vec::from_iter(seeds).chunks(GRAPHS_PER_ARCHIVE) {
        let mut baker = baker(&model)
            .root_motion("root", RootAxes::ALL)
            .proportion("build", Proportion::length(["chest"]));
        for &seed in seeds {
            baker = baker.graph(source(&generator::document(seed)));
        }
        let archive = open(baker);
        for &seed in seeds {
            let graph = archive.graph(&format!("graph{seed}")).unwrap();
            failures.extend(run(&graph, seed, &mut tally).err());
        }
    }
    failures.sort_by_key(String::len);
    let shortest = failures[..failures.len().min(6)].join("\n\n");
    assert!(failures.is_empty(), "{} graphs disagree, such as:\n{shortest}", failures.len());
    let missed =
        Vec::from_iter(BEHAVIOURS.split(", ").filter(|each| !tally.reached.contains(each)));
    assert!(missed.is_empty(), "these never came up: {missed:?}");
    let Tally { steps, too_close, .. } = tally;
    assert!(too_close < steps / 200, "{too_close} of {steps} steps were too close to call");
}

fn run(graph: &Graph, seed: u64, tally: &mut Tally) -> Result<(), String> {
    let (document, mut rng) = (generator::document(seed), Rng::with_seed(!seed));
    let (fresh, knobs) = Reader::read(&document);
    let mut crowd = crowd(graph, &mut rng);
    let spawn = |crowd: &mut Crowd| {
        let (instance, mut naive) = (crowd.spawn(), fresh.clone());
        naive.context.seed = instance.to_bits() ^ seed;
        crowd.set_seed(instance, naive.context.seed).unwrap();
        if generator::has_offsets(seed) {
            naive.context.phase_offset = (instance.slot() % 8) as f64 / 8.0;
            crowd
                .set_variation(instance, Variation::PHASE, naive.context.phase_offset as f32)
                .unwrap();
        }
        let (time_scale, pace, build) = (1.0, 1.0, 1.0);
        Twin {
            instance,
            naive,
            is_active: true,
            time_scale,
            pace,
            is_mirrored: false,
            build,
            history: Vec::new(),
        }
    };
    // Now and then there are several batches, and most slots between the twins are vacant.
    let (count, spacing) = match seed % 25 {
        1 => (70, 1),
        2 | 3 => (12, 97),
        _ => (4, 1),
    };
    let (mut twins, mut spacers) = (Vec::new(), Vec::new());
    for _ in 0..count {
        twins.push(spawn(&mut crowd));
        spacers.extend(crowd.spawn_many(spacing - 1));
    }
    spacers.into_iter().for_each(|spacer| crowd.despawn(spacer).unwrap());

    for _ in 0..STEPS {
        for twin in &mut twins {
            let steered = twin.steer(&mut crowd, graph, &knobs, &mut rng);
            steered.map_err(|fault| twin.report(seed, &fault))?;
            tally.too_close += usize::from(twin.naive.context.is_too_close);
            tally.steps += 1;
            if rng.u8(..100) == 0 || twin.naive.context.is_too_close {
                tally.reached.extend(&twin.naive.context.reached);
                tally.reached.insert("a slot is reused");
                crowd.despawn(twin.instance).unwrap();
                *twin = spawn(&mut crowd);
            }
        }
        let dt = step_length(&mut rng);
        crowd.advance(dt).unwrap();
        let observed = Observed::of(&mut crowd, graph, !generator::is_inertial(seed));
        for twin in &mut twins {
            twin.history.push(format!("[{:.4}]", dt.as_secs_f64()));
            observed.check(twin, &knobs, dt).map_err(|fault| twin.report(seed, &fault))?;
        }
    }
    tally.reached.extend(twins.iter().flat_map(|twin| &twin.naive.context.reached));
    Ok(())
}

fn crowd(graph: &Graph, rng: &mut Rng) -> Crowd {
    let mut crowd = Crowd::new(graph);
    crowd.set_threads(if rng.bool() { Threads::Pool } else { Threads::Caller });
    crowd.set_backend(rng.choice(Vec::from_iter(Backend::supported())).unwrap()).unwrap();
    crowd.event_settings_mut().threshold = THRESHOLD as f32;
    let [first, second] = repertoire::VALUES;
    crowd.bind(&Targets::new().value(first, 0.0).value(second, 0.0)).unwrap();
    crowd
}

/// Any of these can be halved several times with no remainder.
fn step_length(rng: &mut Rng) -> Time {
    match rng.u8(..30) {
        0 | 1 => Time::ZERO,
        2 => Time::from_millis(rng.i64(100..400) * 4),
        3..10 => Time::from_units(16 * rng.i64(1..50_000)),
        10..18 => Time::from_millis(50),
        _ => Time::TICK,
    }
}

impl Twin {
    fn report(&self, seed: u64, fault: &str) -> String {
        let mut document = generator::document(seed);
        document.as_object_mut().unwrap().remove("parameters");
        format!("{fault}\n  in {document}\n  after {}", self.history.join(" "))
    }
}
