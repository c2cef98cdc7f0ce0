//! Steps and lists a cycle of several clips, for a chunk of instances at a time.

use super::{CycleNode, rate_of};
use crate::batch::{BATCH, PerLane, each, has, map};
use crate::drive::graph::blend_space::{Chunk, FEW};
use crate::drive::graph::instance_view::{InstanceRef, InstanceView};
use crate::drive::graph::memory::Words;
use crate::drive::graph::nodes::fast_path::Distance;
use crate::drive::graph::nodes::leaf::{FIRST_PLAYHEAD, PackedPlayhead};
use crate::drive::graph::tasks::{Task, Tasks};
use crate::drive::graph::walk::{Lister, Stepper};
use crate::drive::graph::weights::{Weights, mean};
use crate::plan::{Appender, Slide};
use crate::simd::vectorised;
use crate::time::Rate;

impl CycleNode {
    /// The fast path of a cycle whose speed depends on its weights or on a parameter.
    #[inline(always)]
    pub(super) fn step_blend(
        &self,
        stepper: &mut Stepper<'_, '_, '_>,
        tasks: &Tasks<'_>,
        usual: u64,
    ) -> u64 {
        let (mut stepped, mut left) = (0, tasks.lanes);
        if usual.count_ones() > FEW {
            left = usual;
            stepped = vectorised(
                #[inline(always)]
                || self.step_chunks(stepper, tasks, &mut left),
            );
        }
        for lane in each(left) {
            let instance = &mut stepper.instance;
            instance.select(lane);
            let (position, rate) = (self.space.position(instance), self.rate(instance).0 as f64);
            self.leaf.blend.set(instance, tasks.at, position);
            if has(usual, lane) {
                stepped |=
                    self.step_chunk(stepper, tasks, |_| rate, &self.space.chunk_of(lane, position));
            }
        }
        stepped
    }

    /// Latches every lane, and takes whole chunks from some `lanes` until few are left.
    #[inline(always)]
    fn step_chunks(
        &self,
        stepper: &mut Stepper<'_, '_, '_>,
        tasks: &Tasks<'_>,
        lanes: &mut u64,
    ) -> u64 {
        let positions = self.space.positions(&stepper.instance, tasks.lanes);
        self.leaf
            .blend
            .set_all(&mut stepper.instance, tasks.at, tasks.lanes, |lane| positions[lane]);
        let (rates, mut stepped) = (self.rates(&stepper.instance, *lanes), 0);
        while lanes.count_ones() > FEW {
            let chunk = self.space.take_chunk(&positions, lanes);
            stepped |= self.step_chunk(stepper, tasks, |lane| rates[lane], &chunk);
        }
        stepped
    }

    /// Returns the lanes that could take the fast path.
    #[inline(always)]
    fn step_chunk<const N: usize>(
        &self,
        Stepper { instance, batch, .. }: &mut Stepper<'_, '_, '_>,
        tasks: &Tasks<'_>,
        lane_rate: impl Fn(usize) -> f64,
        chunk: &Chunk<N>,
    ) -> u64 {
        let (path, reports_ends) = (self.leaf.fast_path, batch.reports_ends);
        let mut heads = instance.lanes_mut(tasks.at, FIRST_PLAYHEAD);
        // Each field has an array of its own, which is what vectors can load.
        let (mut from, mut packed, mut dt, mut rate) = ([0; N], [0; N], [0.0; N], [0.0; N]);
        for it in 0..N {
            let lane = chunk.lane(it);
            PackedPlayhead([from[it], packed[it]]) = heads.get(lane);
            (dt[it], rate[it]) = (tasks.dt[lane].units() as f64, lane_rate(lane));
        }

        let (periods, mut to, mut clear) = (self.periods(chunk, &from), [0; N], 0_u64);
        for it in 0..N {
            let head = PackedPlayhead([from[it], packed[it]]);
            let distance =
                Distance::of_cycle(dt[it], rate[it], periods[it], head.unpack().playhead.carry);
            let (new, is_clear) = path.advanced(head, distance, reports_ends);
            PackedPlayhead([to[it], packed[it]]) = new;
            clear |= u64::from(is_clear & (periods[it] > 0.0)) << it;
        }

        let mut stepped = 0;
        for it in each(clear & !(u64::MAX << chunk.len)).map(|it| it % N) {
            let lane = chunk.lane(it);
            heads.set(lane, PackedPlayhead([to[it], packed[it]]));
            stepped |= 1 << lane;
            if self.slides {
                let (task, slot) = (tasks.of(lane), batch.first_slot + lane);
                self.add_slides(
                    &task,
                    slot,
                    chunk.weights.of(it),
                    [from[it], to[it]],
                    batch.slides,
                );
            }
        }
        stepped
    }

    /// The length of the cycle's velocity in each of some `lanes`.
    #[inline(always)]
    pub(in crate::drive::graph::nodes) fn speeds(
        &self,
        instance: &InstanceView<'_, impl Words>,
        lanes: u64,
    ) -> PerLane<f32> {
        let (rates, mut speeds) = (self.rates(instance, lanes), [0.0; BATCH]);
        self.space.for_each(
            &self.space.positions(instance, lanes),
            lanes,
            #[inline(always)]
            |lane, weights| {
                speeds[lane] = (self.blended_velocity(weights)
                    * (rates[lane] / Rate::ONE as f64) as f32)
                    .length();
            },
        );
        speeds
    }

    /// The rate of each of some `lanes`, in millionths.
    #[inline(always)]
    fn rates(&self, instance: &InstanceView<'_, impl Words>, lanes: u64) -> PerLane<f64> {
        if let Some(rate) = self.steady_rate {
            return [rate.0 as f64; BATCH];
        }
        let factors = instance.numbers(self.cycle.speed_factor, lanes);
        map(lanes, |lane| rate_of(&self.cycle, factors[lane]).0 as f64)
    }

    /// How long the stride takes that each of a chunk's lanes is in, at a rate of one.
    #[inline(always)]
    fn periods<const N: usize>(
        &self,
        Chunk { weights, .. }: &Chunk<N>,
        positions: &[i64; N],
    ) -> [f64; N] {
        if self.cycle.sync_track.is_none()
            && (self.cycle.period.is_some() || self.inputs.clips.len() == 1)
        {
            return [self.period(Weights::only(0)) as f64; N];
        }
        let (mut durations, count) = ([[0.0; N]; 3], self.space.most_inputs());
        for it in 0..N {
            let point = self.inputs.point(positions[it]);
            for rank in 0..3 {
                if rank < count {
                    durations[rank][it] =
                        self.inputs.stride(weights.inputs[rank][it] as usize, point).duration;
                }
            }
        }
        let mut periods = [0.0; N];
        for it in 0..N {
            let durations = [durations[0][it], durations[1][it], durations[2][it]];
            periods[it] = mean(durations, [weights.shares[1][it], weights.shares[2][it]]);
        }
        periods
    }

    /// Adds the root motion of one instance's fast step between two `positions`.
    #[inline(always)]
    fn add_slides(
        &self,
        task: &Task,
        slot: usize,
        weights: Weights,
        positions: [i64; 2],
        slides: &mut Vec<Slide>,
    ) {
        let [from, to] = [self.inputs.point(positions[0]), self.inputs.point(positions[1])];
        for (index, share) in weights.iter().filter(|it| self.inputs.clips[it.0].slides) {
            let times = [self.inputs.time(index, from), self.inputs.time(index, to)];
            slides.push(Slide::new(
                slot,
                self.inputs.clips[index].clip,
                times,
                task.share(share).0,
            ));
        }
    }

    #[inline(always)]
    pub(super) fn list_blend(&self, lister: &mut Lister<'_, '_>, tasks: &Tasks<'_>) {
        let (Lister { instance, listing }, at) = (lister, tasks.at);
        let (tasks, samples) = (*tasks, &mut listing.appender());
        if self.has_mixed_modes || tasks.lanes.count_ones() <= FEW {
            return vectorised(
                #[inline(always)]
                || self.list_one_by_one(instance, &tasks, samples),
            );
        }
        let positions =
            self.leaf.blend.get_all(instance, at, tasks.lanes, |it| self.space.position(it));
        let (count, course) = (self.space.most_inputs(), self.by_mode[0].course);
        let heads = instance.lanes(at, FIRST_PLAYHEAD);
        self.space.for_each(
            &positions,
            tasks.lanes,
            #[inline(always)]
            |lane, Weights(parts)| {
                let point = self.inputs.point(heads.get(lane).unpack().playhead.position(course));
                for rank in 0..parts.len() {
                    if rank < count {
                        let (index, part) =
                            (usize::from(parts[rank].0), tasks.part(lane).scaled(parts[rank].1));
                        samples.push(
                            lane,
                            self.inputs.clips[index].clip,
                            self.inputs.time(index, point),
                            part,
                        );
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn list_one_by_one(
        &self,
        instance: &mut InstanceRef<'_>,
        tasks: &Tasks<'_>,
        samples: &mut Appender<'_>,
    ) {
        for lane in each(tasks.lanes) {
            instance.select(lane);
            let latched = self.leaf.blend.get(instance, tasks.at);
            let position = latched.unwrap_or_else(|| self.space.position(instance));
            for (index, share) in self.space.weights(position).iter() {
                let point = self.inputs.point(self.playhead(index).position(instance, tasks.at));
                let (clip, time) = (self.inputs.clips[index].clip, self.inputs.time(index, point));
                samples.push(lane, clip, time, tasks.part(lane).scaled(share));
            }
        }
    }
}
