//! Sprite frames, in crowds with no skeleton.

use throng::{LoopMode, SpriteFrame};
use throng_bake::Sprites;

use crate::support::*;

#[test]
fn a_sequence_lasts_as_long_as_its_frames() {
    let archive = bake(|clips| {
        clips.clip("even").sprites(X, Sprites::even(0..8, 0.08));
        clips.clip("timed").sprites(X, Sprites::timed([(0, 0.1), (1, 0.08), (2, 0.08), (5, 0.2)]));
    });
    assert_eq!(archive.joints().len(), 0);
    for (clip, length, last) in [("even", 0.64, 7), ("timed", 0.46, 5)] {
        let mut actor = Actor::playing(&archive, clip);
        actor.step(0.18);
        assert_eq!(actor.get::<SpriteFrame>(X), SpriteFrame::Index(2));
        assert_eq!(actor.step(1.0), "finished");
        actor.assert_at(clip, length);
        assert_eq!(actor.get::<SpriteFrame>(X), SpriteFrame::Index(last));
    }
}

#[test]
fn named_frames_change_on_their_keys_and_loop() {
    let archive = bake(|clips| {
        clips
            .clip("blink")
            .sprites(X, Sprites::even(["open", "shut"], 0.1))
            .loop_mode(LoopMode::Linear);
    });
    let mut actor = Actor::playing(&archive, "blink");
    for name in ["open", "shut", "shut", "open"] {
        actor.step(0.05);
        let expected = SpriteFrame::Named(archive.name(name).unwrap());
        assert_eq!(actor.get::<SpriteFrame>(X), expected);
        let sampled = archive.sample(actor.clip("blink"), X, actor.state().time).unwrap();
        assert_eq!(sampled, Some(expected));
    }
}

#[test]
fn frames_never_blend_and_the_later_wins_a_tie() {
    let archive = bake(|clips| {
        clips.clip("low").sprites(X, Sprites::even([2], 1.0));
        clips.clip("high").sprites(X, Sprites::even([8], 1.0));
    });
    for (weight, frame) in [(0.4, 2), (0.5, 8), (0.6, 8)] {
        let mut actor = Actor::layered(&archive, &[("low", 1.0 - weight), ("high", weight)]);
        actor.step(0.0);
        assert_eq!(actor.get::<SpriteFrame>(X), SpriteFrame::Index(frame));
    }
}
