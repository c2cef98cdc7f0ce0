//! What a manifest says of the finished model: its joints and their subsets, its filters, its
//! proportions, its root motion and its tolerances.

use throng_formats::source::manifest::{Joints, Manifest, RootMotion, Tolerance};

use crate::axes::Axes;
use crate::error_metric::check_tolerance;
use crate::model::{Model, Tolerances};
use crate::pattern::{self, branches};
use crate::variety::proportions;
use crate::{Diagnostic, Error, Imported, RootAxes, edit, graph, subsets};

pub(super) fn apply(manifest: &Manifest, imported: &mut Imported) -> Result<(), Error> {
    let model = &mut imported.model;
    remove_joints(&manifest.joints, model)?;
    // Only checked here, where a mistake can be given its line.
    subsets::resolve(&manifest.subsets, model)?;
    imported.subsets.clone_from(&manifest.subsets);
    if !manifest.proportions.is_empty() {
        model.check()?;
        proportions::resolve(
            &manifest.proportions,
            model,
            &Axes::of_model(model, &model.rest_pose()),
            None,
        )?;
    }
    imported.proportions.clone_from(&manifest.proportions);
    imported.filters = graph::read_filters(&manifest.filters, model)?;
    let rules = manifest.tolerances.iter().enumerate();
    Error::check_all(
        rules.map(|(index, rule)| tolerate(rule, &format!("tolerances[{index}]"), model)),
    )?;
    manifest.tolerance.map(check_tolerance).transpose()?;
    imported.tolerance = manifest.tolerance;
    if let Some(root) = &manifest.root_motion {
        imported.root_motion = Some(root_motion(root, model)?);
    }
    Ok(())
}

fn remove_joints(joints: &Joints, model: &mut Model) -> Result<(), Error> {
    let kept = pattern::joints(&joints.keep, "joints.keep", model)?;
    let removed = branches(&joints.remove, "joints.remove", model)?;
    let wanted = kept.into_iter().zip(removed).map(|(kept, removed)| kept || !removed);
    edit::prune(model, wanted.collect())
        .map_err(|cause| Diagnostic::new("joints.remove", cause).into())
}

fn tolerate(rule: &Tolerance, place: &str, model: &mut Model) -> Result<(), Error> {
    let metres = rule.tolerance;
    check_tolerance(metres)
        .map_err(|problem| Diagnostic::new(format!("{place}.tolerance"), problem.cause))?;
    let all = ["*".to_owned()];
    let patterns = rule.clips.as_deref().unwrap_or(&all);
    let clips = pattern::clips(patterns, &format!("{place}.clips"), &model.clips)?;
    let joints =
        rule.joints.as_ref().map(|joints| branches(joints, &format!("{place}.joints"), model));
    let joints = joints.transpose()?;

    for (clip, _) in model.clips.iter_mut().zip(clips).filter(|&(_, selected)| selected) {
        match &joints {
            Some(joints) => {
                let selected = (0..joints.len()).filter(|&joint| joints[joint]);
                clip.tolerances.joints.extend(selected.map(|joint| (joint, metres)));
            }
            None => clip.tolerances = Tolerances { clip: Some(metres), ..Tolerances::default() },
        }
    }
    Ok(())
}

fn root_motion(root: &RootMotion, model: &Model) -> Result<(String, RootAxes), Diagnostic> {
    model.find_joint(&root.joint).map_err(|cause| Diagnostic::new("root_motion.joint", cause))?;
    let axes = root.axes.as_deref().map(RootAxes::from);
    Ok((root.joint.clone(), axes.unwrap_or_else(|| model.default_root_axes(&root.joint))))
}
