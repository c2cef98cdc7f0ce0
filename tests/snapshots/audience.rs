//! What the game is told of spans and voices when the past changes.

use fastrand::Rng;
use throng::{Crowd, Event, EventKind, Instance, Snapshot, Time};

use crate::crowds::{kind, kinds};
use crate::script::Script;
use crate::witness::{Ear, saved};

/// A player of `swing`, whose hitbox is open for ticks 6 to 17 and which starts a sound of 24
/// ticks at tick 12.
struct Knight {
    crowd: Crowd,
    instance: Instance,
    events: Vec<Event>,
}

impl Knight {
    fn new() -> Self {
        let mut crowd = kind("players").empty();
        Self { instance: crowd.spawn(), crowd, events: Vec::new() }
    }

    fn swing(&mut self) -> &mut Self {
        self.crowd.play(self.instance, self.crowd.archive().clip("swing").unwrap()).unwrap();
        self
    }

    fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::new();
        self.crowd.snapshot(&mut snapshot);
        snapshot
    }

    /// What so many ticks tell: `+` begins, `-` ends, and a correction has `!`.
    fn ticks(&mut self, ticks: usize) -> String {
        self.events = self.crowd.take_events().to_vec();
        for _ in 0..ticks {
            self.crowd.advance(Time::TICK).unwrap();
            self.events.extend(self.crowd.take_events());
        }
        let word = |event: &Event| {
            let sign = match event.kind {
                EventKind::SpanBegin | EventKind::AudioStart { .. } => "+",
                EventKind::SpanEnd | EventKind::AudioStop { .. } => "-",
                _ => "",
            };
            let name = self.crowd.archive().name_text(event.name);
            format!("{sign}{name}{}", if event.correction { "!" } else { "" })
        };
        Vec::from_iter(self.events.iter().map(word)).join(" ")
    }

    fn roll_back(&mut self, snapshot: &Snapshot) -> &mut Self {
        self.crowd.set_resimulating(true);
        self.crowd.restore(snapshot).unwrap();
        self
    }

    fn catch_up(&mut self) -> String {
        self.crowd.set_resimulating(false);
        self.ticks(0)
    }
}

#[test]
fn a_sound_that_both_pasts_have_plays_on_under_its_own_id() {
    let mut knight = Knight::new();
    let start = knight.snapshot();
    assert_eq!(knight.swing().ticks(16), "+hitbox +swish");
    let EventKind::AudioStart { voice, .. } = knight.events[1].kind else { panic!() };

    // In the corrected past it swung two ticks later, after another event.
    assert_eq!(knight.roll_back(&start).ticks(2), "-hitbox!");
    knight.crowd.reset(knight.instance).unwrap();
    assert_eq!(knight.swing().ticks(14), "finished +hitbox");
    assert_eq!(knight.catch_up(), "");
    assert_eq!(knight.ticks(16), "-hitbox +recover -recover -swish finished");
    assert!(matches!(knight.events[3].kind, EventKind::AudioStop { voice: it, .. } if it == voice));
}

#[test]
fn a_sound_of_the_abandoned_future_stops() {
    let mut knight = Knight::new();
    let start = knight.snapshot();
    assert_eq!(knight.swing().ticks(14), "+hitbox +swish");
    assert_eq!(knight.roll_back(&start).ticks(14), "-hitbox!");
    assert_eq!(knight.catch_up(), "-swish!");
    assert_eq!(knight.ticks(60), "");
}

#[test]
fn a_sound_that_the_corrected_past_began_starts_part_way() {
    let mut knight = Knight::new();
    let start = knight.snapshot();
    assert_eq!(knight.ticks(15), "");
    assert_eq!(knight.roll_back(&start).swing().ticks(15), "+hitbox");
    assert_eq!(knight.catch_up(), "+swish!");
    let EventKind::AudioStart { offset, duration, .. } = knight.events[0].kind else { panic!() };
    assert_eq!((offset, duration), (Time::TICK * 3, Some(Time::TICK * 21)));
}

#[test]
fn a_plain_restore_begins_what_was_open_and_ends_what_was_not() {
    let mut knight = Knight::new();
    knight.swing().ticks(14);
    let (open, bytes) = (knight.snapshot(), saved(&knight.crowd));
    assert_eq!(knight.ticks(6), "-hitbox +recover");
    knight.crowd.restore(&open).unwrap();
    assert_eq!(knight.ticks(0), "-recover! +hitbox!");

    let mut other = Knight::new();
    other.crowd.load(&bytes).unwrap();
    assert_eq!(other.ticks(0), "+hitbox! +swish!");
    assert_eq!(other.ticks(16), "-hitbox +recover -recover -swish finished");
}

#[test]
fn a_sound_that_is_started_and_replaced_before_one_flush_still_stops() {
    let (mut knight, mut idle) = (Knight::new(), Vec::new());
    let start = knight.snapshot();
    knight.crowd.save_instance(knight.instance, &mut idle).unwrap();
    knight.roll_back(&start).swing().crowd.advance(0.25).unwrap();
    knight.crowd.set_resimulating(false);
    knight.crowd.load_instance(knight.instance, &idle).unwrap();
    knight.crowd.restore(&start).unwrap();
    assert_eq!(knight.ticks(1), "+swish! -swish!");
}

#[test]
fn a_rollback_to_the_same_past_corrects_no_sound_and_decides_the_same() {
    for kind in kinds() {
        let [(mut straight, script), (mut crowd, _)] = [(); 2].map(|()| kind.busy(12, 5));
        let mut snapshot = Snapshot::new();
        let is_audio = |event: &Event| format!("{:?}", event.kind).starts_with("Audio");
        let frames = |crowd: &mut Crowd, first: u64| {
            let mut events =
                Vec::from_iter((first..first + 4).flat_map(|it| script.frame(crowd, it).1));
            events.extend(crowd.take_events());
            events
        };
        for first in (25..85).step_by(4) {
            crowd.snapshot(&mut snapshot);
            let mut expected = frames(&mut straight, first);
            assert_eq!(frames(&mut crowd, first), expected, "{}", kind.name);

            crowd.set_resimulating(true);
            crowd.restore(&snapshot).unwrap();
            let mut again = frames(&mut crowd, first);
            crowd.set_resimulating(false);
            again.retain(|event| !event.correction || is_audio(event));
            expected.retain(|event| !is_audio(event));
            assert_eq!((again, crowd.take_events()), (expected, &[][..]), "{}", kind.name);
            assert!(saved(&crowd) == saved(&straight), "{}", kind.name);
        }
    }
}

#[test]
fn whatever_is_restored_and_whenever_every_beginning_gets_one_end() {
    for (kind, seed) in [kind("players"), kind("hero")].into_iter().cycle().zip(0..60) {
        let (mut crowd, mut rng, mut ear) = (kind.empty(), Rng::with_seed(seed), Ear::default());
        crowd.spawn_many(6);
        let (mut snapshots, mut bytes) = (vec![Snapshot::new(); 3], Vec::new());
        snapshots.iter_mut().for_each(|snapshot| crowd.snapshot(snapshot));
        let script = Script::new(&crowd, seed, false);
        for number in 0..250 {
            let (_, events) = script.frame(&mut crowd, number);
            ear.hear(crowd.archive(), &events);
            let [from, to] =
                [(); 2].map(|()| crowd.instances().nth(rng.usize(..crowd.len())).unwrap());
            for _ in 0..rng.u8(..3) {
                match rng.u8(..10) {
                    0..3 => crowd.snapshot(&mut snapshots[rng.usize(..3)]),
                    3 | 4 => crowd.restore(&snapshots[rng.usize(..3)]).unwrap(),
                    5 | 6 => crowd.set_resimulating(rng.u8(..3) == 0),
                    7 if crowd.save_instance(from, &mut bytes).is_ok() && crowd.contains(to) => {
                        crowd.load_instance(to, &bytes).unwrap();
                    }
                    8 => {
                        let archive = crowd.archive().clone();
                        _ = crowd.reload(&archive).map(|report| ear.hear(&archive, &report.events));
                    }
                    _ => {}
                }
            }
        }
        crowd.set_resimulating(false);
        assert!(ear.corrections > 10, "seed {seed}");
        ear.assert_all_ends(&mut crowd);
    }
}
