//! Waiting for a source to change.
//!
//! Files are polled. A bake has few, and polling also sees network drives, editors that save by
//! renaming, and files whose folder does not exist yet.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

const INTERVAL: Duration = Duration::from_millis(200);

/// When each file was modified and how long it is, if it is there.
fn stamps(files: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    let stamp = |file: &PathBuf| {
        let metadata = file.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    };
    files.iter().map(stamp).collect()
}

/// The state of some files at the end of a bake.
pub struct Watch {
    files: Vec<PathBuf>,
    seen: Vec<Option<(SystemTime, u64)>>,
    /// Whether a file was saved during the bake, which may have read it before that.
    stale: bool,
}

impl Watch {
    pub fn new(files: Vec<PathBuf>, bake_started: SystemTime) -> Self {
        let seen = stamps(&files);
        let during_bake = bake_started..=SystemTime::now();
        let stale = seen.iter().flatten().any(|(modified, _)| during_bake.contains(modified));
        Self { files, seen, stale }
    }

    /// Returns once a file has changed and then stayed the same, as when an export is finished.
    pub fn wait(mut self) {
        loop {
            sleep(INTERVAL);
            let now = stamps(&self.files);
            if now != self.seen {
                (self.seen, self.stale) = (now, true);
            } else if self.stale {
                return;
            }
        }
    }
}
