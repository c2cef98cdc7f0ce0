//! What each kind of variety adds to a frame, on one thread.

use throng::{Crowd, Graph, Palette, Threads, Time, Variation};
use throng_cli::random_input::{self, RandomInput};
use throng_cli::timing::Timings;

use crate::turns::{FRAMES_PER_TURN, compare};

const INSTANCES: usize = 20_000;
const SETTLING_FRAMES: usize = 120;
type Vary = fn(&mut Crowd, &Graph) -> throng::Result<()>;

const KINDS: [(&str, Vary); 6] = [
    ("None", |_, _| Ok(())),
    ("Clip sets", clip_sets),
    ("Phase and pace", |crowd, _| {
        crowd.variation_mut(Variation::PHASE)?.fill_with(fastrand::f32);
        crowd
            .variation_mut(Variation::PACE)
            .map(|all| all.fill_with(|| 0.9 + 0.2 * fastrand::f32()))
    }),
    ("All mirrored", |crowd, _| crowd.variation_mut(Variation::MIRRORED).map(|all| all.fill(true))),
    ("Every proportion", |crowd, graph| {
        let mut all = graph.archive().proportions();
        all.try_for_each(|(name, range)| {
            crowd.variation_mut(graph.archive().proportion(name)?).map(|all| all.fill(*range.end()))
        })
    }),
    ("All at once, a quarter mirrored", |crowd, graph| {
        random_input::vary(crowd, 0).and(clip_sets(crowd, graph))
    }),
];

fn clip_sets(crowd: &mut Crowd, graph: &Graph) -> throng::Result<()> {
    let Ok(info) = graph.parameter_info(Graph::CLIP_SET) else { return Ok(()) };
    let sets = crowd.column_mut(graph.parameter(info.name)?)?;
    sets.fill_with(|| fastrand::i32(0..=info.choices.len() as i32));
    Ok(())
}

pub fn table(graph: &Graph) {
    fastrand::seed(0);
    let palette = Palette::skin(graph.archive(), 0).unwrap();
    let mut matrices = palette.buffer(INSTANCES);
    let crowds = KINDS.map(|(name, vary)| {
        let mut crowd = Crowd::new(graph);
        crowd.set_threads(Threads::Caller);
        crowd.spawn_many(INSTANCES);
        let alive = graph.parameter_info("dead").map(|_| "dead=false".parse().unwrap());
        let input = RandomInput::new(graph, &mut crowd, 0).unwrap();
        let mut input = input.holding(&Vec::from_iter(alive)).unwrap();
        if let Ok(parameter) = graph.parameter(Graph::CLIP_SET) {
            crowd.column_mut(parameter).unwrap().fill(0);
        }
        vary(&mut crowd, graph).unwrap();
        for _ in 0..SETTLING_FRAMES {
            input.drive(&mut crowd).unwrap();
            crowd.advance_with(Time::TICK, |_, _| {}).unwrap();
        }
        (name, (crowd, input))
    });
    compare("Variety", crowds.into(), |(crowd, input)| {
        let (mut steps, mut poses) = (Timings::default(), Timings::default());
        for _ in 0..FRAMES_PER_TURN {
            input.drive(crowd).unwrap();
            steps.time(|| crowd.advance_with(Time::TICK, |_, _| {}).unwrap());
            poses.time(|| crowd.pose(&palette, &mut matrices).unwrap());
        }
        [steps, poses].map(|it| it.median() / INSTANCES as f64)
    });
}
