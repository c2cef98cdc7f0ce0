//! A crowd with no skeleton: players of looping clips, each with four value tracks and two events.

use throng::glam::{Vec2, Vec4};
use throng::{Archive, Crowd, LoopMode, SeekMode, Threads, Time};
use throng_bake::{Builder, Call, Ease, EaseFamily, Keys, Sprites};

pub const INSTANCES: usize = 100_000;

/// Instances play one of four clips, each from its own time, on the calling thread.
pub fn crowd() -> Crowd {
    let mut clips = Builder::new();
    for (name, length) in [("bob", 0.8), ("sway", 1.0), ("spin", 1.3), ("pulse", 2.0)] {
        let path = [(0.0, Vec2::ZERO), (0.3, Vec2::X), (0.7, Vec2::Y)];
        let tint = [(0.0, Vec4::ONE), (0.5, Vec4::W), (1.0, Vec4::ONE)];
        let angle = [(0.0, 0.0), (0.25, 30.0), (0.75, -30.0)];
        clips
            .clip(name)
            .length(length)
            .loop_mode(LoopMode::Linear)
            .track(".:position", Keys::cubic(path.map(|(phase, key)| (phase * length, key))))
            .track(".:angle", angle.map(|(phase, key)| (phase * length, key)))
            .track(
                ".:tint",
                Keys::linear(tint.map(|(phase, key)| (phase * length, key)))
                    .ease(Ease::InOut(EaseFamily::Quad)),
            )
            .sprites("Body:frame", Sprites::even(0..8, length / 8.0))
            .call(0.25 * length, Call::new("puff").arg(1))
            .sound(0.75 * length, "creak");
    }
    let archive = Archive::from_bytes(&clips.bake().unwrap().bytes).unwrap();

    let clips: Vec<_> = archive.clips().collect();
    let mut rng = fastrand::Rng::with_seed(0);
    let mut crowd = Crowd::with_player(&archive);
    crowd.set_threads(Threads::Caller);
    for instance in crowd.spawn_many(INSTANCES) {
        let clip = clips[rng.usize(..clips.len())];
        crowd.play(instance, clip.id).unwrap();
        crowd
            .seek(instance, Time::from_units(rng.i64(0..clip.length.units())), SeekMode::Silent)
            .unwrap();
    }
    crowd
}

/// One step, with its events delivered. Returns how many there were.
pub fn frame(crowd: &mut Crowd) -> usize {
    crowd.advance(Time::TICK).unwrap();
    crowd.take_events().len()
}
