//! A `Name` that was looked up before a reload keeps its meaning.

use std::collections::HashMap;

use throng::{Archive, Crowd, Error, SpriteFrame};

use crate::crowds::{props, targets};
use crate::support::Actor;
use crate::witness::saved;

/// With a name that sorts before the others, and so moves them all.
fn renumbered() -> Archive {
    props(|clips| _ = clips.clip("extra").length(1.0).call(0.0, "A call"))
}

/// A player of the clip `idle`, after a reload from `old`.
fn reloaded(old: &Archive) -> Actor {
    let mut actor = Actor::new(Crowd::with_player(old));
    actor.crowd.play(actor.instance, actor.clip("idle")).unwrap();
    assert!(actor.crowd.reload(&renumbered()).unwrap().lost.is_empty());
    actor
}

#[test]
fn it_equals_the_same_text_and_no_other() {
    let old = props(|clips| _ = clips.clip("extra").length(1.0).call(0.0, "zebra"));
    let cached: HashMap<_, _> = old.names().map(|text| (old.name(text).unwrap(), text)).collect();
    let mut actor = reloaded(&old);
    actor.advance(0.6);
    let heard = Vec::from_iter(actor.crowd.take_events().iter().map(|event| cached[&event.name]));
    assert_eq!(heard, ["hum", "breathe"]);

    let new = actor.crowd.archive();
    for (&name, &text) in &cached {
        assert_eq!(new.name_text(name), if text == "zebra" { "" } else { text });
        assert!(new.names().all(|other| (new.name(other).unwrap() == name) == (other == text)));
    }
}

#[test]
fn it_attaches_the_same_target_or_is_refused() {
    let old = props(|clips| _ = clips.clip("extra").length(1.0).call(0.0, "zebra"));
    let Actor { mut crowd, instance } = reloaded(&old);
    let child = crowd.spawn();
    let gone = crowd.attach(instance, old.name("zebra").unwrap(), child);
    assert!(matches!(gone, Err(Error::Mismatch(_))));
    crowd.attach(instance, old.name("Trail").unwrap(), child).unwrap();
    crowd.advance(0.3).unwrap();
    assert_eq!(crowd.player(child).unwrap().clip, crowd.archive().clip("glow").ok());
}

#[test]
fn it_is_the_same_sprite_frame() {
    let old = props(|clips| _ = clips.clip("extra").length(1.0).call(0.0, "zebra"));
    let [open, shut, gone] =
        ["open", "shut", "zebra"].map(|name| SpriteFrame::Named(old.name(name).unwrap()));
    let mut actor = reloaded(&old);
    let refusal = actor.crowd.bind(&targets().value("Face:frame", gone));
    assert!(matches!(refusal, Err(Error::BadValue(_))));
    actor.crowd.bind(&targets().value("Face:frame", shut)).unwrap();
    let frame = actor.crowd.property::<SpriteFrame>("Face:frame").unwrap();
    assert_eq!(actor.crowd.values(frame).unwrap(), [shut]);
    assert_eq!(actor.crowd.rest_value(frame).unwrap(), shut);
    actor.advance(0.1);
    assert_eq!(actor.crowd.values(frame).unwrap(), [open]);
    let sampled = actor.crowd.archive().sample(actor.clip("idle"), "Face:frame", 0.6);
    assert_eq!(sampled.unwrap(), Some(shut));

    actor.crowd.values_mut(frame).unwrap()[0] = shut;
    actor.crowd.load(&saved(&actor.crowd)).unwrap();
    let SpriteFrame::Named(name) = actor.crowd.values(frame).unwrap()[0] else { unreachable!() };
    assert_eq!(actor.crowd.archive().names().nth(name.index()), Some("shut"));
}
