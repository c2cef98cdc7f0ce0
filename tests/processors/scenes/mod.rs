//! Crowds under a random script, and hashes of all that a game can get from them. It needs only the
//! runtime and an archive's bytes, so it also builds for WebAssembly.

mod deciding;
mod hashes;
mod posing;

use fastrand::Rng;
use throng::{Archive, Backend, Clock, Crowd, Oscillators, Pacing, Snapshot};

pub use self::hashes::Hashes;
use self::posing::Poser;
use crate::script::{Pick, Script};

/// Enough for two jobs, and to leave a batch and a vector part full.
const INSTANCES: usize = 131;
const FRAMES: u64 = 60;

/// Where processors tend to disagree: signed zeros, subnormals, overflow and NaNs of either sign.
const AWKWARD: [f32; 9] =
    [0.0, -0.0, 1e-40, -1e-40, 3e9, f32::MIN, f32::INFINITY, f32::NAN, -f32::NAN];

#[derive(Clone, Copy, Debug)]
pub enum Driver {
    Graphs,
    Layers,
    Players,
}

/// The archives, and the crowds that play each.
pub const SCENES: [(&str, &[Driver]); 4] = [
    ("rigid", &[Driver::Graphs, Driver::Layers]),
    ("stretchy", &[Driver::Graphs, Driver::Players]),
    ("random", &[Driver::Graphs]),
    ("props", &[Driver::Layers, Driver::Players]),
];

/// The text of `hashes.txt`, from the bytes of each archive of [`SCENES`].
pub fn hash(archives: &[Vec<u8>; SCENES.len()]) -> String {
    let mut lines = clocks().lines("clocks");
    for ((name, drivers), bytes) in SCENES.into_iter().zip(archives) {
        let (archive, mut hashes) = (Archive::from_bytes(bytes).unwrap(), Hashes::default());
        hashes.bytes("bake", bytes);
        hashes.text("bounds", archive.bounds(archive.clips().map(|clip| clip.id)).unwrap());
        hashes.text("bounds", archive.graphs().next().map(|graph| graph.bounds()));
        lines += &hashes.lines(name);
        for &driver in drivers {
            let scene = format!("{name}/{driver:?}").to_lowercase();
            lines += &play(&archive, driver, INSTANCES).lines(&scene);
        }
    }
    lines
}

pub fn play(archive: &Archive, driver: Driver, instances: usize) -> Hashes {
    let mut crowd = crowd(archive, driver, instances);
    let script = Script::new(&crowd, driver as u64, false);
    let mut poser = (archive.joints().len() > 0).then(|| Poser::new(&mut crowd));
    let (mut hashes, mut snapshot, mut save) = (Hashes::default(), Snapshot::new(), Vec::new());
    let rng = &mut Rng::with_seed(0);

    for frame in 0..FRAMES {
        let (report, events) = script.frame(&mut crowd, frame);
        assert!(report.starts_with("Ok"), "frame {frame}: {report}");
        hashes.text("events", report);
        deciding::hash(&crowd, &events, &mut hashes);
        if let Some(poser) = &mut poser {
            poser.hash(&mut crowd, frame, rng, &mut hashes);
        }
        deciding::provoke(&mut crowd, rng);
        if frame % 10 == 0 {
            save.clear();
            crowd.save(&mut save);
            hashes.bytes("saves", &save);
        }
        match frame {
            33 => crowd.load(&save).unwrap(),
            45 => crowd.snapshot(&mut snapshot),
            48 => crowd.restore(&snapshot).unwrap(),
            _ => {}
        }
    }
    hashes
}

/// It is left on the default threads.
fn crowd(archive: &Archive, driver: Driver, instances: usize) -> Crowd {
    let graphs = Vec::from_iter(archive.graphs());
    let mut crowd = match driver {
        Driver::Graphs => Crowd::new(&graphs[0]),
        Driver::Layers => Crowd::with_layers(archive, 3),
        Driver::Players => Crowd::with_player(archive),
    };
    crowd.set_backend(Backend::Portable).unwrap();
    crowd.bind(&deciding::targets(&crowd)).unwrap();
    for (index, instance) in crowd.spawn_many(instances).into_iter().enumerate() {
        if let Driver::Graphs = driver {
            crowd.set_graph(instance, &graphs[index % graphs.len()]).unwrap();
        }
    }
    crowd
}

fn clocks() -> Hashes {
    let mut hashes = Hashes::default();
    let (mut clock, mut waves) = (Clock::new(), Oscillators::new(Pacing::Game));
    let rng = &mut Rng::with_seed(0);
    for _ in 0..100 {
        waves.push(rng.f32(), 9.0 * rng.f32(), 0.01 + rng.f64()).unwrap();
        clock.set_clock_speed(rng.pick([0.37, 1.0, 1e5]).unwrap()).unwrap();
        let step = clock.advance(rng.f32()).unwrap();
        waves.advance(&step);
        hashes.text("totals", step.total(Pacing::Game));
        hashes.numbers("oscillators", waves.values());
    }
    hashes
}
