//! The versions that clip sets give a leaf. A change of set goes on from the same point of the stride.

use throng_formats::clips::LoopMode;
use throng_formats::graphs::{Entry, Operand, Variants};

use super::{Branch, LiveInputs, Node};
use crate::batch::{PerLane, by_value, each, filter, map};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};
use crate::drive::graph::seek::SeekTarget;
use crate::drive::graph::tasks::Tasks;
use crate::drive::graph::walk::{Stepper, Walk};
use crate::error::Result;
use crate::save::{Reader, Writer};

pub(crate) struct VariantsNode {
    /// The node of each set's version, after that of the graph's own clips.
    of_set: Vec<u16>,
    /// The parameter that gives the set.
    parameter: u16,
    /// The node of the version that has been playing. It is zero, which no input can be, while all the
    /// versions are at their start.
    playing: Var<u64>,
}

impl VariantsNode {
    pub(super) fn new(
        Variants { inputs, of_set }: &Variants,
        builder: &mut NodeBuilder<'_>,
    ) -> Self {
        Self {
            of_set: of_set.iter().map(|&version| inputs[usize::from(version)]).collect(),
            parameter: builder.graph.clip_sets.as_ref().map_or(0, |sets| sets.parameter),
            playing: builder.var(),
        }
    }

    /// The version for a value of the parameter. One that is no set gives the graph's own.
    #[inline(always)]
    fn version(&self, set: f32) -> u16 {
        *self.of_set.get(set as usize).unwrap_or(&self.of_set[0])
    }

    /// The version that has been playing, or else the one that is about to.
    #[inline(always)]
    pub(super) fn playing(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> Address {
        match instance.get(at, self.playing) {
            0 => instance.input(at, self.version(instance.parameter(self.parameter))),
            node => instance.input(at, node as u16),
        }
    }

    /// Goes on in another version, from the same markers or else the same phase.
    #[inline(never)]
    fn change(&self, instance: &mut InstanceMut<'_>, at: Address, node: u16) {
        if instance.get(at, self.playing) != 0 {
            let (old, new) = (self.playing(instance, at), instance.input(at, node));
            let timing = instance.timing(old);
            let entry = if timing.mode == LoopMode::Linear { Entry::Marker } else { Entry::Phase };
            let target = SeekTarget::on_entry(entry, || timing);
            instance.restart(new);
            instance.seek(new, target.unwrap_or(SeekTarget::Unchanged));
        }
        instance.set(at, self.playing, node.into());
    }

    #[inline(always)]
    fn enter<'a>(&self, walk: &mut impl Walk<'a>, tasks: &Tasks<'_>, versions: &PerLane<u16>) {
        for (version, lanes) in by_value(versions, tasks.lanes) {
            let input = walk.instance().input(tasks.at, version);
            walk.enter(&tasks.to(input).among(lanes));
        }
    }
}

impl Branch for VariantsNode {
    #[inline(always)]
    fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        let instance = &mut stepper.instance;
        let sets = instance.numbers(Operand::Parameter(self.parameter, 0), tasks.lanes);
        let versions = map(tasks.lanes, |lane| self.version(sets[lane]));
        let playing = instance.lanes(tasks.at, self.playing);
        for lane in each(filter(tasks.lanes, |lane| playing.get(lane) != u64::from(versions[lane])))
        {
            instance.select(lane);
            self.change(instance, tasks.at, versions[lane]);
        }
        self.enter(stepper, tasks, &versions);
    }

    #[inline(always)]
    fn share<'a, W: Walk<'a>>(&self, walk: &mut W, tasks: &Tasks<'_>) {
        let instance = walk.instance();
        let mut versions =
            instance.lanes(tasks.at, self.playing).map(tasks.lanes, |node| node as u16);
        for lane in each(filter(tasks.lanes, |lane| versions[lane] == 0)) {
            instance.select(lane);
            versions[lane] = self.playing(instance, tasks.at).node;
        }
        self.enter(walk, tasks, &versions);
    }
}

impl Node for VariantsNode {
    fn leading_input(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<Address> {
        Some(self.playing(instance, at))
    }

    fn seek(&self, instance: &mut InstanceMut<'_>, at: Address, target: SeekTarget) {
        let input = self.playing(instance, at);
        instance.set(at, self.playing, input.node.into());
        instance.seek(input, target);
    }

    fn live_inputs(&self, instance: &InstanceView<'_, impl Words>, at: Address) -> LiveInputs {
        LiveInputs::Only(self.playing(instance, at))
    }

    /// All versions have one path, so one is written as the first set that has it: by its number, and
    /// in a save also by its name.
    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        let playing = instance.get(at, self.playing);
        let set = self.of_set.iter().position(|&node| u64::from(node) == playing);
        out.put(set.map(|set| set as u8));
        if let Some(set) = set.filter(|&set| set > 0 && out.form.is_by_name()) {
            out.text(&instance.graph.parameters[usize::from(self.parameter)].choices[set - 1]);
        }
    }

    fn read_variables(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let Some(mut set) = input.get::<Option<u8>>()?.map(usize::from) else { return Ok(()) };
        if set > 0 && input.form.is_by_name() {
            let (name, all) =
                (input.text()?, &instance.graph.parameters[usize::from(self.parameter)].choices);
            set = all.iter().position(|it| it == name).map_or(0, |index| index + 1);
        }
        instance.set(at, self.playing, self.version(set as f32).into());
        Ok(())
    }
}
