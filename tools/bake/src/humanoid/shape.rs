//! Finding the limbs and the head of a humanoid whose names say nothing.
//!
//! A limb is two long bones in a row, with a twin of the same length that hangs from the same joint.
//! The legs are the longest twins that point away from another pair, which are the arms.

use glam::DVec3;

use crate::Time;
use crate::left_right::{Half, SidedName};
use crate::model::Model;

/// Twins differ in length by less than this ratio.
const ALIKE: f64 = 1.15;
/// Neither bone of a limb is this many times as long as the other.
const UNEVEN: f64 = 2.5;
/// The cosine of the largest angle between the legs and straight down from the trunk.
const DOWNWARD: f64 = 0.7;
/// How many of the longest branches are looked at, at each joint and in all.
const CANDIDATES: usize = 12;

/// A limb's three main joints from the top down, and then its clavicle or its toes.
pub(super) type Joints = [Option<usize>; 4];

/// The joints of a humanoid. Each pair is left and then right.
pub(super) struct Shape {
    pub(super) arms: [Joints; 2],
    pub(super) legs: [Joints; 2],
    pub(super) neck: Option<usize>,
    pub(super) head: Option<usize>,
}

/// A skeleton in one pose.
struct Skeleton<'a> {
    model: &'a Model,
    positions: Vec<DVec3>,
    /// Each joint's children, from the one that leads furthest.
    children: Vec<Vec<usize>>,
}

#[derive(Clone)]
struct Limb {
    /// The joints from where it branches off to its furthest tip, without those that only twist.
    chain: Vec<usize>,
    /// The position in the chain of the shoulder or the hip.
    top: usize,
    length: f64,
}

/// Two limbs that hang from one `fork`.
struct Twins {
    fork: usize,
    limbs: [Limb; 2],
}

impl Shape {
    /// `None` unless the skeleton clearly has two legs and two arms, and tells left from right. Its
    /// first clip is tried if its rest pose does not show that.
    pub(super) fn of(model: &Model) -> Option<Self> {
        let moments = model.clips.first().into_iter().flat_map(|clip| {
            [0, clip.length.units() / 2].map(|time| model.sample(clip, Time::from_units(time)))
        });
        let mut poses = std::iter::once(model.neutral_rig().rest_pose()).chain(moments);
        poses.find_map(|pose| Skeleton::new(model, model.positions(&pose)).shape())
    }
}

impl Limb {
    /// The shoulder or the hip, and the joints after it.
    fn joint(&self, index: usize) -> Option<usize> {
        self.chain.get(self.top + index).copied()
    }
}

impl Twins {
    fn length(&self) -> f64 {
        self.limbs[0].length
    }
}

impl<'a> Skeleton<'a> {
    fn new(model: &'a Model, positions: Vec<DVec3>) -> Self {
        let (mut children, mut reach) =
            (vec![Vec::new(); positions.len()], vec![0.0_f64; positions.len()]);
        let mut furthest = reach.clone();
        for (index, joint) in model.joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                reach[index] = furthest[index] + positions[index].distance(positions[parent]);
                furthest[parent] = furthest[parent].max(reach[index]);
                children[parent].push(index);
            }
        }
        for own in &mut children {
            own.sort_by(|&a, &b| reach[b].total_cmp(&reach[a]).then(a.cmp(&b)));
            own.truncate(CANDIDATES);
        }
        Self { model, positions, children }
    }

    fn shape(&self) -> Option<Shape> {
        let mut all = Vec::from_iter((0..self.children.len()).flat_map(|fork| self.twins_at(fork)));
        all.sort_by(|a, b| b.length().total_cmp(&a.length()));
        all.truncate(CANDIDATES);
        let (legs, arms) = all
            .iter()
            .map(|legs| (legs, self.arms_over(legs, &all)))
            .find(|it| !it.1.is_empty())?;
        // Hair hangs from further up than arms do. Wings hang beside them, and then there is no telling.
        let (&arms, others) = arms.split_first()?;
        if others
            .iter()
            .any(|other| other.fork == arms.fork && ratio(other.length(), arms.length()) < 1.5)
        {
            return None;
        }
        let up = (self.middle(arms, 0) - self.middle(legs, 0)).try_normalize()?;

        let [left_leg, right_leg] = self.sides(legs, self.left_by_feet(legs, up))?;
        let left = self.positions[left_leg.joint(0)?] - self.positions[right_leg.joint(0)?];
        let arm = |limb: &Limb| {
            // Where several branches leave the forearm, they are fingers and there is no wrist.
            let has_wrist =
                |_: &usize| limb.joint(1).is_some_and(|elbow| self.branches(elbow) <= 1);
            let clavicle = limb.top.checked_sub(1).map(|index| limb.chain[index]);
            [limb.joint(0), limb.joint(1), limb.joint(2).filter(has_wrist), clavicle]
        };
        let (neck, head) = self.neck_and_head(arms, up);
        Some(Shape {
            arms: self.sides(arms, Some(left))?.map(arm),
            legs: [left_leg, right_leg].map(|limb| [0, 1, 2, 3].map(|index| limb.joint(index))),
            neck,
            head,
        })
    }

    fn twins_at(&self, fork: usize) -> Vec<Twins> {
        let branches = Some(&self.children[fork]).filter(|all| all.len() > 1).into_iter().flatten();
        let limbs = Vec::from_iter(branches.filter_map(|&first| self.limb(fork, first)));
        let mut twins = Vec::new();
        for (index, a) in limbs.iter().enumerate() {
            let is_twin = |b: &&Limb| {
                let apart = self.bone(a.chain[a.top], b.chain[b.top]);
                a.top == b.top && ratio(a.length, b.length) < ALIKE && apart > 0.05 * a.length
            };
            let found = limbs[index + 1..].iter().filter(is_twin);
            twins.extend(found.map(|b| Twins { fork, limbs: [a.clone(), b.clone()] }));
        }
        twins
    }

    /// The longest two bones in a row that could be a limb, near the start of a branch.
    fn limb(&self, fork: usize, first: usize) -> Option<Limb> {
        /// Enough for a clavicle, twist joints and toes.
        const LONGEST_CHAIN: usize = 16;
        let all =
            std::iter::successors(Some(first), |&joint| self.children[joint].first().copied());
        let chain = self.without_twists(all.take(LONGEST_CHAIN).collect());
        let lengths = chain.array_windows().take(3).enumerate().filter_map(|(top, &[a, b, c])| {
            let (upper, lower) = (self.bone(a, b), self.bone(b, c));
            // A bone that starts at the fork itself is a clavicle, however long.
            let is_apart = self.bone(fork, a) > 0.02 * (upper + lower);
            (is_apart && ratio(upper, lower) < UNEVEN && self.branches(a) <= 1)
                .then_some((top, upper + lower))
        });
        let (top, length) = lengths.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Limb { chain, top, length })
    }

    /// Leaves out the joints that lie within a bone to twist its skin. They are named so, or else two
    /// bones in a row each have one exactly half-way.
    fn without_twists(&self, mut chain: Vec<usize>) -> Vec<usize> {
        let is_halfway = |joints: &[usize]| {
            let [a, b, c] = [0, 1, 2].map(|index| self.positions[joints[index]]);
            b.distance(a.midpoint(c)) < 0.01 * a.distance(c)
        };
        if let Some(top) = chain.windows(5).position(|it| is_halfway(it) && is_halfway(&it[2..])) {
            chain.remove(top + 3);
            chain.remove(top + 1);
        }
        let says_twist = |joint: &usize| {
            let words = SidedName::new(&self.model.joints[*joint].name).words;
            words.iter().any(|word| word.starts_with("twist") || word.starts_with("roll"))
        };
        chain.retain(|joint| !says_twist(joint));
        chain
    }

    /// The twins that could be the arms if these were the `legs`, from those nearest the root.
    fn arms_over<'all>(&self, legs: &Twins, all: &'all [Twins]) -> Vec<&'all Twins> {
        let depth = |twins: &Twins| self.model.ancestors(twins.fork).count();
        let down = (self.middle(legs, 2) - self.middle(legs, 0)).normalize_or_zero();
        let could_be = |arms: &&Twins| {
            let trunk = self.middle(legs, 0) - self.middle(arms, 0);
            let hangs_from_a_leg = legs
                .limbs
                .iter()
                .any(|leg| self.model.is_below(arms.limbs[0].chain[0], leg.chain[0]));
            trunk.normalize_or_zero().dot(down) > DOWNWARD
                && trunk.length() > 0.25 * legs.length()
                && ratio(arms.length(), legs.length()) < UNEVEN
                && depth(arms) >= depth(legs)
                && arms.fork != legs.fork
                && !hangs_from_a_leg
        };
        let mut found = Vec::from_iter(all.iter().filter(could_be));
        found.sort_by_key(|arms| depth(arms));
        found
    }

    /// Which way is left, going by where the toes point, or else the knees.
    fn left_by_feet(&self, legs: &Twins, up: DVec3) -> Option<DVec3> {
        let [hips, knees, ankles] = [0, 1, 2].map(|index| self.middle(legs, index));
        let has_toes = legs.limbs.iter().all(|leg| leg.joint(3).is_some());
        let toes = has_toes.then(|| self.middle(legs, 3) - ankles);
        let signs = toes.into_iter().chain([knees - hips.midpoint(ankles)]);
        signs.map(|forward| up.cross(forward)).find(|left| left.length() > 0.02 * legs.length())
    }

    /// The left limb and the right, as their names say, or else as they lie along `left`.
    fn sides<'t>(&self, twins: &'t Twins, left: Option<DVec3>) -> Option<[&'t Limb; 2]> {
        let [a, b] = &twins.limbs;
        let [first, second] = [a, b].map(|limb| limb.chain[limb.top]);
        let first_is_left =
            match [first, second].map(|it| SidedName::new(&self.model.joints[it].name).side) {
                [Some(side), Some(other)] if side != other => side == Half::Left,
                _ => (self.positions[first] - self.positions[second]).dot(left?) > 0.0,
            };
        Some(if first_is_left { [a, b] } else { [b, a] })
    }

    /// Follows the branch that goes up from between the arms. The head is where that forks or ends.
    fn neck_and_head(&self, arms: &Twins, up: DVec3) -> (Option<usize>, Option<usize>) {
        let is_arm = |joint: usize| arms.limbs.iter().any(|arm| arm.chain[0] == joint);
        let rise = |joint: usize| {
            let next = self.children[joint].first().unwrap_or(&joint);
            (self.positions[*next] - self.positions[arms.fork]).dot(up)
        };
        let branches =
            self.children[arms.fork].iter().copied().filter(|&it| !is_arm(it) && rise(it) > 0.0);
        let first = branches.max_by(|&a, &b| rise(a).total_cmp(&rise(b)));
        let only_child =
            |&joint: &usize| (self.children[joint].len() == 1).then(|| self.children[joint][0]);
        let mut chain = Vec::from_iter(std::iter::successors(first, only_child));
        // A last bone that is longer than the one before it spans the skull.
        if let [.., a, b, c] = chain[..]
            && self.children[c].is_empty()
            && self.bone(b, c) > self.bone(a, b)
        {
            chain.pop();
        }
        (first.filter(|_| chain.len() > 1), chain.last().copied())
    }

    /// How many of a joint's children have children.
    fn branches(&self, joint: usize) -> usize {
        self.children[joint].iter().filter(|&&child| !self.children[child].is_empty()).count()
    }

    fn bone(&self, from: usize, to: usize) -> f64 {
        self.positions[from].distance(self.positions[to])
    }

    /// The point between the same joint of two limbs.
    fn middle(&self, twins: &Twins, index: usize) -> DVec3 {
        let [a, b] =
            twins.limbs.each_ref().map(|limb| self.positions[limb.chain[limb.top + index]]);
        a.midpoint(b)
    }
}

/// The larger over the smaller.
fn ratio(a: f64, b: f64) -> f64 {
    a.max(b) / a.min(b)
}
