//! Subset tables: how to decode only some of each clip's quads, so that a few joints take few
//! vectors.
//!
//! The frames stay in the archive. Only the wanted quads' descriptions are copied, and paired afresh.

use throng_formats::keys::{
    COMMON_ROWS, KeyedPair, KeyedRow, MAX_QUADS, PAIR, ROTATIONS, Row, SCALARS,
};

use super::Archive;
use super::keys::Group;

/// Some of the skeleton's rotation quads and scalar quads, renumbered from zero.
#[derive(Debug)]
pub(crate) struct SubsetTable {
    /// The skeleton's number for each, in rising order.
    pub(crate) quads: [Vec<u16>; 2],
    pub(super) clips: Vec<[GroupSubset; 2]>,
}

/// An owned [`Group`] that has only the wanted quads.
#[derive(Debug, Default)]
pub(super) struct GroupSubset {
    sources: Vec<u16>,
    fixed: Vec<Row>,
    keyed: Vec<KeyedPair>,
    rows: Vec<KeyedRow>,
    last_rows: Vec<KeyedRow>,
}

impl SubsetTable {
    pub(crate) fn new(archive: &Archive, quads: [Vec<u16>; 2]) -> Self {
        let all = archive.skeleton().quads();
        let clips = (0..archive.clips().len() as u32).map(|clip| {
            let keys = archive.keys().of(clip);
            [
                GroupSubset::new::<4>(&keys.group(ROTATIONS), &quads[ROTATIONS], all[ROTATIONS]),
                GroupSubset::new::<1>(&keys.group(SCALARS), &quads[SCALARS], all[SCALARS]),
            ]
        });
        Self { clips: clips.collect(), quads }
    }
}

impl GroupSubset {
    /// Takes the `wanted` quads of a group of `all` quads. A damaged quad is left at rest.
    fn new<const ROWS: usize>(group: &Group<'_, ROWS>, wanted: &[u16], all: usize) -> Self {
        let mut subset = Self { sources: wanted.into(), ..Self::default() };
        let mut keyed = Vec::new();
        for (index, &quad) in wanted.iter().enumerate() {
            let Some(stored) = usize::from(group.sources[usize::from(quad)]).checked_sub(all)
            else {
                continue;
            };
            if let Some(rows) = group.fixed.get(stored) {
                subset.sources[index] = (all + subset.fixed.len() / ROWS) as u16;
                subset.fixed.extend(rows);
            } else if stored - group.fixed.len() < PAIR * group.keyed.len() {
                keyed.push((stored - group.fixed.len(), index));
            }
        }

        keyed.sort_unstable();
        let (mut keyed, mut source) =
            (keyed.into_iter().peekable(), all + subset.fixed.len() / ROWS);
        // Only damage leaves so many quads without a partner that they would not fit.
        while let Some(first) = keyed.next().filter(|_| source < 2 * all) {
            let second = keyed
                .next_if(|second| paired(group, [first.0, second.0]).is_some())
                .unwrap_or(first);
            let Some(pair) = paired(group, [first.0, second.0]) else { continue };
            subset.add(group, pair, [first.0, second.0]);
            subset.sources[second.1] = source as u16 + 1;
            subset.sources[first.1] = source as u16;
            source += PAIR;
        }
        subset.sources.resize(wanted.len().next_multiple_of(MAX_QUADS), 0);
        subset
    }

    fn add<const ROWS: usize>(
        &mut self,
        group: &Group<'_, ROWS>,
        pair: KeyedPair,
        quads: [usize; PAIR],
    ) {
        let joined = |rows: [&KeyedRow; PAIR]| KeyedRow {
            base: [0, 1].map(|half| rows[half].base[quads[half] % PAIR]),
            fields: [0, 1].map(|half| rows[half].fields[quads[half] % PAIR]),
        };
        let common = COMMON_ROWS[if ROWS > 1 { ROTATIONS } else { SCALARS }];
        self.keyed.push(pair);
        self.rows.extend(
            (0..common)
                .map(|row| joined(quads.map(|quad| &group.rows[quad / PAIR * common + row]))),
        );
        let last_rows = quads.map(|quad| group.last_rows.get(quad / PAIR));
        if last_rows[0].is_some() {
            self.last_rows.push(joined(last_rows.map(|row| row.unwrap_or(&KeyedRow::ONES))));
        }
    }

    #[inline(always)]
    pub(super) fn group<const ROWS: usize>(&self) -> Group<'_, ROWS> {
        let Self { sources, fixed, keyed, rows, last_rows } = self;
        Group { sources, fixed: fixed.as_chunks().0, keyed, rows, last_rows }
    }
}

/// Two keyed quads as a pair, unless their bits are too far apart.
fn paired<const ROWS: usize>(group: &Group<'_, ROWS>, quads: [usize; PAIR]) -> Option<KeyedPair> {
    let pairs = quads.map(|quad| &group.keyed[quad / PAIR]);
    let further = u8::try_from(pairs[1].start.checked_sub(pairs[0].start)?).ok()?;
    let mut windows = [0, 1].map(|half| pairs[half].windows[quads[half] % PAIR]);
    for window in &mut windows[1] {
        *window = window.checked_add(further)?;
    }
    Some(KeyedPair { start: pairs[0].start, windows })
}
