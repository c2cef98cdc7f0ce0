//! Giving each frame a row in which it overlaps no other.

use std::collections::BTreeMap;

use super::Block;
use crate::Time;

/// For each lane in use, the end of the block that begins at each time.
#[derive(Default)]
struct Lanes(BTreeMap<u32, BTreeMap<Time, Time>>);

/// Assigns lanes. Each block keeps its own unless an earlier block is in the way, and else takes
/// the first free one.
pub(super) fn settle<'a>(blocks: impl IntoIterator<Item = &'a mut Block>) {
    let mut lanes = Lanes::default();
    let displaced = Vec::from_iter(blocks.into_iter().filter(|block| !lanes.take(block)));
    for block in displaced {
        block.lane = 0;
        while !lanes.take(block) {
            block.lane += 1;
        }
    }
}

impl Lanes {
    /// Puts a block in its lane if there is room, and returns whether there was.
    fn take(&mut self, block: &Block) -> bool {
        // Even an instant needs a place to be drawn.
        let end = block.end().max(block.start + Time::from_units(1));
        let lane = self.0.entry(block.lane).or_default();
        let is_free = lane.range(..end).next_back().is_none_or(|(_, &over)| over <= block.start);
        if is_free {
            lane.insert(block.start, end);
        }
        is_free
    }
}
