//! What a game sees when it follows the root motion of whole clips: strafes, rolls and captures.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine3, DQuat, DVec3, Vec3Swizzles};
use throng::{Archive, Crowd, Layer, LoopMode, RootAxes, Time};
use throng_bake::model::{Clip, Curve, Joint, Model, Track, Transform};
use throng_bake::{Accuracy, Baker, Builder, ImportOptions, Sampled, import, import_with};

use crate::support::{Actor, clip, open, secs, shared};

const ROOT: usize = 0;
const HIPS: usize = 1;
const TARGET: usize = 4;
const TICKS: i64 = 60;
/// The default tolerance at keys, and what adding up a second of motion may lose.
const NEAR: f64 = 1.5e-4;

/// A root bone with a hip, a head and a foot, and a foot target that hangs from the root.
fn figure(tracks: Vec<Track>) -> Model {
    let at = |x, y| Transform::from_translation(DVec3::new(x, y, 0.0));
    let joints = vec![
        Joint::new("root", None, Transform::IDENTITY),
        Joint::new("hips", Some(ROOT), at(0.0, 1.0)),
        Joint::new("head", Some(HIPS), at(0.0, 0.7)),
        Joint::new("foot", Some(HIPS), at(0.1, -1.0)),
        Joint::new("target", Some(ROOT), at(0.1, 0.0)),
    ];
    Model::new(joints, vec![clip("take", 1.0).with_tracks(tracks)])
}

/// A key on every tick of one second.
fn keyed<T>(value: impl Fn(f64) -> T) -> Curve<T> {
    Curve::linear((0..=TICKS).map(|tick| (Time::TICK * tick, value(tick as f64 / TICKS as f64))))
}

/// A character that a game moves by its root motion.
struct Walker {
    actor: Actor,
    body: DAffine3,
}

impl Walker {
    fn new(archive: &Archive, clip: &str, mode: LoopMode) -> Self {
        let mut actor = Actor::new(Crowd::with_layers(archive, 1));
        actor.play(&[Layer::new(actor.clip(clip)).with_loop_mode(mode)]);
        Self { actor, body: DAffine3::IDENTITY }
    }

    fn of(model: &Model, joint: &str, axes: RootAxes) -> Self {
        Self::new(&open(Baker::new(model).root_motion(joint, axes)), "take", LoopMode::None)
    }

    /// Returns the step's turn about Y, in degrees.
    fn step(&mut self, dt: Time) -> f64 {
        self.actor.advance(dt);
        let motion = self.actor.motion();
        let rotation = motion.rotation.as_dquat().normalize();
        self.body *= DAffine3::from_quat(rotation);
        self.body *= DAffine3::from_translation(motion.translation.as_dvec3());
        2.0 * (rotation.y / rotation.w).atan().to_degrees()
    }

    fn joint(&mut self, name: &str) -> DAffine3 {
        self.body * self.actor.joint(name)
    }

    /// Plays the first clip, and checks that `joints` are where `placement` puts the source's.
    /// Returns the turn of each tick.
    #[track_caller]
    fn assert_shows(&mut self, model: &Model, placement: DAffine3, joints: &[&str]) -> Vec<f64> {
        let mut turns = Vec::new();
        for tick in 1..=TICKS {
            turns.push(self.step(Time::TICK));
            let source =
                model.model_space(&model.sample(&model.clips[0], Time::TICK * tick).joints);
            for &name in joints {
                let index = model.joints.iter().position(|joint| joint.name == name).unwrap();
                let skin =
                    |joint: DAffine3| DVec3::AXES.map(|it| joint.transform_point3(it * 0.03));
                let (found, expected) = (skin(self.joint(name)), skin(placement * source[index]));
                let is_near = found.iter().zip(expected).all(|(a, b)| a.distance(b) < NEAR);
                assert!(is_near, "{name} on tick {tick}: {found:?} is not {expected:?}");
            }
        }
        turns
    }
}

#[test]
fn a_root_bones_steady_turn_and_offset_stay_in_the_pose() {
    let model = figure(vec![
        Track::Rotation(ROOT, keyed(|_| DQuat::from_rotation_y(1.0))),
        Track::Translation(ROOT, keyed(|t| DVec3::new(2.0 + 3.0 * t, 0.0, -1.0))),
    ]);
    for axes in [RootAxes::ALL, RootAxes::GROUND] {
        let mut walker = Walker::of(&model, "root", axes);
        let turns = walker.assert_shows(&model, DAffine3::IDENTITY, &["root", "head", "foot"]);
        assert_eq!(turns, [0.0; TICKS as usize]);
        assert!(walker.body.translation.abs_diff_eq(DVec3::X * 3.0, NEAR));
    }
}

#[test]
fn rolls_flips_and_cartwheels_keep_their_heading() {
    let lean = |t: f64| DQuat::from_rotation_z(3_f64.to_radians() * (PI * t).sin());
    let lying = DQuat::from_rotation_x(FRAC_PI_2);
    let tumbles: [&dyn Fn(f64) -> DQuat; 5] = [
        &|t| DQuat::from_rotation_x(TAU * t) * lean(t),
        &|t| DQuat::from_rotation_x(-2.0 * TAU * t) * lean(t),
        &|t| DQuat::from_rotation_z(TAU * t) * DQuat::from_rotation_x(0.05),
        &|t| DQuat::from_rotation_z(TAU * t) * lying * lean(t),
        &|t| DQuat::from_rotation_x(PI * t) * lean(t),
    ];
    for (index, tumble) in tumbles.into_iter().enumerate() {
        let model = figure(vec![
            Track::Rotation(HIPS, keyed(tumble)),
            Track::Translation(HIPS, keyed(|t| DVec3::new(0.0, 1.0, 2.0 * t))),
        ]);
        let mut walker = Walker::of(&model, "hips", RootAxes::GROUND);
        let turns = walker.assert_shows(&model, DAffine3::IDENTITY, &["hips", "head", "foot"]);
        assert!(turns.iter().all(|turn| turn.abs() < 2.0), "{index}: {turns:?}");
        // The last ends upside down, where no heading is the true one.
        let slack = if index == 4 { 3.0 } else { 1e-3 };
        assert!(turns.iter().sum::<f64>().abs() < slack, "{index}: {turns:?}");
    }
}

#[test]
fn a_roll_that_turns_a_corner_turns_the_character_smoothly() {
    let corner = |t| DQuat::from_rotation_y(FRAC_PI_2 * t) * DQuat::from_rotation_x(TAU * t);
    let model = figure(vec![Track::Rotation(HIPS, keyed(corner))]);
    let mut walker = Walker::of(&model, "hips", RootAxes::GROUND);
    let turns = walker.assert_shows(&model, DAffine3::IDENTITY, &["head"]);
    assert!(turns.iter().all(|turn| (turn - 1.5).abs() < 0.05), "{turns:?}");
}

/// A hip that sets off from `start`, facing `facing`, and walks 2 m ahead with a bob and a lean.
fn walk_from(start: DVec3, facing: f64) -> Model {
    let turn = DQuat::from_rotation_y(facing);
    figure(vec![
        Track::Rotation(HIPS, keyed(|t| turn * DQuat::from_rotation_x(0.1 + 0.02 * t))),
        Track::Translation(
            HIPS,
            keyed(|t| start + turn * DVec3::new(0.0, 0.9 + 0.01 * t, 2.0 * t)),
        ),
    ])
}

#[test]
fn a_take_from_elsewhere_starts_at_the_origin_facing_forward() {
    // One is known to be a capture, and the other is plainly not where the rig is.
    for (start, captured) in [(DVec3::X * 0.05, true), (DVec3::new(5.0, 0.0, -3.0), false)] {
        let mut model = walk_from(start, 2.0);
        model.clips[0].captured = captured;
        let placement = DAffine3::from_rotation_y(-2.0) * DAffine3::from_translation(-start);
        let mut walker = Walker::of(&model, "hips", RootAxes::GROUND);
        walker.assert_shows(&model, placement, &["hips", "head", "foot"]);
        assert!(walker.body.translation.abs_diff_eq(DVec3::Z * 2.0, NEAR));
    }
}

#[test]
fn an_authored_strafe_that_starts_a_little_way_off_is_moved_but_not_turned() {
    let start = DVec3::NEG_X;
    let model = walk_from(start, 1.0);
    let placement = DAffine3::from_translation(-start);
    Walker::of(&model, "hips", RootAxes::GROUND).assert_shows(&model, placement, &["foot"]);
}

#[test]
fn a_capture_whose_rig_rests_sideways_faces_forward_by_its_hips() {
    // In the hip's own axes, left is +Z and so ahead is −X.
    let mut model = walk_from(DVec3::ZERO, 2.0);
    let leg = |name, z| Joint::new(name, Some(HIPS), Transform::from_translation(DVec3::Z * z));
    model.joints.extend([leg("LeftUpLeg", 0.1), leg("RightUpLeg", -0.1)]);
    model.clips[0].captured = true;
    let placement = DAffine3::from_rotation_y(FRAC_PI_2 - 2.0);
    Walker::of(&model, "hips", RootAxes::GROUND).assert_shows(&model, placement, &["LeftUpLeg"]);
}

#[test]
fn a_hips_stance_is_kept_in_a_clip_that_was_made_in_place() {
    let model = walk_from(DVec3::X * 0.05, 0.4);
    Walker::of(&model, "hips", RootAxes::GROUND).assert_shows(
        &model,
        DAffine3::IDENTITY,
        &["foot"],
    );
}

/// The second half of the model's clip, in its place.
fn second_half(model: &Model) -> Model {
    let mut clips =
        Builder::from(model.clone().with_clips(vec![model.clips[0].clone().with_name("whole")]));
    clips.copy("whole", "take").trim(0.5..1.0);
    clips.remove("whole");
    clips.build().unwrap()
}

#[test]
fn a_trimmed_part_goes_on_from_where_its_take_had_got_to() {
    let curve = |t: f64| DQuat::from_rotation_y(1.0 + t);
    let model = figure(vec![
        Track::Rotation(ROOT, keyed(curve)),
        Track::Translation(ROOT, keyed(|t| DVec3::new(3.0 * t, t, t * t))),
    ]);
    for axes in [RootAxes::ALL, RootAxes::GROUND] {
        let mut whole = Walker::of(&model, "root", axes);
        whole.step(secs(0.5));
        let mut part =
            Walker { body: whole.body, ..Walker::of(&second_half(&model), "root", axes) };
        let [whole, part] = [&mut whole, &mut part].map(|walker| {
            walker.step(secs(0.25));
            [walker.body, walker.joint("head")]
        });
        assert!(whole.iter().zip(part).all(|(a, b)| a.abs_diff_eq(b, NEAR)), "{whole:?}, {part:?}");
    }
}

#[test]
fn a_strafe_that_is_cut_from_a_reel_of_actions_keeps_its_turn() {
    let turn = |t| DQuat::from_rotation_y(if t < 0.5 { 0.0 } else { 1.0 });
    let part = second_half(&figure(vec![Track::Rotation(ROOT, keyed(turn))]));
    Walker::of(&part, "root", RootAxes::ALL).assert_shows(&part, DAffine3::IDENTITY, &["foot"]);
}

#[test]
fn by_default_a_hip_stays_upright_on_the_ground_and_a_root_bone_gives_everything() {
    let mut model = walk_from(DVec3::ZERO, 0.0);
    let defaults = ["root", "hips", "head"].map(|joint| model.default_root_axes(joint));
    assert_eq!(defaults, [RootAxes::ALL, RootAxes::GROUND, RootAxes::ALL]);

    // A flyer is centred on its root bone, and climbs.
    let mut flyer = model.clone();
    flyer.joints[HIPS].rest = Transform::IDENTITY;
    assert_eq!(flyer.default_root_axes("root"), RootAxes::ALL);

    // As in a BVH, the hip rests at the origin, with the legs below the ground.
    model.joints[HIPS].rest = Transform::IDENTITY;
    let archive = open(Baker::new(&model).root_motion("hips", model.default_root_axes("hips")));
    let mut walker = Walker::new(&archive, "take", LoopMode::Linear);
    walker.step(secs(60.0));
    assert!(walker.body.abs_diff_eq(DAffine3::from_translation(DVec3::Z * 120.0), 1e-3));
}

#[test]
fn joints_outside_the_hips_branch_stay_where_the_source_has_them() {
    let hips = [
        Track::Translation(HIPS, keyed(|t| DVec3::new(0.3 * t, 1.0, t))),
        Track::Rotation(HIPS, keyed(|t| DQuat::from_rotation_y(t * t))),
    ];
    let target = Track::Translation(TARGET, keyed(|t| DVec3::new(0.1, 0.0, (2.0 * t).floor())));
    let root = Track::Translation(ROOT, keyed(|t| DVec3::X * t));
    for (others, joints) in [(vec![target], ["target", "foot"]), (vec![root], ["target", "root"])] {
        let model = figure([&hips[..], &others].concat());
        Walker::of(&model, "hips", RootAxes::GROUND).assert_shows(
            &model,
            DAffine3::IDENTITY,
            &joints,
        );
    }
}

#[test]
fn a_root_that_pops_in_leaves_the_character_its_size() {
    let model = figure(vec![Track::Scale(ROOT, keyed(|t| DVec3::splat(0.01 + 0.99 * t)))]);
    let mut walker = Walker::of(&model, "root", RootAxes::ALL);
    walker.assert_shows(&model, DAffine3::IDENTITY, &["head"]);
    assert_eq!(walker.actor.motion().scale, glam::Vec3::ZERO);
}

#[test]
fn measuring_notices_a_turn_that_is_slight_at_the_root_and_large_at_a_limb() {
    let model = figure(vec![Track::Translation(ROOT, keyed(|t| DVec3::Z * t))]);
    let bake = Baker::new(&model).root_motion("root", RootAxes::ALL);
    let missed_part = |error: f64| {
        let sample = |_: &Clip, time: Time| {
            let t = time.as_secs_f64();
            let rotation = DQuat::from_rotation_x(error * t);
            Ok::<_, throng_bake::Error>(Sampled {
                joints: model.model_space(&model.rest_pose().joints),
                morph_weights: Vec::new(),
                root: Transform { rotation, ..Transform::from_translation(DVec3::Z * t) },
            })
        };
        Accuracy::measure(&bake, sample).unwrap().misses().next().map(|miss| miss.part.clone())
    };
    assert_eq!([0.0, 1e-3].map(missed_part), [None, Some("head".into())]);
}

#[test]
#[ignore = "reads the corpus"]
fn the_knights_strafe_keeps_its_turn() {
    let mut model = import(&[shared("corpus/gltf/Knight.glb")]).unwrap().model;
    model.clips.retain(|clip| clip.name == "Running_Strafe_Left");
    let plain = Baker::new(&model);
    let moved = Baker::new(&model).root_motion("root", model.default_root_axes("root"));
    let [plain, moved] = [plain, moved].map(|baker| {
        let mut walker = Walker::new(&open(baker), "Running_Strafe_Left", LoopMode::None);
        walker.step(secs(0.15));
        walker.joint("toes.l").translation
    });
    assert!(plain.distance(moved) < 2e-3, "{moved} is not {plain}");
}

#[test]
#[ignore = "reads the corpus"]
fn a_looped_capture_stays_upright_on_the_ground() {
    let imported = import(&[shared("cases/bake/hips-default-axes/manifest.json")]).unwrap();
    let mut walker = Walker::new(&open(imported.baker()), "walk", LoopMode::Linear);
    assert!(walker.joint("Hips").translation.xz().length() < 1e-3);
    walker.step(secs(60.0));
    assert!(walker.body.matrix3.y_axis.abs_diff_eq(DVec3::Y, 1e-6));
    assert!(walker.body.translation.y.abs() < 1e-6 && walker.body.translation.length() > 10.0);
}

#[test]
#[ignore = "reads the corpus"]
fn a_capture_whose_rest_pose_is_a_heap_sets_off_forward() {
    let file = shared("corpus/mocap/Male1_B2_WalkToStand.bvh");
    let model = import_with(&[file], ImportOptions::new().scale(0.01)).unwrap().model;
    let archive = open(Baker::new(&model).root_motion("Hips", model.default_root_axes("Hips")));
    let mut walker = Walker::new(&archive, &model.clips[0].name, LoopMode::None);
    walker.step(model.clips[0].length);
    let travel = walker.body.translation;
    assert!(travel.z > 5.0 && travel.x.abs() < 0.25 * travel.z, "{travel}");
}
