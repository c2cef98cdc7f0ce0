//! All that the shader reads of a crowd but its bone texture, in one buffer.
//!
//! The buffer is rows of four words. The first is a [`Header`], which says where the tables are.
//! After those come records, middle palettes and near palettes, and a slot's *place* says which is
//! its. `crowd.wgsl` reads the same layout.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use throng::{TextureClip, Tier};

const ROW: usize = 16;
const LINE: usize = size_of::<Line>();
/// The low bits of a place, which hold the tier. The rest hold the row.
const TIER_BITS: u32 = 2;

/// One cache line. Palettes are fastest to write as whole lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u32; 16]);

/// The first row of each table, and the length of the last.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    stand_ins: u32,
    clips: u32,
    places: u32,
    slots: u32,
}

pub(super) struct Frame {
    lines: Vec<Line>,
    header: Header,
    /// How many bytes are in use.
    len: usize,
}

impl Frame {
    pub(super) fn new(stand_ins: &[u32], clips: &[TextureClip]) -> Self {
        let mut frame = Self { lines: Vec::new(), header: Header::zeroed(), len: ROW };
        frame.header.stand_ins = frame.add_table(bytemuck::cast_slice(stand_ins));
        frame.header.clips = frame.add_table(bytemuck::cast_slice(clips));
        frame.header.places = frame.add_table(&[]);
        frame
    }

    /// The most bytes that a frame takes, with `poses` bytes of records and palettes.
    pub(super) fn size_for(&self, slots: usize, poses: usize) -> usize {
        // Each tier starts on a line of its own.
        (self.places(slots).end + 3 * LINE + poses).next_multiple_of(LINE)
    }

    /// Starts again, with everyone culled.
    pub(super) fn begin(&mut self, slots: usize) {
        self.header.slots = slots as u32;
        let (header, places) = (self.header, self.places(slots));
        self.len = places.start;
        self.add(places.len()).fill(0);
        self.bytes_mut()[..ROW].copy_from_slice(bytemuck::bytes_of(&header));
    }

    /// Gives each of a tier's slots `stride` bytes, and returns those to be filled.
    pub(super) fn add_tier(
        &mut self,
        tier: Tier,
        slots: impl ExactSizeIterator<Item = usize>,
        stride: usize,
    ) -> &mut [u8] {
        let (start, size) = (self.len.next_multiple_of(LINE), slots.len() * stride);
        let places = self.places(self.header.slots as usize);
        let places: &mut [u32] = bytemuck::cast_slice_mut(&mut self.bytes_mut()[places]);
        for (index, slot) in slots.enumerate() {
            let row = (start + index * stride) / ROW;
            places[slot] = (row as u32) << TIER_BITS | tier as u32;
        }
        self.add(size)
    }

    /// A slot's tier, and the bytes from its record or palette on.
    pub(super) fn of_slot(&self, slot: usize) -> Option<(Tier, &[u8])> {
        let places = self.bytes().get(self.places(self.header.slots as usize))?;
        let place = *bytemuck::cast_slice::<u8, u32>(places).get(slot)? as usize;
        let tiers = [Tier::Culled, Tier::Far, Tier::Middle, Tier::Near];
        Some((tiers[place % tiers.len()], &self.bytes()[(place >> TIER_BITS) * ROW..]))
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[..self.len]
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.len]
    }

    fn places(&self, slots: usize) -> Range<usize> {
        let start = self.header.places as usize * ROW;
        start..start + slots * size_of::<u32>()
    }

    /// Appends a table, and returns its first row.
    fn add_table(&mut self, table: &[u8]) -> u32 {
        self.add(table.len()).copy_from_slice(table);
        ((self.len - table.len()) / ROW) as u32
    }

    /// Reserves room at the start of the next line. It holds whatever an earlier frame left there.
    fn add(&mut self, bytes: usize) -> &mut [u8] {
        let start = self.len.next_multiple_of(LINE);
        self.len = start + bytes;
        self.lines.resize(self.len.div_ceil(LINE).max(self.lines.len()), Line::zeroed());
        &mut self.bytes_mut()[start..]
    }
}
