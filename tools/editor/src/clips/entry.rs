//! What a manifest or a clip document says about an imported clip: its events, markers, loop mode
//! and trim. Times are in seconds.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::json::{self, Pointer};
use crate::project::{Project, Refusal};

/// A kind of thing that is placed in time on a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MarkKind {
    Call,
    Span,
    Sound,
    Marker,
}

/// A clip's entry in `clips` or `edit`, or the place for a new one.
pub struct Entry {
    pub file: PathBuf,
    pub pointer: Pointer,
    pub value: Value,
}

impl MarkKind {
    pub const ALL: [Self; 4] = [Self::Call, Self::Span, Self::Sound, Self::Marker];

    /// The entry's field that lists them.
    pub fn list(self) -> &'static str {
        ["calls", "spans", "sounds", "markers"][self as usize]
    }

    pub fn noun(self) -> &'static str {
        ["event", "span", "sound", "marker"][self as usize]
    }

    /// The fields that hold a mark's times.
    pub fn time_fields(self) -> &'static [&'static str] {
        if self == Self::Span { &["start", "end"] } else { &["time"] }
    }

    /// A new mark at a time of a clip.
    pub fn new_mark(self, time: f64, length: f64) -> Value {
        let mark = match self {
            Self::Span => {
                json!({"start": 0, "end": self.latest(length).min(0.2), "name": self.noun()})
            }
            _ => json!({"time": 0, "name": self.noun()}),
        };
        self.moved(&mark, time, length)
    }

    /// A mark that starts at another time, as far as it then fits in the clip.
    pub fn moved(self, mark: &Value, time: f64, length: f64) -> Value {
        let times =
            Vec::from_iter(self.time_fields().iter().map(|it| mark[it].as_f64().unwrap_or(0.0)));
        let start = time.min(self.latest(length) - (times[times.len() - 1] - times[0])).max(0.0);
        let mut moved = mark.clone();
        for (field, old) in self.time_fields().iter().zip(&times) {
            Pointer::default().to(field).set(&mut moved, json::number(old - times[0] + start));
        }
        moved
    }

    /// The latest time that a mark can be given in a file. A marker cannot be at the very end.
    pub fn latest(self, length: f64) -> f64 {
        let millis = length * 1e3;
        (if self == Self::Marker { millis.ceil() - 1.0 } else { millis.floor() } / 1e3).max(0.0)
    }
}

impl Entry {
    /// The last entry for a clip that the bake applies, or else a new one in the manifest's `edit`.
    pub fn of(clip: &str, project: &Project) -> Self {
        let (mut files, top) = (project.clip_files(), Pointer::default());
        let found = files.iter().rev().flat_map(|file| [(file, "edit"), (file, "clips")]).find_map(
            |(file, list)| {
                let entries = json::items(&project.value(file)[list]);
                let index = entries.iter().rposition(|entry| entry["name"] == clip)?;
                Some(Self {
                    file: file.clone(),
                    pointer: top.to(list).to(index),
                    value: entries[index].clone(),
                })
            },
        );
        found.unwrap_or_else(|| {
            let file = files.pop().unwrap_or_default();
            let pointer = top.to("edit").to(json::items(&project.value(&file)["edit"]).len());
            Self { file, pointer, value: json!({"name": clip}) }
        })
    }

    /// Edits the file with the entry in it. An edit that is left saying nothing is taken out.
    pub fn edit<T>(
        &self,
        project: &mut Project,
        label: &str,
        change: impl FnOnce(&mut Value) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        project.edit_file(&self.file, label, |document| {
            let list = self.pointer.parent();
            if self.pointer.get(document).is_null() {
                list.push(document, self.value.clone());
            }
            let outcome = change(document)?;
            for marks in MarkKind::ALL.map(|kind| self.pointer.to(kind.list())) {
                if *marks.get(document) == json!([]) {
                    marks.remove(document);
                }
            }
            if list.last() == "edit"
                && *self.pointer.get(document) == json!({"name": self.value["name"]})
            {
                self.pointer.remove(document);
                if *list.get(document) == json!([]) {
                    list.remove(document);
                }
            }
            Ok(outcome)
        })
    }

    /// Where the trim starts in the untrimmed clip, and where it ends if it says.
    pub fn trim(&self) -> (f64, Option<f64>) {
        trim_of(&self.value)
    }

    /// Moves the trim's `start` or `end` to a time of the untrimmed clip, but not past a mark.
    pub fn set_trim(&self, document: &mut Value, field: &str, seconds: f64) {
        let (start, times) = (self.trim().0, self.mark_times());
        let marked = times.iter().map(|time| start + time.get(document).as_f64().unwrap_or(0.0));
        let seconds = match field {
            "start" => marked.fold(seconds, f64::min),
            _ => marked.map(|time| time + 1e-3).fold(seconds, f64::max),
        };
        self.pointer
            .to("trim")
            .to(field)
            .set(document, json::number(seconds * trim_rate(&self.value)));
        _ = self.follow_trim(document);
    }

    /// Marks count from the trim's start. If an edit has moved that, this keeps them on their poses.
    ///
    /// # Errors
    /// If the trim now starts after a mark.
    pub fn follow_trim(&self, document: &mut Value) -> Result<(), Refusal> {
        let shift = self.trim().0 - trim_of(self.pointer.get(document)).0;
        let mut earliest = 0.0_f64;
        for time in self.mark_times().iter().filter(|_| shift != 0.0) {
            let moved = time.get(document).as_f64().unwrap_or(0.0) + shift;
            time.set(document, json::number(moved.max(0.0)));
            earliest = earliest.min(moved);
        }
        if earliest < -1e-3 {
            Err("The trim cannot start after a mark or a key".into())
        } else {
            Ok(())
        }
    }

    /// The times of its marks, and of the keys of its own tracks that change.
    fn mark_times(&self) -> Vec<Pointer> {
        let of_kind = |kind: MarkKind| {
            let marks = (0..json::items(&self.value[kind.list()]).len())
                .map(move |it| self.pointer.to(kind.list()).to(it));
            marks.flat_map(move |mark| kind.time_fields().iter().map(move |field| mark.to(field)))
        };
        let mut times = Vec::from_iter(MarkKind::ALL.into_iter().flat_map(of_kind));
        for (index, track) in json::items(&self.value["tracks"]).iter().enumerate() {
            for (list, field) in [("keys", "0"), ("bezier", "time")] {
                let (keys, count) =
                    (self.pointer.to("tracks").to(index).to(list), json::items(&track[list]).len());
                times.extend((0..count).filter(|_| count > 1).map(|key| keys.to(key).to(field)));
            }
        }
        times
    }
}

/// The start and the end of an entry's trim, in seconds.
fn trim_of(entry: &Value) -> (f64, Option<f64>) {
    let seconds = |field: &str| Some(entry["trim"][field].as_f64()? / trim_rate(entry));
    (seconds("start").unwrap_or(0.0), seconds("end"))
}

/// How many of a trim's units make a second.
fn trim_rate(entry: &Value) -> f64 {
    entry["trim"]["fps"].as_f64().filter(|fps| *fps > 0.0).unwrap_or(1.0)
}
