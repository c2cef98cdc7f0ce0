//! Saves of a crowd at intervals, and the commands in between.

use std::collections::{BTreeMap, VecDeque};

use throng::Result;
use throng::glam::{Quat, Vec3};
use throng_cli::random_input::RandomInput;

use super::moment::{Moment, Placement};
use super::{Command, Setting, TICK_RATE};

/// Ticks from one keyframe to the next. A seek takes fewer steps than this, and a shorter interval
/// takes more memory.
const INTERVAL: u32 = 21;
/// The oldest keyframes are dropped to stay within both of these.
const MAX_BYTES: usize = 270_000_000;
const MAX_TICKS: u32 = 10 * 60 * TICK_RATE;

pub(super) struct Recording {
    /// There is always at least one.
    keyframes: VecDeque<Keyframe>,
    /// Each command and the tick that it was given at, in order.
    commands: VecDeque<(u32, Command)>,
    keyframe_bytes: usize,
}

/// A moment, before that tick's commands.
struct Keyframe {
    tick: u32,
    /// The crowd's save, and the placements.
    save: Compressed,
    placements: Compressed,
    held: BTreeMap<String, Setting>,
    input: Option<RandomInput>,
}

impl Recording {
    pub fn new(start: &Moment) -> Self {
        let first = Keyframe::of(start);
        Self { keyframe_bytes: first.bytes(), keyframes: [first].into(), commands: VecDeque::new() }
    }

    pub fn first_tick(&self) -> u32 {
        self.keyframes[0].tick
    }

    pub fn bytes(&self) -> usize {
        self.keyframe_bytes + self.commands.len() * size_of::<(u32, Command)>()
    }

    pub fn note(&mut self, tick: u32, command: Command) {
        self.commands.push_back((tick, command));
    }

    /// Adds a keyframe if one is due. Returns whether old ones were dropped to make room, given
    /// that `other_bytes` are kept beside them.
    pub fn keep(&mut self, moment: &Moment, other_bytes: usize) -> bool {
        if !moment.tick.is_multiple_of(INTERVAL) {
            return false;
        }
        let (keyframe, old_start) = (Keyframe::of(moment), self.first_tick());
        self.keyframe_bytes += keyframe.bytes();
        self.keyframes.push_back(keyframe);
        while self.keyframes.len() > 1
            && (self.bytes() + other_bytes > MAX_BYTES
                || moment.tick - self.first_tick() > MAX_TICKS)
        {
            self.keyframe_bytes -= self.keyframes.pop_front().map_or(0, |it| it.bytes());
        }
        self.commands.drain(..self.first_command_at(self.first_tick()));
        self.first_tick() > old_start
    }

    pub fn forget_after(&mut self, tick: u32) {
        while let Some(keyframe) = self.keyframes.pop_back_if(|keyframe| keyframe.tick > tick) {
            self.keyframe_bytes -= keyframe.bytes();
        }
        self.commands.truncate(self.first_command_at(tick + 1));
    }

    /// Brings `moment` to a recorded tick. If it `is_of_recording` already, it may only step on.
    pub fn replay(&self, moment: &mut Moment, is_of_recording: bool, tick: u32) -> Result<()> {
        let keyframe = &self.keyframes[self.keyframes.partition_point(|it| it.tick <= tick) - 1];
        let is_on_the_way =
            (keyframe.tick..=tick).contains(&moment.tick) || moment.tick + 1 == tick;
        if !(is_of_recording && is_on_the_way) {
            keyframe.load_into(moment)?;
            self.repeat_commands(moment)?;
        }
        while moment.tick < tick {
            moment.step(|_| {})?;
            self.repeat_commands(moment)?;
        }
        Ok(())
    }

    fn repeat_commands(&self, moment: &mut Moment) -> Result<()> {
        let given = self.first_command_at(moment.tick)..self.first_command_at(moment.tick + 1);
        self.commands.range(given).try_for_each(|(_, command)| moment.obey(command))
    }

    fn first_command_at(&self, tick: u32) -> usize {
        self.commands.partition_point(|(given, _)| *given < tick)
    }
}

impl Keyframe {
    fn of(moment: &Moment) -> Self {
        let mut save = Vec::new();
        moment.crowd.save(&mut save);
        let placements = moment
            .placements
            .iter()
            .map(|it| [it.position.extend(0.0).to_array(), it.rotation.to_array()]);
        Self {
            tick: moment.tick,
            save: Compressed::new(&save),
            placements: Compressed::new(bytemuck::cast_slice(&Vec::from_iter(placements))),
            held: moment.held.clone(),
            input: moment.input.clone(),
        }
    }

    fn bytes(&self) -> usize {
        let input = self.input.as_ref().map_or(0, RandomInput::bytes);
        size_of::<Self>() + self.save.bytes.len() + self.placements.bytes.len() + input
    }

    fn load_into(&self, moment: &mut Moment) -> Result<()> {
        moment.crowd.load_without_trial(&self.save.expand())?;
        moment.crowd.take_events();
        moment.tick = self.tick;
        let placements =
            bytemuck::pod_collect_to_vec::<u8, [[f32; 4]; 2]>(&self.placements.expand());
        let placement = |[position, rotation]: [[f32; 4]; 2]| Placement {
            position: Vec3::from_slice(&position),
            rotation: Quat::from_array(rotation),
        };
        moment.placements = placements.into_iter().map(placement).collect();
        moment.held.clone_from(&self.held);
        moment.input.clone_from(&self.input);
        Ok(())
    }
}

/// Bytes that are kept compressed.
struct Compressed {
    bytes: Box<[u8]>,
    length: usize,
}

impl Compressed {
    fn new(plain: &[u8]) -> Self {
        const QUICKEST: i32 = 1;
        let bytes = zstd::bulk::compress(plain, QUICKEST).expect("any bytes can be compressed");
        Self { bytes: bytes.into(), length: plain.len() }
    }

    fn expand(&self) -> Vec<u8> {
        zstd::bulk::decompress(&self.bytes, self.length).expect("they were compressed here")
    }
}
