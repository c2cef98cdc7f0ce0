//! Bytes that are not what was saved.

use fastrand::Rng;
use throng::{Crowd, Error, Palette, Time};
use throng_formats::save::{self, Subject};

use crate::crowds::{kind, kinds, random_kinds};
use crate::saves::refusal;
use crate::witness::saved;

/// The save with a few of its fields changed, and a checksum to match.
pub fn mutated(bytes: &[u8], subject: Subject, rng: &mut Rng) -> Vec<u8> {
    let (mut body, mut sealed) = (save::read(bytes, subject).unwrap().to_vec(), Vec::new());
    for _ in 0..rng.u8(1..3) {
        let extremes =
            [0, 1, -1, i64::MAX, i64::MIN, 1 << 40, 0x7fc0_0000, 0x7f7f_ffff, rng.i64(..)];
        let (at, number) = (rng.usize(..body.len()), rng.choice(extremes).unwrap().to_le_bytes());
        match rng.u8(..4) {
            0 => body[at] ^= 1 << rng.u8(..8),
            1 => body[at] = body[at].wrapping_add_signed(rng.i8(-2..=2)),
            width => {
                let number = &number[..4 * usize::from(width - 1)];
                std::iter::zip(&mut body[at..], number).for_each(|(byte, new)| *byte = *new);
            }
        }
    }
    save::write(&mut sealed, subject, |out| out.extend(body));
    sealed
}

#[test]
fn a_save_that_is_cut_short_or_altered_is_refused() {
    let (mut crowd, _) = kind("players").busy(3, 0);
    let bytes = saved(&crowd);
    for at in 0..bytes.len() {
        let cause = refusal(&mut crowd, &bytes[..at]);
        assert_eq!(cause, if at < 8 { "it is not a Throng save" } else { "it is cut short" });
        let mut altered = bytes.clone();
        altered[at] ^= 1 << (at % 8);
        let cause = refusal(&mut crowd, &altered);
        assert!(at < save::HEADER_BYTES || cause == "it is damaged: wrong checksum", "{cause}");
    }
    assert_eq!(refusal(&mut crowd, &[&bytes[..], &[0]].concat()), "it has bytes after its end");
}

#[test]
fn a_save_from_a_newer_release_says_so() {
    let mut crowd = kind("hero").empty();
    let mut bytes = saved(&crowd);
    bytes[8] = 3;
    let message = crowd.load(&bytes).unwrap_err().to_string();
    assert!(message.contains("it has version 3, from a newer Throng"), "{message}");
}

#[test]
fn nonsense_with_a_right_checksum_is_refused_or_harmless() {
    let (mut loaded, mut refused) = (0, 0);
    let all =
        kinds().iter().map(|kind| (kind, 1500)).chain(random_kinds().iter().map(|it| (it, 60)));
    for ((kind, tries), seed) in all.zip(0..) {
        let ((mut crowd, script), mut rng) = (kind.busy(4, seed), Rng::with_seed(seed));
        let (whole, mut single) = (saved(&crowd), Vec::new());
        let instance = crowd.instances().last().unwrap();
        crowd.save_instance(instance, &mut single).unwrap();
        for number in 0..tries {
            crowd.load(&whole).unwrap();
            let before = saved(&crowd);
            let outcome = match number % 3 {
                0 => crowd.load_instance(instance, &mutated(&single, Subject::INSTANCE, &mut rng)),
                _ => crowd.load(&mutated(&whole, Subject::CROWD, &mut rng)),
            };
            if let Err(error) = outcome {
                assert!(matches!(error, Error::BadSave(_)) && saved(&crowd) == before, "{error}");
                refused += 1;
                continue;
            }
            loaded += 1;
            for frame in number..number + 3 {
                pose(&mut crowd);
                script.frame(&mut crowd, frame);
            }
            // A parameter that is not finite is refused here, as if the game had written it.
            _ = crowd.advance(Time::from_secs(3));
            // A goal that cannot be reached is harmless, and only a reload notices it.
            let lost = crowd.reload(&crowd.archive().clone()).unwrap().lost;
            assert!(lost.iter().all(|loss| loss.kind == "route to"), "{lost:?}");
        }
    }
    assert!(loaded > 2000 && refused > 2000, "{loaded} and {refused}");
}

fn pose(crowd: &mut Crowd) {
    let palette = Palette::model_space(crowd.archive());
    crowd.pose(&palette, &mut palette.buffer(crowd.slot_count())).unwrap();
}
