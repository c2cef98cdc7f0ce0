//! A sword's hitbox is open from 0.1 s to 0.2 s of a swing. Whether the game ever sees it open
//! depends on when the events are delivered.

use throng::{Archive, Crowd, Event, EventKind, Time};
use throng_bake::Builder;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut clips = Builder::new();
    clips.clip("attack").length(0.4).span(0.1..0.2, "hitbox").call(0.3, "footstep");
    let archive = Archive::from_bytes(&clips.bake()?.bytes)?;

    for (delivery, immediate) in [("Immediate", true), ("Deferred", false)] {
        println!("{delivery}:");
        println!("  seen open after ticks {:?}", swing(&archive, immediate)?);
    }
    Ok(())
}

/// Plays the swing, and returns the ticks after which the hitbox was open.
fn swing(archive: &Archive, immediate: bool) -> throng::Result<Vec<u32>> {
    let hitbox = archive.name("hitbox")?;
    let mut crowd = Crowd::with_player(archive);
    let knight = crowd.spawn();
    crowd.play(knight, archive.clip("attack")?)?;

    let (mut open, mut seen_open) = (false, Vec::new());
    for tick in 1..=24 {
        let handler = |_: &mut Crowd, event: Event| {
            println!("  tick {tick}: {:?} {}", event.kind, archive.name_text(event.name));
            if event.name == hitbox {
                open = event.kind == EventKind::SpanBegin;
            }
        };
        if immediate {
            crowd.advance_with(Time::TICK, handler)?;
        } else {
            crowd.advance(Time::TICK)?;
            // Nothing is lost by flushing late, but the hitbox opens and closes in one go.
            if tick == 24 {
                crowd.flush_events(handler);
            }
        }
        if open {
            seen_open.push(tick);
        }
    }
    Ok(seen_open)
}
