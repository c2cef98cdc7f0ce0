//! Runs the tasks of a batch in waves, each of one kind of node.

use throng_formats::graphs::Op;

use super::alerts::Alerts;
use super::memory::{ActorMut, Site};
use super::program::Kind;
use super::tasks::{Flags, Task, Tasks};
use crate::jobs::each;
use crate::plan::{Masks, Notes, Samples, Slide};

/// What nodes write to, besides their own memory.
pub(super) struct Work<'a> {
    pub(super) tasks: &'a mut Tasks,
    pub(super) alerts: &'a mut Alerts,
    pub(super) masks: &'a mut Masks,
    pub(super) notes: &'a mut Notes,
}

/// Runs every task that waits for one kind of node, then the next kind, until only leaves are left.
#[inline(never)]
pub(super) fn run_nodes(actor: &mut ActorMut<'_>, waiting: &mut Vec<u32>, work: &mut Work<'_>) {
    while !work.tasks.are_all_leaves() {
        pass_on_quiet(
            Kind::Machine,
            actor,
            waiting,
            work,
            #[inline(always)]
            |actor, task, alerts| actor.undisturbed(task, alerts),
        );
        run_each(actor, waiting, work, |actor, op, task, work| {
            if let Op::Machine(machine) = op {
                actor.run_machine(machine, task, work);
            }
        });
        pass_on_quiet(
            Kind::OneShot,
            actor,
            waiting,
            work,
            #[inline(always)]
            |actor, task, _| actor.idle_shot(task.site),
        );
        run_each(actor, waiting, work, |actor, op, task, work| {
            if let Op::OneShot(shot) = op {
                actor.run_one_shot(shot, task, work);
            }
        });
        run_kind(Kind::Mix, actor, waiting, work, |actor, op, task, work| {
            if let Op::Mix(mix) = op {
                actor.run_mix(mix, task, work);
            }
        });
        run_kind(Kind::Space, actor, waiting, work, |actor, op, task, work| {
            if let Op::Space(space) = op {
                actor.run_space(space, task, work);
            }
        });
        run_kind(Kind::Time, actor, waiting, work, |actor, op, task, work| match *op {
            Op::TimeScale { input, scale } => actor.run_time_scale(input, scale, task, work),
            Op::TimeSeek { input, request } => actor.run_time_seek(input, request, task, work),
            _ => {}
        });
    }
}

/// Hands each task of one kind straight on to the input that `only_input` finds, if its node has
/// nothing else to do. The others are left `waiting`.
#[inline(never)]
fn pass_on_quiet<'a>(
    kind: Kind,
    actor: &mut ActorMut<'a>,
    waiting: &mut Vec<u32>,
    work: &mut Work<'_>,
    only_input: impl Fn(&ActorMut<'a>, &Task, &mut Alerts) -> Option<Site>,
) {
    work.tasks.take_queue(kind, waiting);
    let mut left = 0;
    for place in 0..waiting.len() {
        let task = work.tasks.get_mut(waiting[place]);
        actor.turn_to(task.lane.into());
        if let Some(input) = only_input(actor, task, work.alerts) {
            work.tasks.pass_on(actor, waiting[place], input);
        } else {
            waiting[left] = waiting[place];
            left += 1;
        }
    }
    waiting.truncate(left);
}

/// Steps the leaves that can glide, and holds them. Returns the lanes that have other leaves.
#[inline(never)]
pub(super) fn glide_leaves(
    actor: &mut ActorMut<'_>,
    waiting: &mut Vec<u32>,
    tasks: &mut Tasks,
    slides: &mut Vec<Slide>,
) -> u64 {
    let mut eventful = 0;
    for kind in [Kind::Steady, Kind::Sliding, Kind::Cycle] {
        tasks.take_queue(kind, waiting);
        for &index in &*waiting {
            let task = tasks.get_mut(index);
            actor.turn_to(task.lane.into());
            let glided = if kind == Kind::Cycle {
                matches!(actor.op(task.site.node), Op::Cycle(cycle) if actor.glide_cycle(cycle, task, slides))
            } else {
                actor.glide_steadily(task, slides)
            };
            match glided {
                true => task.flags = task.flags.with(Flags::HELD, true),
                false => eventful |= 1 << task.lane,
            }
        }
        waiting.clear();
    }
    eventful
}

/// Lists the samples of some `lanes` whose leaves are all held. Lanes that are alike go together,
/// so that the processor can predict their branches.
#[inline(never)]
pub(super) fn show_leaves(
    actor: &mut ActorMut<'_>,
    tasks: &Tasks,
    lanes: u64,
    samples: &mut Samples,
) {
    let (mut branched, mut lone) = (0, 0);
    for lane in each(lanes) {
        let task = tasks.first(lane);
        branched |= u64::from(!task.is_all_there_is()) << lane;
        lone |= u64::from(actor.place(task.site.node).glide.lone.is_some()) << lane;
    }
    for alike in [lone & !branched, lanes & !lone & !branched] {
        for lane in each(alike) {
            actor.turn_to(lane);
            actor.show(tasks.first(lane), &mut samples.rewrite(lane));
        }
    }
    for lane in each(branched) {
        actor.turn_to(lane);
        let mut samples = samples.rewrite(lane);
        tasks.leaves(lane).for_each(|task| actor.show(task, &mut samples));
    }
}

#[inline(always)]
fn run_kind<'a>(
    kind: Kind,
    actor: &mut ActorMut<'a>,
    waiting: &mut Vec<u32>,
    work: &mut Work<'_>,
    run: impl Fn(&mut ActorMut<'a>, &Op, Task, &mut Work<'_>),
) {
    work.tasks.take_queue(kind, waiting);
    run_each(actor, waiting, work, run);
}

#[inline(always)]
fn run_each<'a>(
    actor: &mut ActorMut<'a>,
    waiting: &mut Vec<u32>,
    work: &mut Work<'_>,
    run: impl Fn(&mut ActorMut<'a>, &Op, Task, &mut Work<'_>),
) {
    for &index in waiting.iter() {
        let task = work.tasks.open(index);
        actor.turn_to(task.lane.into());
        run(actor, actor.op(task.site.node), task, work);
    }
    waiting.clear();
}
