//! Works out what each joint is, from names where they help and otherwise from shape.

use glam::Vec3;
use throng::Archive;
use throng_bake::{Half, SidedName};

use super::{Pose, extent, position};

/// Words in the names of control joints, which no mesh follows.
const HELPER_WORDS: [&str; 8] =
    ["ctrl", "control", "target", "pole", "orient", "tracker", "slot", "socket"];

pub struct Anatomy {
    /// For each joint, the one that its bone comes from. Helpers have none, and are none's.
    pub parents: Vec<Option<usize>>,
    pub sides: Vec<Option<Half>>,
    /// For each joint, the length of the longest chain of bones beyond it.
    pub reach: Vec<f32>,
    pub head: Option<usize>,
    /// The end of a leg and its foot, in rigs that hang feet from the root to keep them planted.
    pub feet: Vec<[usize; 2]>,
    /// The greatest extent of the bones.
    pub size: f32,
}

impl Anatomy {
    pub fn new(archive: &Archive, rest: &Pose) -> Self {
        let names: Vec<_> = archive.joints().map(|joint| SidedName::new(joint.name)).collect();
        let mut anatomy = Self {
            parents: archive.joints().map(|joint| joint.parent).collect(),
            sides: names.iter().map(|name| name.side).collect(),
            reach: Vec::new(),
            head: None,
            feet: Vec::new(),
            size: 0.0,
        };
        anatomy.drop_helpers(archive, &names);
        anatomy.measure(rest);
        if !anatomy.is_sided() {
            anatomy.find_sides_by_symmetry(rest);
        }
        for joint in anatomy.joints() {
            let inherited = anatomy.parents[joint].and_then(|parent| anatomy.sides[parent]);
            anatomy.sides[joint] = inherited.or(anatomy.sides[joint]);
        }
        if anatomy.is_sided() {
            anatomy.drop_stands(rest);
            // Without a skin there is no telling a foot from a marker on the floor.
            anatomy.feet.retain(|_| archive.skins().len() > 0);
            anatomy.measure(rest);
            anatomy.head = anatomy.find_head(&names, rest);
        }
        // Without a skin, a node or two on top of another are a prop's pieces.
        let grandchildren =
            anatomy.parents.iter().flatten().any(|&it| anatomy.parents[it].is_some());
        if !anatomy.size.is_normal() || (archive.skins().len() == 0 && !grandchildren) {
            anatomy.parents.fill(None);
        }
        anatomy
    }

    pub fn joints(&self) -> std::ops::Range<usize> {
        0..self.parents.len()
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> + Clone {
        (parent..self.parents.len()).filter(move |&joint| self.parents[joint] == Some(parent))
    }

    /// A joint's ancestors, from its parent up.
    pub fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[joint], |&joint| self.parents[joint])
    }

    pub fn has_bone(&self, joint: usize) -> bool {
        self.parents[joint].is_some() || self.children(joint).next().is_some()
    }

    pub fn is_sided(&self) -> bool {
        let has = |half| {
            self.joints().any(|it| self.parents[it].is_some() && self.sides[it] == Some(half))
        };
        has(Half::Left) && has(Half::Right)
    }

    /// Whether a joint has a side and stands clear of the trunk, as the start of a collar bone
    /// does not.
    pub fn is_outboard(&self, joint: usize, rest: &Pose) -> bool {
        let trunk = self.ancestors(joint).find(|&it| self.sides[it].is_none());
        let is_clear = |it| position(rest, it).distance(position(rest, joint)) > 0.02 * self.size;
        self.sides[joint].is_some() && trunk.is_some_and(is_clear)
    }

    /// The first outboard joint of each limb.
    pub fn limbs(&self, rest: &Pose) -> impl Iterator<Item = (usize, Half)> {
        self.joints().filter_map(|joint| {
            let is_first =
                self.is_outboard(joint, rest) && !self.is_outboard(self.parents[joint]?, rest);
            is_first.then_some((joint, self.sides[joint]?))
        })
    }

    fn cut_out(&mut self, joint: usize) {
        self.parents[joint] = None;
        self.parents.iter_mut().filter(|it| **it == Some(joint)).for_each(|it| *it = None);
    }

    /// Leaves out joints that are named as helpers, and those that no skin has below or above them.
    fn drop_helpers(&mut self, archive: &Archive, names: &[SidedName]) {
        let mut skinned = vec![archive.skins().len() == 0; names.len()];
        archive.skins().flat_map(|skin| skin.joints).for_each(|&it| skinned[it as usize] = true);
        let (mut holds_skin, mut family) = (skinned.clone(), vec![1; names.len()]);
        for joint in self.joints().rev() {
            if let Some(parent) = self.parents[joint] {
                holds_skin[parent] |= holds_skin[joint];
                family[parent] += family[joint];
            }
        }
        let is_helper_word =
            |word: &String| word == "ik" || HELPER_WORDS.iter().any(|part| word.contains(part));
        let mut helper = vec![false; names.len()];
        for joint in self.joints() {
            // A control that carries most of the rig is a handle, and what it carries is real.
            let named =
                names[joint].words.iter().any(is_helper_word) && 2 * family[joint] < names.len();
            let parent = self.parents[joint];
            helper[joint] = named || !holds_skin[joint] || parent.is_some_and(|it| helper[it]);
            skinned[joint] |= parent.is_some_and(|it| skinned[it]);
        }
        for joint in self.joints().filter(|&joint| helper[joint] || !skinned[joint]) {
            self.cut_out(joint);
        }
    }

    /// Leaves out the roots that the body stands on, down to where it first forks.
    fn drop_stands(&mut self, rest: &Pose) {
        let mut strays = Vec::new();
        for joint in self.joints() {
            let (branches, twigs): (Vec<_>, Vec<_>) =
                self.children(joint).partition(|&it| self.reach[it] > 0.1 * self.size);
            if self.parents[joint].is_none() && branches.len() == 1 {
                strays.extend(twigs);
                self.cut_out(joint);
            }
        }
        for stray in strays {
            let is_end = |&it: &usize| self.reach[it] == 0.0 && self.parents[it].is_some();
            let ends = self.joints().filter(|&it| self.sides[it].is_some()).filter(is_end);
            let distance = |&it: &usize| position(rest, it).distance(position(rest, stray));
            let nearest = ends.min_by(|a, b| distance(a).total_cmp(&distance(b)));
            let leg = nearest.filter(|end| (0.02..0.4).contains(&(distance(end) / self.size)));
            self.feet.extend(leg.map(|end| [end, stray]));
        }
    }

    fn measure(&mut self, rest: &Pose) {
        self.reach = vec![0.0; rest.len()];
        for joint in self.joints().rev() {
            if let Some(parent) = self.parents[joint] {
                let length = position(rest, joint).distance(position(rest, parent));
                self.reach[parent] = self.reach[parent].max(self.reach[joint] + length);
            }
        }
        self.size =
            extent(self.joints().filter(|&it| self.has_bone(it)).map(|it| position(rest, it)));
    }

    /// Siblings that mirror each other across X are the left and the right.
    fn find_sides_by_symmetry(&mut self, rest: &Pose) {
        self.sides.fill(None);
        for joint in self.joints() {
            let Some(parent) = self.parents[joint] else { continue };
            let offset = |it| position(rest, it) - position(rest, parent);
            let (own, mirror) = (offset(joint), Vec3::new(-1.0, 1.0, 1.0));
            let mirrors =
                |twin| twin != joint && own.distance(mirror * offset(twin)) < 0.3 * own.x.abs();
            if self.children(parent).any(mirrors) {
                self.sides[joint] = Some(if own.x > 0.0 { Half::Left } else { Half::Right });
            }
        }
    }

    /// The joint named as one; or else the highest on the centre line, beyond all the limbs.
    fn find_head(&self, names: &[SidedName], rest: &Pose) -> Option<usize> {
        let central =
            || self.joints().filter(|&it| self.parents[it].is_some() && self.sides[it].is_none());
        let is_head = |word: &String| word.trim_end_matches(char::is_numeric) == "head";
        let height = |&joint: &usize| position(rest, joint).y;
        central().find(|&joint| names[joint].words.iter().any(is_head)).or_else(|| {
            let ends = central().filter(|&joint| self.children(joint).next().is_none());
            ends.max_by(|a, b| height(a).total_cmp(&height(b)))
        })
    }
}
