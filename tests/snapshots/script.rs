//! Random steering that goes by names alone, and so repeats after a restore or a reload.

use std::ops::Range;

use fastrand::Rng;
use glam::Vec2;
use throng::{
    Action, BlendMode, Crowd, Ease, EaseFamily, Event, EventKind, Graph, Instance, Layer, LoopMode,
    Montage, ParameterKind, Play, Result, RootSpace, SeekMode, Time, ValueKind, Variation,
};

use crate::witness::{describe, look_at};

#[derive(Clone)]
pub struct Script {
    pub seed: u64,
    pub poses: bool,
    /// Whether it spawns, despawns, attaches and changes settings, or only steers each instance.
    pub meddles: bool,
    /// These are as the first archive had them.
    pub graphs: Vec<Graph>,
    pub clips: Vec<String>,
    pub numbers: Vec<String>,
}

impl Script {
    pub fn new(crowd: &Crowd, seed: u64, poses: bool) -> Self {
        let floats = crowd.properties().filter(|property| property.kind == ValueKind::Float);
        Self {
            seed,
            poses,
            meddles: true,
            graphs: crowd.archive().graphs().collect(),
            clips: crowd.archive().clips().map(|clip| clip.name.into()).collect(),
            numbers: floats.map(|property| property.path.into()).collect(),
        }
    }

    pub fn reseeded(&self) -> Self {
        Self { seed: !self.seed, ..self.clone() }
    }

    /// All that could be seen of each frame, but for corrections.
    pub fn run(&self, crowd: &mut Crowd, frames: Range<u64>) -> Vec<String> {
        let frame = |number| {
            let (report, events) = self.frame(crowd, number);
            let events = events.iter().filter(|event| !event.correction);
            let events = Vec::from_iter(events.map(|event| describe(crowd.archive(), event)));
            format!("{number}: {report}\n{}\n{}", events.join("\n"), look_at(crowd, self.poses))
        };
        frames.map(frame).collect()
    }

    /// Steers and steps. Now and then it leaves events waiting, or a handler's requests.
    pub fn frame(&self, crowd: &mut Crowd, number: u64) -> (String, Vec<Event>) {
        let mut rng = Rng::with_seed(self.seed << 32 | number);
        let ticks = rng.pick([1, 1, 1, 1, 2, 3, 5, 0, 40]).unwrap();
        let report = crowd.advance([Time::TICK * ticks, Time::from_micros(7001)]);
        let mut events = Vec::new();
        if rng.u8(..4) > 0 {
            crowd.flush_events(|crowd, event| {
                events.push(event);
                if event.kind == EventKind::Finished && crowd.contains(event.instance) {
                    _ = self.steer_player(crowd, event.instance, &mut rng);
                }
            });
        }
        for instance in Vec::from_iter(crowd.instances()) {
            // A refusal, such as of a travel with no route, repeats like anything else.
            _ = self.steer(crowd, instance, &mut rng);
            if self.meddles {
                _ = self.meddle(crowd, instance, &mut rng);
            }
        }
        (format!("{report:?}"), events)
    }

    pub fn steer(&self, crowd: &mut Crowd, instance: Instance, rng: &mut Rng) -> Result<()> {
        match rng.u8(..100) {
            0 => crowd.set_time_scale(instance, rng.pick([1.0, 1.0, 0.37, -1.0, 2.0]).unwrap())?,
            1 => crowd.set_time_group(instance, rng.u16(..5) / 4)?,
            2 | 3 => crowd.set_active(instance, rng.u8(..8) > 0)?,
            4..8 => self.act(crowd, instance, rng)?,
            8 => crowd.set_variation(instance, Variation::PACE, 0.5 + rng.f32())?,
            9 => crowd.set_variation(instance, Variation::PHASE, rng.f32())?,
            10 => crowd.set_variation(instance, Variation::MIRRORED, rng.bool())?,
            _ => {}
        }
        if crowd.graph(instance).is_ok() {
            self.steer_graph(crowd, instance, rng)
        } else if rng.u8(..6) > 0 {
            self.overlay(crowd, instance, rng)
        } else if crowd.player(instance).is_ok() {
            self.steer_player(crowd, instance, rng)
        } else {
            let layer = |_| {
                let Play { clip, speed, loop_mode, .. } = self.play(crowd, rng)?;
                let mut layer =
                    Layer::new(clip).at(moment(rng)).with_weight(rng.f32()).with_speed(speed);
                (layer.filter, layer.additive) = (filter(crowd, rng), rng.u8(..5) == 0);
                Ok(layer.with_loop_mode(loop_mode.unwrap_or(LoopMode::Linear)))
            };
            let layers = (0..instance.slot() % 4).map(layer).collect::<Result<Vec<_>>>()?;
            crowd.set_layers(instance, &layers)
        }
    }

    /// Now and then plays or stops a montage over layers or a player.
    fn overlay(&self, crowd: &mut Crowd, instance: Instance, rng: &mut Rng) -> Result<()> {
        let play = self.play(crowd, rng)?;
        let mut montage = Montage::new(play.clip).with_speed(play.speed).with_blend_in(moment(rng));
        (montage.filter, montage.additive) = (filter(crowd, rng), rng.u8(..5) == 0);
        match rng.u8(..60) {
            0 | 1 => crowd.play_montage(instance, montage),
            2 => crowd.stop_montage(instance, None),
            _ => Ok(()),
        }
    }

    fn meddle(&self, crowd: &mut Crowd, instance: Instance, rng: &mut Rng) -> Result<()> {
        match rng.u8(..200) {
            0..3 if crowd.len() > 2 => crowd.despawn(instance)?,
            3..6 => _ = crowd.spawn(),
            6 => crowd.event_settings_mut().voice_budget = rng.bool().then(|| rng.below(20)),
            7 => crowd.event_settings_mut().dominant = rng.bool(),
            8 => crowd.set_root_space(rng.pick([RootSpace::Clip, RootSpace::Local]).unwrap()),
            9 => {
                crowd.blending_mut().mode =
                    rng.pick([BlendMode::Hold, BlendMode::Deterministic]).unwrap()
            }
            10 => crowd.audibility_mut()[instance.slot()] = rng.f32(),
            11 => crowd.set_default_fade(moment(rng))?,
            12..20 => {
                let child = crowd.instances().nth(rng.below(crowd.len())).unwrap();
                crowd.attach(instance, crowd.archive().name("Trail")?, child)?;
            }
            20 | 21 => crowd.event_settings_mut().report_ends = rng.u8(..4) > 0,
            _ => {}
        }
        Ok(())
    }

    fn act(&self, crowd: &mut Crowd, instance: Instance, rng: &mut Rng) -> Result<()> {
        let Some(path) = rng.pick(&self.numbers) else {
            return crowd.start_action(instance, &Action::timer(moment(rng))).map(drop);
        };
        let eases = [Ease::Linear, Ease::Out(EaseFamily::Back), Ease::Custom(vec![[0.5, 0.1]])];
        let action = Action::new(crowd.property(path)?, rng.f32(), moment(rng))
            .with_ease(rng.pick(eases).unwrap())
            .with_delay(moment(rng))
            .with_loop_mode(rng.pick(LoopMode::ALL).unwrap());
        let id = crowd.start_action(instance, &if rng.bool() { action.held() } else { action })?;
        if rng.u8(..6) == 0 { crowd.pause_action(id) } else { Ok(()) }
    }

    fn play(&self, crowd: &Crowd, rng: &mut Rng) -> Result<Play> {
        let mut play = Play::new(crowd.archive().clip(rng.pick(&self.clips).unwrap())?);
        play.speed = rng.pick([1.0, 1.0, -1.0, 1.7]).unwrap();
        play.loop_mode = rng.pick(LoopMode::ALL).filter(|_| rng.bool());
        play.fade = rng.bool().then(|| moment(rng));
        Ok(play)
    }

    fn steer_player(&self, crowd: &mut Crowd, instance: Instance, rng: &mut Rng) -> Result<()> {
        let play = self.play(crowd, rng)?;
        let mode = rng.pick([SeekMode::LastKey, SeekMode::Silent, SeekMode::Replay]).unwrap();
        match rng.u8(..16) {
            0 => crowd.stop(instance),
            1 => crowd.reset(instance),
            2 => crowd.pause(instance),
            3 => crowd.resume(instance),
            4 | 5 => crowd.seek(instance, moment(rng), mode),
            6..9 => crowd.queue(instance, play.clip),
            _ => crowd.play(instance, play),
        }
    }

    fn steer_graph(&self, crowd: &mut Crowd, instance: Instance, rng: &mut Rng) -> Result<()> {
        let (play, own) = (self.play(crowd, rng)?, crowd.graph(instance)?.cloned());
        let Some(graph) = own.filter(|_| !self.meddles || rng.u8(..120) > 0) else {
            let graph = crowd.archive().graph(rng.pick(&self.graphs).unwrap().id())?;
            return match rng.u8(..4) {
                0 => crowd.drop_graph(instance, play),
                1 | 2 => crowd.set_graph(instance, &graph),
                _ => Ok(()),
            };
        };
        let first = self.graphs.iter().find(|first| first.id() == graph.id()).unwrap();
        for info in first.parameters() {
            let ([x, y], name) = ([(); 2].map(|()| rng.f32() * 2.5 - 0.5), info.name);
            match info.kind {
                _ if rng.u8(..10) > 0 => {}
                ParameterKind::Vec2 => {
                    crowd.set(instance, graph.parameter(name)?, Vec2::new(x, y))?
                }
                ParameterKind::Float | ParameterKind::Seek => {
                    crowd.set(instance, graph.parameter(name)?, x)?
                }
                ParameterKind::Request | ParameterKind::Choice => {
                    let choice = graph.choice(name, rng.pick(info.choices).unwrap())?;
                    crowd.set(instance, graph.parameter(name)?, choice)?;
                }
                _ => crowd.set(instance, graph.parameter(name)?, x > 0.5)?,
            }
        }

        let declared = rng.pick(first.montages()).map(|(id, _)| graph.montage(id)).transpose()?;
        let mut montage = Montage::new(play.clip).with_speed(play.speed).with_blend_in(moment(rng));
        montage.filter = graph.filter("named").ok().filter(|_| rng.bool());
        let state = rng.pick(first.states()).map(|path| graph.state(path)).transpose()?;
        match (rng.u8(..60), state) {
            (0 | 1, _) => crowd.play_montage(instance, declared.unwrap_or(montage)),
            (2, _) => crowd.stop_montage(instance, None),
            (3, _) => crowd.set_phase(instance, f64::from(rng.u8(..=4)) / 4.0),
            (4, Some(state)) => crowd.place(instance, state, rng.f64()),
            (5..11, Some(state)) => crowd.travel(instance, state),
            (11 | 12, Some(state)) => crowd.travel_or_teleport(instance, state),
            (13, Some(state)) => crowd.start_state(instance, state),
            (14 | 15, Some(state)) => crowd.skip_wait(instance, graph.state_info(state)?.machine),
            (16, Some(state)) => crowd.halt_machine(instance, graph.state_info(state)?.machine),
            _ => Ok(()),
        }
    }
}

fn moment(rng: &mut Rng) -> Time {
    Time::from_millis(50 * rng.i64(0..10))
}

/// `Rng::usize` and `Rng::choice` draw other numbers on a 32-bit processor.
pub trait Pick {
    fn below(&mut self, end: usize) -> usize;

    fn pick<T>(
        &mut self,
        of: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Option<T> {
        let mut of = of.into_iter();
        let index = (of.len() > 0).then(|| self.below(of.len()))?;
        of.nth(index)
    }
}

impl Pick for Rng {
    fn below(&mut self, end: usize) -> usize {
        self.u64(..end as u64) as usize
    }
}

fn filter(crowd: &Crowd, rng: &mut Rng) -> Option<throng::FilterId> {
    let names = ["named", "upper"].into_iter().filter(|_| rng.u8(..3) == 0);
    names.flat_map(|name| crowd.archive().filter(name)).next()
}
