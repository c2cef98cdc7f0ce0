//! Clip nodes: one clip, whose playhead counts its own time.

use glam::Vec2;
use throng_formats::clips::LoopMode;
use throng_formats::graphs::{self, PHASE_UNITS, Transition, Wait};

use super::cycle::Speakers;
use super::fast_path::{FastPath, Speed};
use super::latch::Latch;
use super::leaf::{FIRST_PLAYHEAD, LeafState, PlayheadVar, needs_full_steps, velocity_of};
use super::{Leaf, Node};
use crate::archive::Track;
use crate::batch::each;
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Words};
use crate::drive::graph::seek::SeekTarget;
use crate::drive::graph::sync::{SyncGroup, position_at, time_at};
use crate::drive::graph::tasks::{Task, Tasks};
use crate::drive::graph::timing::{End, MarkerTiming, Timing};
use crate::drive::graph::walk::{Lister, Stepper};
use crate::error::Result;
use crate::plan::PlanWriter;
use crate::save::{Reader, Writer};
use crate::time::{Course, next_key};

pub(crate) struct ClipNode {
    pub(super) leaf: LeafState,
    playhead: PlayheadVar,
    settings: graphs::ClipNode,
}

impl ClipNode {
    pub(super) fn new(settings: &graphs::ClipNode, builder: &mut NodeBuilder<'_>) -> Self {
        let graphs::ClipNode { clip, loop_mode, .. } = *settings;
        let length = builder.contents.clips[clip as usize].length.units();
        let playhead =
            PlayheadVar { var: builder.var(), course: Course { length, mode: loop_mode } };
        let leaf = LeafState {
            fast_path: FastPath::new(builder.contents, clip, playhead.course),
            playheads: vec![playhead],
            opens_events: builder.clip_keys.opens_events[clip as usize],
            blend: Latch::new(false, builder),
            previous_position: None,
        };
        Self { leaf, playhead, settings: settings.clone() }
    }
}

impl Leaf for ClipNode {
    #[inline(always)]
    fn list(&self, lister: &mut Lister<'_, '_>, tasks: &Tasks<'_>) {
        let (course, tasks, mut samples) =
            (self.playhead.course, *tasks, lister.listing.appender());
        let (graphs::ClipNode { clip, backward, .. }, heads) =
            (&self.settings, lister.instance.lanes(tasks.at, FIRST_PLAYHEAD));
        let (start, direction, clip) =
            if *backward { (course.length, -1, *clip) } else { (0, 1, *clip) };
        for lane in each(tasks.lanes) {
            let time = start + direction * heads.get(lane).unpack().playhead.position(course);
            samples.push(lane, clip, time, tasks.part(lane));
        }
    }

    #[inline(always)]
    fn take_fast_path(
        &self,
        stepper: &mut Stepper<'_, '_, '_>,
        tasks: &Tasks<'_>,
        usual: u64,
    ) -> u64 {
        self.leaf.fast_path.step_lone(stepper, tasks, usual, Speed::NORMAL)
    }

    #[inline(always)]
    fn play(&self, instance: &mut InstanceMut<'_>, task: &Task, plan: &mut PlanWriter<'_>) {
        let mut head = self.playhead.get(instance, task.at);
        let mut sweep = head.playhead.advance(task.dt.units().into(), 1, self.playhead.course);
        let motion = head.note_step(&mut sweep, task, false);
        self.leaf.store(self, instance, task.at, &self.playhead, head);

        let sweep = if self.settings.backward { sweep.mirrored() } else { sweep };
        let (part, event_weight) = task.share(1.0);
        plan.muted = task.muted(instance, Track::Clip(self.settings.clip));
        plan.add_clip(self.settings.clip, sweep, motion, part, event_weight);
        if plan.reports_ends && event_weight > 0.0 {
            plan.note_clip_end(self.settings.clip, &sweep, motion);
        }
    }

    fn next_event(&self, instance: &InstanceView<'_, impl Words>, position: i64) -> i64 {
        let (clip, course) =
            (instance.archive.stored_clip(self.settings.clip), self.playhead.course);
        if needs_full_steps(clip) || self.settings.backward && clip.needs_interval() {
            return 0;
        }
        let seam = if course.mode == LoopMode::None { i64::MAX } else { course.length };
        next_key(&clip.events, position).unwrap_or(seam)
    }

    fn earliest_exit_position(&self, transition: &Transition) -> i64 {
        let Course { length, mode } = self.playhead.course;
        match transition.wait {
            Wait::End { break_loop: false } if mode != LoopMode::None => i64::MAX,
            // How near the seam it gets depends on the step.
            Wait::End { .. } if mode == LoopMode::Linear => i64::MIN,
            Wait::End { .. } => length - transition.fade().units(),
            Wait::Nothing | Wait::Phase(_) => i64::MIN,
        }
    }
}

impl Node for ClipNode {
    fn timing<'a>(&'a self, instance: &InstanceView<'a, impl Words>, at: Address) -> Timing<'a> {
        let (head, course) = (self.playhead.get(instance, at), self.playhead.course);
        let time = head.playhead.position(course);
        let markers = self.settings.sync_track.as_ref().map(|track| MarkerTiming {
            group: SyncGroup::alone(track, 0),
            position: position_at(&track.times[0], time),
            rate: 1.0,
        });
        Timing {
            time,
            length: course.length,
            phase: self.phase(instance, at),
            phase_rate: 1.0 / course.length.max(1) as f64,
            rate: 1.0,
            mode: course.mode,
            returning: head.playhead.is_returning(course),
            wrapped: head.met_seam,
            end: End::WithItsClip,
            markers,
        }
    }

    fn phase(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> f64 {
        self.playhead.position(instance, at) as f64 / self.playhead.course.length.max(1) as f64
    }

    fn velocity(&self, instance: &InstanceView<'_, impl Words>, _at: Address) -> Vec2 {
        velocity_of(instance.archive.contents(), self.settings.clip, self.settings.backward)
    }

    fn seek(&self, instance: &mut InstanceMut<'_>, at: Address, target: SeekTarget) {
        let track = self.settings.sync_track.as_ref();
        let marked = track.zip(target.among_markers(track)).map(|(track, position)| {
            // The first round of a clip that plays once may begin before the clip does.
            match time_at(&track.times[0], position) {
                ..0 => {
                    time_at(&track.times[0], position + PHASE_UNITS * i64::from(track.marker_count))
                }
                time => time,
            }
        });
        self.playhead.seek(instance, at, marked.or(target.along(self.playhead.course)));
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        self.leaf.write(instance, at, [0.0; 2], out);
        Speakers::NONE.write(instance, at, out);
    }

    fn read_variables(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        self.leaf.read(self, instance, at, [0.0; 2], input)?;
        Speakers::NONE.read(instance, at, input)
    }
}
