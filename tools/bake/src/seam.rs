//! Finding the jump that a clip makes when it loops.

use crate::error_metric::ErrorMetric;
use crate::model::{Clip, Side};
use crate::{Diagnostic, LoopMode, Time};

/// The smallest jump of the skin that shows, in metres, on a rig of ordinary size.
const VISIBLE_JUMP: f64 = 0.005;
/// The smallest jump of a morph weight that shows.
const VISIBLE_WEIGHT: f64 = 0.05;
/// The jump allowed to a clip that loops only by its name, since bought libraries' loops are loose.
const NAMED_LOOP_JUMP: f64 = 0.1;

/// A warning, if a clip loops and, root motion apart, ends visibly far from where it starts.
pub(crate) fn visible_seam(metric: &ErrorMetric<'_>, clip: &Clip) -> Option<Diagnostic> {
    let jump = (clip.loop_mode == LoopMode::Linear).then(|| largest_jump(metric, clip))??;
    Some(Diagnostic::in_clip(clip, format!("its loop has a visible seam: {jump}")))
}

fn largest_jump(metric: &ErrorMetric<'_>, clip: &Clip) -> Option<String> {
    let (model, metric) = (metric.model, &metric.for_clip(clip));
    let [start, end] =
        [Time::ZERO, clip.length].map(|time| metric.moment(clip, time, Side::After).pose);

    let placed = metric.gauges(&start).into_iter().zip(model.model_space(&end.joints));
    let jumps = placed.map(|(gauge, at_end)| gauge.error(&at_end)).zip(&model.joints);
    let allowed = if clip.provenance.loop_is_guessed { NAMED_LOOP_JUMP } else { VISIBLE_JUMP };
    if let Some((jump, joint)) = largest(jumps).filter(|jump| jump.0 > allowed * metric.growth) {
        return Some(format!(
            "{:?} jumps {jump:.3} units. Trim it to a whole cycle, and take any travel as root motion",
            joint.name
        ));
    }

    let sets = model.morph_sets.iter().flat_map(|set| set.rest.iter().map(|_| &set.name));
    let jumps = start.morph_weights.iter().zip(&end.morph_weights).map(|(a, b)| (a - b).abs());
    let (jump, set) = largest(jumps.zip(sets)).filter(|jump| jump.0 > VISIBLE_WEIGHT)?;
    Some(format!("a morph weight of {set:?} jumps by {jump:.2}"))
}

fn largest<T>(jumps: impl Iterator<Item = (f64, T)>) -> Option<(f64, T)> {
    jumps.max_by(|a, b| a.0.total_cmp(&b.0))
}
