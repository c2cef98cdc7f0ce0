//! Custom timelines. A node that has one plays a copy of its clip, stretched, shifted and cut.

use super::Converter;
use crate::edit::{Window, retime};
use crate::import::godot::clips::{self, LOOP_MODES};
use crate::import::godot::text::{Object, Value};
use crate::{Diagnostic, LoopMode, Time, graph};

/// How many times a timeline may go round its clip.
const MAX_CYCLES: f64 = 64.0;

impl Converter<'_, '_> {
    /// Makes a node play a copy of its clip on a custom timeline. `plain` is the node without that,
    /// and plays the model's clip with this `index`.
    pub(super) fn on_timeline(
        &mut self,
        node: &Object,
        setting: Value<'_>,
        index: usize,
        mut plain: graph::Clip,
        path: &str,
    ) -> Result<graph::Clip, Diagnostic> {
        let own_length = self.import.model.clips[index].length;
        let loop_mode = node.choice_or("loop_mode", &LOOP_MODES, LoopMode::None)?;
        let length = clips::length(node.get("timeline_length"))?;
        let offset = node.get("start_offset").map_or(Ok(Time::ZERO), Value::time)?;
        if own_length == Time::ZERO
            || length == Time::ZERO
            || (length, offset) == (own_length, Time::ZERO)
        {
            return Ok(plain.loop_mode(loop_mode));
        }

        let [own_seconds, seconds] = [own_length, length].map(Time::as_secs_f64);
        let rate =
            if node.flag_or("stretch_time_scale", true)? { own_seconds / seconds } else { 1.0 };
        let (skipped, span) = (offset.as_secs_f64() * rate, seconds * rate);
        // Backwards, the offset is taken from the clip's end.
        let start = if plain.backward { own_seconds - skipped - span } else { skipped };
        if span > MAX_CYCLES * own_seconds && loop_mode == LoopMode::Linear {
            return Err(setting.fault(format!("the limit is {MAX_CYCLES} cycles of the clip")));
        }
        if loop_mode == LoopMode::PingPong
            && (start < 0.0 || start + span > own_seconds * (1.0 + 1e-9))
        {
            let cause = "where the timeline passes the clip's end, it holds and does not turn back";
            self.import.warn(setting.fault(cause));
        }

        let window = Window { start, rate, length, repeats: loop_mode == LoopMode::Linear };
        self.import.spend_on_keys(window.most_keys(&self.import.model.clips[index]), setting)?;
        let model = &*self.import.model;
        let root =
            self.import.imported.root_motion.as_ref().and_then(|it| model.find_joint(&it.0).ok());
        let mut copy = retime(model, &model.clips[index], window, root);
        copy.loop_mode = loop_mode;
        copy.name = format!("{}@{}", plain.clip, path.trim_end_matches('/').replace('/', "."));
        while model.clips.iter().any(|clip| clip.name == copy.name) {
            copy.name.push('+');
        }
        plain.clip = copy.name.clone();
        self.import.model.clips.push(copy);
        Ok(plain)
    }
}
