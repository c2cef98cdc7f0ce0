//! How each clip covers the ground, as the bake measured it.

use crate::Time;

stored! {
    /// The gaits of an archive's clips.
    pub struct Gaits {
        /// The legs, if the rig is a humanoid.
        pub biped: Option<Biped>,
        /// One for each clip.
        pub clips: Vec<Gait>,
    }

    /// The joints that a humanoid walks with.
    pub struct Biped {
        /// The joint that both legs hang from.
        pub pelvis: u32,
        /// The left leg and the right.
        pub legs: [Leg; 2],
    }

    /// The joints of one leg.
    pub struct Leg {
        /// The hip, the knee and the ankle.
        pub joints: [u32; 3],
        /// The joint at the ball of the foot.
        pub toes: Option<u32>,
    }

    /// How one clip covers the ground.
    #[derive(Default)]
    pub struct Gait {
        /// The mean velocity along the character's X and Z, in units a second.
        pub velocity: [f32; 2],
        /// The turn about Y from the clip's start to its end, in radians.
        pub turn: f32,
        /// The times for which a foot is planted, in order of their starts.
        pub contacts: Vec<Contact>,
    }

    /// A time for which a foot is planted.
    pub struct Contact {
        /// 0 for the left foot, and 1 for the right.
        pub foot: u8,
        /// When it begins, within the clip.
        pub start: Time,
        /// When it ends. That is past the clip's end if it goes on over a loop's seam.
        pub end: Time,
        /// The furthest that the foot gets from where it landed.
        pub slide: f32,
    }
}
