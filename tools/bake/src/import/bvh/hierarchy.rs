//! The `HIERARCHY` section: the joints, and what each column of the motion drives.

use glam::DVec3;
use throng_formats::limits::MAX_JOINTS;

use super::words::Words;
use crate::Diagnostic;
use crate::import::names;
use crate::model::{Joint, Transform};

/// The most channels of one joint: three quantities on three axes.
const MAX_CHANNELS: usize = 9;

pub(super) struct Hierarchy {
    pub joints: Vec<Joint>,
    /// The channels, in the order of the numbers in a frame.
    pub channels: Vec<Channel>,
}

#[derive(Clone, Copy)]
pub(super) struct Channel {
    pub joint: usize,
    pub quantity: Quantity,
    /// The axis: 0 for X, 1 for Y, 2 for Z.
    pub axis: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    Position,
    Rotation,
    Scale,
}

/// Reads up to and including `MOTION`.
pub(super) fn read(
    words: &mut Words,
    scale: f64,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Hierarchy, Diagnostic> {
    let mut hierarchy = Hierarchy { joints: Vec::new(), channels: Vec::new() };
    let mut lines = Vec::new();
    words.expect("HIERARCHY")?;
    words.expect("ROOT")?;
    // The joint whose braces are open. Following parents back out needs no recursion.
    let mut open = None;
    loop {
        lines.push(words.line());
        open = Some(hierarchy.read_joint(words, open, scale)?);
        while let Some(joint) = open {
            if words.accept("JOINT") {
                break;
            } else if words.accept("End") || words.accept("EndSite") {
                skip_end_site(words)?;
            } else if words.accept("}") {
                open = hierarchy.joints[joint].parent;
            } else {
                let name = &hierarchy.joints[joint].name;
                return Err(words.unexpected(format!("`JOINT`, `End Site` or `}}` in {name:?}")));
            }
        }
        if open.is_none() && !words.accept("ROOT") {
            break;
        }
    }
    words.expect("MOTION")?;

    let joint_names = hierarchy.joints.iter_mut().map(|joint| &mut joint.name);
    names::make_unique("joint", joint_names, |joint| format!("line {}", lines[joint]), warnings);
    Ok(hierarchy)
}

impl Hierarchy {
    /// Reads from a joint's name up to its children, and returns its index.
    fn read_joint(
        &mut self,
        words: &mut Words,
        parent: Option<usize>,
        scale: f64,
    ) -> Result<usize, Diagnostic> {
        let joint = self.joints.len();
        if joint == MAX_JOINTS {
            return Err(words.fault(format!("too many joints: the limit is {MAX_JOINTS}")));
        }
        let name = names::or_index(Some(words.name()), joint);
        words.expect("{")?;
        // The offset and the channels come in either order, and a joint that never moves may have
        // no channels.
        self.read_channels(words, joint)?;
        let rest = Transform::from_translation(read_offset(words)? * scale);
        self.read_channels(words, joint)?;
        self.joints.push(Joint::new(name, parent, rest));
        Ok(joint)
    }

    fn read_channels(&mut self, words: &mut Words, joint: usize) -> Result<(), Diagnostic> {
        if !words.accept("CHANNELS") {
            return Ok(());
        }
        let count = words.parse(&format!("a number of channels up to {MAX_CHANNELS}"), |word| {
            word.parse().ok().filter(|&count| count <= MAX_CHANNELS)
        })?;
        for _ in 0..count {
            let channel = |word: &str| parse_channel(joint, word);
            self.channels.push(words.parse("a channel, such as Xposition or Zrotation", channel)?);
        }
        Ok(())
    }
}

fn parse_channel(joint: usize, word: &str) -> Option<Channel> {
    let word = word.to_ascii_lowercase();
    let (axis, quantity) = word.split_at_checked(1)?;
    let quantity = match quantity {
        "position" => Quantity::Position,
        "rotation" => Quantity::Rotation,
        "scale" => Quantity::Scale,
        _ => return None,
    };
    Some(Channel { joint, quantity, axis: "xyz".find(axis)? })
}

fn read_offset(words: &mut Words) -> Result<DVec3, Diagnostic> {
    words.expect("OFFSET")?;
    Ok(DVec3::new(words.number()?, words.number()?, words.number()?))
}

/// Skips an end site, which only gives the last bone a length to draw.
fn skip_end_site(words: &mut Words) -> Result<(), Diagnostic> {
    words.name();
    words.expect("{")?;
    read_offset(words)?;
    words.expect("}")
}
