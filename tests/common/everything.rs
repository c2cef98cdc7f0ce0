//! A graph with every kind of node, masks, montages and inertia, and a way to keep it all busy.

use glam::Vec2;
use throng::{Crowd, Graph, Instance, Montage, Parameter, ParameterKind, RootAxes, StateId, Time};
use throng_bake::model::{Marker, Model};
use throng_bake::{Baker, GraphSource};

/// An archive whose only graph it is.
pub fn bytes() -> Vec<u8> {
    let graph = GraphSource::parse(include_str!("everything.json")).unwrap();
    Baker::new(&model()).graph(graph).root_motion("joint0", RootAxes::ALL).bake().unwrap().bytes
}

/// The cast's, with the markers and the reference pose that the graph needs.
pub fn model() -> Model {
    let mut model = crate::cast::model();
    for clip in &mut model.clips {
        let feet: &[_] = match clip.name.as_str() {
            "walk" => &[(0, "left"), (500, "right")],
            "run" => &[(50, "right"), (200, "left"), (400, "right"), (550, "left")],
            _ => &[],
        };
        let marker = |&(millis, foot): &(i64, &str)| Marker::new(Time::from_millis(millis), foot);
        clip.markers = feet.iter().map(marker).collect();
        clip.links.reference = (clip.name == "jump").then(|| ("idle".into(), Time::ZERO));
    }
    model
}

/// All that can be done to the instances of a graph, looked up beforehand.
#[derive(Default)]
pub struct Controls {
    floats: Vec<Parameter<f32>>,
    vectors: Vec<Parameter<Vec2>>,
    flags: Vec<Parameter<bool>>,
    requests: Vec<(Parameter<i32>, usize)>,
    states: Vec<StateId>,
    montages: Vec<Montage>,
}

impl Controls {
    /// Leaves out whatever cannot be found, as in a damaged archive.
    pub fn of(graph: &Graph) -> Self {
        let mut controls = Self::default();
        for info in graph.parameters() {
            match info.kind {
                ParameterKind::Vec2 => controls.vectors.extend(graph.parameter(info.name).ok()),
                ParameterKind::Request | ParameterKind::Choice => {
                    controls
                        .requests
                        .extend(graph.parameter(info.name).ok().zip(Some(info.choices.len())));
                }
                _ => {
                    controls.floats.extend(graph.parameter(info.name).ok());
                    controls.flags.extend(graph.parameter(info.name).ok());
                }
            }
        }
        let is_routed = |state: &StateId| graph.state_info(*state).is_ok_and(|info| info.routed);
        controls.states.extend(graph.states().flat_map(|path| graph.state(path)).filter(is_routed));
        controls.montages.extend(graph.montages().map(|(_, montage)| montage));
        controls
    }

    /// Does a few random things to an instance, giving its floats some of these `numbers`.
    /// Returns how many were refused.
    pub fn stir(&self, crowd: &mut Crowd, instance: Instance, seed: u64, numbers: &[f32]) -> usize {
        let mut rng = fastrand::Rng::with_seed(seed);
        let [x, y] = [(); 2].map(|()| numbers[rng.usize(..numbers.len())]);
        let (choice, dice) = (rng.usize(..1000), rng.u8(..24));
        let outcomes = [
            rng.choice(&self.floats).map(|&float| crowd.set(instance, float, x)),
            rng.choice(&self.vectors).map(|&vector| crowd.set(instance, vector, Vec2::new(x, y))),
            rng.choice(&self.flags).map(|&flag| crowd.set(instance, flag, choice % 3 != 0)),
            rng.choice(&self.requests).filter(|_| dice < 4).map(|&(request, choices)| {
                crowd.set(instance, request, (choice % (choices + 1)) as i32)
            }),
            rng.choice(&self.states)
                .filter(|_| dice == 4)
                .map(|&to| crowd.travel_or_teleport(instance, to)),
            rng.choice(&self.montages)
                .filter(|_| dice > 20)
                .map(|&montage| crowd.play_montage(instance, montage)),
            (dice == 5).then(|| crowd.stop_montage(instance, None)),
        ];
        outcomes.iter().flatten().filter(|outcome| outcome.is_err()).count()
    }
}
