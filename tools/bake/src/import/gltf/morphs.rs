//! A morph set for each node whose mesh has targets.

use throng_formats::limits::MAX_MORPH_TARGETS;

use super::nodes;
use super::schema::{Document, Mesh};
use crate::Diagnostic;
use crate::import::tree::FromNodes;
use crate::model::MorphSet;

pub(super) fn read(
    document: &Document,
    names: &[String],
    warnings: &mut Vec<Diagnostic>,
) -> Result<FromNodes<MorphSet>, Diagnostic> {
    let meshes: Vec<_> = document.meshes.iter().map(|mesh| (mesh, target_count(mesh))).collect();
    let mut sets = FromNodes::new(document.nodes.len());
    let mut total = 0;
    for (index, node) in document.nodes.iter().enumerate() {
        let Some(mesh) = node.mesh else { continue };
        let place = format_args!("nodes[{index}]");
        let &(mesh, targets) = mesh.look_up(&meshes, "mesh", format_args!("{place}.mesh"))?;
        if targets == 0 {
            continue;
        }
        total += targets;
        if total > MAX_MORPH_TARGETS {
            let cause =
                format!("brings the morph targets to {total}; the limit is {MAX_MORPH_TARGETS}");
            return Err(Diagnostic::new(place, cause));
        }

        let mut rest = vec![0.0; targets];
        if let Some(weights) = node.weights.as_ref().or(mesh.weights.as_ref()) {
            if weights.len() != targets {
                let cause = format!("has {} weights for {targets} morph targets", weights.len());
                warnings.push(Diagnostic::new(place, cause));
            }
            rest.iter_mut().zip(weights).for_each(|(rest, weight)| *rest = *weight);
        }
        if !rest.iter().all(|&weight| (weight as f32).is_finite()) {
            return Err(Diagnostic::new(place, "a morph weight overflows a 32-bit float"));
        }
        let given = mesh.extras["targetNames"].as_array().into_iter().flatten().take(targets);
        let target_names = given.map_while(|name| name.as_str().map(str::to_owned)).collect();
        sets.push(index, MorphSet::new(&names[index], rest).with_target_names(target_names));
    }
    let morphed = (0..names.len()).filter(|&node| sets.of_node[node].is_some());
    for (node, name) in nodes::shared_names(document, names, morphed, |_| 0) {
        sets.items[sets.of_node[node].expect("it has a set")].alias = Some(name.into());
    }
    Ok(sets)
}

/// A mesh's number of morph targets. Every primitive should have them all, but exporters leave them
/// off the ones that never move.
fn target_count(mesh: &Mesh) -> usize {
    mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
}
