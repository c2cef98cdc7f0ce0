//! All that the vertex shader reads of a crowd in one frame, but any bone texture.
//!
//! A frame is rows of four words. The first is a [`Header`], which says where the tables are. After those
//! come middle palettes, near palettes, and the far tier's records or room for its palettes. A slot's
//! *place* says which is its. The GPU's buffer holds one frame or two, after a row that says where they
//! start. `crowd.wgsl` reads the same layout.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use throng::{Instance, TextureClip, Tier};

const ROW: usize = 16;
const LINE: usize = size_of::<Line>();
/// The low bits of a place, which hold the tier. The rest hold the row.
const TIER_BITS: u32 = 2;
/// What the compute shader writes starts on a multiple of this.
pub(super) const ALIGNMENT: u64 = 256;

/// The bytes of a buffer for so many frames of one size.
pub(super) fn buffer_size(frame: u64, frames: u64) -> u64 {
    ALIGNMENT + frames * frame.next_multiple_of(ALIGNMENT)
}

/// Where a slot's pose is, and a number that tells its instance from the one before.
type Place = [u32; 2];

/// One cache line. Palettes are fastest to write as whole lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u32; 16]);

/// The first row of each table, and the length of the last.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    stand_ins: u32,
    /// Zero if the far tier has palettes.
    clips: u32,
    places: u32,
    slots: u32,
}

pub(super) struct Frame {
    lines: Vec<Line>,
    header: Header,
    /// How many bytes are in use.
    len: usize,
    /// The bytes after those that the GPU poses the far tier into.
    pub(super) room: Range<u64>,
}

impl Frame {
    pub(super) fn new(stand_ins: &[u32], clips: Option<&[TextureClip]>) -> Self {
        let mut frame = Self { lines: Vec::new(), header: Header::zeroed(), len: ROW, room: 0..0 };
        frame.header.stand_ins = frame.add_table(bytemuck::cast_slice(stand_ins));
        frame.header.clips = clips.map_or(0, |clips| frame.add_table(bytemuck::cast_slice(clips)));
        frame.header.places = frame.add_table(&[]);
        frame
    }

    /// The most bytes that a frame takes, with `poses` bytes of records and palettes.
    pub(super) fn size_for(&self, slots: usize, poses: usize) -> usize {
        // Each tier is aligned.
        self.places(slots).end + 2 * LINE + ALIGNMENT as usize + poses
    }

    /// Starts again, with everyone culled.
    pub(super) fn begin(&mut self, slots: usize) {
        self.header.slots = slots as u32;
        let (header, places) = (self.header, self.places(slots));
        (self.len, self.room) = (places.start, 0..0);
        self.add(places.len()).fill(0);
        self.bytes_mut()[..ROW].copy_from_slice(bytemuck::bytes_of(&header));
    }

    /// Gives each of a tier's instances `stride` bytes, and returns those to be filled.
    pub(super) fn add_tier(
        &mut self,
        tier: Tier,
        instances: &[Instance],
        stride: usize,
    ) -> &mut [u8] {
        self.place(tier, instances, self.len.next_multiple_of(LINE), stride);
        self.add(instances.len() * stride)
    }

    /// Ends the frame with [`room`](Self::room) for the far tier.
    pub(super) fn leave_room(&mut self, instances: &[Instance], stride: usize) {
        let start = self.len.next_multiple_of(ALIGNMENT as usize);
        self.place(Tier::Far, instances, start, stride);
        self.room = start as u64..(start + instances.len() * stride) as u64;
    }

    /// How many bytes it takes on the GPU.
    pub(super) fn size(&self) -> u64 {
        self.room.end.max(self.len as u64)
    }

    fn place(&mut self, tier: Tier, instances: &[Instance], start: usize, stride: usize) {
        let places = self.places(self.header.slots as usize);
        let places: &mut [Place] = bytemuck::cast_slice_mut(&mut self.bytes_mut()[places]);
        for (index, instance) in instances.iter().enumerate() {
            let (row, bits) = ((start + index * stride) / ROW, instance.to_bits());
            places[instance.slot()] =
                [(row as u32) << TIER_BITS | tier as u32, (bits ^ bits >> 32) as u32];
        }
    }

    /// A slot's tier, and the bytes from its record or palette on, if the CPU has those.
    pub(super) fn of_slot(&self, slot: usize) -> Option<(Tier, &[u8])> {
        let places = self.bytes().get(self.places(self.header.slots as usize))?;
        let place = bytemuck::cast_slice::<u8, Place>(places).get(slot)?[0] as usize;
        let tiers = [Tier::Culled, Tier::Far, Tier::Middle, Tier::Near];
        Some((
            tiers[place % tiers.len()],
            self.bytes().get((place >> TIER_BITS) * ROW..).unwrap_or_default(),
        ))
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.lines)[..self.len]
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.len]
    }

    fn places(&self, slots: usize) -> Range<usize> {
        let start = self.header.places as usize * ROW;
        start..start + slots * size_of::<Place>()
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
