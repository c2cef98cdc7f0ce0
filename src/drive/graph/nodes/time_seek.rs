//! Time seeks: an input that jumps to the time that a parameter asks for.

use throng_formats::Time;

use super::{Branch, Node};
use crate::drive::graph::memory::{Address, InstanceMut, InstanceView, Words};
use crate::drive::graph::scheduler::Work;
use crate::drive::graph::seek::SeekTarget;
use crate::drive::graph::tasks::{Flags, Task};
use crate::drive::graph::timing::Timing;
use crate::plan::{Contribution, SampleList};

/// In seconds: far beyond any clip, and still a [`Time`].
const LATEST: f32 = 1e9;

pub(crate) struct TimeSeekNode {
    pub(super) input: u16,
    /// The parameter, which is negative when nothing is asked.
    pub(super) request: u16,
}

impl Branch for TimeSeekNode {
    #[inline]
    fn step(&self, instance: &mut InstanceMut<'_>, task: Task, work: &mut Work<'_>) {
        let mut input = task.to(instance.input(task.at, self.input), task.part);
        let seconds = instance.parameter(self.request);
        if seconds >= 0.0 {
            let time = Time::from_secs_f32(seconds.min(LATEST)).unwrap_or_default();
            work.consume(instance, self.request);
            instance.seek(input.at, SeekTarget::Time(time.units()));
            input = input.flagged(Flags::SOUGHT, true);
            input.dt = Time::ZERO;
        }
        work.tasks.push(instance, input);
    }
}

impl Node for TimeSeekNode {
    fn list(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
        part: Contribution,
        samples: &mut SampleList<'_>,
    ) {
        instance.list(instance.input(at, self.input), part, samples);
    }

    fn timing<'a>(&'a self, instance: &InstanceView<'a, impl Words>, at: Address) -> Timing<'a> {
        instance.timing(instance.input(at, self.input))
    }
}
