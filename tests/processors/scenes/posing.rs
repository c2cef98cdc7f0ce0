//! Every way of asking for poses, on the portable backend.

use fastrand::Rng;
use glam::{Affine3A, DQuat, Mat4, Quat, Vec3};
use throng::{
    Budget, Crowd, Ik, IkId, MatrixFormat, Palette, PoseMemory, Posing, Record, Selection, Sharing,
    Tier, Tiers, Time,
};

use super::{AWKWARD, Hashes};
use crate::script::Pick;

pub struct Poser {
    /// Each frame takes the next, because emulated arithmetic is slow.
    palettes: Vec<Palette>,
    socket: Palette,
    limbs: Option<Limbs>,
    memory: PoseMemory,
    tiers: Tiers,
    sharing: Sharing,
}

/// The IK of the figure.
struct Limbs {
    points: [IkId<Vec3>; 2],
    feet: [IkId<f32>; 2],
}

impl Poser {
    pub fn new(crowd: &mut Crowd) -> Self {
        let archive = crowd.archive().clone();
        let (model, skin) = (Palette::model_space(&archive), Palette::skin(&archive, 0).ok());
        let limbs = skin.is_some().then(|| Limbs::new(crowd));
        let body = skin.clone().map(|skin| skin.with_subset("body").unwrap());
        let halves = model.clone().with_format(MatrixFormat::HalfRows3x4);
        let columns = model.clone().with_format(MatrixFormat::Columns4x4);
        let packed = halves.clone().with_stride(halves.len() * 24 + 4).unwrap();
        let palettes = [model, Palette::local_space(&archive), halves, columns, packed];
        let grip = Mat4::from_translation(Vec3::new(0.1, 0.2, 0.3));
        Self {
            palettes: palettes.into_iter().chain(skin).chain(body).collect(),
            socket: Palette::socket(&archive, 5, grip).unwrap(),
            limbs,
            memory: PoseMemory::new(3),
            tiers: Tiers::new(Budget::Counts { near: 13, middle: 21 }),
            sharing: Sharing::new(Time::from_millis(250), 0.5).unwrap(),
        }
    }

    pub fn hash(&mut self, crowd: &mut Crowd, frame: u64, rng: &mut Rng, hashes: &mut Hashes) {
        let significance = Vec::from_iter((0..crowd.slot_count()).map(|_| number(rng)));
        self.tiers.choose(crowd, &significance).unwrap();
        let palette = &self.palettes[frame as usize % self.palettes.len()];
        hash_pose(crowd, Posing::new(palette).unadjusted(), palette, "poses", hashes);

        if let Some(limbs) = &self.limbs {
            limbs.aim(crowd, rng);
            let near = Selection::AtSlots(self.tiers.instances(Tier::Near));
            hash_pose(crowd, Posing::new(palette).of(near), palette, "adjusted-poses", hashes);
        }
        self.hash_in_world(crowd, rng, hashes);
        self.hash_distant(crowd, hashes);
    }

    /// Staggered sockets, with their motion vectors.
    fn hash_in_world(&mut self, crowd: &mut Crowd, rng: &mut Rng, hashes: &mut Hashes) {
        let bodies = Vec::from_iter((0..crowd.slot_count()).map(|_| transform(rng)));
        let mut previous = self.socket.buffer(crowd.slot_count());
        let posing = Posing::new(&self.socket).unadjusted().in_world(&bodies);
        let posing = posing.with_previous(&mut self.memory, &mut previous);
        hash_pose(crowd, posing, &self.socket, "sockets", hashes);
        hashes.numbers("sockets", &previous);
    }

    fn hash_distant(&mut self, crowd: &mut Crowd, hashes: &mut Hashes) {
        crowd.share(self.tiers.instances(Tier::Middle), &mut self.sharing).unwrap();
        hashes.numbers("detail", self.sharing.groups());

        let far = self.tiers.instances(Tier::Far);
        let mut records = vec![Record::default(); far.len()];
        crowd.records(Selection::Compacted(far), &mut records).unwrap();
        hashes.numbers("detail", &records);

        let mut weights = vec![0.0; crowd.slot_count() * crowd.archive().morph_target_count()];
        crowd.morph_weights(Selection::All, &mut weights).unwrap();
        hashes.numbers("poses", &weights);
    }
}

impl Limbs {
    fn new(crowd: &mut Crowd) -> Self {
        let joint = |index| crowd.archive().joint(&format!("joint{index}")).unwrap();
        let [arm, left, right] = [[3, 4, 5], [7, 8, 9], [10, 11, 12]].map(|limb| limb.map(joint));
        let (hips, head) = (joint(1), joint(6));
        Self {
            points: [Ik::look_at(head, 1.2), Ik::reach(arm)].map(|ik| crowd.add_ik(ik).unwrap()),
            feet: [left, right].map(|leg| crowd.add_ik(Ik::foot(leg, Some(hips))).unwrap()),
        }
    }

    fn aim(&self, crowd: &mut Crowd, rng: &mut Rng) {
        for ik in self.points {
            let (targets, weights) = crowd.ik_columns(ik).unwrap();
            targets.fill_with(|| Vec3::new(number(rng), number(rng), number(rng)));
            weights.fill_with(|| number(rng));
        }
        for ik in self.feet {
            let (heights, weights) = crowd.ik_columns(ik).unwrap();
            heights.fill_with(|| 0.2 * number(rng));
            weights.fill_with(|| number(rng));
        }
        for instance in Vec::from_iter(crowd.instances()).into_iter().step_by(3) {
            let joints = [2, 4, 8].map(|joint| (joint, transform(rng)));
            crowd.override_joints(instance, joints, rng.f32()).unwrap();
        }
    }
}

fn hash_pose(
    crowd: &mut Crowd,
    posing: Posing<'_>,
    palette: &Palette,
    aspect: &'static str,
    hashes: &mut Hashes,
) {
    let mut buffer = palette.buffer(crowd.slot_count());
    crowd.pose(posing, &mut buffer).unwrap();
    hashes.numbers(aspect, &buffer);
}

/// Mostly from −0.25 to 1.25.
fn number(rng: &mut Rng) -> f32 {
    if rng.u8(..10) == 0 { rng.pick(AWKWARD).unwrap() } else { 1.5 * rng.f32() - 0.25 }
}

/// In `f64`, which glam works out alike on every processor.
pub fn turn(rng: &mut Rng) -> Quat {
    DQuat::from_array([(); 4].map(|()| rng.f64() - 0.5)).normalize().as_quat()
}

fn transform(rng: &mut Rng) -> Affine3A {
    let [scale, translation] = [(); 2].map(|()| Vec3::new(rng.f32(), rng.f32(), rng.f32()));
    let (scale, rotation) = (scale.as_dvec3() + 0.5, turn(rng).as_dquat());
    glam::DAffine3::from_scale_rotation_translation(scale, rotation, translation.into())
        .as_affine3a()
}
