//! Random requests, flushes, limits and despawns.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use rayon::ThreadPoolBuilder;
use throng::{Archive, Crowd, Event, EventKind, LoopMode, Play, SeekMode, Targets, Time};
use throng_bake::Sound;

use crate::support::{bake, secs};

const MODES: [LoopMode; 3] = [LoopMode::None, LoopMode::Linear, LoopMode::PingPong];

fn archive() -> Archive {
    bake(|clips| {
        clips.reset_clip();
        clips.clip("a").length(0.5).span(0.0..0.25, "x").span(0.25..0.5, "y").sound(0.1, "hum");
        let b = clips.clip("b").loop_mode(LoopMode::Linear).span(0.1..0.9, "x").call(0.5, "call");
        b.sound(0.0, Sound::new("hum").unblended()).play_on(0.2, "Prop", "a").stop_on(0.8, "Prop");
        clips.clip("c").span(0.0..1.0, "z").play_on(0.0, "Prop", "b").next("a");
    })
}

fn request(crowd: &mut Crowd, rng: &mut Rng) {
    let [who, other] = [(); 2].map(|()| crowd.instances().nth(rng.usize(..crowd.len())).unwrap());
    let clip = crowd.archive().clip(["a", "b", "c"][rng.usize(..3)]).unwrap();
    let time = secs(0.05 * f64::from(rng.u8(..21)));
    let speed = [1.0, 1.0, -1.0, 3.3, 0.0][rng.usize(..5)];
    let seek = [SeekMode::LastKey, SeekMode::Silent, SeekMode::Replay][rng.usize(..3)];
    let play = Play::new(clip).with_speed(speed).with_loop_mode(MODES[rng.usize(..3)]);
    match rng.u8(..16) {
        0..=2 => crowd.play(who, play).unwrap(),
        3..=5 => crowd.play(who, play.with_fade(time)).unwrap(),
        6 | 7 => crowd.seek(who, time, seek).unwrap(),
        8 => crowd.stop(who).unwrap(),
        9 => crowd.reset(who).unwrap(),
        10 => crowd.pause(who).unwrap(),
        11 => crowd.set_time_scale(who, speed).unwrap(),
        12 => crowd.set_active(who, rng.u8(..4) > 0).unwrap(),
        // A cycle or a full queue is refused, and the storm goes on.
        13 => _ = crowd.attach(who, crowd.archive().name("Prop").unwrap(), other),
        14 => _ = crowd.queue(who, clip),
        _ => {
            crowd.despawn(who).unwrap();
            crowd.spawn();
        }
    }
}

/// Everything that is delivered, until all the players have been stopped.
fn storm(archive: &Archive, seed: u64, instances: usize, steps: usize) -> Vec<Event> {
    let (mut rng, mut heard) = (Rng::with_seed(seed), Vec::new());
    let mut crowd = Crowd::with_player(archive);
    crowd.bind(&Targets::new().node("Prop").sound("hum", secs(0.7))).unwrap();
    crowd.spawn_many(instances);
    for _ in 0..steps {
        (0..rng.usize(..instances)).for_each(|_| request(&mut crowd, &mut rng));
        crowd.audibility_mut().fill_with(|| rng.f32());
        let settings = crowd.event_settings_mut();
        settings.queue_limit = if rng.u8(..6) == 0 { rng.usize(..instances) } else { usize::MAX };
        settings.voice_budget = rng.bool().then(|| rng.usize(..instances));
        settings.polyphony = rng.usize(1..4);
        settings.threshold = if rng.u8(..8) == 0 { 0.5 } else { 0.00001 };
        (settings.dominant, settings.muted) = (rng.u8(..8) == 0, rng.u8(..16) == 0);

        let ticks = [0, 1, 3, 6, 15, 170][rng.usize(..6)];
        crowd.advance(Time::from_units(ticks * Time::TICK.units())).unwrap();
        match rng.u8(..3) {
            0 => heard.extend(crowd.take_events()),
            1 => crowd.flush_events(|crowd, event| {
                heard.push(event);
                if rng.u8(..8) == 0 {
                    request(crowd, &mut rng);
                }
            }),
            _ => {}
        }
    }
    // A request that is still waiting could set a child going after it has been stopped.
    crowd.advance(Time::ZERO).unwrap();
    Vec::from_iter(crowd.instances()).into_iter().for_each(|who| crowd.stop(who).unwrap());
    heard.extend(crowd.take_events());
    heard
}

#[test]
fn every_delivered_beginning_gets_exactly_one_end() {
    let archive = archive();
    for seed in 0..150 {
        let (mut spans, mut voices) = (HashMap::<_, i32>::new(), HashSet::new());
        let events = storm(&archive, seed, 6, 200);
        for event in &events {
            let open = spans.entry((event.instance, event.name)).or_default();
            let paired = match event.kind {
                EventKind::SpanBegin | EventKind::SpanEnd => {
                    *open += if event.kind == EventKind::SpanBegin { 1 } else { -1 };
                    *open >= 0
                }
                EventKind::AudioStart { voice, .. } => voices.insert(voice),
                EventKind::AudioGain { voice, .. } => voices.contains(&voice),
                EventKind::AudioStop { voice, .. } => voices.remove(&voice),
                _ => true,
            };
            assert!(paired, "seed {seed}: {event:?}");
        }
        assert!(events.len() > 100, "seed {seed}");
        assert!(voices.is_empty() && spans.values().all(|&open| open == 0), "seed {seed}");
    }
}

#[test]
fn events_are_identical_on_1_2_and_7_threads() {
    let archive = archive();
    let [one, two, seven] = [1, 2, 7].map(|threads| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| storm(&archive, 1, 1100, 25))
    });
    assert!(one.len() > 5000);
    assert!(one == two && one == seven);
}
