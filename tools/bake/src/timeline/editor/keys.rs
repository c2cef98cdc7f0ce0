//! Moving and deleting keys, and the lists of eases that go with them.

use throng_formats::source::clips::{self as source, BezierKey};
use throng_formats::values::ValueKind;

use super::{Draft, Editor, refusal};
use crate::model::{Frame, Value};
use crate::timeline::actions::key_times;
use crate::timeline::{Action, Block, Track};
use crate::{Ease, Error, Time};

impl Editor {
    /// Moves a key of a track, and returns where it landed. It snaps to the grid, and then stays
    /// strictly between its neighbours, and within its frame unless that can grow. It can be part
    /// of a drag.
    ///
    /// # Errors
    /// If the edit is refused, as it is if the key has no room within its frame.
    pub fn move_key(&mut self, frame: usize, key: usize, seconds: f64) -> Result<Time, Error> {
        self.drag("move key", |editor, draft| {
            let (block, track) = draft.track(editor, frame)?;
            require_key(block, key)?;
            let unit = Time::from_units(1);
            let before = block.keys[..key].last().map(|&time| time + unit);
            let after = block.keys.get(key + 1).map(|&time| time - unit);
            let earliest = before.map_or(block.start, |before| before.max(block.start));
            let latest = after.into_iter().chain((!block.is_auto).then(|| block.end())).min();
            if latest.is_some_and(|latest| latest < earliest) {
                return Err(refusal(format_args!("key {key} has no room within its frame")));
            }
            let time = editor.snapped(seconds)?.max(earliest);
            let local =
                (latest.map_or(time, |latest| time.min(latest)) - block.start).as_secs_f64();
            track.keys.iter_mut().for_each(|keys| keys[key].0 = local);
            track.bezier.iter_mut().for_each(|keys| keys[key].time = local);
            Ok(())
        })?;
        Ok(self.blocks()[frame].keys[key])
    }

    /// Takes out a key, with its handles and the ease that starts at it.
    ///
    /// # Errors
    /// If the edit is refused.
    pub fn delete_key(&mut self, frame: usize, key: usize) -> Result<(), Error> {
        self.edit("delete key", |editor, draft| {
            let (block, track) = draft.track(editor, frame)?;
            require_key(block, key)?;
            track.keys.iter_mut().for_each(|keys| drop(keys.remove(key)));
            track.bezier.iter_mut().for_each(|keys| _ = keys.remove(key));
            if key < track.eases.len() {
                track.eases.remove(key);
            }
            track.eases.truncate(block.keys.len().saturating_sub(2));
            Ok(())
        })
    }

    /// Eases the segment that starts at a key. Those before it that had no entry get the one that
    /// they were following.
    ///
    /// # Errors
    /// If the edit is refused, as it is if no key follows that one.
    pub fn set_ease(&mut self, frame: usize, segment: usize, ease: Ease) -> Result<(), Error> {
        self.edit("set ease", |editor, draft| {
            let (block, track) = draft.track(editor, frame)?;
            let segments = block.keys.len().saturating_sub(1);
            if segment >= segments {
                return Err(refusal(format_args!("there is no segment {segment} of {segments}")));
            }
            let usual = track.ease.clone().unwrap_or_default();
            track.eases.resize(track.eases.len().max(segment + 1), usual);
            track.eases[segment] = ease;
            Ok(())
        })
    }

    /// Takes an entry out of a track's list of eases. Later ones move a segment earlier.
    ///
    /// # Errors
    /// If the edit is refused.
    pub fn remove_ease(&mut self, frame: usize, entry: usize) -> Result<(), Error> {
        self.edit("remove ease", |editor, draft| {
            let eases = &mut draft.track(editor, frame)?.1.eases;
            if entry >= eases.len() {
                return Err(refusal(format_args!("there is no ease {entry} of {}", eases.len())));
            }
            eases.remove(entry);
            Ok(())
        })
    }
}

impl Draft {
    /// A frame's block and its track, whose keys are then in the block's order.
    pub(super) fn track<'a>(
        &mut self,
        editor: &'a Editor,
        frame: usize,
    ) -> Result<(&'a Block, &mut Track), Error> {
        let block = editor.block(frame)?;
        let Action::Track(track) = &mut self.timeline().frames[frame].action else {
            let kind = block.kind;
            return Err(refusal(format_args!("frame {frame} has no keys to edit: it is a {kind}")));
        };
        track.keys.iter_mut().for_each(|keys| sort(keys, |key| key.0));
        track.bezier.iter_mut().for_each(|keys| sort(keys, |key| key.time));
        Ok((block, track))
    }
}

/// Sorts keys by time. Of two at one time the later stays, as in the bake.
fn sort<K>(keys: &mut Vec<K>, seconds: fn(&K) -> f64) {
    keys.retain(|key| Time::from_secs_f64(seconds(key)).is_some());
    keys.reverse();
    keys.sort_by_key(|key| Time::from_secs_f64(seconds(key)));
    keys.dedup_by_key(|key| Time::from_secs_f64(seconds(key)));
}

fn require_key(block: &Block, key: usize) -> Result<(), Error> {
    match block.keys.len() {
        count if key < count => Ok(()),
        count => Err(refusal(format_args!("there is no key {key}: {:?} has {count}", block.name))),
    }
}

/// Sets the value of a sorted track at a local time. A new key has no handles, and starts a segment
/// with the track's usual ease.
pub(super) fn insert(track: &mut Track, time: Time, value: &Value) -> Result<(), Error> {
    let seconds = time.as_secs_f64();
    let times = key_times(track);
    let place = times.binary_search(&time);
    if let Some(keys) = &mut track.bezier {
        let &Value::Float(value) = value else {
            return Err(refusal(format_args!("a Bézier key is a Float, not a {:?}", value.kind())));
        };
        let (value, (incoming, outgoing)) = (shortest(value), Default::default());
        match place {
            Ok(index) => keys[index].value = value,
            Err(index) => {
                keys.insert(index, BezierKey { time: seconds, value, incoming, outgoing })
            }
        }
    } else {
        let (written, kind) = written(value);
        if times.is_empty() && track.path.is_some() {
            track.kind = track.kind.or(kind);
        }
        let keys = track.keys.get_or_insert_default();
        match place {
            Ok(index) => keys[index].1 = written,
            Err(index) => keys.insert(index, (seconds, written)),
        }
    }
    if let Some(index) = place.err().filter(|&index| index < track.eases.len()) {
        track.eases.insert(index, track.ease.clone().unwrap_or_default());
    }
    Ok(())
}

/// A value as a document has it, and its type if that cannot be told from it.
fn written(value: &Value) -> (source::Value, Option<ValueKind>) {
    use source::Value::Int;

    match value {
        Value::Float(number) => (shortest(*number).into(), None),
        Value::Vec2(vector) => (vector.to_array().map(shortest).into(), None),
        Value::Vec3(vector) => (vector.to_array().map(shortest).into(), None),
        Value::Vec4(vector) => (vector.to_array().map(shortest).into(), None),
        Value::Bool(flag) => ((*flag).into(), None),
        Value::Rotation(rotation) => {
            (rotation.to_array().map(shortest).into(), Some(ValueKind::Rotation))
        }
        Value::Int(number) => ((*number).into(), Some(ValueKind::Int)),
        Value::SpriteFrame(Frame::Index(index)) => {
            (Int((*index).into()), Some(ValueKind::SpriteFrame))
        }
        Value::SpriteFrame(Frame::Name(name)) => {
            (name.as_str().into(), Some(ValueKind::SpriteFrame))
        }
    }
}

/// Shortens a number that came from an `f32`, to write 0.1 and not 0.10000000149011612.
fn shortest(number: f64) -> f64 {
    let narrow = Some(number as f32).filter(|&narrow| f64::from(narrow) == number);
    narrow.and_then(|narrow| narrow.to_string().parse().ok()).unwrap_or(number)
}
