//! What one tick of a trace did, for scripts and for people.

use std::io::Write;

use glam::{Quat, Vec3};
use serde_json::{Value, json};
use throng::{Argument, Crowd, Event, EventKind, Instance, Matrix3x4, Name, Result};

use super::clips::Clip;
use super::exits::Exit;
use super::graph_state::GraphState;
use crate::commands::terminal::one_line;
use crate::commands::{joints, numbers, shortest, values};

/// Sets exits and joints in from the number of their tick.
const INDENT: &str = "     ";

/// One tick's output, as JSON or as text.
pub struct Row<'a> {
    pub tick: u32,
    pub graph_state: GraphState<'a>,
    pub clips: Vec<Clip<'a>>,
    /// The ways out as the tick began, if they were asked for.
    pub exits: Option<Vec<Exit<'a>>>,
    /// Each joint's model-space matrix, if they were asked for.
    pub joints: Option<Vec<Matrix3x4>>,
    pub events: Vec<Event>,
    pub crowd: &'a Crowd,
    pub instance: Instance,
}

impl Row<'_> {
    pub fn as_json(&self) -> Result<Value> {
        let motion = self.crowd.root_motion()[self.instance.slot()];
        let mut row = json!({
            "tick": self.tick,
            "state": self.graph_state.outermost_state(),
            "states": self.graph_state.states,
            "transitions": self.graph_state.changes,
            "montage": self.graph_state.montage,
            "phase": self.crowd.phase(self.instance).ok(),
            "time": self.crowd.player(self.instance).ok().map(|player| player.time.as_secs_f64()),
            "clips": self.clips,
            "values": values::by_track(self.crowd, self.instance)?,
            "events": Value::from_iter(self.events.iter().map(|event| self.event(event))),
            "root_motion": {
                "translation": numbers(&motion.translation.to_array()),
                "rotation": numbers(&motion.rotation.to_array()),
                "scale": numbers(&motion.scale.to_array()),
            },
        });
        if let Some(exits) = &self.exits {
            row["exits"] = json!(exits);
        }
        if let Some(matrices) = &self.joints {
            row["joints"] = joints::as_json(self.crowd.archive(), matrices);
        }
        Ok(row)
    }

    /// Prints one line for the tick, and any exits and joints beneath it.
    pub fn print(&self, out: &mut impl Write) -> anyhow::Result<()> {
        writeln!(out, "{}", one_line(&self.describe()?))?;
        for exit in self.exits.iter().flatten() {
            writeln!(out, "{INDENT}  {}", one_line(&exit.to_string()))?;
        }
        if let Some(matrices) = &self.joints {
            joints::print(self.crowd.archive(), matrices, INDENT, out)?;
        }
        Ok(())
    }

    fn describe(&self) -> Result<String> {
        let mut parts = vec![format!("{:>5}", self.tick)];
        if let (Some(state), Ok(phase)) = (self.graph_state.state, self.crowd.phase(self.instance))
        {
            parts.push(format!("{state} {phase:.3}"));
        }
        parts.extend(self.graph_state.changes.iter().map(|change| format!("[{change}]")));
        parts.extend(self.graph_state.montage.map(|clip| format!("montage {clip}")));
        parts.extend(
            self.crowd
                .player(self.instance)
                .map(|player| format!("{:.3} s", player.time.as_secs_f64())),
        );
        // A lone clip would only repeat what the state or the flag says.
        if self.clips.len() > 1 {
            let clips = Vec::from_iter(self.clips.iter().map(Clip::to_string));
            parts.push(format!("({})", clips.join(", ")));
        }
        parts.extend(
            values::by_track(self.crowd, self.instance)?
                .iter()
                .map(|(path, value)| format!("{path} = {value}")),
        );
        let motion = self.crowd.root_motion()[self.instance.slot()];
        if motion.translation != Vec3::ZERO {
            parts.push(format!("moved {:.4}", motion.translation));
        }
        if motion.rotation != Quat::IDENTITY {
            parts.push(format!(
                "turned {:.2}°",
                motion.rotation.to_scaled_axis().length().to_degrees()
            ));
        }
        parts.extend(self.events.iter().map(|event| match event.kind {
            EventKind::AudioStart { gain, .. } => {
                format!("sound {} at {gain:.2}", self.text(event.name))
            }
            EventKind::Finished => "finished".into(),
            EventKind::SpanEnd => format!("end of {}", self.text(event.name)),
            _ => {
                let arguments =
                    Vec::from_iter(self.arguments(event).map(|argument| argument.to_string()));
                format!("{}({})", self.text(event.name), arguments.join(", "))
            }
        }));
        Ok(parts.join("  "))
    }

    fn text(&self, name: Name) -> &str {
        self.crowd.archive().name_text(name)
    }

    fn event(&self, event: &Event) -> Value {
        let (kind, details) = match event.kind {
            EventKind::AudioStart { gain, offset, .. } => (
                "audio",
                vec![("gain", json!(shortest(gain))), ("offset", json!(offset.as_secs_f64()))],
            ),
            EventKind::Finished => ("finished", Vec::new()),
            other => {
                let kind = match other {
                    EventKind::SpanBegin => "span_begin",
                    EventKind::SpanEnd => "span_end",
                    _ => "method",
                };
                (kind, vec![("args", self.arguments(event).collect())])
            }
        };
        let (name, target) = (self.text(event.name), self.text(event.target));
        let common = [
            ("kind", json!(kind)),
            ("name", json!(name)),
            ("target", json!(target)),
            ("weight", json!(shortest(event.weight))),
        ];
        common.into_iter().chain(details).collect()
    }

    fn arguments(&self, event: &Event) -> impl Iterator<Item = Value> {
        event.arguments(self.crowd.archive()).iter().map(|argument| match argument {
            Argument::Bool(value) => json!(value),
            Argument::Int(value) => json!(value),
            // JSON has no number for infinity.
            Argument::Float(value) if value.is_infinite() => json!(value.to_string()),
            Argument::Float(value) => json!(value),
            Argument::Vec2(value) => json!(numbers(value)),
            Argument::Vec3(value) => json!(numbers(value)),
            Argument::Vec4(value) => json!(numbers(value)),
            Argument::Text(value) => json!(value),
            _ => Value::Null,
        })
    }
}
