//! Version 1 saves that are damaged, or that do not fit the crowd.

use fastrand::Rng;
use throng::{Archive, Crowd, Error, Time};
use throng_formats::save::HEADER_BYTES;

use crate::game::Driver;
use crate::stored::Release;
use crate::written;

const CHECKSUM_BYTES: usize = 4;

const SAVES: [(&str, Driver); 7] = [
    ("graphs", Driver::Graphs),
    ("layers", Driver::Layers),
    ("players", Driver::Players),
    ("waiting", Driver::Players),
    ("one-graphs", Driver::Graphs),
    ("one-layers", Driver::Layers),
    ("one-players", Driver::Players),
];

/// A stored save, and a crowd that can load it.
struct Trial {
    name: &'static str,
    save: Vec<u8>,
    crowd: Crowd,
}

impl Trial {
    fn new(name: &'static str, driver: Driver) -> Self {
        let release = Release::new(1);
        let mut crowd = driver.empty(&Archive::open(release.path("archive.throng")).unwrap());
        crowd.spawn();
        Self {
            name,
            save: std::fs::read(release.path(&format!("saves/{name}.save"))).unwrap(),
            crowd,
        }
    }

    /// Loads the save with its body edited, and a length and a checksum to match. Returns the cause
    /// of a refusal, which must leave the crowd as it was.
    fn load(&mut self, edit: impl FnOnce(&mut Vec<u8>)) -> Result<(), String> {
        let mut body = self.save[HEADER_BYTES..self.save.len() - CHECKSUM_BYTES].to_vec();
        edit(&mut body);
        let len = (body.len() as u64).to_le_bytes();
        let mut bytes = [&self.save[..HEADER_BYTES - len.len()], &len, &body].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());

        let (crowd, name) = (&mut self.crowd, self.name);
        let before = written(|to| crowd.save(to));
        let only = crowd.instances().next().filter(|_| name.starts_with("one-"));
        let outcome = match only {
            Some(instance) => crowd.load_instance(instance, &bytes),
            None => crowd.load(&bytes),
        };
        outcome.map_err(|error| {
            assert!(written(|to| crowd.save(to)) == before, "{name}: {error}");
            let Error::BadSave(cause) = error else { panic!("{name}: {error}") };
            cause
        })
    }
}

#[test]
fn a_body_that_is_too_short_or_too_long_is_refused() {
    for (name, driver) in SAVES {
        let mut trial = Trial::new(name, driver);
        trial.load(|_| {}).unwrap();
        for len in (0..trial.save.len() - HEADER_BYTES - CHECKSUM_BYTES).step_by(7) {
            let cause = trial.load(|body| body.truncate(len)).unwrap_err();
            assert!(cause.starts_with("it is damaged before byte"), "{name}, {len}: {cause}");
        }
        let cause = trial.load(|body| body.push(0)).unwrap_err();
        assert!(cause.ends_with("more follows its end"), "{name}: {cause}");
    }
}

#[test]
fn a_mutated_body_is_refused_or_harmless() {
    for ((name, driver), seed) in SAVES.into_iter().zip(0..) {
        let (mut trial, mut rng) = (Trial::new(name, driver), Rng::with_seed(seed));
        let (mut loaded, mut refused) = (0, 0);
        for _ in 0..600 {
            let outcome = trial.load(|body| {
                let at = rng.usize(..body.len());
                match rng.u8(..4) {
                    0 => body[at] ^= 1 << rng.u8(..8),
                    1 => body[at] = rng.u8(..8),
                    2 => body[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
                    _ => _ = body.remove(at),
                }
            });
            if outcome.is_err() {
                refused += 1;
                continue;
            }
            loaded += 1;
            // A parameter that is not finite is refused here, as if the game had written it.
            _ = trial.crowd.advance(Time::from_millis(100));
            trial.crowd.take_events();
        }
        assert!(loaded > 30 && refused > 150, "{name}: {loaded} and {refused}");
    }
}

#[test]
fn a_save_that_does_not_fit_says_why() {
    /// Changes the byte that lies `offset` after the first place where a name is saved.
    fn change(body: &mut [u8], name: &str, offset: usize) {
        let text = [&(name.len() as u32).to_le_bytes(), name.as_bytes()].concat();
        let at = body.windows(text.len()).position(|window| window == text).unwrap();
        body[at + size_of::<u32>() + offset] += 1;
    }
    let cases = [
        ("graphs", Driver::Graphs, "tree", 0, r#"it has the graph "uree", and the crowd does not"#),
        (
            "graphs",
            Driver::Graphs,
            "tree",
            4,
            r#"it is from the first release, and of another graph called "tree""#,
        ),
        ("waiting", Driver::Graphs, "walk", 0, "it is of players, and the crowd is of graphs"),
        ("layers", Driver::Layers, "Sword:glow", 0, r#"it has the property "Tword:glow""#),
        (
            "graphs",
            Driver::Players,
            "Sword:glow",
            0,
            "it is of graphs, and the crowd is of players",
        ),
    ];
    for (save, driver, name, offset, expected) in cases {
        let cause = Trial::new(save, driver).load(|body| change(body, name, offset)).unwrap_err();
        assert!(cause.starts_with(expected), "{cause}");
    }
}
