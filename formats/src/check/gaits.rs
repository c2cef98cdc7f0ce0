//! Checks the gaits.

use super::{Check, exists, numbered, require};
use crate::gaits::{Contact, Gait, Gaits};
use crate::{Contents, Time};

pub(super) fn check(contents: &Contents) -> Check {
    let Some(Gaits { biped, clips }) = &contents.gaits else { return Ok(()) };
    let of_legs =
        biped.iter().flat_map(|it| &it.legs).flat_map(|leg| leg.joints.into_iter().chain(leg.toes));
    let mut joints = of_legs.chain(biped.as_ref().map(|it| it.pelvis));
    joints.try_for_each(|joint| exists(joint, contents.skeleton.joints.len(), "joint"))?;
    require(clips.len() == contents.clips.len(), "it does not have one gait for each clip")?;
    numbered("gait", clips, |index, Gait { velocity: [x, z], turn, contacts }| {
        require(
            [x, z, turn].iter().all(|it| it.is_finite()),
            "its speed or its turn is not finite",
        )?;
        let length = contents.clips[index].length;
        numbered("contact", contacts, |_, &Contact { foot, start, end, slide }| {
            exists(foot, 2, "foot")?;
            let is_within =
                (Time::ZERO..=length).contains(&start) && (start..=start + length).contains(&end);
            require(
                is_within && (0.0..=f32::MAX).contains(&slide),
                "its times or its slide are impossible",
            )
        })
    })
}
