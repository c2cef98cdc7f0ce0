//! Archives and saves. An input is given a right checksum, or it would never get past that.

use throng::{Archive, Clock, Crowd, Error, Intervals, Oscillators, Pacing, Time};
use throng_formats::container::{self, Container, SectionKind};
use throng_formats::save::{self, Subject};

use super::game::{crowds, play_script, saved};
use super::specimens;

const SUBJECTS: [Subject; 5] =
    [Subject::CROWD, Subject::INSTANCE, Subject::CLOCK, Subject::INTERVALS, Subject::OSCILLATORS];

pub fn archive_seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (bytes, specimen) in specimens::BYTES.iter().zip(0..) {
        let container = Container::read(bytes).unwrap();
        let bodies = SectionKind::ALL.map(|kind| container.checked(kind).unwrap());
        for (body, section) in bodies.into_iter().chain([&bytes[..]]).zip(0..) {
            seeds.push([&[specimen, section], body].concat());
        }
    }
    seeds
}

/// The input is which specimen, which of its sections, and what to put there. After the last
/// section comes the whole file, as it is.
pub fn archive(input: &[u8]) -> bool {
    let [specimen, section, body @ ..] = input else { return false };
    let Some(bytes) = specimens::BYTES.get(usize::from(*specimen)) else { return false };
    let bytes =
        match SectionKind::ALL.get(usize::from(*section)) {
            Some(&replaced) => {
                let container = Container::read(bytes).unwrap();
                let body_of =
                    |kind| if kind == replaced { body } else { container.checked(kind).unwrap() };
                container::write(&SectionKind::ALL.map(|kind| {
                    (kind.with_version(container.version(kind).unwrap()), body_of(kind))
                }))
            }
            None => body.to_vec(),
        };
    match Archive::from_bytes(&bytes) {
        Ok(archive) => {
            _ = archive.verify();
            crowds(&archive).into_iter().for_each(|crowd| drop(play_script(crowd)));
            true
        }
        Err(Error::BadArchive { .. }) => false,
        Err(other) => panic!("{other}"),
    }
}

pub fn save_seeds() -> Vec<Vec<u8>> {
    let seed = |[archive, crowd, subject]: [u8; 3], bytes: &[u8]| {
        let body = save::read(bytes, SUBJECTS[usize::from(subject)]).unwrap();
        [&[archive, crowd, subject], body].concat()
    };
    let (mut seeds, mut bytes) = (Vec::new(), Vec::new());
    for (specimen, archive) in specimens::ARCHIVES.iter().zip(0..) {
        for (played, crowd) in crowds(specimen).into_iter().map(play_script).zip(0..) {
            seeds.push(seed([archive, crowd, 0], &saved(&played)));
            for instance in played.instances().take(2) {
                played.save_instance(instance, &mut bytes).unwrap();
                seeds.push(seed([archive, crowd, 1], &bytes));
            }
        }
    }

    let (mut intervals, mut oscillators) =
        (Intervals::new(Pacing::Game), Oscillators::new(Pacing::Game));
    intervals.push(0.3).unwrap();
    oscillators.push(1.0, 2.0, 0.7).unwrap();
    Clock::new().save(&mut bytes);
    seeds.push(seed([0, 0, 2], &bytes));
    intervals.save(&mut bytes);
    seeds.push(seed([0, 0, 3], &bytes));
    oscillators.save(&mut bytes);
    seeds.push(seed([0, 0, 4], &bytes));
    seeds
}

/// The input is which specimen, which of its crowds, what is saved, and then the save's body.
pub fn save(input: &[u8]) -> bool {
    let [archive, crowd, subject, body @ ..] = input else { return false };
    let [archive, crowd, subject] = [archive, crowd, subject].map(|&index| usize::from(index));
    let (Some(archive), Some(&subject)) = (specimens::ARCHIVES.get(archive), SUBJECTS.get(subject))
    else {
        return false;
    };
    let mut bytes = Vec::new();
    save::write(&mut bytes, subject, |out| out.extend(body));
    let outcome = match crowds(archive).into_iter().nth(crowd) {
        Some(crowd) if SUBJECTS[..2].contains(&subject) => load_crowd(crowd, subject, &bytes),
        _ => load_timing(subject, &bytes),
    };
    assert!(matches!(outcome, Ok(()) | Err(Error::BadSave(_))), "{outcome:?}");
    outcome.is_ok()
}

fn load_crowd(mut crowd: Crowd, subject: Subject, bytes: &[u8]) -> Result<(), Error> {
    let (before, first) = (saved(&crowd), crowd.instances().next().unwrap());
    let outcome = if subject == Subject::CROWD {
        crowd.load(bytes)
    } else {
        crowd.load_instance(first, bytes)
    };
    match &outcome {
        Ok(()) => drop(play_script(crowd)),
        Err(error) => assert!(saved(&crowd) == before, "it changed the crowd, yet said: {error}"),
    }
    outcome
}

fn load_timing(subject: Subject, bytes: &[u8]) -> Result<(), Error> {
    let mut clock = if subject == Subject::CLOCK { Clock::load(bytes)? } else { Clock::new() };
    let steps = [Time::TICK, Time::from_secs(3600)].map(|dt| clock.advance(dt).ok());
    if subject == Subject::INTERVALS {
        let mut intervals = Intervals::load(bytes)?;
        steps.iter().flatten().for_each(|step| intervals.advance(step));
    } else if subject != Subject::CLOCK {
        let mut oscillators = Oscillators::load(bytes)?;
        steps.iter().flatten().for_each(|step| oscillators.advance(step));
    }
    Ok(())
}
