//! A clip or a cycle, of which each clip set has its own version.

use serde_json::Value;

use super::{Context, Heading, Node, Place, Played, Timing, Tree};

#[derive(Clone)]
pub struct Versions {
    /// The graph's own, and then each set's. Sets that play the same clips use the first such.
    versions: Vec<Tree>,
    of_set: Vec<usize>,
    playing: Option<usize>,
}

impl Versions {
    /// Reads a `node` once for each of a document's `sets`, with the set's clips in place.
    pub fn read(sets: &Value, node: &Value, mut read: impl FnMut(&Value) -> Tree) -> Tree {
        let others = sets.as_object().into_iter().flatten().map(|(_, set)| replaced(node, set));
        let sources = Vec::from_iter([node.clone()].into_iter().chain(others));
        let of_set = Vec::from_iter(
            sources.iter().map(|own| sources.iter().position(|it| it == own).unwrap()),
        );
        if of_set.iter().all(|&version| version == 0) {
            return read(node);
        }
        Box::new(Self { versions: sources.iter().map(read).collect(), of_set, playing: None })
    }

    fn chosen(&self, context: &Context) -> usize {
        self.of_set[context.parameters["clip_set"] as usize]
    }
}

fn replaced(value: &Value, set: &Value) -> Value {
    match value {
        Value::String(name) => set.get(name).unwrap_or(value).clone(),
        Value::Array(items) => items.iter().map(|item| replaced(item, set)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name, replaced(field, set))).collect()
        }
        _ => value.clone(),
    }
}

impl Node for Versions {
    fn step(&mut self, context: &mut Context, dt: i64) -> Vec<Played> {
        let new = self.playing.filter(|_| context.is_held).unwrap_or(self.chosen(context));
        if let Some(old) = self.playing.filter(|&old| old != new) {
            context.reach("a clip set changes in mid-stride", true);
            context.is_rounded = true;
            let phase = self.versions[old].timing(context, context.heading(false)).phase;
            self.versions[new].restart();
            self.versions[new].put(context, Place::Phase(phase));
        }
        self.playing = Some(new).filter(|_| !context.is_held).or(self.playing);
        self.versions[new].step(context, dt)
    }

    fn timing(&self, context: &Context, heading: Heading) -> Timing {
        self.versions[self.playing.unwrap_or(self.chosen(context))].timing(context, heading)
    }

    fn has_reached(&self, context: &Context, phase: f64) -> bool {
        self.versions[self.playing.unwrap_or(self.chosen(context))].has_reached(context, phase)
    }

    fn inputs(&mut self) -> Vec<&mut Tree> {
        self.versions.iter_mut().collect()
    }

    fn calls(&mut self) -> Vec<String> {
        super::common_calls(self.inputs())
    }

    fn restart(&mut self) {
        self.playing = None;
        self.versions.iter_mut().for_each(|version| version.restart());
    }

    fn put(&mut self, context: &Context, place: Place) {
        let version = self.playing.unwrap_or(self.chosen(context));
        self.playing = Some(version);
        self.versions[version].put(context, place);
    }
}
