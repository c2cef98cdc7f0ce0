//! Moving a crowd on, and reading where that has left its instances.

use crate::crowd::CrowdState;
use crate::memory::{Growing, Output};
use crate::{THRONG_NONE, ThrongCrowd, ThrongId, ThrongKind, ThrongSelection, ThrongStatus};

/// What happened in a step, and in any requests since the last.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ThrongStepReport {
    /// How many changes of state there were.
    pub transitions: u64,
    /// How many machines stalled, which is a fault in their graph.
    pub stalled: u64,
    /// How many events were queued.
    pub events: u64,
    /// How many more events would have been queued, but for a limit.
    pub dropped_events: u64,
}

impl Growing for ThrongStepReport {
    const FIRST_SIZE: usize = 32;
}

/// How an instance moved in the last step. To follow it, turn first and then move.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ThrongRootMotion {
    /// The turn, as a quaternion (x, y, z, w) to multiply on the right.
    pub rotation: [f32; 4],
    /// The displacement, along the axes of the crowd's ThrongRootSpace.
    pub translation: [f32; 3],
    /// The growth, to add to the scale.
    pub scale: [f32; 3],
}

/// Where an instance of a graph is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ThrongState {
    /// The state that the outermost machine is in or is fading into, if there is a machine.
    pub state: ThrongId,
    /// How far the instance is through that state's cycle, or else its heaviest clip's, from 0 to
    /// 1.
    pub phase: f64,
}

impl Growing for ThrongState {
    const FIRST_SIZE: usize = 16;
}

/// Where an instance's player is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ThrongPlayer {
    /// The clip that the player last played, if any.
    pub clip: ThrongId,
    /// The player's position in that clip.
    pub time: f64,
    /// 1 if the next step will move the player, and otherwise 0.
    pub playing: u32,
    /// How many clips are in the player's queue.
    pub queued: u32,
}

impl Growing for ThrongPlayer {
    const FIRST_SIZE: usize = 24;
}

/// Moves every instance on by a time from zero to a day: states, values, root motion and events.
/// To go without a report, give null and zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_advance(
    crowd: ThrongCrowd,
    seconds: f64,
    report: *mut ThrongStepReport,
    report_size: usize,
) -> ThrongStatus {
    crowd.call(|inner| {
        let wanted = !report.is_null() || report_size != 0;
        // SAFETY: the contract.
        let out = unsafe { Output::growing("report", report, report_size, wanted.into())? };
        let step = inner.crowd.advance(seconds)?;
        if wanted {
            out.set(ThrongStepReport {
                transitions: step.transitions as u64,
                stalled: step.stalled as u64,
                events: step.events as u64,
                dropped_events: step.dropped_events,
            });
        }
        Ok(())
    })
}

/// Reads how some instances moved in the last step. None moves unless the bake took root motion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_root_motion(
    crowd: ThrongCrowd,
    selection: ThrongSelection,
    motions: *mut ThrongRootMotion,
    capacity: usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { crowd, selected, .. }| {
        // SAFETY: the contract.
        let (selected, out) = unsafe {
            (selected.choose(crowd, selection)?, Output::new("motions", motions, capacity)?)
        };
        selected.write(out, |instance| {
            let motion = &crowd.root_motion()[instance.slot()];
            Ok(ThrongRootMotion {
                rotation: motion.rotation.into(),
                translation: motion.translation.into(),
                scale: motion.scale.into(),
            })
        })
    })
}

/// Reads where some instances of a graph are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_states(
    crowd: ThrongCrowd,
    selection: ThrongSelection,
    states: *mut ThrongState,
    state_size: usize,
    capacity: usize,
) -> ThrongStatus {
    crowd.call(|inner| {
        // SAFETY: the contract.
        let (selected, out) = unsafe {
            let out = Output::growing("states", states, state_size, capacity)?;
            (inner.selected.choose(&inner.crowd, selection)?, out)
        };
        selected.write(out, |instance| {
            let (phase, state) = (inner.crowd.phase(instance)?, inner.crowd.state(instance));
            let state = state.map_or(THRONG_NONE, |it| inner.id_table.state_id(&inner.states, it));
            Ok(ThrongState { state, phase })
        })
    })
}

/// Reads where the players of some instances are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_get_players(
    crowd: ThrongCrowd,
    selection: ThrongSelection,
    players: *mut ThrongPlayer,
    player_size: usize,
    capacity: usize,
) -> ThrongStatus {
    crowd.call(|CrowdState { crowd, id_table, selected, .. }| {
        // SAFETY: the contract.
        let (selected, out) = unsafe {
            let out = Output::growing("players", players, player_size, capacity)?;
            (selected.choose(crowd, selection)?, out)
        };
        let clips = id_table.section(ThrongKind::Clip, THRONG_NONE)?;
        selected.write(out, |instance| {
            let player = crowd.player(instance)?;
            Ok(ThrongPlayer {
                clip: player.clip.map_or(THRONG_NONE, |clip| clips.id(clip.index())),
                time: player.time.as_secs_f64(),
                playing: player.playing.into(),
                queued: player.queued as u32,
            })
        })
    })
}
