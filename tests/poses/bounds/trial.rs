//! Posing at random, and skinning vertices by the result.

use std::fmt::Debug;

use fastrand::Rng;
use glam::{DVec3, Vec3};
use serde_json::{Value, json};
use throng::{Archive, Bounds, ClipId, Crowd, Graph, Layer, Palette, ParameterKind, Time};
use throng_bake::model::Model;
use throng_cli::random_input::RandomInput;

use crate::harness::{matrices, morph_weights};

const INSTANCES: usize = 32;

pub struct Mesh {
    pub palette: Palette,
    pub vertices: Vec<Vertex>,
}

pub struct Vertex {
    pub position: DVec3,
    /// Places in the palette.
    pub weights: Vec<(usize, f64)>,
    /// Morph channels.
    pub morphs: Vec<(usize, DVec3)>,
}

/// Every place that a vertex has been.
#[derive(Default)]
pub struct Seen(Vec<Vec3>);

impl Seen {
    #[track_caller]
    pub fn assert_inside(&self, bounds: &Bounds, case: impl Debug) {
        assert!(!self.0.is_empty() && bounds.radius.is_finite(), "{case:?}");
        let outside = self.0.iter().find(|&&point| !bounds.contains(point));
        assert_eq!(outside, None, "{case:?}: {bounds:?}");
    }

    /// How many times larger the bounds are: in the box's volume, and in the sphere's radius.
    pub fn looseness(&self, bounds: &Bounds) -> [f32; 2] {
        let points = || self.0.iter().copied();
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| points().reduce(pick).unwrap());
        let radius = points().map(|point| point.distance(min.midpoint(max))).fold(0.0, f32::max);
        [((bounds.max - bounds.min) / (max - min)).element_product(), bounds.radius / radius]
    }

    fn skin(&mut self, crowd: &mut Crowd, meshes: &[Mesh]) {
        let morphs = morph_weights(crowd);
        for Mesh { palette, vertices } in meshes {
            for (matrices, morphs) in matrices(crowd, palette).iter().zip(&morphs) {
                self.0.extend(vertices.iter().map(|vertex| {
                    let offsets = vertex.morphs.iter().map(|&(at, offset)| offset * morphs[at]);
                    let position = vertex.position + offsets.sum::<DVec3>();
                    let pull = |&(at, weight): &(usize, f64)| {
                        matrices[at].transform_point3(position) * weight
                    };
                    vertex.weights.iter().map(pull).sum::<DVec3>().as_vec3()
                }));
            }
        }
    }
}

/// So many blends of the clips and the rest pose.
pub fn layers(
    archive: &Archive,
    clips: &[ClipId],
    meshes: &[Mesh],
    rng: &mut Rng,
    blends: usize,
) -> Seen {
    let mut crowd = Crowd::with_layers(archive, 3);
    for instance in crowd.spawn_many(blends) {
        let mut left = 1.0;
        let layers = Vec::from_iter((0..3).filter_map(|_| {
            let clip = archive.clip_info(*rng.choice(clips)?).unwrap();
            let weight = left * extreme(rng);
            left -= weight;
            let time = Time::from_units(rng.i64(0..=clip.length.units()));
            Some(Layer::new(clip.id).at(time).with_weight(weight))
        }));
        crowd.set_layers(instance, &layers).unwrap();
    }
    let mut seen = Seen::default();
    seen.skin(&mut crowd, meshes);
    seen
}

/// So many steps of a small crowd, with every parameter and montage used at random.
pub fn graph(graph: &Graph, meshes: &[Mesh], rng: &mut Rng, steps: usize) -> Seen {
    let (mut crowd, mut seen) = (Crowd::new(graph), Seen::default());
    let instances = crowd.spawn_many(INSTANCES);
    for _ in 0..steps {
        for &instance in &instances {
            crowd.set_phase(instance, rng.f32().into()).unwrap();
            for parameter in graph.parameters() {
                let (name, (low, high)) = (parameter.name, parameter.range[0].clone().into_inner());
                match parameter.kind {
                    ParameterKind::Float => {
                        let value = low + (high - low) * extreme(rng);
                        crowd.set(instance, graph.parameter(name).unwrap(), value)
                    }
                    ParameterKind::Request | ParameterKind::Choice => {
                        crowd.set(instance, graph.parameter(name).unwrap(), rng.i32(0..=1))
                    }
                    _ => crowd.set(instance, graph.parameter(name).unwrap(), rng.u8(..4) == 0),
                }
                .unwrap();
            }
            if let Some((_, montage)) = graph.montages().nth(rng.usize(..6)) {
                crowd.play_montage(instance, montage).unwrap();
            }
        }
        crowd.advance(rng.f64() * 0.3).unwrap();
        crowd.flush_events(|_, _| {});
        seen.skin(&mut crowd, meshes);
    }
    seen
}

/// Half a minute of a crowd that is driven as `throng run` drives it.
pub fn played(graph: &Graph, meshes: &[Mesh]) -> Seen {
    let (mut crowd, mut seen) = (Crowd::new(graph), Seen::default());
    crowd.spawn_many(4 * INSTANCES);
    let mut input = RandomInput::new(graph, &mut crowd, 0).unwrap();
    for tick in 0..1800 {
        input.drive(&mut crowd).unwrap();
        crowd.advance_with(Time::TICK, |_, _| {}).unwrap();
        if tick % 20 == 0 {
            seen.skin(&mut crowd, meshes);
        }
    }
    seen
}

/// Every kind of mix, filtered and not, over clips and joints picked at random.
pub fn layered_graph(model: &Model, rng: &mut Rng) -> Value {
    let filter = |rng: &mut Rng| json!({"subtrees": {&rng.choice(&model.joints).unwrap().name: extreme(rng).max(0.5)}});
    let clip = |rng: &mut Rng| rng.choice(&model.clips).unwrap().name.clone();
    let mut root = json!(clip(rng));
    for _ in 0..3 {
        let pair = json!({"type": "blend2", "base": clip(rng), "input": clip(rng)});
        root = match ["blend2", "add2", "sub2", "blend3", "add3", "one_shot"][rng.usize(..6)] {
            "one_shot" => json!({
                "type": "one_shot", "base": root, "shot": pair, "additive": rng.bool(), "fade_in": 0.1,
            }),
            kind if kind.ends_with('2') => json!({"type": kind, "base": root, "input": pair}),
            kind => json!({"type": kind, "negative": clip(rng), "base": root, "positive": pair}),
        };
        if rng.bool() {
            root["filter"] = filter(rng);
        }
    }
    let montages = ["over", "added"].map(
        |id| json!({"id": id, "clip": clip(rng), "additive": id == "added", "filter": "part"}),
    );
    json!({"id": "layered", "filters": {"part": filter(rng)}, "montages": montages, "root": root})
}

/// From 0 to 1, and often one of those.
fn extreme(rng: &mut Rng) -> f32 {
    (rng.f32() * 2.0 - 0.3).clamp(0.0, 1.0)
}
