//! The game of `docs/getting-started.md`: a thousand guards patrol, and one stops to salute.

use throng::glam::{Affine3A, Mat4};
use throng::{Archive, Crowd, Palette, Posing, Time, to_affine};

fn main() -> throng::Result<()> {
    println!("{}", patrol(&Archive::open("guard.throng")?)?);
    Ok(())
}

fn patrol(archive: &Archive) -> throng::Result<String> {
    // Names are looked up once.
    let graph = archive.graph("guard")?;
    let (pace, salute) = (graph.parameter::<f32>("pace")?, graph.state("Salute")?);
    let footstep = archive.name("footstep")?;
    let hand = Palette::socket(archive, archive.joint("Hand")?, Mat4::IDENTITY)?;

    let mut crowd = Crowd::new(&graph);
    let guards = crowd.spawn_many(1000);
    let captain = guards[0];
    crowd.column_mut(pace)?.fill(0.5);
    crowd.set(captain, pace, 1.0)?;

    // Whatever the game keeps for each instance, it keeps by slot.
    let mut bodies = vec![Affine3A::IDENTITY; crowd.slot_count()];
    let mut hands = hand.buffer(crowd.slot_count());
    let mut footsteps = 0;

    for frame in 0..180 {
        if frame == 120 {
            crowd.travel(captain, salute)?;
        }
        crowd.advance(Time::TICK)?;
        for (body, motion) in bodies.iter_mut().zip(crowd.root_motion()) {
            *body *= motion.to_affine();
        }
        crowd.pose(Posing::new(&hand).in_world(&bodies), &mut hands)?;
        crowd.flush_events(|_, event| footsteps += u32::from(event.name == footstep));
    }

    let at = to_affine(&hand.matrices(&hands, captain.slot())?[0]).translation;
    Ok(format!("{footsteps} footsteps; the captain's hand is at {at:.2}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MANUAL: &str = include_str!("../../docs/getting-started.md");

    #[test]
    fn the_manual_has_this_game_and_what_it_prints() {
        let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/guard/manifest.json");
        let baked = throng_bake::import(&[manifest]).unwrap().baker().bake().unwrap();
        let report = patrol(&Archive::from_bytes(&baked.bytes).unwrap()).unwrap();
        // Half pace for 3 s passes three footfalls, and the captain passes four in 2 s and 3 m.
        assert_eq!(report, "3001 footsteps; the captain's hand is at [0.70, 1.40, 3.00]");

        let program = include_str!("main.rs");
        let game = &program[program.find("use ").unwrap()..program.find("#[cfg").unwrap()];
        for part in
            [game.trim(), include_str!("manifest.json"), include_str!("graph.json"), &report]
        {
            assert!(MANUAL.contains(part), "the manual lacks:\n{part}");
        }
    }
}
