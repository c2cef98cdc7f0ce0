//! An instance's memory as a record for each node.

use bytemuck::Zeroable;
use throng_formats::Time;
use throng_formats::graphs::{Machine, Op};
use throng_formats::limits::MAX_CLIP_LENGTH;

use super::walk::room_to_fade;
use crate::drive::graph::fades::Outgoing;
use crate::drive::graph::leaves::Head;
use crate::drive::graph::machines::Header;
use crate::drive::graph::memory::{Actor, ActorMut, Batch, Maybe, Site};
use crate::drive::graph::one_shots::{Shot, Stage};
use crate::drive::graph::routes::{ORDERS, Orders, ROUTE, Route};
use crate::error::Result;
use crate::save::{Reader, Writer, tags};
use crate::time::{Course, Playhead, Rate};

tags! {
    Stage: Self::OFF, Self::WAITING, Self::RUNNING, Self::LEAVING;
}

impl<W: Batch> Actor<'_, W> {
    pub(super) fn write(&self, out: &mut Writer<'_>) {
        out.put(self.program.random.then(|| self.load::<u64>(0)));
        self.write_node(out, self.site_of(0));
    }

    fn write_node(&self, out: &mut Writer<'_>, site: Site) {
        match self.op(site.node) {
            Op::Clip(_) | Op::Cycle(_) => {
                self.heads(site).for_each(|(at, _)| write_head(out, self.head(at)));
                out.put(self.latched(site))
                    .put(self.outset_at(site).map(|at| self.load::<i64>(at)));
                return;
            }
            Op::Space(_) => {
                let [nearest, ..]: [Maybe; 4] = self.load(site.at + 1);
                out.put(self.latched(site)).put(nearest.get());
            }
            Op::Mix(_) => _ = out.put(self.latched(site)),
            Op::OneShot(_) => {
                let Shot { stage, reversed, weight, clock, from, left_for } = self.load(site.at);
                out.put(stage).put(reversed != 0).put(weight).put(clock).put(from).put(left_for);
            }
            Op::TimeScale { .. } => _ = out.put(self.load::<i64>(site.at)),
            Op::TimeSeek { .. } => {}
            Op::Machine(machine) => self.write_machine(out, machine, site),
        }
        self.parts(site).for_each(|(part, _)| self.write_node(out, part));
    }

    fn write_machine(&self, out: &mut Writer<'_>, machine: &Machine, site: Site) {
        let header: Header = self.load(site.at);
        out.put(header.state(machine)).put(header.fade.get());
        if header.fade != Maybe::NONE {
            out.put(header.elapsed);
            out.list(self.fading(machine, site), |out, (state, share)| {
                _ = out.put(state).put(share)
            });
        }
        if machine.routing.is_some() {
            let Route { goal, hop, last, halted, forced } = self.load(site.at + ROUTE);
            out.put([goal, hop, last].map(Maybe::get)).put([halted, forced]);
            let Orders { start, travel, may_teleport, next, halt, in_passing } =
                self.load(site.at + ORDERS);
            out.put([start, travel].map(Maybe::get)).put([may_teleport, next, halt, in_passing]);
        }
    }
}

/// The memory must be all zeros.
impl ActorMut<'_> {
    pub(super) fn read(&mut self, input: &mut Reader<'_>) -> Result<()> {
        self.seed(input.get::<Option<u64>>()?.unwrap_or(0));
        self.read_node(input, self.site_of(0))
    }

    fn read_node(&mut self, input: &mut Reader<'_>, site: Site) -> Result<()> {
        match self.op(site.node) {
            Op::Clip(_) | Op::Cycle(_) => return self.read_leaf(input, site),
            Op::Space(space) => {
                self.read_latch(input, site)?;
                let nearest: Option<u16> = input.get()?;
                input.possible(nearest.is_none_or(|it| space.inputs.contains(&it)), "an input")?;
                self.store(site.at + 1, [Maybe::new(nearest); 4]);
            }
            Op::Mix(_) => self.read_latch(input, site)?,
            Op::OneShot(_) => self.store(site.at, read_shot(input)?),
            Op::TimeScale { .. } => self.store(site.at, input.within(0..Rate::ONE, "a remainder")?),
            Op::TimeSeek { .. } => {}
            Op::Machine(machine) => self.read_machine(input, machine, site)?,
        }
        self.parts(site).try_for_each(|(part, _)| self.read_node(input, part))
    }

    fn read_leaf(&mut self, input: &mut Reader<'_>, site: Site) -> Result<()> {
        let mut length = 0;
        for (at, course) in self.heads(site) {
            self.set_head(site, (at, course), read_head(input, course)?);
            length = course.length;
        }
        self.read_latch(input, site)?;
        if let Some((at, outset)) = self.outset_at(site).zip(input.get::<Option<i64>>()?) {
            input.possible((0..=length).contains(&outset), "a position")?;
            self.store(at, outset);
        }
        Ok(())
    }

    fn read_latch(&mut self, input: &mut Reader<'_>, site: Site) -> Result<()> {
        let numbers: Option<[f32; 2]> = input.get()?;
        input.possible(numbers.iter().flatten().all(|number| number.is_finite()), "a blend")?;
        self.set_latched(site, numbers);
        Ok(())
    }

    fn read_machine(
        &mut self,
        input: &mut Reader<'_>,
        machine: &Machine,
        site: Site,
    ) -> Result<()> {
        let owns = |state: u16| machine.states().contains(&state.into());
        let transitions = &self.graph.transitions;
        let (state, fade): (u16, Option<u16>) = (input.get()?, input.get()?);
        input.possible(owns(state), "a state")?;
        self.store(site.at, Header::new(machine, state, None));

        if let Some(fade) = fade {
            let taken = transitions.get(usize::from(fade));
            let taken = taken.filter(|taken| taken.to == state && taken.fade() > Time::ZERO);
            let (elapsed, mut outgoing) = (input.get::<u32>()?, Outgoing::zeroed());
            input.possible(
                taken.is_some_and(|it| it.duration.units() >= elapsed.into()),
                "a fade",
            )?;
            for index in 0..input.count_up_to(room_to_fade(machine))? {
                let (state, share): (u16, f32) = (input.get()?, input.get()?);
                let is_posed = owns(state) && self.state(state).node.is_some();
                input.possible(is_posed && share > 0.0 && share <= 1.0, "a state's share")?;
                (outgoing.states[index], outgoing.shares[index]) = (state, share);
            }
            self.set_fade(machine, site, (fade, elapsed), outgoing);
        }

        if machine.routing.is_some() {
            let ([goal, hop, last], [halted, forced]) = (input.get()?, read_flags(input)?);
            let ([start, travel], [may_teleport, next, halt, in_passing]) =
                (input.get()?, read_flags(input)?);
            let leads_on =
                |hop: u16| transitions.get(usize::from(hop)).is_some_and(|it| owns(it.to));
            let are_ours = [goal, last, start, travel].into_iter().flatten().all(owns);
            input.possible(are_ours && Option::is_none_or(hop, leads_on), "a route")?;
            let [goal, hop, last, start, travel] = [goal, hop, last, start, travel].map(Maybe::new);
            self.store(site.at + ROUTE, Route { goal, hop, last, halted, forced });
            let orders = Orders { start, travel, may_teleport, next, halt, in_passing };
            self.store(site.at + ORDERS, orders);
        }
        Ok(())
    }
}

fn write_head(out: &mut Writer<'_>, head: Head) {
    let Head { playhead, begun, backward, wraps, met_seam, horizon } = head;
    out.put(playhead).put([begun, backward, met_seam, horizon != 0]).put(wraps);
}

fn read_head(input: &mut Reader<'_>, course: Course) -> Result<Head> {
    let playhead: Playhead = input.get()?;
    input.possible(playhead.is_on(course, MAX_CLIP_LENGTH.units()), "a playhead")?;
    let [begun, backward, met_seam, glides] = input.get()?;
    let wraps = input.within(0..=2, "a count of loops")?;
    Ok(Head { playhead, begun, backward, wraps, met_seam, horizon: glides.into() })
}

fn read_shot(input: &mut Reader<'_>) -> Result<Shot> {
    Ok(Shot {
        stage: input.get()?,
        reversed: input.get::<bool>()?.into(),
        weight: input.within(0.0..=1.0, "a one-shot's weight")?,
        clock: input.get()?,
        from: input.within(0.0..=1.0, "a one-shot's weight")?,
        left_for: input.get()?,
    })
}

fn read_flags<const N: usize>(input: &mut Reader<'_>) -> Result<[u8; N]> {
    Ok(input.get::<[bool; N]>()?.map(u8::from))
}
