//! What the watched instance is playing, laid over the nodes of the outline.

use std::collections::HashSet;

use throng::ShownClip;

use crate::graph::Outline;
use crate::stage::Stage;

#[derive(Default)]
pub struct Readout {
    /// Each node's share of the pose, and how far through its heaviest clip it is.
    nodes: Vec<Playing>,
    /// The paths of the states that the machines are in, and of the groups around those.
    current: HashSet<String>,
    /// The names and weights of the clips that each node plays itself.
    clips: Vec<(usize, String, f32)>,
}

#[derive(Clone, Copy, Default)]
pub struct Playing {
    pub weight: f32,
    pub progress: f32,
    heaviest: f32,
}

impl Readout {
    pub fn new(stage: &Stage, outline: &Outline) -> Self {
        let (moment, instance) = (stage.shown(), stage.watched());
        let (crowd, graph) = (&moment.crowd, &moment.graph);
        let mut readout =
            Self { nodes: vec![Playing::default(); outline.nodes.len()], ..Self::default() };
        for (_, machine) in graph.machines() {
            let Ok(state) = crowd.state_in(instance, machine).and_then(|it| graph.state_info(it))
            else {
                continue;
            };
            let groups = state
                .name
                .match_indices('/')
                .map(|(end, _)| &state.path[..state.path.len() - state.name.len() + end]);
            readout.current.extend(groups.chain([state.path]).map(String::from));
        }
        for ShownClip { clip, time, weight, node, .. } in
            crowd.shown_clips(instance).unwrap_or_default()
        {
            let node = node.and_then(|node| outline.with_path(graph.node_path(node).ok()?));
            let Some((node, clip)) = node.zip(graph.archive().clip_info(clip).ok()) else {
                continue;
            };
            readout.clips.push((node, clip.name.into(), weight.abs()));
            // A blend space that is in sync plays its points' clips itself.
            let point = outline.nodes[node]
                .children
                .iter()
                .find(|&&it| outline.nodes[it].clip.as_deref() == Some(clip.name));
            let progress = time.as_secs_f32() / clip.length.as_secs_f32().max(1e-6);
            let fed =
                std::iter::successors(Some(*point.unwrap_or(&node)), |&it| outline.nodes[it].feeds);
            for index in fed.take(outline.nodes.len()) {
                let playing = &mut readout.nodes[index];
                playing.weight = (playing.weight + weight.abs()).min(1.0);
                if weight.abs() > playing.heaviest {
                    (playing.heaviest, playing.progress) = (weight.abs(), progress);
                }
            }
        }
        readout
    }

    /// How a node is playing, if it is part of the pose.
    pub fn of(&self, node: usize) -> Option<Playing> {
        self.nodes.get(node).copied().filter(|playing| playing.weight > 1e-4)
    }

    /// The weight of a clip that a node plays itself.
    pub fn clip_weight(&self, node: usize, clip: &str) -> f32 {
        self.clips.iter().filter(|it| it.0 == node && it.1 == clip).map(|it| it.2).sum()
    }

    /// Whether a state is the one that its machine is in, or is fading into.
    pub fn is_current(&self, path: &str) -> bool {
        self.current.contains(path)
    }
}
