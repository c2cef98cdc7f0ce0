//! Time seeks: an input that jumps to the time that a parameter asks for.

use throng_formats::Time;

use super::{Branch, Node};
use crate::batch::each;
use crate::drive::graph::instance_view::InstanceView;
use crate::drive::graph::memory::{Address, Words};
use crate::drive::graph::seek::SeekTarget;
use crate::drive::graph::tasks::Tasks;
use crate::drive::graph::walk::{Stepper, Walk};

/// In seconds: far beyond any clip, and still a [`Time`].
const LATEST: f32 = 1e9;

pub(crate) struct TimeSeekNode {
    pub(super) input: u16,
    /// The parameter, which is negative when nothing is asked.
    pub(super) request: u16,
}

impl Branch for TimeSeekNode {
    #[inline(always)]
    fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        let sought = stepper.instance.filter_parameter(self.request, tasks.lanes, |it| it >= 0.0);
        let mut dt = *tasks.dt;
        for lane in each(sought) {
            let (instance, mut work) = stepper.select(lane);
            let time = Time::from_secs_f32(instance.parameter(self.request).min(LATEST))
                .unwrap_or_default();
            work.answer(instance, self.request);
            instance.seek(instance.input(tasks.at, self.input), SeekTarget::Time(time.units()));
            dt[lane] = Time::ZERO;
        }
        self.share(stepper, &Tasks { dt: &dt, sought: tasks.sought | sought, ..*tasks });
    }

    #[inline(always)]
    fn share<'a, W: Walk<'a>>(&self, walk: &mut W, tasks: &Tasks<'_>) {
        let input = walk.instance().input(tasks.at, self.input);
        walk.enter(&tasks.to(input));
    }
}

impl Node for TimeSeekNode {
    fn leading_input(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<Address> {
        Some(instance.input(at, self.input))
    }
}
