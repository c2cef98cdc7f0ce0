//! Recognising the parts of a humanoid, by their names and by where they hang.

use std::collections::BTreeMap;

use crate::left_right::{Half, SidedName};
use crate::model::Model;

/// A part of the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Root,
    Hips,
    Spine,
    Neck,
    Head,
    Jaw,
    Eye(Half),
    Clavicle(Half),
    UpperArm(Half),
    LowerArm(Half),
    Hand(Half),
    /// A finger, by side and number. The thumb is 0.
    Finger(Half, usize),
    UpperLeg(Half),
    LowerLeg(Half),
    Foot(Half),
    Toes(Half),
}

pub(super) const HALVES: [Half; 2] = [Half::Left, Half::Right];
pub(super) const MIDDLE_FINGER: usize = 2;

/// Words that tell one rig's joints from another's, and nothing about the body.
const TAGS: &[&str] = &[
    "b",
    "base",
    "bind",
    "bip",
    "biped",
    "c",
    "cc",
    "character",
    "def",
    "j",
    "jnt",
    "mixamorig",
    "valve",
];
const HIPS: &[&str] = &["hips", "hip", "pelvis"];
/// The names of the neck. Rigify numbers the neck and the head as more of the spine.
const NECK: &[&str] = &["lowerneck", "neck", "neck01", "neck1", "necktwist01", "spine004"];
const HEAD: &[&str] = &["head", "spine006"];

/// A part, and the names that it goes by. Each part takes the first of its names that an earlier
/// part has not, so a `shoulder` is a clavicle only if something else is the upper arm.
type Naming = (fn(Half) -> Part, &'static [&'static str]);
const SIDED: &[Naming] = &[
    (Part::UpperArm, &["upperarm", "uparm", "arm", "shldr", "humerus", "shoulder"]),
    (Part::Clavicle, &["clavicle", "collar", "shoulder"]),
    (Part::LowerArm, &["lowerarm", "forearm", "lowarm", "radius", "elbow"]),
    (Part::Hand, &["wrist", "hand"]),
    (Part::UpperLeg, &["upperleg", "upleg", "thigh", "femur", "hip", "leg"]),
    (Part::LowerLeg, &["lowerleg", "lowleg", "shin", "calf", "tibia", "knee", "leg"]),
    (Part::Foot, &["ankle", "foot"]),
    (Part::Toes, &["toebase", "toes", "toe", "toe0", "ball", "foot"]),
    (Part::Eye, &["eye"]),
];
/// The names of the fingers, from the thumb outwards. 3ds Max's Biped numbers them.
const FINGERS: [&[&str]; 5] = [
    &["thumb", "finger0"],
    &["index", "finger1"],
    &["mid", "finger2"],
    &["ring", "finger3"],
    &["pinky", "little", "finger4"],
];
const FINGER_JOINTS: usize = 3;

/// The part that each joint is, if any. A rig without two upper legs has none.
///
/// If the file has `declared` its bones' joints, the bones' names are read in place of the joints'.
pub(super) fn recognise(model: &Model, declared: &BTreeMap<String, String>) -> Vec<Option<Part>> {
    let names = model.joints.iter().map(|joint| {
        match declared.iter().find(|entry| *entry.1 == joint.name) {
            Some((bone, _)) => bone.as_str(),
            None if declared.is_empty() => &*joint.name,
            None => "",
        }
    });
    let mut body = Body::new(model, &Vec::from_iter(names.map(SidedName::new)));
    for half in HALVES {
        for (part, names) in SIDED {
            body.assign(body.find(Some(half), names), part(half));
        }
        body.find_fingers(half);
    }
    if body.find_trunk().is_none() {
        body.parts.fill(None);
    }
    body.parts
}

struct Body<'a> {
    model: &'a Model,
    /// Each joint's side, and the rest of its name without tags.
    names: Vec<(Option<Half>, String)>,
    parts: Vec<Option<Part>>,
}

impl<'a> Body<'a> {
    fn new(model: &'a Model, names: &[SidedName]) -> Self {
        // Whatever comes before the name of the hips is this rig's own tag, as in `Hero_Hips`.
        let central = names.iter().filter(|name| name.side.is_none());
        let hips = central
            .filter_map(|name| name.words.split_last())
            .find(|(last, _)| HIPS.contains(&last.as_str()));
        let own_tags = hips.map_or(&[][..], |(_, before)| before);
        let is_tag = |word: &String| {
            own_tags.contains(word) || TAGS.contains(&word.trim_end_matches(char::is_numeric))
        };
        let stem =
            |name: &SidedName| name.words.iter().filter(|word| !is_tag(word)).cloned().collect();
        let names = names.iter().map(|name| (name.side, stem(name))).collect();
        Self { model, names, parts: vec![None; model.joints.len()] }
    }

    fn find(&self, side: Option<Half>, stems: &[&str]) -> Option<usize> {
        stems.iter().find_map(|stem| {
            let mut joints = self.names.iter().zip(&self.parts);
            joints.position(|(name, part)| part.is_none() && name.0 == side && name.1 == *stem)
        })
    }

    fn assign(&mut self, joints: impl IntoIterator<Item = usize>, part: Part) {
        for joint in joints {
            self.parts[joint].get_or_insert(part);
        }
    }

    fn joint(&self, part: Part) -> Option<usize> {
        self.parts.iter().position(|&other| other == Some(part))
    }

    /// The lowest joint that the left and the right one both hang from.
    fn fork(&self, part: fn(Half) -> Part) -> Option<usize> {
        let [left, right] = HALVES.map(|half| self.joint(part(half)));
        let right = right?;
        self.model.ancestors(left?).find(|&joint| self.model.is_below(right, joint))
    }

    /// Finds the spine and the neck by their place in the hierarchy, since rigs have any number of
    /// joints in them.
    fn find_trunk(&mut self) -> Option<()> {
        let model = self.model;
        let fork = self.fork(Part::UpperLeg)?;
        let named = self.find(None, HIPS).filter(|&hips| model.is_below(fork, hips));
        let hips = named.unwrap_or(fork);
        self.assign([hips], Part::Hips);
        self.assign(
            self.find(None, &["root"]).filter(|&root| model.is_below(hips, root)),
            Part::Root,
        );
        self.assign(self.find(None, &["jaw"]), Part::Jaw);

        let (neck, head) = (self.find(None, NECK), self.find(None, HEAD));
        self.assign(head, Part::Head);
        let top = head.or(neck).or(self.fork(Part::UpperArm));
        let trunk = top.into_iter().flat_map(|top| [top].into_iter().chain(model.ancestors(top)));
        for joint in trunk.filter(|&joint| model.is_below(joint, hips)) {
            let in_neck = neck.is_some_and(|neck| joint == neck || model.is_below(joint, neck));
            self.assign([joint], if in_neck { Part::Neck } else { Part::Spine });
        }
        Some(())
    }

    fn find_fingers(&mut self, half: Half) {
        let Some(hand) = self.joint(Part::Hand(half)) else { return };
        let mut fingers: [Vec<usize>; FINGERS.len()] = Default::default();
        for (joint, (_, stem)) in self.names.iter().enumerate() {
            let mentions = |words: &[&str]| words.iter().any(|word| stem.contains(word));
            // Of the bones inside the palm, only the thumb's counts as part of its finger.
            let finger = FINGERS.into_iter().rposition(mentions);
            let finger =
                finger.filter(|&finger| finger == 0 || !mentions(&["metacarpal", "inhand"]));
            if let Some(finger) = finger.filter(|_| self.model.is_below(joint, hand)) {
                fingers[finger].push(joint);
            }
        }
        for (finger, joints) in fingers.into_iter().enumerate() {
            self.assign(joints.into_iter().take(FINGER_JOINTS), Part::Finger(half, finger));
        }
    }
}
