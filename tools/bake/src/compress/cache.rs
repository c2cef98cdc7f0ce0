//! Keeping compressed clips from one bake for the next.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use glam::DQuat;

use super::QuantizedClip;
use crate::Diagnostic;
use crate::error_metric::ErrorMetric;
use crate::locomotion::Feet;
use crate::model::{Clip, Model};
use crate::root_motion::RootFacts;

/// The compressed clips of a bake. A later bake that is [given](crate::Baker::cache) them compresses
/// only the clips whose motion has changed, and makes the same archive as it would without.
#[derive(Default)]
pub struct ClipCache(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    rig: Option<Rig>,
    clips: HashMap<String, Arc<Entry>>,
}

struct Entry {
    source: Clip,
    quantized: Arc<QuantizedClip>,
}

/// All that a clip's compression depends on, beside the clip.
#[derive(PartialEq)]
struct Rig {
    /// The model, without its clips.
    model: Model,
    tolerance: f64,
    /// The stored axes of each joint, which any clip can change by stretching it.
    turns: Vec<DQuat>,
    root: Option<RootFacts>,
    feet: Option<Feet>,
}

impl ClipCache {
    /// Forgets the clips that are gone, or all of them if the rig or the settings have changed.
    pub(crate) fn begin(&self, metric: &ErrorMetric<'_>) {
        let Model { joints, skins, morph_sets, body, clips } = metric.model;
        let (joints, skins, morph_sets) = (joints.clone(), skins.clone(), morph_sets.clone());
        let rig = Some(Rig {
            model: Model { joints, skins, morph_sets, body: body.clone(), clips: Vec::new() },
            tolerance: metric.weight_tolerance,
            turns: metric.axes.iter().map(|axes| axes.turn).collect(),
            root: metric.root.as_ref().map(|root| root.facts()),
            feet: metric.feet.clone(),
        });
        let mut kept = self.lock();
        let mut earlier = std::mem::take(&mut kept.clips);
        if kept.rig == rig {
            kept.clips.extend(clips.iter().filter_map(|clip| earlier.remove_entry(&clip.name)));
        }
        kept.rig = rig;
    }

    /// Compresses a clip, unless it moves as it did before.
    pub(crate) fn quantize(
        &self,
        metric: &ErrorMetric<'_>,
        clip: &Clip,
    ) -> Result<Arc<QuantizedClip>, Diagnostic> {
        let earlier = self.lock().clips.get(&clip.name).cloned();
        if let Some(earlier) = earlier.filter(|it| moves_alike(&it.source, clip)) {
            return Ok(earlier.quantized.clone());
        }
        let quantized = Arc::new(super::quantize(metric, clip)?);
        let entry = Entry { source: clip.clone(), quantized: quantized.clone() };
        self.lock().clips.insert(clip.name.clone(), Arc::new(entry));
        Ok(quantized)
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, Kept> {
        self.0.lock().expect("nothing panics while it holds the lock")
    }
}

fn moves_alike(clip: &Clip, other: &Clip) -> bool {
    // Every field is named, so that a new one has to be judged.
    let Clip {
        length,
        trimmed,
        captured,
        retargeted,
        root_motion,
        ground_speed,
        loop_mode,
        tolerances,
        tracks,
        name: _,
        values: _,
        events: _,
        markers: _,
        links: _,
        timeline: _,
        provenance: _,
    } = clip;
    (length, trimmed, captured, loop_mode)
        == (&other.length, &other.trimmed, &other.captured, &other.loop_mode)
        && (retargeted, root_motion, ground_speed)
            == (&other.retargeted, &other.root_motion, &other.ground_speed)
        && (tolerances, tracks) == (&other.tolerances, &other.tracks)
}
