//! Checks every index and number of a graph that the runtime will trust.

use super::{
    Cycle, Graph, Layout, Machine, Op, Operand, PHASE_UNITS, ParameterKind, Strides, Token,
    Transition, Wait,
};
use crate::clips::LoopMode;
use crate::error::{Check, require};
use crate::limits::{
    MAX_BLENDED, MAX_CLIP_LENGTH, MAX_DEPTH, MAX_EXPRESSION_DEPTH, MAX_FADE, MAX_NODES, MAX_POINTS,
    MAX_STRIDES,
};
use crate::{Contents, Time, events};

struct Checker<'a> {
    graph: &'a Graph,
    contents: &'a Contents,
}

impl Graph {
    pub(crate) fn check(&self, contents: &Contents) -> Check {
        let checker = Checker { graph: self, contents };
        let counts =
            [self.nodes.len(), self.states.len(), self.parameters.len(), self.transitions.len()];
        require(counts.iter().all(|&count| count <= MAX_NODES), "too large")?;
        require(
            self.parameters.iter().flat_map(|parameter| parameter.default).all(f32::is_finite),
            "a parameter's default is not finite",
        )?;
        self.transitions.iter().try_for_each(|transition| checker.transition(transition))?;
        self.nodes.iter().try_for_each(|node| checker.op(&node.op))?;
        checker.tree()?;
        checker.names()?;
        require(self.max_clips()[0] <= MAX_BLENDED, "it can blend too many clips")
    }
}

fn is_fade(time: Time) -> bool {
    (Time::ZERO..=MAX_FADE).contains(&time)
}

impl Checker<'_> {
    fn tree(&self) -> Check {
        let graph = self.graph;
        let mut depths = vec![0; graph.nodes.len()];
        *depths.first_mut().ok_or("it has no nodes")? = 1;
        let mut states = 0;
        for node in 0..depths.len() {
            require((1..=MAX_DEPTH).contains(&depths[node]), "a node is unused, or too deep")?;
            for input in graph.inputs(node).map(usize::from) {
                require(input > node && depths.get(input) == Some(&0), "its nodes are not a tree")?;
                depths[input] = depths[node] + 1;
            }
            if let Op::Machine(machine) = &graph.nodes[node].op {
                require(machine.states().start == states, "its states are out of order")?;
                states = machine.states().end;
            }
        }
        require(states == graph.states.len(), "a state has no machine")
    }

    fn names(&self) -> Check {
        let graph = self.graph;
        require(
            graph.groups.iter().all(|group| usize::from(group.1) < graph.states.len()),
            "a group's state does not exist",
        )?;
        graph.filters.iter().try_for_each(|filter| self.filter(Some(filter.1)))?;
        graph.montages.iter().try_for_each(|montage| {
            self.length(montage.clip)?;
            self.filter(montage.filter)?;
            require(
                is_fade(montage.blend_in)
                    && is_fade(montage.blend_out)
                    && montage.speed.is_finite(),
                "a montage's timing is impossible",
            )
        })
    }

    fn op(&self, op: &Op) -> Check {
        match op {
            Op::Clip(node) => {
                self.length(node.clip)?;
                require(node.strides.is_none() || !node.backward, "markers on a reversed clip")?;
                self.strides(node.strides.as_ref(), &[(node.clip, node.loop_mode)])
            }
            Op::Cycle(cycle) => self.cycle(cycle),
            Op::Space(space) => self.layout(&space.layout, space.inputs.len()),
            Op::Mix(mix) => {
                require((2..=3).contains(&mix.inputs.len()), "a mix needs two inputs or three")?;
                self.operand(mix.amount)?;
                self.filter(mix.filter)
            }
            Op::OneShot(shot) => {
                self.parameter(shot.request, ParameterKind::Request)?;
                let waits = shot.auto_restart.iter().flat_map(|wait| [wait.delay, wait.extra]);
                require(
                    is_fade(shot.fade_in.duration)
                        && is_fade(shot.fade_out.duration)
                        && waits.clone().all(|wait| (Time::ZERO..=MAX_CLIP_LENGTH).contains(&wait)),
                    "a one-shot's timing is impossible",
                )?;
                self.filter(shot.filter)
            }
            Op::TimeScale { scale, .. } => self.operand(*scale),
            Op::TimeSeek { request, .. } => self.parameter(*request, ParameterKind::Seek),
            Op::Machine(machine) => self.machine(machine),
        }
    }

    fn cycle(&self, cycle: &Cycle) -> Check {
        for &(clip, _) in &cycle.clips {
            let length = self.length(clip)?;
            require(length > Time::ZERO || cycle.clips.len() == 1, "an empty clip shares a cycle")?;
        }
        let is_period = |period: Time| period > Time::ZERO && period <= MAX_CLIP_LENGTH;
        require(
            cycle.speed.is_finite() && cycle.period.is_none_or(is_period),
            "a cycle's timing is impossible",
        )?;
        self.operand(cycle.speed_factor)?;
        self.layout(&cycle.layout, cycle.clips.len())?;
        self.strides(cycle.strides.as_ref(), &cycle.clips)
    }

    fn strides(&self, strides: Option<&Strides>, clips: &[(u32, LoopMode)]) -> Check {
        let Some(Strides { beats, total, times, .. }) = strides else { return Ok(()) };
        let (beats, total) = (usize::from(*beats), usize::from(*total));
        let fits = |(times, &(clip, mode)): (&Vec<Time>, &(u32, LoopMode))| {
            let (length, count) =
                (self.contents.clips[clip as usize].length, times.len().max(1) - 1);
            count > 0
                && count.is_multiple_of(beats)
                && total.is_multiple_of(count)
                && mode == LoopMode::Linear
                && times.is_sorted_by(|a, b| a < b)
                && (Time::ZERO..length).contains(&times[0])
                && times[count] == times[0] + length
        };
        require(
            (1..=MAX_STRIDES).contains(&total)
                && times.len() == clips.len()
                && times.iter().zip(clips).all(fits),
            "its sync markers are damaged",
        )
    }

    fn layout(&self, layout: &Layout, inputs: usize) -> Check {
        let exists = |input: &u16| usize::from(*input) < inputs;
        let sound = match layout {
            Layout::Single => true,
            Layout::Line { position, points } => {
                self.operand(*position)?;
                points.iter().all(|point| point.0.is_finite() && exists(&point.1))
                    && points.is_sorted_by(|a, b| a.0 < b.0)
            }
            Layout::Plane { position, points, triangles, outline } => {
                position.iter().try_for_each(|&operand| self.operand(operand))?;
                points.as_flattened().iter().all(|number| number.is_finite())
                    && triangles.as_flattened().iter().chain(outline.as_flattened()).all(exists)
            }
        };
        require(
            sound && layout.points() == inputs && (1..=MAX_POINTS).contains(&inputs),
            "a blend space's points are damaged",
        )
    }

    fn machine(&self, machine: &Machine) -> Check {
        let graph = self.graph;
        let states = graph.states.get(machine.states()).ok_or("a machine's states do not exist")?;
        let owns = |state: u16| machine.states().contains(&state.into());
        let posed = |state: u16| owns(state) && graph.states[usize::from(state)].node.is_some();
        let stays_inside = |transition: &u16| {
            graph.transitions.get(usize::from(*transition)).is_some_and(|found| owns(found.to))
        };
        require(owns(machine.initial), "no initial state")?;
        require(machine.any_exits.iter().all(stays_inside), "a transition leads nowhere")?;
        machine
            .request
            .map_or(Ok(()), |request| self.parameter(request, ParameterKind::Request))?;
        require(
            machine.routing.is_none_or(|routing| {
                owns(routing.end) && !posed(routing.end) && routing.entrance.is_none_or(posed)
            }),
            "a machine's ends do not exist",
        )?;
        for (state, index) in states.iter().zip(machine.first_state..=u16::MAX) {
            let is_end =
                machine.routing.is_some_and(|ends| [machine.initial, ends.end].contains(&index));
            require(state.node.is_none() == is_end, "a state has nothing to play")?;
            let routes = if machine.routing.is_some() { states.len() } else { 0 };
            let mut ways =
                state.exits.iter().chain(&state.ways).chain(state.routes.iter().flatten());
            require(
                state.routes.len() == routes && ways.all(stays_inside),
                "a transition leads nowhere",
            )?;
            events::check(&state.events, PHASE_UNITS, self.contents)?;
        }
        Ok(())
    }

    fn transition(&self, transition: &Transition) -> Check {
        require(is_fade(transition.duration), "a transition's duration is impossible")?;
        require(
            !matches!(transition.wait, Wait::Phase(phase) if !(0..=PHASE_UNITS).contains(&phase)),
            "a transition's exit time is impossible",
        )?;
        for condition in &transition.conditions {
            self.operand(Operand::Parameter(condition.parameter, 0))?;
        }
        let mut depth = 0;
        for token in &transition.expression {
            if let Token::Push(operand) = token {
                self.operand(*operand)?;
            }
            require(token.operands() <= depth, "an expression is malformed")?;
            depth = depth - token.operands() + 1;
            require(depth <= MAX_EXPRESSION_DEPTH, "an expression is too deep")?;
        }
        require(depth <= 1, "an expression is malformed")
    }

    fn length(&self, clip: u32) -> Result<Time, &'static str> {
        Ok(self.contents.clips.get(clip as usize).ok_or("a clip does not exist")?.length)
    }

    fn filter(&self, filter: Option<u16>) -> Check {
        require(
            filter.is_none_or(|filter| usize::from(filter) < self.contents.filters.filters.len()),
            "a filter does not exist",
        )
    }

    fn operand(&self, operand: Operand) -> Check {
        match operand {
            Operand::Constant(number) => require(number.is_finite(), "a number is not finite"),
            Operand::Parameter(index, component) => require(
                usize::from(index) < self.graph.parameters.len() && component < 2,
                "a parameter does not exist",
            ),
        }
    }

    fn parameter(&self, index: u16, kind: ParameterKind) -> Check {
        let found = self.graph.parameters.get(usize::from(index));
        require(found.is_some_and(|found| found.kind == kind), "a request does not exist")
    }
}
