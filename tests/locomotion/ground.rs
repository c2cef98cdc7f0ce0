//! Feet that stand on the ground that a game gives them.

use glam::{Affine3A, Quat, Vec3};
use throng::{Archive, Backend, Crowd, Ground, Ik, IkId, Time};

use crate::footprints::{joints, playing};
use crate::walker::{WALK, bake, builder, captured};

fn with_feet(archive: &Archive, clip: &str, smoothing: f32) -> (Crowd, [IkId<Ground>; 2]) {
    let mut crowd = playing(archive, clip);
    let feet = archive
        .legs()
        .unwrap()
        .map(|leg| crowd.add_ik(Ik::from(leg).with_smoothing(smoothing)).unwrap());
    (crowd, feet)
}

fn stand(crowd: &mut Crowd, foot: IkId<Ground>, ground: Ground) {
    let (grounds, weights) = crowd.ik_columns(foot).unwrap();
    (grounds[0], weights[0]) = (ground, 1.0);
}

/// On slopes of 25° in every direction, which swing round once each: how far a toe ever comes below the
/// height that it rests at, and how much further off the slope a planted foot is than on the level.
pub fn deepest_in_slopes(archive: &Archive, clip: &str) -> (f32, f32) {
    let mut resting = Crowd::with_layers(archive, 1);
    resting.spawn();
    let (rest, legs) = (joints(&mut resting), archive.legs().unwrap());
    let (mut deepest, mut highest) = (0.0_f32, 0.0_f32);
    for (backend, way) in
        Backend::supported().flat_map(|backend| (0..8).map(move |way| (backend, way)))
    {
        let ((mut crowd, feet), mut level) =
            (with_feet(archive, clip, 0.08), playing(archive, clip));
        crowd.set_backend(backend).unwrap();
        for tick in 0..120 {
            let round = Quat::from_rotation_y(
                (45.0 * way as f32 + 6.0 * (tick - 90).max(0) as f32).to_radians(),
            );
            let normal = round * Quat::from_rotation_x(25_f32.to_radians()) * Vec3::Y;
            feet.into_iter()
                .for_each(|foot| stand(&mut crowd, foot, Ground::new(Vec3::ZERO, normal)));
            let [pose, plain] = [&mut crowd, &mut level].map(|crowd| {
                crowd.advance(Time::TICK).unwrap();
                joints(crowd)
            });
            for toe in legs.map(|leg| leg.toes.unwrap()) {
                let [height, on_level] =
                    [normal.dot(pose[toe].translation.into()), plain[toe].translation.y]
                        .map(|it| it - rest[toe].translation.y);
                deepest = deepest.max(-height);
                if tick < 90 && on_level < 0.003 {
                    highest = highest.max(height - on_level.max(0.0));
                }
            }
        }
    }
    (deepest, highest)
}

fn walker() -> Archive {
    let mut clips = builder([captured(WALK.clip("walk"))]);
    clips.copy("walk", "stand").trim(0.15..0.15);
    bake(clips)
}

#[test]
fn feet_lie_on_a_slope_and_keep_out_of_it_while_it_changes() {
    let (deepest, highest) = deepest_in_slopes(&walker(), "walk");
    assert!(deepest < 0.001 && highest < 0.001, "{deepest}, {highest}");
}

#[test]
fn level_ground_changes_nothing_and_a_plane_can_be_given_in_the_world() {
    let archive = walker();
    let (mut crowd, feet) = with_feet(&archive, "stand", 0.0);
    let plain = joints(&mut crowd);
    let body =
        Affine3A::from_rotation_translation(Quat::from_rotation_y(1.0), Vec3::new(5.0, 2.0, -3.0));
    feet.into_iter().for_each(|foot| {
        stand(&mut crowd, foot, Ground::in_world(&body, Vec3::new(9.0, 2.0, 9.0), Vec3::Y))
    });
    assert!(joints(&mut crowd).iter().zip(&plain).all(|(a, b)| a.abs_diff_eq(*b, 2e-4)));

    let normal = Vec3::new(0.2, 1.0, -0.3).normalize();
    stand(&mut crowd, feet[0], Ground::in_world(&body, body.translation.into(), normal));
    let foot = body * joints(&mut crowd)[archive.joint("LeftFoot").unwrap()];
    assert!(Vec3::from(foot.matrix3.y_axis).distance(normal) < 2e-3);
}

#[test]
fn the_pelvis_sinks_smoothly_at_any_frame_rate_and_a_foot_rises_at_once() {
    let archive = walker();
    let [hips, left, right] =
        ["Hips", "LeftFoot", "RightFoot"].map(|name| archive.joint(name).unwrap());
    for frames in [2, 6, 24] {
        let (mut crowd, feet) = with_feet(&archive, "stand", 0.1);
        feet.into_iter().for_each(|foot| stand(&mut crowd, foot, Ground::default()));
        let before = joints(&mut crowd);
        stand(&mut crowd, feet[0], Ground::new(Vec3::NEG_Y * 0.2, Vec3::Y));
        stand(&mut crowd, feet[1], Ground::new(Vec3::Y * 0.1, Vec3::Y));
        for frame in 1..=frames {
            crowd.advance(0.1 / f64::from(frames)).unwrap();
            // Posing twice in a frame is not smoothing twice.
            joints(&mut crowd);
            let pose = joints(&mut crowd);
            let risen = |joint: usize| pose[joint].translation.y - before[joint].translation.y;
            let expected = -0.2 * (1.0 - (-frame as f32 / frames as f32).exp());
            assert!(
                (risen(hips) - expected).abs() < 0.002 && (risen(left) - expected).abs() < 0.002,
                "{} at {frame}",
                risen(hips)
            );
            assert!((risen(right) - 0.1).abs() < 0.001);
        }
    }
}

#[test]
fn no_ground_gives_a_pose_that_is_not_finite_or_spoils_a_later_one() {
    let archive = walker();
    let (mut crowd, [foot, _]) = with_feet(&archive, "stand", 0.1);
    let plain = joints(&mut crowd);
    let wall = Ground::new(Vec3::Z, Vec3::NEG_Z);
    assert!((wall.slope[1] - 60_f32.to_radians().tan()).abs() < 1e-3);
    for ground in [
        wall,
        Ground { height: f32::MAX, slope: [f32::MIN; 2] },
        Ground::new(Vec3::ZERO, Vec3::ZERO),
        Ground::default(),
    ] {
        stand(&mut crowd, foot, ground);
        crowd.advance(Time::TICK).unwrap();
        assert!(joints(&mut crowd).iter().all(Affine3A::is_finite), "{ground:?}");
    }
    assert!(joints(&mut crowd).iter().zip(&plain).all(|(a, b)| a.abs_diff_eq(*b, 2e-4)));
    assert!(crowd.add_ik(Ik::from(archive.legs().unwrap()[0]).with_smoothing(-1.0)).is_err());
}
