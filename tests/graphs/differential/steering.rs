//! Doing the same random things to an instance and to its interpreter.

use fastrand::Rng;
use glam::Vec2;
use throng::{Crowd, Error, Graph, Variation};

use super::Twin;
use crate::naive::{Knob, Routed};

impl Twin {
    pub(super) fn steer(
        &mut self,
        crowd: &mut Crowd,
        graph: &Graph,
        knobs: &[(String, Knob)],
        rng: &mut Rng,
    ) -> Result<(), String> {
        for (name, knob) in knobs {
            if rng.u8(..if matches!(knob, Knob::Request(_)) { 8 } else { 16 }) == 0 {
                self.turn(crowd, graph, name, *knob, rng).map_err(|error| error.to_string())?;
            }
        }
        if rng.u8(..if self.is_active { 60 } else { 4 }) == 0 {
            self.is_active = !self.is_active;
            self.history.push(format!("active={}", self.is_active));
            self.naive.context.reach("an instance rests", true);
            crowd.set_active(self.instance, self.is_active).unwrap();
        }
        if rng.u8(..if self.time_scale == 1.0 { 60 } else { 15 }) == 0 {
            self.time_scale = rng.choice([1.0, 1.0, 1.0, 2.0, 0.5, -1.0, -1.0]).unwrap();
            self.history.push(format!("time_scale={}", self.time_scale));
            crowd.set_time_scale(self.instance, self.time_scale as f32).unwrap();
        }
        if rng.u8(..60) == 0 {
            self.vary(crowd, rng).map_err(|error| error.to_string())?;
        }
        while rng.u8(..6) == 0 {
            self.give_order(crowd, graph, rng)?;
        }
        Ok(())
    }

    fn vary(&mut self, crowd: &mut Crowd, rng: &mut Rng) -> Result<(), Error> {
        [self.pace, self.build] =
            [[1.0, 2.0, 0.5], [1.0, 1.25, 0.5]].map(|it| rng.choice(it).unwrap());
        self.is_mirrored = rng.bool();
        self.history
            .push(format!("pace={} build={} mirrored={}", self.pace, self.build, self.is_mirrored));
        self.naive.context.reach("an instance is varied", true);
        crowd.set_variation(self.instance, Variation::PACE, self.pace as f32)?;
        crowd.set_variation(
            self.instance,
            crowd.archive().proportion("build")?,
            self.build as f32,
        )?;
        crowd.set_variation(self.instance, Variation::MIRRORED, self.is_mirrored)
    }

    fn turn(
        &mut self,
        crowd: &mut Crowd,
        graph: &Graph,
        name: &str,
        knob: Knob,
        rng: &mut Rng,
    ) -> Result<(), Error> {
        let mut eighths = |least: i8, most: i8| f32::from(rng.i8(least..=most)) / 8.0;
        let value = match knob {
            Knob::Unit => eighths(-3, 11).clamp(0.0, 1.0),
            Knob::Signed | Knob::Point => eighths(-9, 9).clamp(-1.0, 1.0),
            Knob::Seek => eighths(0, 6),
            Knob::Rate => rng.choice([1.0, 1.0, 2.0, 0.5, 0.0, -1.0]).unwrap(),
            Knob::Flag => rng.bool().into(),
            Knob::Request(choices) => rng.usize(..=choices).max(1) as f32,
            Knob::Choice(choices) => rng.usize(..=choices) as f32,
        };
        let mut note = |name: String, value: f32| {
            self.history.push(format!("{name}={value}"));
            self.naive.context.parameters.insert(name, value.into());
        };
        if knob == Knob::Point {
            let y = f32::from(rng.i8(-6..=6)) / 8.0;
            note(format!("{name}.x"), value);
            note(format!("{name}.y"), y);
            return crowd.set(self.instance, graph.parameter(name)?, Vec2::new(value, y));
        }
        note(name.into(), value);
        match knob {
            Knob::Flag => crowd.set(self.instance, graph.parameter(name)?, value != 0.0),
            Knob::Request(_) | Knob::Choice(_) => {
                crowd.set(self.instance, graph.parameter(name)?, value as i32)
            }
            _ => crowd.set(self.instance, graph.parameter(name)?, value),
        }
    }

    fn each_machine(&mut self, mut visit: impl FnMut(&mut Routed)) {
        self.naive.each_node(&mut |node| node.as_routed().into_iter().for_each(&mut visit));
    }

    fn give_order(
        &mut self,
        crowd: &mut Crowd,
        graph: &Graph,
        rng: &mut Rng,
    ) -> Result<(), String> {
        let mut destinations = Vec::new();
        self.each_machine(|machine| {
            let path = machine.path();
            destinations.extend(machine.destinations().into_iter().map(|to| (path.to_owned(), to)));
        });
        let Some((path, to)) = rng.choice(destinations) else { return Ok(()) };
        let full_path = joined(&path, &to);
        let (state, node) = (graph.state(&full_path).unwrap(), graph.node(&path).unwrap());
        // The state of a machine that the destination is, or is within.
        let towards = |machine: &Routed| {
            machine.destinations().into_iter().find(|state| {
                format!("{full_path}/").starts_with(&format!("{}/", joined(machine.path(), state)))
            })
        };

        let order =
            rng.choice(["travel", "travel", "travel", "teleport", "start", "next", "next", "halt"]);
        let order = order.unwrap();
        self.history.push(format!("{order}({full_path})"));
        let (mut has_route, mut machines) = (true, 0);
        // The lengths of the paths of the machines that are in some other state than the one on the way.
        let mut astray = Vec::new();
        self.naive.each_node(&mut |node| {
            let leads_in =
                |path: &str| path.is_empty() || full_path.starts_with(&format!("{path}/"));
            let off =
                node.state().filter(|(at, state)| leads_in(at) && !leads_in(&joined(at, state)));
            astray.extend(off.map(|(at, _)| at.len()));
        });
        self.each_machine(|machine| {
            let is_running = astray.iter().all(|&outer| outer >= machine.path().len());
            machines += usize::from(towards(machine).is_some());
            has_route &= towards(machine).is_none_or(|to| machine.can_travel(&to, is_running));
        });
        let outcome = match order {
            "travel" => crowd.travel(self.instance, state),
            "teleport" => crowd.travel_or_teleport(self.instance, state),
            "start" => crowd.start_state(self.instance, state),
            "next" => crowd.skip_wait(self.instance, node),
            _ => crowd.halt_machine(self.instance, node),
        };
        match (outcome, has_route || order != "travel") {
            (Ok(()), true) => self.naive.context.reach("an inner machine is steered", machines > 1),
            (Err(Error::NoRoute { .. }), false) => {
                self.naive.context.reach("a travel is refused", true);
                return Ok(());
            }
            (outcome, _) => return Err(format!("the order gave {outcome:?}")),
        }
        let mut forsaken = Vec::new();
        self.each_machine(|machine| {
            let Some(to) = towards(machine) else { return };
            match (order, machine.path() == path) {
                ("travel" | "teleport", own) => {
                    machine.order_travel(&to, order == "teleport", !own)
                }
                ("start", own) => machine.order_start(&to, !own),
                ("next", true) => return machine.order_next(),
                ("halt", true) => machine.order_halt(),
                _ => return,
            }
            forsaken
                .extend(machine.forsaken().iter().map(|state| joined(machine.path(), state) + "/"));
        });
        self.each_machine(|machine| {
            if forsaken.iter().any(|state| format!("{}/", machine.path()).starts_with(state)) {
                machine.withdraw_orders();
            }
        });
        Ok(())
    }
}

fn joined(path: &str, name: &str) -> String {
    format!("{path}/{name}").trim_start_matches('/').into()
}
