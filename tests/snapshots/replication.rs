//! Updates: one instance, kept the same in another crowd.

use fastrand::Rng;
use throng::{Baseline, Crowd, Error, Instance, Time};

use crate::crowds::{Kind, kinds, random_kinds};
use crate::script::Script;
use crate::witness::{saved, state_of};

/// One end of a stream.
struct End {
    crowd: Crowd,
    instance: Instance,
    baseline: Baseline,
}

impl End {
    fn new(kind: &Kind) -> Self {
        let mut crowd = kind.empty();
        Self { instance: crowd.spawn_many(4)[3], crowd, baseline: Baseline::new() }
    }

    fn play(&mut self, script: &Script, rng: &mut Rng) {
        for _ in 0..6 {
            _ = script.steer(&mut self.crowd, self.instance, rng);
            self.crowd.advance([Time::TICK; 2]).unwrap();
            self.crowd.take_events();
        }
    }

    fn send(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.crowd.write_update(self.instance, &mut self.baseline, &mut bytes).unwrap();
        bytes
    }

    fn receive(&mut self, bytes: &[u8]) -> throng::Result<()> {
        self.crowd.apply_update(self.instance, &mut self.baseline, bytes)
    }
}

fn start(kind: &Kind, seed: u64) -> (End, End, Script, Rng) {
    let (server, client) = (End::new(kind), End::new(kind));
    let script = Script { meddles: false, ..Script::new(&server.crowd, seed, false) };
    (server, client, script, Rng::with_seed(seed))
}

#[test]
fn a_copy_goes_on_as_the_original_does_however_it_had_drifted() {
    for (kind, seed) in kinds().iter().chain(random_kinds().iter().step_by(3)).zip(0..) {
        let (mut server, mut client, script, mut rng) = start(kind, seed);
        for _ in 0..20 {
            server.play(&script, &mut rng);
            client.play(&script, &mut rng);
            client.receive(&server.send()).unwrap();
            let [original, copy] = [&mut server, &mut client].map(|end| {
                end.play(&script, &mut rng.clone());
                state_of(&end.crowd, end.instance)
            });
            assert_eq!(copy, original, "{}", kind.name);
        }
    }
}

#[test]
fn a_late_joiner_takes_up_the_same_stream() {
    let (mut server, mut joiner, script, mut rng) = start(&kinds()[0], 1);
    let mut whole = Vec::new();
    for _ in 0..5 {
        server.play(&script, &mut rng);
        server.send();
    }
    server.baseline.write_whole(&mut whole);
    server.play(&script, &mut rng);
    let next = server.send();
    assert!(joiner.receive(&next).is_err());
    joiner.receive(&whole).unwrap();
    joiner.receive(&next).unwrap();
    assert_eq!(
        joiner.crowd.phase(joiner.instance).unwrap(),
        server.crowd.phase(server.instance).unwrap()
    );
}

#[test]
fn an_update_that_is_damaged_or_out_of_order_is_refused_and_changes_nothing() {
    let (mut server, mut client, script, mut rng) = start(&kinds()[0], 2);
    let updates = [(); 4].map(|()| {
        server.play(&script, &mut rng);
        server.send()
    });
    for (number, update) in updates.iter().enumerate() {
        let flipped = (0..8 * update.len()).map(|bit| {
            let mut bytes = update.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            bytes
        });
        let cut = (0..update.len()).map(|len| update[..len].to_vec());
        let others = updates.iter().enumerate().filter(|it| it.0 != number).map(|it| it.1.clone());
        let before = saved(&client.crowd);
        for bytes in flipped.chain(cut).chain(others) {
            assert!(matches!(client.receive(&bytes), Err(Error::BadSave(_))));
        }
        assert!(saved(&client.crowd) == before);
        client.receive(update).unwrap();
    }
}
