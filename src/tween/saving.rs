//! Writing and reading a crowd's actions.

use throng_formats::Time;
use throng_formats::clips::LoopMode;
use throng_formats::ease::{Ease, EaseFamily};

use super::running::{LONGEST, Phase, Running, Tween};
use super::schedule::Schedule;
use crate::error::Result;
use crate::events::{ActionChange, EventStage};
use crate::ids::ActionId;
use crate::save::{Reader, Scope, Writer, tags};
use crate::time::Rate;
use crate::values::Values;

tags! {
    Phase: Self::Waiting, Self::Moving, Self::Holding;
    ActionChange: Self::Started, Self::Paused, Self::Resumed, Self::Completed, Self::Stopped;
    EaseFamily: Self::Quad, Self::Cubic, Self::Quart, Self::Quint, Self::Sine, Self::Expo, Self::Circ,
        Self::Elastic, Self::Back, Self::Bounce;
}

impl Schedule {
    pub(crate) fn write(&self, out: &mut Writer<'_>, values: &Values, scope: Scope<'_>) {
        out.put(self.given);
        for list in [&self.running, &self.fresh] {
            let wanted = |it: &&Running| it.phase != Phase::Over && scope.covers(it.id.instance);
            out.list(list.iter().filter(wanted), |out, action| {
                action.write_to(out.owner(scope, action.id.instance), values);
            });
        }
    }

    /// An action whose property is gone stops.
    pub(crate) fn read(
        &mut self,
        input: &mut Reader<'_>,
        (values, events): (&Values, &mut EventStage),
        scope: Scope<'_>,
    ) -> Result<()> {
        self.tidy(|instance| !scope.covers(instance));
        let given = input.within(0..u64::MAX / 2, "a count of actions")?;
        self.given = if scope.is_whole() { given } else { given.max(self.given) };
        for is_fresh in [false, true] {
            for _ in 0..input.count()? {
                let id = ActionId {
                    instance: input.owner(scope)?,
                    number: input.within(0..given, "an action")?,
                };
                match Running::read(input, id, values, &mut self.spare_points)? {
                    None => events.report_action(id, ActionChange::Stopped),
                    // One instance's numbers are not the crowd's latest, as those of fresh ones are.
                    Some(action) if is_fresh && scope.is_whole() => self.fresh.push(action),
                    Some(action) => {
                        let place = self.running.partition_point(|other| other.id < id);
                        self.running.insert(place, action);
                    }
                }
            }
        }
        if self.given > 0 {
            self.make_room();
        }
        Ok(())
    }
}

impl Running {
    fn write_to(&self, out: &mut Writer<'_>, values: &Values) {
        let &Self { id, tween, time, duration, ref ease, carry, loop_mode, phase, paused, held } =
            self;
        out.put(id.number).put(phase).put(loop_mode).put([duration, time]).put(carry);
        write_ease(out.put([paused, held]), ease);
        out.put(tween.is_some());
        if let Some(Tween { from, to, property, lanes, from_current }) = tween {
            values.write_property(out, property as usize);
            out.put([from, to]).put(lanes).put(from_current);
        }
    }

    fn read(
        input: &mut Reader<'_>,
        id: ActionId,
        values: &Values,
        spare_points: &mut Vec<Vec<[f64; 2]>>,
    ) -> Result<Option<Self>> {
        let (phase, loop_mode) = (input.get()?, input.get()?);
        let shortest = Time::from_units((loop_mode != LoopMode::None).into());
        let duration = input.within(shortest..=LONGEST, "an action's duration")?;
        let times = match (phase, loop_mode) {
            (Phase::Waiting, _) => Time::ZERO - LONGEST..=Time::ZERO,
            (_, LoopMode::PingPong) => Time::ZERO..=duration * 2,
            _ => Time::ZERO..=duration,
        };
        let time = input.within(times, "an action's time")?;
        let (carry, [paused, held]) =
            (input.within(0..Rate::ONE as u32, "a remainder")?, input.get()?);
        let (ease, mut tween) = (read_ease(input, spare_points)?, None);
        if input.get()? {
            let property = values.read_property(input)?;
            let ([from, to], lanes, from_current) = (input.get()?, input.get()?, input.get()?);
            let Ok(property) = property else { return Ok(None) };
            tween = Some(Tween { from, to, property: property as u32, lanes, from_current });
        }
        Ok(Some(Self { id, tween, time, duration, ease, carry, loop_mode, phase, paused, held }))
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn write_ease(out: &mut Writer<'_>, ease: &Ease) {
    match *ease {
        Ease::Linear => out.put(0_u8),
        Ease::Step => out.put(1_u8),
        Ease::In(family) => out.put(2_u8).put(family),
        Ease::Out(family) => out.put(3_u8).put(family),
        Ease::InOut(family) => out.put(4_u8).put(family),
        Ease::Bezier(numbers) => out.put(5_u8).put(numbers),
        Ease::Custom(ref points) => {
            return out.put(6_u8).list(points, |out, &point| _ = out.put(point));
        }
        Ease::Power(power) => out.put(7_u8).put(power),
        _ => throng_formats::unlisted_variant(),
    };
}

fn read_ease(input: &mut Reader<'_>, spare_points: &mut Vec<Vec<[f64; 2]>>) -> Result<Ease> {
    let ease = match input.get::<u8>()? {
        0 => Ease::Linear,
        1 => Ease::Step,
        2 => Ease::In(input.get()?),
        3 => Ease::Out(input.get()?),
        4 => Ease::InOut(input.get()?),
        5 => Ease::Bezier(input.get()?),
        6 => {
            let mut points = spare_points.pop().unwrap_or_default();
            points.resize(input.count()?, [0.0; 2]);
            input.numbers(&mut points)?;
            Ease::Custom(points)
        }
        7 => Ease::Power(input.get()?),
        _ => return Err(input.impossible("an ease")),
    };
    input.possible(ease.check().is_ok(), "an ease").map(|()| ease)
}
