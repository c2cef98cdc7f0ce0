//! What a step of the crowd showed, against what an interpreter's did.

use throng::{Crowd, Graph, Palette, PoseBuffer, Time};

use super::Twin;
use crate::naive::{EVENTS, FIRST_VALUE, Hop, Knob, Played, ROOT, SECOND};
use crate::repertoire::{self, CLIPS, LIMBS, VALUES};
use crate::support::{Heard, TOLERANCE, flush};

/// For events. No product of the generator's weights is likely to be just this.
pub const THRESHOLD: f64 = 0.012_345;

pub struct Observed<'a> {
    crowd: &'a Crowd,
    graph: &'a Graph,
    heard: Vec<Heard>,
    poses: Option<(Palette, PoseBuffer)>,
}

type Outcome = Result<(), String>;

fn same<T: PartialEq + std::fmt::Debug>(what: &str, found: T, expected: T) -> Outcome {
    if found == expected { Ok(()) } else { Err(format!("{what}: {found:?}, not {expected:?}")) }
}

fn near(what: impl Fn() -> String, found: f32, expected: f64) -> Outcome {
    let is_near = (f64::from(found) - expected).abs() <= TOLERANCE;
    if is_near { Ok(()) } else { Err(format!("{}: {found}, not {expected}", what())) }
}

/// The weighted sum, over clips, of something about each.
fn total(played: &[Played], class: usize, of: impl Fn(usize, &Played) -> f64) -> f64 {
    played.iter().filter_map(|each| Some(each.weights[class] * of(each.clip?, each))).sum()
}

impl<'a> Observed<'a> {
    pub fn of(crowd: &'a mut Crowd, graph: &'a Graph, with_poses: bool) -> Self {
        let palette = Palette::model_space(crowd.archive());
        let mut matrices = palette.buffer(crowd.slot_count());
        crowd.pose(&palette, &mut matrices).unwrap();
        Self { heard: flush(crowd), crowd, graph, poses: with_poses.then_some((palette, matrices)) }
    }

    /// Steps the interpreter and compares, unless the step was too close to call.
    pub fn check(&self, twin: &mut Twin, knobs: &[(String, Knob)], dt: Time) -> Outcome {
        let played = if twin.is_active {
            twin.naive.step(dt.units(), twin.time_scale * twin.pace)
        } else {
            Vec::new()
        };
        let moments = Vec::from_iter(played.iter().flat_map(|each| &each.calls).map(|call| call.0));
        for (index, moment) in moments.iter().enumerate().filter(|(_, moment)| **moment != 0.0) {
            let in_units = |moment: &f64| moment * dt.units() as f64;
            let context = &mut twin.naive.context;
            let others = moments[..index].iter().filter(|other| (*other - moment).abs() > 1e-9);
            others.for_each(|other| context.compare(in_units(moment), in_units(other)));
        }
        if twin.naive.context.is_too_close {
            return Ok(());
        }
        self.check_hops(twin)?;
        self.check_nodes(twin)?;
        self.check_requests(twin, knobs)?;
        let (slot, side) = (twin.instance.slot(), if twin.is_mirrored { -1.0 } else { 1.0 });
        if twin.is_active {
            self.check_pose(twin, side, &played).map_err(|fault| {
                let parts = played.iter().filter_map(|each| {
                    Some((each.clip?, each.time as f64 / SECOND, each.weights[0]))
                });
                format!("{fault}, from the clips, times and weights {:?}", Vec::from_iter(parts))
            })?;
            self.check_values(slot, &played)?;
        }
        let moved = |clip, each: &Played| repertoire::speed(clip) * each.travelled / SECOND;
        let found = self.crowd.root_motion()[slot].translation.x;
        near(|| "root motion".into(), found, side * total(&played, ROOT, moved))?;
        self.check_events(twin, &played, dt)
    }

    fn check_hops(&self, twin: &mut Twin) -> Outcome {
        let info = |state| self.graph.state_info(state).unwrap();
        let own = self.crowd.transitions().iter().filter(|fired| fired.instance == twin.instance);
        let mut found = Vec::from_iter(own.map(|fired| {
            let machine = self.graph.machines().find(|each| each.1 == info(fired.to).machine);
            Hop {
                machine: machine.unwrap().0.into(),
                from: info(fired.from).name.into(),
                to: info(fired.to).name.into(),
                cause: fired.cause,
            }
        }));
        let mut expected = std::mem::take(&mut twin.naive.context.hops);
        twin.history.extend(expected.iter().map(|hop| format!("{}>{}", hop.machine, hop.to)));
        // Machines that run side by side may do so in any order.
        found.sort_by_key(|hop| hop.machine.clone());
        expected.sort_by_key(|hop| hop.machine.clone());
        same("transitions", found, expected)
    }

    fn check_nodes(&self, twin: &mut Twin) -> Outcome {
        let (instance, context, mut outcomes) =
            (twin.instance, twin.naive.context.clone(), Vec::new());
        twin.naive.each_node(&mut |node| {
            if let Some((path, state)) = node.state() {
                let found = self.crowd.state_in(instance, self.graph.node(path).unwrap()).unwrap();
                outcomes.push(same(path, self.graph.state_info(found).unwrap().name, state));
            }
            if let Some((path, is_active)) = node.activity(&context) {
                let found =
                    self.crowd.is_running(instance, self.graph.node(path).unwrap()).unwrap();
                outcomes.push(same(path, ("active", found), ("active", is_active)));
            }
        });
        outcomes.into_iter().collect()
    }

    fn check_requests(&self, twin: &Twin, knobs: &[(String, Knob)]) -> Outcome {
        let (crowd, graph, slot) = (self.crowd, self.graph, twin.instance.slot());
        for (name, knob) in knobs {
            let found: f64 = match knob {
                Knob::Flag => {
                    crowd.column::<bool>(graph.parameter(name).unwrap()).unwrap()[slot].into()
                }
                Knob::Seek => {
                    crowd.column::<f32>(graph.parameter(name).unwrap()).unwrap()[slot].into()
                }
                Knob::Request(_) => {
                    crowd.column::<i32>(graph.parameter(name).unwrap()).unwrap()[slot].into()
                }
                _ => continue,
            };
            same(name, found, twin.naive.context.parameters[name])?;
        }
        Ok(())
    }

    fn check_pose(&self, twin: &Twin, side: f64, played: &[Played]) -> Outcome {
        let Some((palette, buffer)) = &self.poses else { return Ok(()) };
        for (class, limb) in LIMBS.iter().enumerate() {
            let (slot, length) =
                (twin.instance.slot(), if *limb == "chest" { twin.build } else { 1.0 });
            let first = self.crowd.archive().joint(&repertoire::gauge(limb, 0)).unwrap();
            for (clip, gauge) in
                palette.matrices(buffer, slot).unwrap()[first..][..CLIPS].iter().enumerate()
            {
                let weight = total(played, class, |each, _| (each == clip).into());
                near(
                    || format!("the weight of c{clip} on the {limb}"),
                    gauge[3],
                    side * length * weight,
                )?;
                let time = |each, at: &Played| f64::from(each == clip) * at.time as f64 / SECOND;
                let what = || format!("the time of c{clip}, weighted {weight}, on the {limb}");
                near(what, gauge[7], length * total(played, class, time))?;
            }
        }
        Ok(())
    }

    fn check_values(&self, slot: usize, played: &[Played]) -> Outcome {
        VALUES.iter().zip(FIRST_VALUE..).try_for_each(|(&path, class)| {
            let found = self.crowd.values(self.crowd.property::<f32>(path).unwrap()).unwrap()[slot];
            let value = |clip, each: &Played| repertoire::value(clip, each.time as f64 / SECOND);
            near(|| path.into(), found, total(played, class, value))
        })
    }

    fn check_events(&self, twin: &Twin, played: &[Played], dt: Time) -> Outcome {
        let mut expected = Vec::new();
        for each in played.iter().filter(|each| each.weights[EVENTS].abs() >= THRESHOLD) {
            let weight = each.weights[EVENTS].abs();
            let sided = |name: &str| match (twin.is_mirrored, name.ends_with("left")) {
                (false, _) => name.into(),
                (true, true) => name.replace("left", "right"),
                (true, false) => name.replace("right", "left"),
            };
            expected.extend(each.calls.iter().map(|(moment, name)| (*moment, sided(name), weight)));
        }
        // Calls within one unit of time are at one moment.
        expected.sort_by_key(|(moment, ..)| match moment.is_finite() {
            true => (moment * dt.units() as f64 - 0.01).ceil() as i64,
            false => i64::MAX,
        });
        let found = Vec::from_iter(self.heard.iter().filter(|each| each.instance == twin.instance));
        let names = Vec::from_iter(found.iter().map(|each| &each.name));
        same("events", names, expected.iter().map(|each| &each.1).collect())?;
        found.iter().zip(expected).try_for_each(|(found, (_, name, weight))| {
            near(|| format!("the weight of {name}"), found.weight.abs(), weight)
        })
    }
}
