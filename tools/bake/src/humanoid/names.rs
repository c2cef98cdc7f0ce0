//! Finding the parts of a humanoid by their names, and by where they hang.

use std::collections::BTreeMap;

use super::shape::Shape;
use super::{HALVES, Part, joint_of};
use crate::left_right::{Half, SidedName};
use crate::model::Model;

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
    "x",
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
/// A limb's three main joints from the top down, and one more. A [`Shape`] has them in this order.
type Limb = [fn(Half) -> Part; 4];

const ARM: Limb = [Part::UpperArm, Part::LowerArm, Part::Hand, Part::Clavicle];
const LEG: Limb = [Part::UpperLeg, Part::LowerLeg, Part::Foot, Part::Toes];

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
pub(crate) fn recognise(model: &Model, declared: &BTreeMap<String, String>) -> Vec<Option<Part>> {
    let names = model.joints.iter().map(|joint| {
        match declared.iter().find(|entry| *entry.1 == joint.name) {
            Some((bone, _)) => bone.as_str(),
            None if declared.is_empty() => &*joint.name,
            None => "",
        }
    });
    let mut body = Body::new(model, &without_numbering(names.map(SidedName::new).collect()));
    for half in HALVES {
        for (part, names) in SIDED {
            body.assign(body.find(Some(half), names), part(half));
        }
    }
    // A file that declares its bones has said all that there is to say.
    let shape = (declared.is_empty() && !body.is_whole()).then(|| Shape::of(model)).flatten();
    if let Some(shape) = &shape {
        body.complete_limbs(shape);
    }
    HALVES.into_iter().for_each(|half| body.find_fingers(half));
    if body.find_trunk(shape.as_ref()).is_none() {
        body.parts.fill(None);
    }
    body.parts
}

/// Takes off the number that some converters put after every joint's name, as in `Hips_01`.
fn without_numbering(mut names: Vec<SidedName>) -> Vec<SidedName> {
    let is_numbered = |name: &SidedName| {
        name.words.len() > 1 && name.words.last().is_some_and(|it| it.parse::<u32>().is_ok())
    };
    let sided = names.iter().filter(|name| name.side.is_some());
    // Fingers are numbered in most rigs, so it takes nearly all the rest as well.
    let is_limb =
        |name: &&SidedName| !FINGERS.concat().iter().any(|it| name.words.concat().contains(it));
    let (numbered, plain): (Vec<_>, Vec<_>) =
        sided.filter(is_limb).partition(|name| is_numbered(name));
    if numbered.len() > 4 * plain.len() {
        names.iter_mut().filter(|name| is_numbered(name)).for_each(|name| _ = name.words.pop());
    }
    names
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
        joint_of(&self.parts, part)
    }

    /// Whether the names have given the head, and all three joints of every limb.
    fn is_whole(&self) -> bool {
        let limbs =
            [ARM, LEG].into_iter().flat_map(|limb| HALVES.map(|half| self.has_limb(limb, half)));
        limbs.fold(self.find(None, HEAD).is_some(), |all, has_limb| all && has_limb)
    }

    fn has_limb(&self, limb: Limb, half: Half) -> bool {
        limb[..3].iter().all(|part| self.joint(part(half)).is_some())
    }

    /// Takes each limb that the names left unfinished from the shape.
    fn complete_limbs(&mut self, shape: &Shape) {
        for half in HALVES {
            for (limb, found) in
                [(ARM, shape.arms[half as usize]), (LEG, shape.legs[half as usize])]
            {
                if self.has_limb(limb, half) {
                    continue;
                }
                let parts = limb.map(|part| Some(part(half)));
                self.parts
                    .iter_mut()
                    .filter(|part| parts.contains(part))
                    .for_each(|part| *part = None);
                for (joint, part) in found.into_iter().zip(parts) {
                    joint.into_iter().for_each(|joint| self.parts[joint] = part);
                }
            }
        }
    }

    /// The lowest joint that the left and the right one both hang from.
    fn fork(&self, part: fn(Half) -> Part) -> Option<usize> {
        let [left, right] = HALVES.map(|half| self.joint(part(half)));
        let right = right?;
        self.model.ancestors(left?).find(|&joint| self.model.is_below(right, joint))
    }

    /// Finds the spine and the neck by their place in the hierarchy, since rigs have any number of
    /// joints in them.
    fn find_trunk(&mut self, shape: Option<&Shape>) -> Option<()> {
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

        let (neck, head) = match self.find(None, HEAD) {
            Some(head) => (self.find(None, NECK), Some(head)),
            None => (
                self.find(None, NECK).or(shape.and_then(|it| it.neck)),
                shape.and_then(|it| it.head),
            ),
        };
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
