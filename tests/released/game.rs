//! A game written for the first release, which keeps every part of a crowd busy.

use std::fmt::Write;

use throng::glam::Vec2;
use throng::{
    Action, Archive, Clock, Crowd, Ease, EaseFamily, Graph, Instance, Intervals, Layer, LoopMode,
    Oscillators, Pacing, ParameterKind, Play, Result, SeekMode, Targets, Time,
};

use crate::seen::{self, numbers, words};

/// On no key and no frame of the sources.
const STEP: Time = Time::from_micros(113_017);

#[derive(Clone, Copy)]
pub enum Driver {
    Graphs,
    Layers,
    Players,
}

impl Driver {
    pub const ALL: [Self; 3] = [Self::Graphs, Self::Layers, Self::Players];

    pub fn name(self) -> &'static str {
        ["graphs", "layers", "players"][self as usize]
    }

    pub fn empty(self, archive: &Archive) -> Crowd {
        let mut crowd = match self {
            Self::Graphs => Crowd::new(&archive.graph("tree").unwrap()),
            Self::Layers => Crowd::with_layers(archive, 3),
            Self::Players => Crowd::with_player(archive),
        };
        let nodes = ["Legs", "Pet", "Sparks", "Sword"];
        let targets = nodes.into_iter().fold(Targets::new().lenient(), Targets::node);
        let targets =
            ["clang", "hum", "scuff"].iter().fold(targets, |it, name| it.sound(*name, STEP * 5));
        let targets =
            targets.value("Sword:glow", 0.0).value("Eyes:frame", throng::SpriteFrame::Index(0));
        crowd.bind(&targets.value("Hitbox:open", false)).unwrap();
        crowd
    }

    /// With fades under way, slots vacant, and events and orders waiting.
    pub fn busy(self, archive: &Archive) -> Crowd {
        let (mut crowd, mut dice) = (self.empty(archive), Dice(7));
        let everyone = crowd.spawn_many(16);
        for frame in 0..24 {
            crowd.take_events();
            crowd.advance([STEP, Time::TICK]).unwrap();
            for instance in Vec::from_iter(crowd.instances()) {
                // What is refused, such as a travel with no route, is refused every time.
                _ = steer_any(&mut crowd, instance, &mut dice);
                _ = match self {
                    Self::Graphs => steer_graph(&mut crowd, instance, &mut dice),
                    Self::Layers => steer_layers(&mut crowd, instance, &mut dice),
                    Self::Players => steer_player(&mut crowd, instance, &mut dice),
                };
            }
            if frame % 8 == 4 {
                crowd.despawn(everyone[frame / 4]).unwrap();
            }
        }
        crowd.spawn();
        crowd
    }
}

/// A save made in a handler, with each kind of request and a `finished` waiting, and each ease.
pub fn save_in_a_handler(archive: &Archive) -> Vec<u8> {
    use EaseFamily::*;
    let families = [Quad, Cubic, Quart, Quint, Sine, Expo, Circ, Elastic, Back, Bounce];
    let eases = families.map(Ease::In).into_iter().chain([
        Ease::Step,
        Ease::InOut(Sine),
        Ease::Bezier([0.1, 0.6, 0.7, 0.2]),
        Ease::Power(2.5),
    ]);
    let (mut crowd, mut bytes) = (Driver::Players.empty(archive), Vec::new());
    let [walk, wave] = ["walk", "wave"].map(|name| archive.clip(name).unwrap());
    let everyone = crowd.spawn_many(14);
    for (&instance, ease) in everyone.iter().zip(eases) {
        let tween = Action::new(crowd.property("Sword:glow").unwrap(), 1.0, STEP * 40);
        crowd.start_action(instance, &tween.starting_from(0.0).with_ease(ease)).unwrap();
        let mode = if instance.slot() % 4 == 3 { LoopMode::None } else { LoopMode::Linear };
        crowd.play(instance, Play::new(walk).with_loop_mode(mode)).unwrap();
    }
    crowd.pause(everyone[4]).unwrap();
    crowd.advance(STEP * 20).unwrap();
    let request = |crowd: &mut Crowd| {
        let play = Play::backwards(wave).with_fade(STEP * 2).with_loop_mode(LoopMode::PingPong);
        crowd.play(everyone[0], play)?;
        crowd.queue(everyone[1], wave)?;
        crowd.pause(everyone[2])?;
        crowd.resume(everyone[4])?;
        crowd.stop(everyone[5])?;
        crowd.seek(everyone[6], STEP, SeekMode::LastKey)?;
        crowd.seek(everyone[8], STEP * 6, SeekMode::Silent)?;
        crowd.seek(everyone[9], STEP * 7, SeekMode::Replay)?;
        crowd.reset(everyone[10])
    };
    crowd.flush_events(|crowd, _| {
        if bytes.is_empty() {
            request(crowd).unwrap();
            crowd.save(&mut bytes);
        }
    });
    bytes
}

/// What is seen of a crowd that is left to itself.
pub fn go_on(crowd: &mut Crowd) -> String {
    let mut text = format!("at once\n{}", seen::frame(crowd));
    for steps in [1, 2, 4] {
        crowd.advance([STEP * steps, Time::TICK]).unwrap();
        write!(text, "after {steps} more\n{}", seen::frame(crowd)).unwrap();
    }
    text
}

/// What is seen as a player goes through each clip.
pub fn each_clip(archive: &Archive) -> String {
    let mut text = String::new();
    for clip in archive.clips() {
        let mut crowd = Crowd::with_player(archive);
        let player = crowd.spawn();
        crowd.set_time_scale(player, 1.0).unwrap();
        crowd.play(player, clip.id).unwrap();
        writeln!(text, "{}", clip.name).unwrap();
        for _ in 0..=clip.length.units() / STEP.units() {
            crowd.advance(STEP).unwrap();
            text += &seen::frame(&mut crowd);
        }
    }
    text
}

fn steer_any(crowd: &mut Crowd, instance: Instance, dice: &mut Dice) -> Result<()> {
    let eases = [Ease::Linear, Ease::Out(EaseFamily::Back), Ease::Custom(vec![[0.5, 0.1]])];
    let tween = Action::new(crowd.property("Sword:glow")?, dice.number(), STEP * 6);
    match dice.below(60) {
        0 => crowd.set_time_scale(instance, dice.pick([0.37, -1.0, 2.0])),
        1 => crowd.set_time_group(instance, dice.pick([0, 0, 1])),
        2..6 => {
            let tween = tween.with_ease(dice.pick(eases)).with_delay(STEP * dice.pick([0, 3]));
            crowd.start_action(instance, &tween).map(drop)
        }
        6 => {
            let timer = Action::timer(STEP * 3).with_loop_mode(LoopMode::Linear);
            crowd.start_action(instance, &timer).map(drop)
        }
        _ => Ok(()),
    }
}

fn steer_graph(crowd: &mut Crowd, instance: Instance, dice: &mut Dice) -> Result<()> {
    let Some(graph) = crowd.graph(instance)?.cloned() else { return Ok(()) };
    set_parameters(crowd, instance, &graph, dice)?;
    let state = graph.state(dice.pick(graph.states()))?;
    match (dice.below(40), instance.slot()) {
        (_, 7..11) if graph.id() == "tree" => {
            crowd.set_graph(instance, &crowd.archive().graph("ordered")?)
        }
        (_, 11) => crowd.drop_graph(instance, crowd.archive().clip("wave")?),
        (0..3, _) => {
            crowd.play_montage(instance, graph.montage(dice.pick(["wave", "flinch", "dance"]))?)
        }
        (3, _) => crowd.stop_montage(instance, None),
        (4..14, _) => crowd.travel(instance, state),
        (14, _) => crowd.travel_or_teleport(instance, state),
        _ => Ok(()),
    }
}

fn set_parameters(
    crowd: &mut Crowd,
    instance: Instance,
    graph: &Graph,
    dice: &mut Dice,
) -> Result<()> {
    for info in graph.parameters() {
        let (name, [x, y]) = (info.name, [dice.number(), dice.number()]);
        match info.kind {
            _ if dice.below(5) > 0 => {}
            ParameterKind::Vec2 => crowd.set(instance, graph.parameter(name)?, Vec2::new(x, y))?,
            ParameterKind::Float | ParameterKind::Seek => {
                crowd.set(instance, graph.parameter(name)?, x)?
            }
            ParameterKind::Request => {
                let choice = graph.choice(name, dice.pick(info.choices))?;
                crowd.set(instance, graph.parameter(name)?, choice)?;
            }
            _ => crowd.set(instance, graph.parameter(name)?, x > 0.5)?,
        }
    }
    Ok(())
}

fn steer_layers(crowd: &mut Crowd, instance: Instance, dice: &mut Dice) -> Result<()> {
    if dice.below(6) > 0 {
        return Ok(());
    }
    let layer =
        |_| Layer::new(dice.pick(crowd.archive().clips()).id).with_weight(dice.number() / 2.0);
    let layers = Vec::from_iter((0..1 + instance.slot() % 3).map(layer));
    crowd.set_layers(instance, &layers)
}

fn steer_player(crowd: &mut Crowd, instance: Instance, dice: &mut Dice) -> Result<()> {
    let clip = dice.pick(crowd.archive().clips()).id;
    match dice.below(40) {
        0..5 => crowd.play(instance, Play::new(clip).with_fade(STEP * 4)),
        5 | 6 => crowd.play(instance, crowd.archive().clip("combat/attack")?),
        7 => crowd.play(instance, Play::backwards(clip).with_loop_mode(LoopMode::PingPong)),
        8..11 => crowd.queue(instance, clip),
        11 => crowd.seek(instance, STEP * 2, SeekMode::LastKey),
        12 => crowd.pause(instance),
        13 => crowd.stop(instance),
        14 => {
            let pet = dice.pick(Vec::from_iter(crowd.instances()));
            crowd.attach(instance, crowd.archive().name("Pet")?, pet)
        }
        _ => Ok(()),
    }
}

pub struct Timers {
    pub clock: Clock,
    pub intervals: Intervals,
    pub waves: Oscillators,
}

impl Timers {
    /// With remainders, and a change of speed to report.
    pub fn busy() -> Self {
        let (intervals, waves) = (Intervals::new(Pacing::Game), Oscillators::new(Pacing::Scaled));
        let mut timers = Self { clock: Clock::new(), intervals, waves };
        timers.clock.set_engine_scale(0.333_333).unwrap();
        timers.clock.set_host_multiplier(7.000_001).unwrap();
        for period in [0.07, 0.31] {
            timers.intervals.push(period).unwrap();
            timers.waves.push(1.0, 2.0, period).unwrap();
        }
        timers.go_on();
        timers.clock.set_clock_speed(1.1).unwrap();
        timers
    }

    pub fn go_on(&mut self) -> String {
        let step = |_| {
            let step = self.clock.advance(STEP).unwrap();
            self.intervals.advance(&step);
            self.waves.advance(&step);
            let pacings = [Pacing::Game, Pacing::Scaled, Pacing::Steady, Pacing::Engine];
            let totals = words(pacings.map(|pacing| step.total(pacing).units()));
            let (firings, waves) = (words(self.intervals.firings()), numbers(self.waves.values()));
            format!("{totals} | {} | {firings} | {waves}\n", step.speed_change().is_some())
        };
        (0..5).map(step).collect()
    }
}

/// Its own, because no crate promises the same numbers for good.
struct Dice(u32);

impl Dice {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 16) as usize % end
    }

    /// From 0 to 1.25.
    fn number(&mut self) -> f32 {
        self.below(81) as f32 / 64.0
    }

    fn pick<T>(&mut self, of: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> T {
        let mut of = of.into_iter();
        of.nth(self.below(of.len())).unwrap()
    }
}
