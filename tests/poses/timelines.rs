//! The error promise holds for a timeline as for any clip.

use fastrand::Rng;
use glam::DAffine3;
use throng::{LoopMode, RootAxes};
use throng_bake::timeline::{Action, Frame, Timeline};
use throng_bake::{Builder, DEFAULT_TOLERANCE};

use crate::harness::measure;
use crate::random::{self, Shape};

#[test]
fn clips_that_are_cut_looped_and_nested_keep_the_promise() {
    for seed in 0..3 {
        let mut rng = Rng::with_seed(seed);
        let mut model = random::model(&mut rng, Shape::Forest, 6);
        // Root motion refuses a turn under an uneven scale.
        model.joints[0].offset = DAffine3::IDENTITY;
        let mut names = Vec::from_iter(model.clips.iter().map(|clip| clip.name.clone()));
        let timelines = ["inner", "outer"].map(|name| {
            let modes = [LoopMode::Linear, LoopMode::None, LoopMode::PingPong];
            let frames = modes.into_iter().enumerate().map(|(index, mode)| {
                let played = if index == 2 { names.len() - 1 } else { rng.usize(..names.len()) };
                let frame = Frame::at(index as f64 * 0.5 + rng.f64(), Action::play(&names[played]));
                frame.lasting(3.0 + rng.f64()).looping(mode)
            });
            let timeline = frames.fold(Timeline::new(name), Timeline::frame);
            names.push(name.into());
            timeline
        });
        let root = model.joints[0].name.clone();
        let mut clips = Builder::from(model);
        clips.timelines(&timelines);
        let model = clips.build().unwrap();

        for root_motion in [None, Some((root.as_str(), RootAxes::GROUND))] {
            for accuracy in measure(&model, DEFAULT_TOLERANCE, root_motion).1 {
                assert!(accuracy.misses().next().is_none(), "seed {seed}: {accuracy:?}");
            }
        }
    }
}
