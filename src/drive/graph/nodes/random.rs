//! Random nodes: one of some inputs, picked whenever the node starts.

use bytemuck::{Pod, Zeroable};
use throng_formats::graphs::Random;

use super::{Branch, Node};
use crate::batch::{by_value, each};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};
use crate::drive::graph::tasks::Tasks;
use crate::drive::graph::walk::{Stepper, Walk};
use crate::error::Result;
use crate::ids::OptionalIndex;
use crate::save::{Reader, Writer};

pub(crate) struct RandomNode {
    random: Random,
    pick: Var<Pick>,
}

/// Inputs, by their nodes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Pick {
    /// A new instance has none until its first step, so that the game can seed it before.
    current: OptionalIndex,
    /// The input that last took a step. A pick that was never played is not a repeat to avoid.
    played: OptionalIndex,
    padding: [u16; 2],
}

impl RandomNode {
    pub(super) fn new(random: &Random, builder: &mut NodeBuilder<'_>) -> Self {
        builder.needs.seed = true;
        Self { random: random.clone(), pick: builder.var() }
    }

    /// The input that plays. Until there is a pick, the first stands in.
    #[inline(always)]
    fn playing(&self, pick: Pick) -> u16 {
        pick.current.get().unwrap_or(self.random.inputs[0])
    }

    /// Picks an input by the weights, but not the `avoided` one unless no other has any.
    fn draw(&self, instance: &mut InstanceMut<'_>, avoided: Option<u16>) -> u16 {
        let inputs = std::iter::zip(&self.random.inputs, &self.random.weights);
        let allowed = inputs.filter(|&(&input, &weight)| weight > 0.0 && Some(input) != avoided);
        let total: f64 = allowed.clone().map(|(_, &weight)| f64::from(weight)).sum();
        let fraction = (instance.random() >> 11) as f64 / (1_u64 << 53) as f64;
        let (mut left, mut picked) = (fraction * total, avoided.unwrap_or(self.random.inputs[0]));
        for (&input, &weight) in allowed {
            if left >= 0.0 {
                (left, picked) = (left - f64::from(weight), input);
            }
        }
        picked
    }
}

impl Branch for RandomNode {
    #[inline(always)]
    fn step(&self, stepper: &mut Stepper<'_, '_, '_>, tasks: &Tasks<'_>) {
        let (instance, at) = (&mut stepper.instance, tasks.at);
        let is_new =
            |pick: Pick| (pick.current != pick.played) | (pick.current == OptionalIndex::NONE);
        for lane in each(instance.lanes(at, self.pick).filter(tasks.lanes, is_new)) {
            instance.select(lane);
            let picked = instance.get(at, self.pick).current.get();
            let current = OptionalIndex::new(picked.or_else(|| Some(self.draw(instance, None))));
            instance.set(at, self.pick, Pick { current, played: current, padding: [0; 2] });
        }
        self.share(stepper, tasks);
    }

    #[inline(always)]
    fn share<'a, W: Walk<'a>>(&self, walk: &mut W, tasks: &Tasks<'_>) {
        let inputs =
            walk.instance().lanes(tasks.at, self.pick).map(tasks.lanes, |pick| self.playing(pick));
        for (input, lanes) in by_value(&inputs, tasks.lanes) {
            let input = walk.instance().input(tasks.at, input);
            walk.enter(&tasks.to(input).among(lanes));
        }
    }
}

impl Node for RandomNode {
    fn leading_input(
        &self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<Address> {
        Some(instance.input(at, self.playing(instance.get(at, self.pick))))
    }

    fn restart(&self, instance: &mut InstanceMut<'_>, at: Address) {
        // A node that allows repeats may be in a block that another state has left.
        let played =
            instance.get(at, self.pick).played.get().filter(|_| self.random.avoids_repeats);
        let [current, played] = [Some(self.draw(instance, played)), played].map(OptionalIndex::new);
        instance.set(at, self.pick, Pick { current, played, padding: [0; 2] });
        instance.inputs(at).for_each(|input| instance.restart(input));
    }

    fn write(&self, instance: &InstanceRef<'_>, at: Address, out: &mut Writer<'_>) {
        let Pick { current, played, .. } = instance.get(at, self.pick);
        instance.write_input(current.get(), out);
        instance.write_input(played.get(), out);
    }

    fn read_variables(
        &self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let [current, played] = [instance.read_input(at, input)?, instance.read_input(at, input)?]
            .map(OptionalIndex::new);
        instance.set(at, self.pick, Pick { current, played, padding: [0; 2] });
        Ok(())
    }
}
