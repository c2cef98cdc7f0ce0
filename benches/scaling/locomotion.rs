//! What keeping feet on the ground adds to a frame, on one thread. The crowd blends the character's
//! slowest and fastest loops, and every frame each instance is given a new speed.

use glam::{Affine3A, Quat, Vec3};
use serde_json::json;
use throng::{
    Archive, ClipId, Crowd, Ground, IkId, Instance, LocalPoses, LoopMode, PairedAction, Palette,
    PoseHook, Posing, Threads, Time, Warp,
};
use throng_bake::{Baker, Builder, GraphSource};
use throng_cli::timing::Timings;

use crate::Subject;
use crate::turns::{FRAMES_PER_TURN, compare};

const INSTANCES: usize = 20_000;
const SETTLING_FRAMES: usize = 120;
/// In every crowd, two instances in so many start an action in each frame. With the example's run, an eighth are then in one.
const ACTING: usize = 600;

#[derive(Clone, Copy)]
struct Features {
    matches_speed: bool,
    /// Whether the actions are warped and paired.
    warps: bool,
    /// The share of the crowd whose feet are placed.
    feet: f32,
    has_hook: bool,
}

const NONE: Features = Features { matches_speed: false, warps: false, feet: 0.0, has_hook: false };
const ALL: Features = Features { matches_speed: true, warps: true, feet: 1.0, has_hook: true };
const KINDS: [(&str, Features); 7] = [
    ("None", NONE),
    ("`match_speed`", Features { matches_speed: true, ..NONE }),
    ("Warps and pairs for the actions", Features { warps: true, ..NONE }),
    ("Both feet placed", Features { feet: 1.0, ..NONE }),
    ("A hook that turns a joint", Features { has_hook: true, ..NONE }),
    ("All at once", ALL),
    ("All but the hook, with feet for a quarter", Features { feet: 0.25, has_hook: false, ..ALL }),
];

/// Turns a joint by each instance's own rotation.
struct Lean(usize);

impl PoseHook for Lean {
    type State = Quat;

    fn adjust(&self, poses: &mut LocalPoses<'_>, leans: &mut [Quat]) {
        poses.turn(self.0, leans.iter().copied());
    }
}

struct Game {
    features: Features,
    crowd: Crowd,
    instances: Vec<Instance>,
    feet: Vec<IkId<Ground>>,
    action: ClipId,
    frame: usize,
}

fn archive(Subject { model, archive, .. }: &Subject) -> Archive {
    let speed = |clip: ClipId| archive.gait(clip).unwrap().map_or(0.0, |gait| gait.speed());
    let mut loops = Vec::from_iter(
        archive.clips().filter(|it| it.loop_mode == LoopMode::Linear && speed(it.id) > 0.3),
    );
    loops.sort_by(|a, b| speed(a.id).total_cmp(&speed(b.id)));
    let ends = [loops.first(), loops.last()]
        .map(|clip| clip.expect("the character has no loop that covers any ground"));
    let points = ends.map(|clip| json!({"at": speed(clip.id), "node": clip.name}));
    let blend = json!({"type": "blend_space_1d", "position": "speed", "sync": "cyclic_mutable", "points": points});
    let matched = json!({"type": "match_speed", "speed": "speed", "input": blend});
    let graph =
        |id: &str, root| GraphSource::parse(&json!({"id": id, "root": root}).to_string()).unwrap();

    let mut clips = Builder::from(model.clone());
    clips
        .copy(ends[1].name, "action")
        .loop_mode(LoopMode::None)
        .span(0.0..0.8 * ends[1].length.as_secs_f64(), "close");
    let (model, root) = (clips.build().unwrap(), &model.joints[0].name);
    let baker = Baker::new(&model).root_motion(root, model.default_root_axes(root));
    Archive::from_bytes(
        &baker.graph(graph("plain", blend)).graph(graph("matched", matched)).bake().unwrap().bytes,
    )
    .unwrap()
}

impl Game {
    fn new(archive: &Archive, features: Features) -> Self {
        let mut crowd = Crowd::new(
            &archive.graph(if features.matches_speed { "matched" } else { "plain" }).unwrap(),
        );
        crowd.set_threads(Threads::Caller);
        let instances = crowd.spawn_many(INSTANCES);
        instances.iter().for_each(|&it| crowd.set_phase(it, fastrand::f64()).unwrap());
        let legs = archive
            .legs()
            .expect("the character is no humanoid")
            .into_iter()
            .filter(|_| features.feet > 0.0);
        let feet = legs.map(|leg| crowd.add_ik(leg.into()).unwrap()).collect();
        Self { features, crowd, instances, feet, action: archive.clip("action").unwrap(), frame: 0 }
    }

    /// What the game does in a frame, which is not timed.
    fn drive(&mut self) {
        let Self { features, crowd, instances, feet, action, frame } = self;
        *frame += 1;
        let graph = crowd.graph(instances[0]).unwrap().unwrap().clone();
        crowd
            .column_mut(graph.parameter::<f32>("speed").unwrap())
            .unwrap()
            .fill_with(|| 1.3 + 2.5 * fastrand::f32());
        for &foot in &*feet {
            let (grounds, weights) = crowd.ik_columns(foot).unwrap();
            grounds.fill_with(|| {
                Ground::new(Vec3::Y * 0.1 * (fastrand::f32() - 0.5), Vec3::new(0.2, 1.0, 0.3))
            });
            weights[..(INSTANCES as f32 * features.feet) as usize].fill(1.0);
        }
        let close = crowd.archive().name("close").unwrap();
        let ahead = Affine3A::from_rotation_translation(Quat::from_rotation_y(3.0), Vec3::Z * 2.0);
        for (index, pair) in instances
            .chunks_exact(2)
            .enumerate()
            .skip(*frame * 7 % (ACTING / 2))
            .step_by(ACTING / 2)
        {
            if features.warps && index % 2 == 0 {
                crowd
                    .play_pair(
                        pair[0],
                        pair[1],
                        PairedAction::new(*action, *action).meeting(close, ahead, ahead),
                    )
                    .unwrap();
                continue;
            }
            for &instance in pair {
                crowd.play_montage(instance, *action).unwrap();
                if features.warps {
                    crowd.warp(instance, Warp::onto(close, ahead)).unwrap();
                }
            }
        }
    }
}

pub fn table(subject: &Subject) {
    fastrand::seed(0);
    let archive = archive(subject);
    let (palette, lean) = (
        Palette::skin(&archive, 0).unwrap(),
        Lean(archive.legs().map_or(0, |legs| legs[0].pelvis + 1)),
    );
    let (mut matrices, mut leans) =
        (palette.buffer(INSTANCES), vec![Quat::from_rotation_x(0.1); INSTANCES]);
    let games = KINDS.map(|(name, features)| {
        let mut game = Game::new(&archive, features);
        for _ in 0..SETTLING_FRAMES {
            game.drive();
            game.crowd.advance_with(Time::TICK, |_, _| {}).unwrap();
        }
        (name, game)
    });
    compare("Locomotion", games.into(), |game| {
        let (mut steps, mut poses) = (Timings::default(), Timings::default());
        for _ in 0..FRAMES_PER_TURN {
            game.drive();
            steps.time(|| game.crowd.advance_with(Time::TICK, |_, _| {}).unwrap());
            let posing = Posing::new(&palette);
            let posing =
                if game.features.has_hook { posing.with_hook(&lean, &mut leans) } else { posing };
            poses.time(|| game.crowd.pose(posing, &mut matrices).unwrap());
        }
        [steps, poses].map(|it| it.median() / INSTANCES as f64)
    });
}
