//! The numbers that a node last weighed its inputs by.

use crate::batch::{BATCH, PerLane, each};
use crate::drive::graph::compile::NodeBuilder;
use crate::drive::graph::instance_view::{InstanceMut, InstanceRef, InstanceView};
use crate::drive::graph::memory::{Address, Var, Words};

use crate::error::Result;
use crate::save::{Reader, Writer};

// What a save says is latched.
const NOTHING: u8 = 0;
const OTHER: u8 = 1;
const CURRENT: u8 = 2;

/// Remembers a blend's parameters as its last step read them. The game may change them before the
/// pose, which must still show that step.
#[derive(Clone, Copy)]
pub(crate) struct Latch(Option<Var<u64>>);

impl Latch {
    /// A blend that no parameter moves takes no memory.
    pub(super) fn new(varies: bool, builder: &mut NodeBuilder<'_>) -> Self {
        Self(varies.then(|| builder.var()))
    }

    /// `None` before the first step. The bits are stored inverted, so that zeros stand for that.
    #[inline(always)]
    pub(super) fn get(
        self,
        instance: &InstanceView<'_, impl Words>,
        at: Address,
    ) -> Option<[f32; 2]> {
        let word = instance.get(at, self.0?);
        (word != 0).then(|| bytemuck::cast(!word))
    }

    #[inline(always)]
    pub(super) fn set(self, instance: &mut InstanceMut<'_>, at: Address, numbers: [f32; 2]) {
        if let Some(var) = self.0 {
            instance.set(at, var, !bytemuck::cast::<_, u64>(numbers));
        }
    }

    /// What some `lanes` have latched, or before their first step what is `current` for an instance.
    #[inline(always)]
    pub(super) fn get_all<'a, W: Words>(
        self,
        instance: &mut InstanceView<'a, W>,
        at: Address,
        lanes: u64,
        current: impl Fn(&InstanceView<'a, W>) -> [f32; 2],
    ) -> PerLane<[f32; 2]> {
        let Some(var) = self.0 else { return [current(instance); BATCH] };
        let mut numbers = instance.lanes(at, var).map(lanes, |word| bytemuck::cast(!word));
        for lane in each(instance.lanes(at, var).filter(lanes, |word| word == 0)) {
            instance.select(lane);
            numbers[lane] = current(instance);
        }
        numbers
    }

    /// Latches the `numbers` of each of some `lanes`.
    #[inline(always)]
    pub(super) fn set_all(
        self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        lanes: u64,
        numbers: impl Fn(usize) -> [f32; 2],
    ) {
        if let Some(var) = self.0 {
            instance
                .lanes_mut(at, var)
                .update(lanes, move |lane, _| (!bytemuck::cast::<_, u64>(numbers(lane)), true));
        }
    }

    /// Most often, the latched numbers are the `current` ones, and are not written again.
    pub(super) fn write(
        self,
        instance: &InstanceRef<'_>,
        at: Address,
        current: [f32; 2],
        out: &mut Writer<'_>,
    ) {
        match self.get(instance, at) {
            None => out.put(NOTHING),
            Some(numbers) if numbers.map(f32::to_bits) == current.map(f32::to_bits) => {
                out.put(CURRENT)
            }
            Some(numbers) => out.put(OTHER).put(numbers),
        };
    }

    pub(super) fn read(
        self,
        instance: &mut InstanceMut<'_>,
        at: Address,
        current: [f32; 2],
        input: &mut Reader<'_>,
    ) -> Result<()> {
        let numbers = match input.within(NOTHING..=CURRENT, "a blend")? {
            NOTHING => return Ok(()),
            OTHER => input.get()?,
            _ => current,
        };
        input.require(numbers.iter().all(|number| number.is_finite()), "a blend")?;
        self.set(instance, at, numbers);
        Ok(())
    }
}
