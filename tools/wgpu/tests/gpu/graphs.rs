//! The seeded random graphs, with montages, mirroring and proportions.

use fastrand::Rng;
use throng::{Crowd, Graph, Layer, Montage, Palette, Time};
use throng_bake::GraphSource;
use throng_cli::random_input::{self, RandomInput};

use crate::harness::{Comparison, open};
use crate::{generator, rig};

/// Drives a crowd at random, and compares it after each step.
pub fn compare(
    graph: &Graph,
    comparison: &mut Comparison,
    instances: usize,
    steps: usize,
    seed: u64,
) {
    let (mut crowd, mut rng) = (Crowd::new(graph), Rng::with_seed(seed));
    let all = crowd.spawn_many(instances);
    let mut input = RandomInput::new(graph, &mut crowd, seed).unwrap();
    if seed.is_multiple_of(2) {
        random_input::vary(&mut crowd, seed).unwrap();
    }
    let clips = Vec::from_iter(graph.archive().clips().map(|clip| clip.id));
    let montages = Vec::from_iter(
        graph.montages().map(|it| it.1).chain([Montage::new(*rng.choice(&clips).unwrap())]),
    );
    for step in 0..steps {
        for _ in 0..6 {
            input.drive(&mut crowd).unwrap();
            crowd
                .advance_with(Time::from_units(rng.i64(0..2 * Time::TICK.units())), |_, _| {})
                .unwrap();
        }
        comparison.check(&mut crowd, &format!("{}, step {step}", graph.id()));
        for &instance in all.iter().filter(|it| (it.slot() + step).is_multiple_of(11)) {
            crowd.play_montage(instance, *rng.choice(&montages).unwrap()).unwrap();
        }
    }
}

#[test]
fn random_graphs_pose_as_on_the_cpu() {
    let (model, mut worst) = (rig::model(), 0.0_f32);
    // Inertialization stays on the CPU.
    let seeds = Vec::from_iter((0..200).filter(|&seed| !generator::is_inertial(seed)));
    for seeds in seeds.chunks(60) {
        let source = |&seed: &u64| {
            let mut document = generator::document(seed);
            document["montages"] = serde_json::json!([
                {"id": "over", "clip": "c1", "filter": "named"},
                {"id": "added", "clip": "c3", "filter": "named", "additive": true},
            ]);
            GraphSource::parse(&document.to_string()).unwrap()
        };
        let archive = open(
            seeds.iter().map(source).fold(rig::baker(&model), |baker, graph| baker.graph(graph)),
        );
        assert!(archive.can_mirror());
        let mut comparison = Comparison::new(Palette::model_space(&archive));
        for &seed in seeds {
            compare(&archive.graph(&format!("graph{seed}")).unwrap(), &mut comparison, 8, 5, seed);
        }
        worst = worst.max(comparison.worst);
    }
    println!("at most {:.4} mm apart", worst * 1e3);
}

#[test]
fn layers_of_any_weight_pose_as_on_the_cpu_up_to_their_very_ends() {
    let (archive, mut rng) = (open(rig::baker(&rig::model())), Rng::with_seed(0));
    let (clips, mut crowd) = (Vec::from_iter(archive.clips()), Crowd::with_layers(&archive, 5));
    for instance in crowd.spawn_many(500) {
        let layers = Vec::from_iter((0..rng.usize(..=5)).map(|_| {
            let clip = rng.choice(&clips).unwrap();
            // Stepped keys jump at the quarters.
            let time = clip.length.units() * rng.i64(0..=8) / 8 - rng.i64(0..2);
            let layer = Layer::new(clip.id)
                .at(Time::from_units(time.max(0)))
                .with_loop_mode(throng::LoopMode::None);
            if rng.u8(..4) == 0 {
                layer.with_weight(rng.f32() * 1.5).additive()
            } else {
                layer.with_weight(rng.f32() * 0.7)
            }
        }));
        crowd.set_layers(instance, &layers).unwrap();
    }
    for palette in [Palette::model_space(&archive), Palette::local_space(&archive)] {
        Comparison::new(palette).check(&mut crowd, "layers");
    }
}
