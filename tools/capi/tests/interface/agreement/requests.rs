//! Each verb of a request does what its Rust method does.

use throng::{Crowd, Instance, LoopMode, Play, SeekMode, Time};
use throng_capi::*;

use super::twins::Twins;
use crate::support::*;

/// The same request, as each side makes it.
type Order<'a> = (ThrongRequest, Box<dyn Fn(&mut Crowd, Instance) -> throng::Result<()> + 'a>);

/// Gives each instance one of the orders, and with each turn another, in a way that makes each
/// follow many others.
fn give(twins: &mut Twins, orders: &[Order<'_>], turn: usize) {
    let mut batch = Vec::new();
    for &it in &twins.list {
        let (request, in_rust) =
            &orders[(it.slot() + turn * (1 + it.slot() / 2) + turn / 3) % orders.len()];
        let request = ThrongRequest { instance: twins.in_c(it), ..*request };
        match in_rust(&mut twins.rust, it) {
            Ok(()) => batch.push(request),
            Err(error) => {
                assert_ne!(twins.c.request(&[request]).0, ThrongStatus::Ok);
                assert_eq!(message(), format!("requests[0]: {error}"));
            }
        }
    }
    assert_eq!(twins.c.request(&batch), (ThrongStatus::Ok, batch.len()));
}

fn asking(verb: ThrongVerb, target: ThrongId, value: f64) -> ThrongRequest {
    ThrongRequest { value, ..request(ThrongInstance::default(), verb, target) }
}

#[test]
fn players_agree() {
    use ThrongVerb as Verb;
    let mut twins = Twins::new(None);
    let [walk, wave] = ["walk", "wave"].map(|name| twins.archive.clip(name).unwrap());
    let [walk_id, wave_id] = [walk, wave].map(|clip| twins.clip_id(Some(clip)));
    let play = |id, (speed, fade, loop_mode), play: Play| -> Order<'_> {
        let request = ThrongRequest {
            speed,
            fade,
            loop_mode: known(loop_mode),
            ..asking(Verb::Play, id, 0.0)
        };
        (request, Box::new(move |crowd, it| crowd.play(it, play)))
    };
    let seek = |verb, mode| -> Order<'_> {
        let time = Time::from_millis(600);
        (asking(verb, THRONG_NONE, 0.6), Box::new(move |crowd, it| crowd.seek(it, time, mode)))
    };
    let bare = |verb| asking(verb, THRONG_NONE, 0.0);
    let slow_fade = Play::new(walk).with_speed(3.0).with_fade(Time::from_millis(500));
    let orders: [Order<'_>; _] = [
        play(walk_id, (0.0, 0.0, ThrongLoopMode::AsBaked), Play::new(walk)),
        play(wave_id, (0.0, 0.0, ThrongLoopMode::AsBaked), Play::new(wave)),
        play(
            wave_id,
            (0.0, -1.0, ThrongLoopMode::Linear),
            Play::new(wave).with_fade(Time::ZERO).with_loop_mode(LoopMode::Linear),
        ),
        play(walk_id, (3.0, 0.5, ThrongLoopMode::None), slow_fade.with_loop_mode(LoopMode::None)),
        play(
            walk_id,
            (-1.0, 0.0, ThrongLoopMode::PingPong),
            Play::backwards(walk).with_loop_mode(LoopMode::PingPong),
        ),
        (asking(Verb::Queue, wave_id, 0.0), Box::new(|crowd, it| crowd.queue(it, wave))),
        seek(Verb::Seek, SeekMode::LastKey),
        (bare(Verb::Pause), Box::new(Crowd::pause)),
        seek(Verb::SeekSilently, SeekMode::Silent),
        (bare(Verb::Resume), Box::new(Crowd::resume)),
        (bare(Verb::Stop), Box::new(Crowd::stop)),
        seek(Verb::SeekReplaying, SeekMode::Replay),
        (bare(Verb::Reset), Box::new(Crowd::reset)),
    ];
    for turn in 0..30 {
        give(&mut twins, &orders, turn);
        twins.step(0.35);
        twins.assert_column(
            |who, out, len| unsafe {
                throng_crowd_get_players(twins.c.0, who, out, size_of::<ThrongPlayer>(), len)
            },
            |it| {
                let player = twins.rust.player(it).unwrap();
                let (clip, time) = (twins.clip_id(player.clip), player.time.as_secs_f64());
                ThrongPlayer {
                    clip,
                    time,
                    playing: player.playing.into(),
                    queued: player.queued as u32,
                }
            },
        );
    }
    twins.kinds_seen.sort_by_key(|&kind| kind as u32);
    twins.kinds_seen.dedup();
    assert_eq!(twins.kinds_seen.len(), 5);
}

#[test]
fn travels_agree() {
    use ThrongVerb as Verb;
    let mut twins = Twins::new(Some("hero"));
    let (opened, graph) = (twins.opened, twins.archive.graph("hero").unwrap());
    let to = |verb, name, call: fn(&mut Crowd, Instance, _) -> _| -> Order<'_> {
        let (id, state) = (opened.in_hero(ThrongKind::State, name), graph.state(name).unwrap());
        (asking(verb, id, 0.0), Box::new(move |crowd, it| call(crowd, it, state)))
    };
    let orders: [Order<'_>; _] = [
        to(Verb::Travel, "Fight/Slash", Crowd::travel),
        to(Verb::Travel, "Fight", Crowd::travel),
        to(Verb::Travel, "Body/Fight/Draw", Crowd::travel),
        to(Verb::Travel, "Island", Crowd::travel),
        to(Verb::TravelOrTeleport, "Island", Crowd::travel_or_teleport),
        to(Verb::StartState, "Move", Crowd::start_state),
        (asking(Verb::SetPhase, 0, 0.75), Box::new(|crowd, it| crowd.set_phase(it, 0.75))),
        (asking(Verb::SetTimeScale, 0, 1.5), Box::new(|crowd, it| crowd.set_time_scale(it, 1.5))),
        to(Verb::TravelOrTeleport, "Move", Crowd::travel_or_teleport),
    ];
    for turn in 0..20 {
        give(&mut twins, &orders, turn);
        twins.step(0.3);
        twins.assert_states();
    }
}
