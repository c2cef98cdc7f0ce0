//! The table in which a VRM avatar or a VRM animation says which node is which human bone.

use serde_json::Value;

use super::schema::Document;
use crate::import::Humanoid;
use crate::import::tree::FromNodes;
use crate::model::Joint;

/// Joint names, by their bone's name in VRM 1.0. The table is only advice, so whatever in it is
/// malformed or is no joint is left out.
pub(super) fn read(document: &Document, joints: &FromNodes<Joint>) -> Humanoid {
    let table = |extension| &document.extensions[extension]["humanoid"]["humanBones"];
    let old = table("VRM").as_array().into_iter().flatten();
    let old = old.filter_map(|entry| Some((current_name(entry["bone"].as_str()?), entry)));
    let current =
        ["VRMC_vrm", "VRMC_vrm_animation"].into_iter().flat_map(|it| table(it).as_object());
    let current = current.flatten().map(|(bone, entry)| (bone.clone(), entry));

    let joint_name = |entry: &Value| {
        let node = usize::try_from(entry["node"].as_u64()?).ok()?;
        Some(joints.items[(*joints.of_node.get(node)?)?].name.clone())
    };
    old.chain(current).filter_map(|(bone, entry)| Some((bone, joint_name(entry)?))).collect()
}

/// A bone's name in VRM 1.0. VRM 0 named the bones of a thumb as if it were a finger.
fn current_name(bone: &str) -> String {
    bone.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
}
