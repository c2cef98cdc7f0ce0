//! Watching feet as a game shows them. It goes by height alone, and shares nothing with the bake.

use glam::{Affine3A, Vec3};
use throng::{Archive, Crowd, Layer, Palette, Time, to_affine};

/// A joint within this distance of its height at rest is on the floor.
const TOUCHING: f32 = 0.003;
/// A foot that does not slide at all may go this far before it has risen by that.
pub const LIFTING: f32 = 0.005;
const STEP: Time = Time::from_units(Time::TICK.units() / 2);

/// Every joint of the first instance in the world, in each of some steps, and where its root ended.
pub struct Footprints {
    pub poses: Vec<Vec<Vec3>>,
    pub body: Affine3A,
    /// The ankle and the toes of each foot, with their heights at rest.
    feet: [[(usize, f32); 2]; 2],
}

/// The joints of a crowd's first instance, in model space.
pub fn joints(crowd: &mut Crowd) -> Vec<Affine3A> {
    let palette = Palette::model_space(crowd.archive());
    let mut pose = palette.buffer(crowd.slot_count());
    crowd.pose(&palette, &mut pose).unwrap();
    palette.matrices(&pose, 0).unwrap().iter().map(to_affine).collect()
}

pub fn playing(archive: &Archive, clip: &str) -> Crowd {
    let mut crowd = Crowd::with_layers(archive, 1);
    let instance = crowd.spawn();
    crowd.set_layers(instance, &[Layer::new(archive.clip(clip).unwrap())]).unwrap();
    crowd
}

impl Footprints {
    /// One clip, three times over if it loops.
    pub fn of_clip(archive: &Archive, name: &str) -> Self {
        let clip = archive.clip_info(archive.clip(name).unwrap()).unwrap();
        let laps = if clip.loop_mode == throng::LoopMode::None { 1.0 } else { 3.0 };
        Self::watch(&mut playing(archive, name), clip.length.as_secs_f64() * laps)
    }

    pub fn watch(crowd: &mut Crowd, seconds: f64) -> Self {
        let mut resting = Crowd::with_layers(crowd.archive(), 1);
        resting.spawn();
        let rest = joints(&mut resting);
        let feet =
            crowd.archive().legs().unwrap().map(|leg| {
                [leg.joints[2], leg.toes.unwrap()].map(|it| (it, rest[it].translation.y))
            });
        let mut body = Affine3A::IDENTITY;
        let poses =
            Vec::from_iter((0..(seconds / STEP.as_secs_f64()).round() as usize).map(|_| {
                crowd.advance(STEP).unwrap();
                body *= crowd.root_motion()[0].to_affine();
                joints(crowd)
                    .iter()
                    .map(|joint| body.transform_point3(joint.translation.into()))
                    .collect()
            }));
        Self { poses, body, feet }
    }

    /// How far a foot gets from where it landed, in each step. Of its two joints, the one that is on the
    /// floor counts, and if both are then the one that moves less.
    pub fn slides(&self) -> Vec<f32> {
        let mut slides = Vec::new();
        for foot in self.feet {
            let moves = Vec::from_iter(self.poses.array_windows().map(|[from, to]| {
                let down = foot
                    .iter()
                    .filter(|&&(joint, rest)| from[joint].y.max(to[joint].y) < rest + TOUCHING);
                down.map(|&(joint, _)| (to[joint] - from[joint]).with_y(0.0))
                    .min_by(|a, b| a.length().total_cmp(&b.length()))
            }));
            for step in moves.split(Option::is_none).filter(|step| !step.is_empty()) {
                let path = step.iter().flatten().scan(Vec3::ZERO, |slid, &by| {
                    *slid += by;
                    Some(slid.length())
                });
                slides.push(path.fold(0.0, f32::max));
            }
        }
        slides
    }

    pub fn worst_slide(&self) -> f32 {
        self.slides().into_iter().reduce(f32::max).expect("a foot came down")
    }

    /// How far the lower foot is above the floor, in each step.
    pub fn heights(&self) -> impl Iterator<Item = f32> {
        let lowest = |pose: &Vec<Vec3>| {
            self.feet
                .as_flattened()
                .iter()
                .map(|&(joint, rest)| pose[joint].y - rest)
                .fold(f32::MAX, f32::min)
        };
        self.poses.iter().map(lowest)
    }

    /// The turn about Y that the root ended with, in degrees.
    pub fn heading(&self) -> f32 {
        heading(self.body)
    }
}

pub fn heading(body: Affine3A) -> f32 {
    body.matrix3.z_axis.x.atan2(body.matrix3.z_axis.z).to_degrees()
}
