//! A limit on an archive's graphs that depends on its clips.

use throng_formats::Contents;
use throng_formats::graphs::keys_to_share;
use throng_formats::limits::MAX_KEYS_IN_NODES;

use crate::{Diagnostic, Error};

/// Refuses graphs that would share more event keys than an archive allows.
pub(crate) fn check_key_count(contents: &Contents) -> Result<(), Error> {
    let keys = keys_to_share(&contents.graphs, &contents.clips);
    let cause = format!(
        "counted for each node and clip set, their clips have {keys} event keys, and the limit is \
         {MAX_KEYS_IN_NODES}. A graph with \"events_from_each_clip\": true is not counted"
    );
    Error::check(Vec::from_iter(
        (keys > MAX_KEYS_IN_NODES).then(|| Diagnostic::new("graphs", cause)),
    ))
}
