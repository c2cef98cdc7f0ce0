//! Writes a quantized clip in the stored layout.

use std::ops::Range;

use bytemuck::Pod;
use glam::Vec4;
use throng_formats::keys::{
    Field, GroupShape, KeyedPair, KeyedRow, MAX_QUADS, PAIR, QUAD, Row, Shape,
};

use super::channel::Channel;
use super::order::Activity;
use super::{ChannelOrder, QuantizedClip};
use crate::model::Transform;

/// The channels of one row. Lanes past the end of a group have none.
type Lanes<'a> = [Option<&'a Channel>; QUAD];

/// The last row of a rotation.
const W: usize = 3;

fn rows_of<'a, const ROWS: usize>(quad: &[[&'a Channel; ROWS]]) -> [Lanes<'a>; ROWS] {
    std::array::from_fn(|row| std::array::from_fn(|lane| Some(quad.get(lane)?[row])))
}

/// Packs a clip's keys, and returns their shape and bytes. `quads` is the skeleton's count in each
/// group.
pub(crate) fn pack(
    clip: &QuantizedClip,
    order: &ChannelOrder,
    quads: [usize; 3],
) -> (Shape, Vec<u8>) {
    let joints = &clip.channels.joints;
    let rotations: Vec<_> =
        order.rotations.iter().map(|&joint| joints[joint].rotation.each_ref()).collect();
    let vectors = order.vectors.iter().flat_map(|vector| vector.channels(joints));
    let scalars: Vec<_> = vectors.map(|channel| [channel]).collect();
    let morphs: Vec<_> = clip.channels.morphs.iter().map(|channel| [channel]).collect();

    let mut bits = FrameBits::default();
    let groups = [
        Group::new(&rotations, [0.0, 0.0, 0.0, 1.0], &mut bits).with_unit_rotations(),
        Group::new(&scalars, [0.0], &mut bits),
        Group::new(&morphs, [0.0], &mut bits),
    ];

    let root = RootTracks::new(&clip.root);
    let frames = if bits.len == 0 && root.is_still() { &clip.frames[..1] } else { &clip.frames };
    let times: Vec<i64> = frames.iter().map(|frame| frame.time.units()).collect();
    let shape = Shape {
        frames: frames.len() as u32,
        frame_bytes: bits.len.div_ceil(8),
        timed_frames: times.windows(2).any(|pair| pair[1] - pair[0] != times[1]),
        root: root.used(),
        groups: groups.each_ref().map(|group| group.shape),
    };

    let layout = shape.layout(quads);
    let mut bytes = vec![0; layout.len];
    fill(&mut bytes, layout.times, &times);
    for (group, place) in groups.iter().zip(layout.groups) {
        fill(&mut bytes, place.sources, &group.sources);
        fill(&mut bytes, place.fixed, &group.fixed);
        fill(&mut bytes, place.rows, &group.rows);
        fill(&mut bytes, place.last_rows, &group.last_rows);
        fill(&mut bytes, place.keyed, &group.keyed);
    }
    let [translations, rotations, scales] = layout.root;
    fill(&mut bytes, translations, &root.translations);
    fill(&mut bytes, rotations, &root.rotations);
    fill(&mut bytes, scales, &root.scales);
    let frame_bytes = shape.frame_bytes.max(1) as usize;
    for (frame, out) in bytes[layout.frames].chunks_mut(frame_bytes).enumerate() {
        bits.write(frame, out);
    }
    (shape, bytes)
}

/// Copies as much of `values` as the layout has room for, which may be none.
fn fill<T: Pod>(bytes: &mut [u8], place: Range<usize>, values: &[T]) {
    let len = place.len();
    bytes[place].copy_from_slice(&bytemuck::cast_slice(values)[..len]);
}

/// One group's quads, sorted into those at rest, fixed and keyed.
struct Group {
    shape: GroupShape,
    sources: Vec<u16>,
    fixed: Vec<Row>,
    rows: Vec<KeyedRow>,
    last_rows: Vec<KeyedRow>,
    keyed: Vec<KeyedPair>,
}

impl Group {
    /// Sorts channels into quads. `filler` is the value of the lanes that pad the last quad.
    fn new<'a, const ROWS: usize>(
        members: &[[&'a Channel; ROWS]],
        filler: [f32; ROWS],
        bits: &mut FrameBits<'a>,
    ) -> Self {
        let quads: Vec<[Lanes<'a>; ROWS]> = members.chunks(QUAD).map(rows_of).collect();
        let base = |lanes: &Lanes<'_>, row: usize| {
            lanes.map(|lane| lane.map_or(filler[row], |channel| channel.base))
        };
        let with = |wanted: Activity| -> Vec<usize> {
            let activity =
                |quad: usize| Activity::of(quads[quad].iter().flatten().flatten().copied());
            (0..quads.len()).filter(|&quad| activity(quad) == wanted).collect()
        };
        let is_full = |quad: &usize| {
            let mut last_row = quads[*quad].get(W).into_iter().flatten().flatten();
            last_row.any(|channel| channel.width > 0 || channel.base != 1.0)
        };
        let (fixed, mut keyed) = (with(Activity::Fixed), with(Activity::Keyed));
        keyed.sort_by_key(|quad| !is_full(quad));

        let full = keyed.iter().copied().filter(is_full).count();
        let mut group = Self {
            shape: GroupShape {
                fixed: fixed.len() as u16,
                keyed: keyed.len() as u16,
                full: full as u16,
            },
            sources: (0..quads.len() as u16).collect(),
            fixed: fixed
                .iter()
                .flat_map(|&quad| (0..ROWS).map(move |row| (quad, row)))
                .map(|(quad, row)| base(&quads[quad][row], row))
                .collect(),
            rows: Vec::new(),
            last_rows: Vec::new(),
            keyed: Vec::new(),
        };
        for (place, &quad) in fixed.iter().chain(&keyed).enumerate() {
            group.sources[quad] = (quads.len() + place) as u16;
        }
        group.sources.resize(quads.len().next_multiple_of(MAX_QUADS), 0);

        for pair in keyed.chunks(PAIR) {
            let mut place = KeyedPair { start: bits.len / 8, windows: [[0; 4]; PAIR] };
            for row in 0..ROWS {
                let lanes = [0, 1]
                    .map(|half| pair.get(half).map_or([None; QUAD], |&quad| quads[quad][row]));
                let fields = [0, 1].map(|half| {
                    place.windows[half][row] = (bits.len / 8 - place.start) as u8;
                    bits.add_row(lanes[half])
                });
                let rows = if row == W { &mut group.last_rows } else { &mut group.rows };
                rows.push(KeyedRow { base: lanes.map(|lanes| base(&lanes, row)), fields });
            }
            group.keyed.push(place);
        }
        group
    }

    /// Normalises the rotations that are not keyed, since the decoder only normalises keyed ones.
    fn with_unit_rotations(mut self) -> Self {
        for quad in self.fixed.as_chunks_mut::<4>().0 {
            let rows = quad.map(Vec4::from);
            let lengths = rows.iter().map(|&row| row * row).sum::<Vec4>().sqrt();
            *quad = rows.map(|row| (row / lengths).into());
        }
        self
    }
}

/// The channels that have bits in a frame, in the order of those bits.
#[derive(Default)]
struct FrameBits<'a> {
    channels: Vec<&'a Channel>,
    len: u32,
}

impl<'a> FrameBits<'a> {
    /// Gives a row's channels their bits in the frame. The row's window starts at the byte that its
    /// first bit falls in.
    fn add_row(&mut self, lanes: Lanes<'a>) -> [Field; QUAD] {
        let window = self.len / 8;
        lanes.map(|lane| match lane {
            Some(channel) if channel.width > 0 => {
                let field = Field::new(self.len - 8 * window, channel.width, channel.step);
                self.channels.push(channel);
                self.len += channel.width;
                field
            }
            _ => Field::CONSTANT,
        })
    }

    fn write(&self, frame: usize, out: &mut [u8]) {
        let mut bit = 0;
        for channel in &self.channels {
            let word = channel.level(frame) << (bit % 8);
            for (byte, part) in out[bit / 8..].iter_mut().zip(word.to_le_bytes()) {
                *byte |= part;
            }
            bit += channel.width as usize;
        }
    }
}

/// A clip's root motion. It is summed over a whole game, so it is stored in full.
struct RootTracks {
    translations: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
    scales: Vec<[f32; 3]>,
}

impl RootTracks {
    /// Motion below this is rounding, an exporter's or our own, and counts as standing still.
    const NOISE: f32 = 1e-6;

    fn new(frames: &[Transform]) -> Self {
        let mut previous = glam::DQuat::IDENTITY;
        let rotations = frames.iter().map(|root| {
            previous =
                if previous.dot(root.rotation) < 0.0 { -root.rotation } else { root.rotation };
            previous.as_quat().into()
        });
        Self {
            translations: frames.iter().map(|root| root.translation.as_vec3().into()).collect(),
            rotations: rotations.collect(),
            scales: frames.iter().map(|root| root.scale.as_vec3().into()).collect(),
        }
    }

    fn used(&self) -> [bool; 3] {
        [
            Self::strays(&self.translations, [0.0; 3]),
            Self::strays(&self.rotations, [0.0, 0.0, 0.0, 1.0]),
            Self::strays(&self.scales, [1.0; 3]),
        ]
    }

    fn is_still(&self) -> bool {
        !(Self::strays(&self.translations, self.translations[0])
            || Self::strays(&self.rotations, self.rotations[0])
            || Self::strays(&self.scales, self.scales[0]))
    }

    fn strays<const N: usize>(track: &[[f32; N]], from: [f32; N]) -> bool {
        track.iter().any(|key| key.iter().zip(from).any(|(a, b)| (a - b).abs() > Self::NOISE))
    }
}
