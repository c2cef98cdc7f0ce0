//! Humanoids of any build and naming, and ways to look at their poses.

use glam::{DAffine3, DQuat, DVec3};
use throng_bake::Time;
use throng_bake::model::{Clip, Curve, Joint, Model, Skin, Track, Transform};

/// The joints of one side, in the order that [`Figure::limbs`] names them.
pub const CLAVICLE: usize = 0;
pub const UPPER_ARM: usize = 1;
pub const HAND: usize = 3;
pub const THIGH: usize = 4;
pub const SHIN: usize = 5;
pub const FOOT: usize = 6;
/// The joints that start the long bones, each of which ends at the next.
pub const LONG_BONES: [usize; 4] = [UPPER_ARM, UPPER_ARM + 1, THIGH, SHIN];
pub const ANKLE_HEIGHT: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct Figure {
    /// From the hips to the head, between spaces. The arms hang from the third last.
    pub trunk: &'static str,
    /// Clavicle, upper arm, forearm, hand, thigh, shin, foot and toes, with `%` for the side.
    pub limbs: &'static str,
    pub sides: [&'static str; 2],
    pub leg_length: f64,
    /// How far below level the arms rest, in degrees.
    pub arm_droop: f64,
    /// Chooses each joint's local axes.
    pub seed: u64,
    /// Applied to the whole figure, which otherwise stands on the origin and faces Z.
    pub placement: DAffine3,
}

pub const ACTOR: Figure = Figure {
    trunk: "Hips Spine Spine1 Spine2 Neck Head",
    limbs: "%Shoulder %Arm %ForeArm %Hand %UpLeg %Leg %Foot %ToeBase",
    sides: ["Left", "Right"],
    leg_length: 0.9,
    arm_droop: 0.0,
    seed: 1,
    placement: DAffine3::IDENTITY,
};

/// Unlike the actor in every way.
pub const DWARF: Figure = Figure {
    trunk: "pelvis spine_01 spine_02 neck_01 head",
    limbs: "clavicle_% upperarm_% lowerarm_% hand_% thigh_% calf_% foot_% ball_%",
    sides: ["l", "r"],
    leg_length: 0.45,
    arm_droop: 50.0,
    seed: 2,
    placement: DAffine3::IDENTITY,
};

impl Figure {
    pub fn trunk_joints(&self) -> usize {
        self.trunk.split(' ').count()
    }

    /// The index of a joint of the left side (0) or the right (1).
    pub fn limb(&self, side: usize, joint: usize) -> usize {
        self.trunk_joints() + 8 * side + joint
    }

    pub fn model(&self) -> Model {
        let (count, hip_height) = (self.trunk_joints(), ANKLE_HEIGHT + self.leg_length);
        let mut layout: Vec<(String, Option<usize>, DVec3)> = Vec::new();
        for (index, name) in self.trunk.split(' ').enumerate() {
            let height = hip_height + 0.05 + 0.12 * index as f64;
            layout.push((name.into(), index.checked_sub(1), DVec3::Y * height));
        }
        let chest = count - 3;
        let shoulder = layout[chest].2 + DVec3::new(0.2, 0.05, 0.0);
        let arm = DQuat::from_rotation_z(-self.arm_droop.to_radians()) * DVec3::X;
        let leg = |share: f64| DVec3::new(0.1, hip_height - self.leg_length * share, 0.0);
        let arms =
            [shoulder - DVec3::X * 0.15, shoulder, shoulder + arm * 0.3, shoulder + arm * 0.55];
        let legs = [leg(0.0), leg(0.5), leg(1.0), DVec3::new(0.1, 0.02, 0.15)];
        for (side, sign) in self.sides.into_iter().zip([1.0, -1.0]) {
            let joints = self.limbs.split(' ').zip(arms.into_iter().chain(legs));
            for (index, (name, position)) in joints.enumerate() {
                let parent = match index {
                    CLAVICLE => chest,
                    THIGH => 0,
                    _ => layout.len() - 1,
                };
                layout.push((
                    name.replace('%', side),
                    Some(parent),
                    position.with_x(position.x * sign),
                ));
            }
        }

        let mut rng = fastrand::Rng::with_seed(self.seed);
        let axes: Vec<DQuat> = layout.iter().map(|_| random_turn(&mut rng, 3.0)).collect();
        let placed =
            |joint: usize| DAffine3::from_rotation_translation(axes[joint], layout[joint].2);
        let joints = layout.iter().enumerate().map(|(index, (name, parent, _))| {
            let local = parent.map_or(DAffine3::IDENTITY, placed).inverse() * placed(index);
            let (_, rotation, translation) = local.to_scale_rotation_translation();
            let offset = if index == 0 { self.placement } else { DAffine3::IDENTITY };
            Joint::new(name, *parent, Transform { translation, rotation, scale: DVec3::ONE })
                .with_offset(offset)
        });
        let all = 0..layout.len();
        let inverse_binds =
            all.clone().map(|joint| (self.placement * placed(joint)).inverse()).collect();
        let skin = Skin::new("body", all.collect(), inverse_binds);
        Model::new(joints.collect(), vec![]).with_skins(vec![skin])
    }

    /// With a clip `dance` of 2 s, in which every joint turns and the hips go 3 m forward and 1 m left.
    pub fn dancing(&self) -> Model {
        let (mut model, mut rng) = (self.model(), fastrand::Rng::with_seed(7));
        let mut dance = Clip::new("dance", Time::from_secs(2));
        for (index, joint) in model.joints.iter().enumerate() {
            let keys = (0..=4)
                .map(|key| (at(0.5) * key, joint.rest.rotation * random_turn(&mut rng, 0.5)));
            dance.tracks.push(Track::Rotation(index, Curve::linear(keys)));
        }
        let start = model.joints[0].rest.translation;
        let path = [(Time::ZERO, start), (dance.length, start + DVec3::new(1.0, 0.0, 3.0))];
        dance.tracks.push(Track::Translation(0, Curve::linear(path)));
        model.clips.push(dance);
        model
    }
}

/// Has a model rest as it is in the middle of its first clip, which keys every rotation.
pub fn in_mid_stride(mut model: Model) -> Model {
    let pose = model.sample(&model.clips[0], at(1.0)).joints;
    model.joints.iter_mut().zip(pose).for_each(|(joint, local)| joint.rest = local);
    model
}

fn random_turn(rng: &mut fastrand::Rng, reach: f64) -> DQuat {
    DQuat::from_scaled_axis((DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0) * reach)
}

pub fn at(seconds: f64) -> Time {
    Time::from_secs_f64(seconds).unwrap()
}

/// Forty-one times, from the start of a clip to its end.
pub fn times(length: Time) -> impl Iterator<Item = Time> {
    (0..=40).map(move |step| Time::from_units(length.units() * step / 40))
}

#[track_caller]
pub fn clip<'a>(model: &'a Model, name: &str) -> &'a Clip {
    model.clips.iter().find(|clip| clip.name == name).expect(name)
}

#[track_caller]
pub fn joint(model: &Model, name: &str) -> usize {
    model.joints.iter().position(|joint| joint.name == name).expect(name)
}

/// Every joint in model space.
#[track_caller]
pub fn posed(model: &Model, name: &str, time: Time) -> Vec<DAffine3> {
    model.model_space(&model.sample(clip(model, name), time).joints)
}

pub fn direction(pose: &[DAffine3], from: usize, to: usize) -> DVec3 {
    (pose[to].translation - pose[from].translation).normalize()
}

#[track_caller]
pub fn assert_same(found: &[DAffine3], expected: &[DAffine3], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (joint, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            found.abs_diff_eq(*expected, tolerance),
            "joint {joint}: {found} is not {expected}"
        );
    }
}

#[track_caller]
pub fn assert_near(found: DVec3, expected: DVec3, tolerance: f64) {
    assert!(found.distance(expected) <= tolerance, "{found} is not {expected}");
}
