//! Choosing the nodes that matter to the rig.

use std::collections::HashSet;

use throng_formats::limits::MAX_JOINTS;
use ufbx::{InheritMode, Node, Scene};

use super::timeline::curves;
use super::{index_of, name_of};
use crate::{Diagnostic, pattern};

/// The properties that make up a node's local transform.
const TRANSFORM: [&str; 9] = [
    "Lcl Translation",
    "Lcl Rotation",
    "Lcl Scaling",
    "PreRotation",
    "PostRotation",
    "RotationOffset",
    "RotationPivot",
    "ScalingOffset",
    "ScalingPivot",
];

/// The joints and their ancestors, without the scene's own root. Parents come first.
pub(super) struct Selection<'a> {
    pub members: Vec<Member<'a>>,
    /// The members that are joints: those in skins, in their order, and then all of them.
    pub wanted: Vec<usize>,
    /// For each node of the scene, its index among the members.
    of_node: Vec<Option<usize>>,
}

pub(super) struct Member<'a> {
    pub node: &'a Node,
    pub parent: Option<usize>,
    pub is_joint: bool,
}

impl<'a> Selection<'a> {
    pub(super) fn new(
        scene: &'a Scene,
        kept: &[String],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let nodes = depth_first(scene);
        let in_skins: Vec<&Node> = (scene.skin_deformers.iter().flat_map(|skin| &skin.clusters))
            .filter_map(|cluster| cluster.bone_node.as_deref())
            .collect();
        let joints = joints(&nodes, &in_skins, kept, scene, warnings);
        if joints.len() > MAX_JOINTS {
            let cause = format!("{} nodes are joints; the limit is {MAX_JOINTS}", joints.len());
            return Err(Diagnostic::new("", cause));
        }

        let needed = at_or_above(&nodes, |node| joints.contains(&index_of(node)));
        let of_node = vec![None; scene.nodes.len()];
        let mut selection = Self { members: Vec::new(), wanted: Vec::new(), of_node };
        for node in nodes.into_iter().filter(|node| needed.contains(&index_of(node))) {
            let parent = node.parent.as_deref().and_then(|parent| selection.member_of(parent));
            let is_joint = joints.contains(&index_of(node));
            selection.of_node[index_of(node)] = Some(selection.members.len());
            selection.members.push(Member { node, parent, is_joint });
        }
        let in_skins = in_skins.iter().filter_map(|node| selection.member_of(node));
        let all = (0..selection.members.len()).filter(|&at| selection.members[at].is_joint);
        selection.wanted = in_skins.chain(all).collect();
        Ok(selection)
    }

    pub(super) fn member_of(&self, node: &Node) -> Option<usize> {
        self.of_node[index_of(node)]
    }
}

/// Whether an animated property is part of a node's local transform.
pub(super) fn moves_node(property: &ufbx::AnimProp) -> bool {
    property.element.type_ == ufbx::ElementType::Node && TRANSFORM.contains(&&*property.prop_name)
}

/// The bones, and the animated nodes that carry a bone or a rigid mesh or that hang from a bone.
/// Other animated nodes are a character's control rig, markers and cameras, unless there are no
/// bones and so no character. Nodes that fit a `kept` pattern are joints whatever they are.
fn joints(
    nodes: &[&Node],
    in_skins: &[&Node],
    kept: &[String],
    scene: &Scene,
    warnings: &mut Vec<Diagnostic>,
) -> HashSet<usize> {
    let marked = nodes.iter().filter(|node| node.bone.is_some());
    let bones: HashSet<usize> = marked.chain(in_skins).map(|node| index_of(node)).collect();
    let is_bone = |node: &Node| bones.contains(&index_of(node));
    let is_rigid = |node: &Node| node.mesh.as_ref().is_some_and(|it| it.skin_deformers.is_empty());
    let carriers = at_or_above(nodes, |node| is_bone(node) || is_rigid(node));
    let hanging = at_or_below(nodes, is_bone);
    let belongs = |node| bones.is_empty() || carriers.contains(&node) || hanging.contains(&node);

    let animated = keyed(scene, |_| true);
    let mut joints = bones.clone();
    joints.extend(animated.into_iter().filter(|&node| belongs(node)));
    let kept = nodes.iter().filter(|node| pattern::fits_any(kept, &node.element.name));
    joints.extend(kept.map(|node| index_of(node)));

    let moving = keyed(scene, |curve| curve.min_value != curve.max_value);
    let is_skipped = |node| moving.contains(&node) && !joints.contains(&node);
    let mut skipped = nodes.iter().filter(|node| is_skipped(index_of(node)));
    if let Some(first) = skipped.next() {
        let place = match (name_of(&first.element), skipped.count()) {
            (name, 0) => format!("node {name:?}"),
            (name, others) => format!("node {name:?} and {others} more"),
        };
        let cause = "the animation is skipped: it is outside the skeleton, and moves no rigid mesh";
        warnings.push(Diagnostic::new(place, cause));
    }

    // A still node that undoes its parent's scale moves whenever that scale does.
    let above = at_or_above(nodes, |node| joints.contains(&index_of(node)));
    let below = at_or_below(nodes, |node| joints.contains(&index_of(node)));
    let undoing = nodes.iter().filter(|node| node.inherit_mode != InheritMode::Normal);
    let between = |node: &usize| above.contains(node) && below.contains(node);
    joints.extend(undoing.map(|node| index_of(node)).filter(between));
    joints
}

/// The nodes whose transform has a curve that `counts`, in any take.
fn keyed(scene: &Scene, counts: fn(&ufbx::AnimCurve) -> bool) -> HashSet<usize> {
    let properties = scene.anim_layers.iter().flat_map(|layer| &layer.anim_props);
    let keyed = properties.filter(|property| moves_node(property) && curves(property).any(counts));
    keyed.map(|property| property.element.typed_id as usize).collect()
}

fn depth_first(scene: &Scene) -> Vec<&Node> {
    let mut nodes = Vec::new();
    let mut pending: Vec<&Node> = vec![&scene.root_node];
    while let Some(node) = pending.pop() {
        nodes.extend((!node.is_root).then_some(node));
        pending.extend(node.children.iter().rev().map(|child| &**child));
    }
    nodes
}

fn at_or_above(nodes: &[&Node], is_seed: impl Fn(&Node) -> bool) -> HashSet<usize> {
    let mut found = HashSet::new();
    for node in nodes.iter().rev() {
        if is_seed(node) || node.children.iter().any(|child| found.contains(&index_of(child))) {
            found.insert(index_of(node));
        }
    }
    found
}

fn at_or_below(nodes: &[&Node], is_seed: impl Fn(&Node) -> bool) -> HashSet<usize> {
    let mut found = HashSet::new();
    for node in nodes {
        if is_seed(node) || node.parent.iter().any(|parent| found.contains(&index_of(parent))) {
            found.insert(index_of(node));
        }
    }
    found
}
