//! Importing BVH, through the public API.

#[path = "../common/mod.rs"]
mod common;
mod errors;
mod poses;
mod space;
mod spelling;

/// The hips move 2 along X in a second, while the arm turns a quarter about Z.
const WAVE: &str = "\
HIERARCHY
ROOT Hips
{
  OFFSET 0 1 0
  CHANNELS 3 Xposition Yposition Zposition
  JOINT Left Arm
  {
    OFFSET 0.5 0 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    JOINT rig:Hand
    {
      OFFSET 0.25 0 0
      CHANNELS 0
      End Site
      {
        OFFSET 0.1 0 0
      }
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.5
0 1 0 0 0 0
1 1 0 45 0 0
2 1 0 90 0 0
";

/// [`WAVE`], with every `from` replaced.
#[track_caller]
fn wave_with(from: &str, to: &str) -> String {
    assert!(WAVE.contains(from), "{from:?}");
    WAVE.replace(from, to)
}
