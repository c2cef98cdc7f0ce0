//! A recording gives back every tick exactly.

use std::collections::BTreeMap;

use throng::{Graph, Palette};
use throng_editor::{Command, Options, Setting, Stage};

fn stage(graph: &Graph, count: usize) -> Stage {
    Stage::new(graph, Options { count, spacing: 2.0, travels: true }, BTreeMap::new()).unwrap()
}

/// All that is shown: the crowd's whole state, every pose, and where each instance stands.
fn everything(stage: &mut Stage) -> (Vec<u8>, Vec<u8>, String) {
    let (moment, mut save) = (stage.shown_mut(), Vec::new());
    moment.crowd.save(&mut save);
    let palette = Palette::model_space(moment.crowd.archive());
    let mut poses = vec![0_u8; palette.stride() * moment.crowd.len()];
    moment.crowd.pose(&palette, &mut poses).unwrap();
    (save, poses, format!("{:?} {:?}", moment.placements, moment.held))
}

fn meddle(stage: &mut Stage, graph: &Graph, rng: &mut fastrand::Rng) {
    let vector = graph
        .parameters()
        .find(|it| it.kind == throng::ParameterKind::Vec2)
        .unwrap()
        .name
        .to_owned();
    let command = match rng.u8(..40) {
        0 => Command::Hold(vector, Setting::Vec2([rng.f32(), 1.0].into())),
        1 => Command::Set(vector, Setting::Vec2([rng.f32(), 1.0].into())),
        2 => Command::Release(vector),
        3 => Command::Travel(graph.states().nth(rng.usize(..graph.states().len())).unwrap().into()),
        _ => return,
    };
    stage.command(command).unwrap();
}

#[test]
fn any_tick_comes_back_bit_for_bit_in_any_order_and_after_a_new_future() {
    let graph = throng_cli::demo::soldier().unwrap().graph("soldier").unwrap();
    for count in [1, 70] {
        let (mut stage, mut rng, mut seen) =
            (stage(&graph, count), fastrand::Rng::with_seed(3), Vec::new());
        for round in 0..3 {
            for _ in 0..100 {
                meddle(&mut stage, &graph, &mut rng);
                seen.push(everything(&mut stage));
                stage.step().unwrap();
            }
            let last = seen.len() as u32 - 1;
            for tick in (0..30)
                .map(|_| rng.u32(..last))
                .chain([0, 60, 59, 60, 61, last])
                .collect::<Vec<_>>()
            {
                stage.seek(tick).unwrap();
                let (found, wanted) = (everything(&mut stage), &seen[tick as usize]);
                let same = [found.0 == wanted.0, found.1 == wanted.1, found.2 == wanted.2];
                assert_eq!(same, [true; 3], "{count} instances, tick {tick}");
            }
            // A command in the past drops all that came after.
            let tick = last - [39, 17, 0][round];
            stage.seek(tick).unwrap();
            stage.command(Command::Release("nothing".into())).unwrap();
            assert_eq!(stage.recorded(), 0..=tick);
            seen.truncate(tick as usize);
        }
    }
}

#[test]
fn a_search_finds_the_stays_that_stepping_through_would() {
    let graph = throng_cli::demo::archive().unwrap().graph("demo").unwrap();
    let (mut stage, jump, mut jumping) =
        (stage(&graph, 40), graph.state("jump").unwrap(), Vec::new());
    for tick in 0..=500 {
        let moment = stage.shown();
        jumping.extend(
            moment
                .instances
                .iter()
                .filter(|it| moment.crowd.state(**it).unwrap() == jump)
                .map(|it| (it.slot(), tick)),
        );
        stage.step().unwrap();
    }
    jumping.sort_unstable();
    let found = stage.search(&"in jump".parse().unwrap()).unwrap();
    let mut ticks =
        Vec::from_iter(found.iter().flat_map(|it| {
            it.ticks.clone().filter(|tick| *tick <= 500).map(|tick| (it.slot, tick))
        }));
    ticks.sort_unstable();
    assert!(ticks == jumping && found.len() > 20);

    let longer = stage.search(&"in jump for over 0.5 s".parse().unwrap()).unwrap();
    assert_eq!(longer, Vec::from_iter(found.iter().filter(|it| it.ticks.len() > 30).cloned()));
}

#[test]
fn the_oldest_ticks_are_dropped_after_ten_minutes() {
    let graph = throng_cli::demo::archive().unwrap().graph("demo").unwrap();
    let mut stage = stage(&graph, 1);
    stage.command(Command::Set("speed".into(), Setting::Float(2.0))).unwrap();
    (0..36_060).for_each(|_| stage.step().unwrap());
    assert_eq!(stage.recorded(), 63..=36_060);
    stage.seek(0).unwrap();
    assert_eq!(stage.shown().tick, 63);
    assert_eq!(stage.search(&"move".parse().unwrap()).unwrap()[0].ticks, 63..36_061);
}
