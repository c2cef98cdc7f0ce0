//! Filters, which in Godot list the paths of tracks exactly as they are written.

use std::collections::{BTreeMap, BTreeSet};

use throng_formats::path::{self, PropertyPath};

use super::Converter;
use crate::Diagnostic;
use crate::graph::{Filter, FilterRef, Weights};
use crate::import::godot::clips::{SHAPES, TRANSFORM_PROPERTIES, Track};
use crate::import::godot::missing::list;
use crate::import::godot::model_names::is_imported_as;
use crate::import::godot::scene::node_name;
use crate::import::godot::text::{Object, Value};
use crate::model::{Clip, Joint, Model};

/// What a filter's paths stand for.
#[derive(Default)]
struct Listed {
    joints: BTreeSet<usize>,
    /// The targets of each morph set.
    morphs: BTreeMap<usize, BTreeSet<usize>>,
    tracks: BTreeSet<String>,
}

impl Converter<'_, '_> {
    pub(super) fn filter(&mut self, node: &Object) -> Result<Option<FilterRef>, Diagnostic> {
        if !node.flag_or("filter_enabled", false)? {
            return Ok(None);
        }
        let (mut listed, mut idle) = (Listed::default(), BTreeSet::new());
        for path in node.get("filters").map_or(Ok(Vec::new()), Value::items)? {
            if !self.list(path.text()?, &mut listed) {
                idle.insert(path.text()?.to_owned());
            }
        }
        if !idle.is_empty() && self.import.missing.is_empty() {
            let cause = format!("its filter lists what nothing animates: {}", list(&idle));
            self.import.warn(node.origin.fault(cause));
        }

        let Listed { joints, morphs, mut tracks } = listed;
        for (set, targets) in morphs {
            let set = &self.import.model.morph_sets[set];
            tracks.insert(set.name.clone());
            if targets.len() < set.rest.len() {
                let cause =
                    format!("its filter lists some shapes of {:?}, and so takes in all", set.name);
                self.import.warn(node.origin.fault(cause));
            }
        }
        let joints = joints.into_iter().map(|joint| self.import.model.joints[joint].name.clone());
        let mut filter = Filter::default().without_events();
        filter.joints = Weights::Full(joints.collect());
        filter.tracks = Weights::Full(Vec::from_iter(tracks));
        Ok(Some(FilterRef::Inline(filter)))
    }

    /// Adds whatever has this path, and says whether anything does.
    fn list(&self, path: &str, listed: &mut Listed) -> bool {
        let (import, (node, property)) = (&*self.import, Track::split(path));
        let (model, target) =
            (&*import.model, path::node(&import.target(self.root(), node, property)));
        let node = import.scene.resolve(self.root(), node);

        // A node's own path is that of its transform tracks, its calls and its sounds.
        let properties = if property.is_empty() { &TRANSFORM_PROPERTIES[..] } else { &[property] };
        let paths = properties.iter().map(|property| format!("{target}:{property}"));
        let mut tracks = Vec::from_iter(paths.filter(|path| has_value_track(model, path)));
        if property.is_empty() && model.clips.iter().flat_map(Clip::targets).any(|it| it == target)
        {
            tracks.push(target);
        }
        // The nodes that a model animates are joints.
        let is_models_node = property.is_empty() && import.scene.opaque_source(&node).is_some();
        let is_node =
            |joint: &Joint| is_models_node && is_imported_as(&joint.name, node_name(&node));
        let of_node = if TRANSFORM_PROPERTIES.contains(&property) || property == "rotation" {
            import.joint(&node, "")
        } else {
            model.joints.iter().position(is_node)
        };
        let joint = import.joint(&node, property).or(of_node);
        let joint = joint.filter(|_| property.is_empty() || tracks.is_empty());
        let morph = import.morph(&node, property.strip_prefix(SHAPES).unwrap_or(property));

        let found = !tracks.is_empty() || joint.is_some() || morph.is_some();
        listed.tracks.extend(tracks);
        listed.joints.extend(joint);
        if let Some((set, target)) = morph {
            listed.morphs.entry(set).or_default().insert(target);
        }
        found
    }
}

fn has_value_track(model: &Model, path: &str) -> bool {
    let wanted = PropertyPath::parse(path);
    let mut tracks = model.clips.iter().flat_map(|clip| clip.active_values());
    tracks.any(|track| PropertyPath::parse(&track.path) == wanted)
}
