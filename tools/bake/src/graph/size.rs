//! A limit on an archive's graphs that depends on its clips.

use throng_formats::Contents;
use throng_formats::graphs::keys_in_nodes;
use throng_formats::limits::MAX_KEYS_IN_NODES;

use crate::{Diagnostic, Error};

/// Refuses graphs that play more event keys than an archive may have them play.
pub(crate) fn check_key_count(contents: &Contents) -> Result<(), Error> {
    let keys = keys_in_nodes(&contents.graphs, &contents.clips);
    let cause = format!(
        "counted for each node and clip set, their clips have {keys} event keys, and the limit is \
         {MAX_KEYS_IN_NODES}"
    );
    Error::check(Vec::from_iter(
        (keys > MAX_KEYS_IN_NODES).then(|| Diagnostic::new("graphs", cause)),
    ))
}
