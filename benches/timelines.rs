//! Two crowds that play the same thing: a timeline three levels deep, and its keys written out by
//! hand as one clip. Every track starts at once, so neither is spared any work.

use throng::glam::{Vec2, Vec4};
use throng::{Archive, Crowd, LoopMode, Play, SeekMode, Threads, Time, Value};
use throng_bake::timeline::{self, Action, Frame, Timed, Timeline};
use throng_bake::{Builder, Ease, EaseFamily, Keys};

use crate::props::frame;

const LENGTH: f64 = 3.0;
const RISE: Ease = Ease::Out(EaseFamily::Quad);
const FALL: Ease = Ease::In(EaseFamily::Quad);
const SPIN: Ease = Ease::InOut(EaseFamily::Sine);

/// The nested one and the flat one, once they have been seen to agree.
pub fn crowds(instances: usize) -> [Crowd; 2] {
    let [mut nested, mut flat] = [nested(), flat()].map(|clips| crowd(clips, instances));
    for _ in 0..30 {
        assert_eq!(frame(&mut nested), frame(&mut flat));
        let crowds = [&nested, &flat];
        assert_same(crowds, ".:position", |a: Vec2, b| a.distance(b));
        assert_same(crowds, ".:rotation", |a: f32, b| (a - b).abs());
        assert_same(crowds, ".:color", |a: Vec4, b| a.distance(b));
        assert_same(crowds, "Body:frame", |a: throng::SpriteFrame, b| f32::from(a != b));
    }
    [nested, flat]
}

fn nested() -> Builder {
    let hop = Timeline::new("hop")
        .frame(Frame::at(0.0, Action::Position(Timed::new(Vec2::ZERO, Vec2::Y, 0.25).ease(RISE))))
        .frame(Frame::at(0.25, Action::Position(Timed::new(Vec2::Y, Vec2::ZERO, 0.25).ease(FALL))));
    let dance = Timeline::new("dance")
        .frame(Frame::at(0.0, Action::play("hop")).lasting(1.5).looping(LoopMode::Linear))
        .frame(Frame::at(0.0, Action::Rotation(Timed::new(0.0, 6.0, 1.5).ease(SPIN))))
        .frame(Frame::at(0.0, Action::timer("cheer", 0.75)));
    let sprites = timeline::Sprites::even("Body:frame", 0..=7, 0.125);
    let show = Timeline::new("show")
        .looping(LoopMode::Linear)
        .frame(Frame::at(0.0, Action::play("dance")))
        .frame(Frame::at(1.5, Action::play("dance")))
        .frame(Frame::at(0.0, Action::Color(Timed::new(Vec4::ONE, Vec4::W, 2.0))))
        .frame(Frame::at(2.0, Action::Alpha(Timed::new(1.0, 0.0, 1.0))))
        .frame(Frame::at(0.0, Action::Sprites(sprites)).lasting(LENGTH).looping(LoopMode::Linear));

    let mut clips = Builder::new();
    clips.timelines(&[hop, dance, show]);
    clips
}

fn flat() -> Builder {
    let hops = (0..=12).map(|key| (f64::from(key) * 0.25, Vec2::Y * (key % 2) as f32));
    let unit = Time::from_units(1).as_secs_f64();
    let spins = [(0.0, 0.0), (1.5 - unit, 6.0), (1.5, 0.0), (LENGTH, 6.0)];
    let mut clips = Builder::new();
    clips
        .clip("show")
        .length(LENGTH)
        .loop_mode(LoopMode::Linear)
        .track(".:position", Keys::linear(hops).eases([RISE, FALL].into_iter().cycle().take(12)))
        .track(".:rotation", Keys::linear(spins).ease(SPIN))
        .track(".:color", [(0.0, Vec4::ONE), (2.0, Vec4::W), (LENGTH, Vec4::ZERO)])
        .track("Body:frame", Keys::frames((0..24_u32).map(|key| (f64::from(key) * 0.125, key % 8))))
        .call(0.75, "cheer")
        .call(2.25, "cheer");
    clips
}

/// Each instance plays `show` from its own time, on the calling thread.
fn crowd(clips: Builder, instances: usize) -> Crowd {
    let archive = Archive::from_bytes(&clips.bake().unwrap().bytes).unwrap();
    let play = Play::new(archive.clip("show").unwrap()).with_fade(Time::ZERO);
    let (mut rng, length) = (fastrand::Rng::with_seed(0), Time::from_secs_f64(LENGTH).unwrap());
    let mut crowd = Crowd::with_player(&archive);
    crowd.set_threads(Threads::Caller);
    for instance in crowd.spawn_many(instances) {
        crowd.play(instance, play).unwrap();
        let time = Time::from_units(rng.i64(0..length.units()));
        crowd.seek(instance, time, SeekMode::Silent).unwrap();
    }
    crowd
}

fn assert_same<T: Value>(crowds: [&Crowd; 2], path: &str, distance: fn(T, T) -> f32) {
    let [nested, flat] = crowds.map(|crowd| crowd.values(crowd.property(path).unwrap()).unwrap());
    let worst = nested.iter().zip(flat).map(|(&a, &b)| distance(a, b)).fold(0.0, f32::max);
    assert!(worst <= 1e-4, "{path} differs by {worst}");
}
