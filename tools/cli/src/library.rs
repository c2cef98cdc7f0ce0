//! Archives the size of a large game's, made by repeating a small one rather than by baking.

use anyhow::{Result, ensure};
use throng_formats::Contents;
use throng_formats::container::{ALIGNMENT, Container, SectionKind};

/// An archive with this many `clips`, and at least `key_bytes` of keys.
///
/// The archive has the clips of `baked` in numbered sets, each with keys of its own, which end an
/// equal share of the key section. Graphs play the first set.
///
/// # Errors
/// If `baked` is not an archive, has no clips, or has more than are wanted.
pub fn repeated(baked: &[u8], clips: usize, key_bytes: usize) -> Result<Vec<u8>> {
    let container = Container::read(baked)?;
    let (mut contents, keys) = (Contents::read(&container)?, container.checked(SectionKind::KEYS)?);
    let originals = std::mem::take(&mut contents.clips);
    ensure!((1..=clips).contains(&originals.len()), "it must have from 1 to {clips} clips");

    let sets = clips.div_ceil(originals.len());
    let used = keys.len().next_multiple_of(ALIGNMENT);
    let share = key_bytes.div_ceil(sets).next_multiple_of(ALIGNMENT).max(used);
    let mut all_keys = vec![0; sets * share];
    for set in 0..sets {
        let start = (set + 1) * share - used;
        all_keys[start..][..keys.len()].copy_from_slice(keys);
        for mut clip in originals.iter().take(clips - contents.clips.len()).cloned() {
            clip.name = format!("characters/set_{set:06}/{}", clip.name);
            clip.offset += start as u64;
            clip.ranges += start as u64;
            clip.values.iter_mut().for_each(|bundle| bundle.offset += start as u64);
            contents.clips.push(clip);
        }
    }
    if let Some(gaits) = &mut contents.gaits {
        gaits.clips = gaits.clips.iter().cycle().take(clips).cloned().collect();
    }
    Ok(contents.write(None, &all_keys)?)
}
