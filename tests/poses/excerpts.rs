//! Palettes of so few joints that only part of each frame is decoded.

use fastrand::Rng;
use glam::{DQuat, Mat4};
use throng::{Archive, Backend, Crowd, Palette, ParameterKind, Time};
use throng_bake::model::{Clip, Joint, Model, Track, Transform};
use throng_bake::{Baker, GraphSource};
use throng_formats::Contents;
use throng_formats::container::Container;

use crate::bounds::trial::layered_graph;
use crate::harness::{crowd_of, matrices};
use crate::limb::linear;
use crate::random::{self, Shape};

const WIDE: usize = 201;

/// A rig of unconnected joints that all move, so that a frame is large.
pub fn wide() -> Vec<u8> {
    let mut rng = Rng::with_seed(0);
    let joint = |index| Joint::new(format!("joint {index}"), None, Transform::IDENTITY);
    let mut clip = Clip::new("clip", Time::from_millis(500));
    for joint in 0..WIDE {
        // Some turn so far that all four numbers are stored.
        let (swing, times) = (if joint % 9 == 0 { 3.0 } else { 0.3 }, [0, 100, 200, 300, 400, 500]);
        let turns = times.map(|at| (at, DQuat::from_scaled_axis(random::vector(&mut rng) * swing)));
        let places = times.map(|at| (at, random::vector(&mut rng)));
        clip.tracks.push(Track::Rotation(joint, linear(turns)));
        clip.tracks.push(Track::Translation(joint, linear(places)));
    }
    let joints = (0..WIDE).map(joint).collect();
    Baker::new(&Model::new(joints, vec![clip])).bake().unwrap().bytes
}

/// Every so many joints of that rig.
pub fn sparse_palette(archive: &Archive, step: usize) -> Palette {
    Palette::new(archive, (0..WIDE).step_by(step).map(|joint| (joint, Mat4::IDENTITY))).unwrap()
}

#[test]
fn joints_far_apart_in_a_large_frame_are_those_of_the_full_pose() {
    let bytes = wide();
    let shape = Contents::read(&Container::read(&bytes).unwrap()).unwrap().clips[0].shape;
    assert!(shape.frame_bytes > 1500 && shape.groups[0].full > 0, "{shape:?}");
    let archive = Archive::from_bytes(&bytes).unwrap();
    let layers = random::crowd(&mut Rng::with_seed(0), &archive, 19, 2);
    for backend in Backend::supported() {
        let mut crowd = crowd_of(&archive, backend, &layers);
        let full = matrices(&mut crowd, &Palette::model_space(&archive));
        for step in 2..WIDE {
            let palette = sparse_palette(&archive, step);
            for (some, all) in matrices(&mut crowd, &palette).iter().zip(&full) {
                assert!(some.iter().eq(all.iter().step_by(step)), "every {step} on {backend}");
            }
        }
    }
}

#[test]
fn a_socket_is_that_joint_of_the_full_pose_under_filters_additives_and_montages() {
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let mut model = random::model(&mut rng, Shape::Bush, 40);
        model.clips[1].links.reference = Some(("clip 0".into(), Time::from_millis(130)));
        let source = GraphSource::parse(&layered_graph(&model, &mut rng).to_string()).unwrap();
        let baked = Baker::new(&model).tolerance(0.01).graph(source).bake().unwrap();
        let archive = Archive::from_bytes(&baked.bytes).unwrap();
        let graph = archive.graph("layered").unwrap();
        let mut crowd = Crowd::new(&graph);
        for instance in crowd.spawn_many(20) {
            for amount in graph.parameters().filter(|it| it.kind == ParameterKind::Float) {
                crowd.set(instance, graph.parameter(amount.name).unwrap(), rng.f32()).unwrap();
            }
            if let Some((_, montage)) = graph.montages().nth(rng.usize(..3)) {
                crowd.play_montage(instance, montage).unwrap();
            }
        }
        crowd.advance(0.15).unwrap();
        for backend in Backend::supported() {
            crowd.set_backend(backend).unwrap();
            let full = matrices(&mut crowd, &Palette::model_space(&archive));
            for joint in 0..model.joints.len() {
                let socket = Palette::socket(&archive, joint, Mat4::IDENTITY).unwrap();
                let wanted = Vec::from_iter(full.iter().map(|pose| pose[joint]));
                assert!(matrices(&mut crowd, &socket).concat() == wanted, "{seed}: joint {joint}");
            }
        }
    }
}
