//! Clips as a texture of skinning matrices.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use throng_formats::Time;
use throng_formats::clips::LoopMode;

use crate::archive::Archive;
use crate::crowd::Crowd;
use crate::drive::Layer;
use crate::error::{Error, Result};
use crate::ids::ClipId;
use crate::lod::OverlayMasks;
use crate::pose::{MatrixFormat, Palette, Posing, lineage};
use crate::selection::Selection;
use crate::simd::to_half;

/// A matrix is three rows, and a row is one RGBA texel.
const TEXELS_PER_MATRIX: u64 = 3;
/// The longest side that any GPU takes. It also keeps every index within 32 bits.
const LARGEST_SIDE: u32 = 1 << 15;
/// So many frames are posed together.
const AT_ONCE: usize = 256;
/// Tells the texel of a mask from that of a matrix.
const MASK_MARK: f32 = -32_768.0;

/// What goes into a [`BoneTexture`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TextureSettings<'a> {
    /// The least frames a second. The default is 30.
    pub rate: f32,
    /// The most texels along either side. The default is 8,192, which WebGPU always allows.
    pub max_size: u32,
    /// The clips that get frames, if not all. Any other shows the rest pose.
    pub clips: Option<&'a [ClipId]>,
}

impl Default for TextureSettings<'_> {
    fn default() -> Self {
        Self { rate: 30.0, max_size: 8192, clips: None }
    }
}

impl<'a> TextureSettings<'a> {
    /// Sets `rate`.
    pub fn with_rate(self, rate: f32) -> Self {
        Self { rate, ..self }
    }

    /// Sets `max_size`.
    pub fn with_max_size(self, max_size: u32) -> Self {
        Self { max_size, ..self }
    }

    /// Sets `clips`.
    pub fn with_clips(self, clips: &'a [ClipId]) -> Self {
        Self { clips: Some(clips), ..self }
    }
}

/// Where a clip is in a [`BoneTexture`]. Its frames are evenly spaced, from its start to its end.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct TextureClip {
    /// The frame at its start.
    pub first_frame: u32,
    /// The frame at its end, which for a clip of no length is the first.
    pub last_frame: u32,
    /// Its frames a second.
    pub rate: f32,
    /// How many matrices a frame has, which is the same for all clips.
    pub matrices: u32,
}

/// A palette at every frame of an archive's clips, from which a shader poses an instance by its
/// [`Record`](crate::Record). [`SKINNING_WGSL`](crate::SKINNING_WGSL) does so.
///
/// Frame 0 is the rest pose. Matrices run along the rows, frame after frame, as three RGBA texels
/// each. The masks of the archive's filters run backwards from the last texel.
///
/// ```no_run
/// # use throng::*;
/// # let archive = Archive::open("hero.throng")?;
/// let palette = Palette::skin(&archive, 0)?.with_format(MatrixFormat::HalfRows3x4);
/// let bones = BoneTexture::new(&archive, &palette, TextureSettings::default())?;
/// let (size, texels, clips) = (bones.size(), bones.texels(), bones.clips());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct BoneTexture {
    size: [u32; 2],
    format: MatrixFormat,
    texels: Vec<u8>,
    clips: Vec<TextureClip>,
}

impl BoneTexture {
    /// Poses every frame with the palette, whose format decides between `f32`s and half floats.
    /// Its stride makes no difference.
    ///
    /// # Errors
    /// [`Error::Mismatch`] for another archive's palette or clip. [`Error::BadValue`] for a palette
    /// that is empty or of 4×4 matrices, an impossible setting, or frames that do not fit.
    pub fn new(
        archive: &Archive,
        palette: &Palette,
        settings: TextureSettings<'_>,
    ) -> Result<Self> {
        check(palette, settings)?;
        let (format, matrices) = (palette.format(), palette.len());
        let gaps = gaps(archive, settings)?;
        let frames = gaps.iter().flatten().fold(1, |sum: u64, gaps| sum.saturating_add(gaps + 1));
        let masks = mask_texels(palette);
        let of_masks = (masks.len() as u64).div_ceil(TEXELS_PER_MATRIX * matrices as u64);
        let size = size(frames.saturating_add(of_masks), matrices as u64, settings.max_size)?;

        let mut texels = Vec::new();
        let bytes = (size[0] / TEXELS_PER_MATRIX as u32 * size[1]) as usize;
        let bytes = bytes.saturating_mul(format.bytes());
        texels.try_reserve_exact(bytes).map_err(|_| {
            Error::BadValue(format!("there is no memory for {bytes} bytes of texels"))
        })?;
        texels.resize(bytes, 0);

        let mut clips = Vec::new();
        let mut shown = vec![None];
        for (clip, gaps) in archive.clips().zip(gaps) {
            let at_rest = TextureClip { matrices: matrices as u32, ..Zeroable::zeroed() };
            clips.push(gaps.map_or(at_rest, |gaps| TextureClip {
                first_frame: shown.len() as u32,
                last_frame: (shown.len() as u64 + gaps) as u32,
                rate: if gaps == 0 {
                    0.0
                } else {
                    (gaps as f64 / clip.length.as_secs_f64()) as f32
                },
                ..at_rest
            }));
            shown.extend(
                gaps.into_iter()
                    .flat_map(|gaps| times(clip.length, gaps))
                    .map(|time| Some((clip.id, time))),
            );
        }
        pose(archive, palette, &shown, &mut texels)?;
        for (texel, numbers) in
            texels.rchunks_mut(format.bytes() / TEXELS_PER_MATRIX as usize).zip(masks)
        {
            match format {
                MatrixFormat::HalfRows3x4 => {
                    texel.copy_from_slice(bytemuck::bytes_of(&numbers.map(to_half)))
                }
                _ => texel.copy_from_slice(bytemuck::bytes_of(&numbers)),
            }
        }
        Ok(Self { size, format, texels, clips })
    }

    /// Its width and its height, in texels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// [`Rows3x4`](MatrixFormat::Rows3x4) for `rgba32float`, or
    /// [`HalfRows3x4`](MatrixFormat::HalfRows3x4) for `rgba16float`.
    pub fn format(&self) -> MatrixFormat {
        self.format
    }

    /// Its rows, with no padding between them.
    pub fn texels(&self) -> &[u8] {
        &self.texels
    }

    /// One for each of the archive's clips, by [index](ClipId::index).
    pub fn clips(&self) -> &[TextureClip] {
        &self.clips
    }
}

impl fmt::Debug for BoneTexture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BoneTexture")
            .field("size", &self.size)
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}

fn check(
    palette: &Palette,
    TextureSettings { rate, max_size, .. }: TextureSettings<'_>,
) -> Result<()> {
    let cause = if palette.is_empty() {
        "a bone texture needs a palette with matrices in it".to_owned()
    } else if palette.format() == MatrixFormat::Columns4x4 {
        "a bone texture holds 3×4 matrices, not 4×4".to_owned()
    } else if !(rate.is_finite() && rate > 0.0) {
        format!("a bone texture's rate cannot be {rate}")
    } else if !(TEXELS_PER_MATRIX as u32..=LARGEST_SIDE).contains(&max_size) {
        format!("a bone texture's largest size is from 3 to {LARGEST_SIDE}, not {max_size}")
    } else {
        return Ok(());
    };
    Err(Error::BadValue(cause))
}

/// For each clip that gets frames, how many gaps there are between them.
fn gaps(archive: &Archive, settings: TextureSettings<'_>) -> Result<Vec<Option<u64>>> {
    let mut wanted = vec![settings.clips.is_none(); archive.clips().len()];
    for &clip in settings.clips.unwrap_or_default() {
        wanted[archive.clip_index(clip)? as usize] = true;
    }
    let gaps = |length: Time| {
        // A clip that is a whole number of frames long, but for rounding, keeps to its own keys.
        let frames = length.as_secs_f64() * f64::from(settings.rate);
        u64::from((frames - 1e-3).ceil() as u32).max((length > Time::ZERO).into())
    };
    Ok(archive
        .clips()
        .zip(wanted)
        .map(|(clip, wanted)| wanted.then(|| gaps(clip.length)))
        .collect())
}

fn times(length: Time, gaps: u64) -> impl Iterator<Item = Time> {
    let (length, whole) = (i128::from(length.units()), i128::from(gaps.max(1)));
    (0..=gaps).map(move |frame| Time::from_units((length * i128::from(frame) / whole) as i64))
}

/// The width and height. A row is one frame if that fits, and otherwise several or part of one.
fn size(frames: u64, matrices: u64, max_size: u32) -> Result<[u32; 2]> {
    let side = u64::from(max_size);
    let in_a_row = matrices.saturating_mul(frames.div_ceil(side)).min(side / TEXELS_PER_MATRIX);
    let rows = frames.saturating_mul(matrices).div_ceil(in_a_row);
    if rows > side {
        return Err(Error::BadValue(format!(
            "{frames} frames of {matrices} matrices do not fit in {side} × {side} texels: lower \
             the rate, or choose fewer clips or joints"
        )));
    }
    Ok([(in_a_row * TEXELS_PER_MATRIX) as u32, rows as u32])
}

/// For each mask of a record's overlay, a texel for each matrix: its factor, its *anchor*, and a mark.
///
/// The anchor is the nearest matrix above that the mask leaves alone, which the overlay is moved onto. It is
/// counted from one, and split in two so that half floats hold it.
fn mask_texels(palette: &Palette) -> Vec<[f32; 4]> {
    let (joints, filters) = (palette.hierarchy(), &palette.archive().contents().filters);
    let (masks, mut matrix_of, mut texels) =
        (OverlayMasks::of(filters), vec![None; joints.len()], Vec::new());
    palette
        .entries()
        .iter()
        .zip(1_u32..)
        .for_each(|(&(joint, _), number)| matrix_of[joint] = Some(number));
    for mask in 0..masks.count() {
        let factors = Vec::from_iter(masks.factors(mask));
        let factor = |joint: usize| factors[usize::from(filters.joints[joint])];
        texels.extend(palette.entries().iter().map(|&(joint, _)| {
            let anchor = lineage(&joints, joint)
                .filter(|&it| factor(it) == 0.0)
                .find_map(|it| matrix_of[it])
                .unwrap_or(0);
            [factor(joint), (anchor / 1024) as f32, (anchor % 1024) as f32, MASK_MARK]
        }));
    }
    texels
}

/// Writes the palette of each moment, or of the rest pose for `None`, end to end.
fn pose(
    archive: &Archive,
    palette: &Palette,
    moments: &[Option<(ClipId, Time)>],
    out: &mut [u8],
) -> Result<()> {
    let frame_bytes = palette.len() * palette.format().bytes();
    let packed = palette.clone().with_stride(frame_bytes)?;
    let mut crowd = Crowd::with_layers(archive, 1);
    let instances = crowd.spawn_many(moments.len().min(AT_ONCE));
    for (moments, out) in moments.chunks(AT_ONCE).zip(out.chunks_mut(AT_ONCE * frame_bytes)) {
        for (&instance, moment) in instances.iter().zip(moments) {
            // Unlooped, so that a loop's last frame is its end and not its start again.
            let layer = |(clip, time)| Layer::new(clip).at(time).with_loop_mode(LoopMode::None);
            crowd.set_layers(instance, moment.map(layer).as_slice())?;
        }
        let selection = Selection::Compacted(&instances[..moments.len()]);
        crowd.pose(Posing::new(&packed).of(selection), out)?;
    }
    Ok(())
}
