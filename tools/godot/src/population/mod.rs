//! The instances of a crowd, which a game knows by their indices.

mod events;
mod parameters;
mod sockets;

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use godot::prelude::*;
use throng::glam::{Affine3A, Vec3};
use throng::{
    Archive, Crowd, Graph, Instance, LoopMode, Play, RootSpace, SeekMode, Time, Variation,
};

pub use self::events::{Announcement, Announcer};
pub use self::parameters::Column;
use self::sockets::Socket;
use crate::character::Character;

/// The most instances in one crowd.
const MAX_COUNT: usize = 1_000_000;
/// Its multiples spread evenly over any stretch from 0 to 1.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// What a population is made with. A change to any of it starts a new one.
#[derive(Clone)]
pub struct Recipe {
    /// The clip to loop in place of the character's own tree or autoplay, or else empty.
    pub animation: StringName,
    pub spacing: f32,
    pub desync: bool,
}

/// A recipe is the same as itself even if it has a NaN, so that it fails only once.
impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        (&self.animation, self.spacing.to_bits(), self.desync)
            == (&other.animation, other.spacing.to_bits(), other.desync)
    }
}

pub struct Population {
    pub recipe: Recipe,
    pub crowd: Crowd,
    /// `None` in a crowd of players.
    graph: Option<Graph>,
    /// What a new player plays, unless it has a clip already.
    first_clip: Option<Play>,
    /// Each is in the slot of its index, since only the last are ever despawned.
    pub instances: Vec<Instance>,
    /// By index, in the space of the crowd's node.
    pub transforms: Vec<Affine3A>,
    /// By index, whether it is stepped and drawn.
    pub active: Vec<bool>,
    pub announcer: Announcer,
    columns: HashMap<StringName, Column>,
    sockets: HashMap<StringName, Socket>,
}

impl Population {
    pub fn new(character: &Character, recipe: Recipe) -> Result<Self> {
        ensure!(recipe.spacing.is_finite(), "the spacing is not finite");
        let archive = &character.archive;
        let graph = archive.graphs().next().filter(|_| recipe.animation.is_empty());
        let mut crowd = graph.as_ref().map_or_else(|| Crowd::with_player(archive), Crowd::new);
        crowd.set_root_space(RootSpace::LocalExact);
        let clip = match &*recipe.animation.to_string() {
            "" => idle_clip(archive),
            name => Some(archive.clip(name)?),
        };
        Ok(Self {
            announcer: Announcer::new(character, &mut crowd)?,
            first_clip: clip
                .map(|clip| Play::new(clip).with_loop_mode(LoopMode::Linear).with_fade(Time::ZERO)),
            recipe,
            crowd,
            graph,
            instances: Vec::new(),
            transforms: Vec::new(),
            active: Vec::new(),
            columns: HashMap::new(),
            sockets: HashMap::new(),
        })
    }

    /// Adds instances at the end, or removes them from there.
    pub fn resize(&mut self, count: i64) -> Result<()> {
        let count = usize::try_from(count).ok().context("the count is negative")?;
        ensure!(count <= MAX_COUNT, "the count is {count}, and the limit is {MAX_COUNT}");
        while self.instances.len() > count
            && let Some(last) = self.instances.pop()
        {
            self.crowd.despawn(last)?;
        }
        self.transforms.truncate(count);
        self.active.truncate(count);
        self.crowd.try_reserve(count - self.instances.len())?;
        (self.instances.len()..count).try_for_each(|index| self.spawn(index))
    }

    fn spawn(&mut self, index: usize) -> Result<()> {
        let (instance, share) = (self.crowd.spawn(), (index as f64 * GOLDEN_RATIO).fract());
        // A sunflower's spiral keeps neighbours evenly apart, whatever the count.
        let radius = self.recipe.spacing * (index as f32 / std::f32::consts::PI).sqrt();
        let (x, z) = (share as f32 * std::f32::consts::TAU).sin_cos();
        self.instances.push(instance);
        self.transforms.push(Affine3A::from_translation(Vec3::new(x, 0.0, z) * radius));
        self.active.push(true);

        // Any other irrational number, so that phases make no pattern on the ground.
        let phase = if self.recipe.desync {
            (index as f64 * std::f64::consts::SQRT_2).fract()
        } else {
            0.0
        };
        if self.graph.is_some() {
            return Ok(self.crowd.set_variation(instance, Variation::PHASE, phase as f32)?);
        }
        let autoplays =
            self.crowd.player(instance)?.clip.is_some() && self.recipe.animation.is_empty();
        if let Some(play) = self.first_clip.filter(|_| !autoplays) {
            self.crowd.stop(instance)?;
            self.crowd.play(instance, play)?;
        }
        if let Some(clip) = self.crowd.player(instance)?.clip.filter(|_| phase > 0.0) {
            let clip = self.crowd.archive().clip_info(clip)?;
            if !autoplays || clip.loop_mode != LoopMode::None {
                self.crowd.seek(instance, clip.length.as_secs_f64() * phase, SeekMode::Silent)?;
            }
        }
        Ok(())
    }

    pub fn index(&self, index: i64) -> Result<usize> {
        let count = self.instances.len();
        let found = usize::try_from(index).ok().filter(|&index| index < count);
        found.with_context(|| format!("there is no instance {index} in a crowd of {count}"))
    }

    pub fn instance(&self, index: i64) -> Result<Instance> {
        Ok(self.instances[self.index(index)?])
    }

    /// Fails unless an array of this length has `width` entries for each instance.
    pub fn check_length(&self, length: usize, width: usize) -> Result<()> {
        let count = self.instances.len();
        let needed = count * width;
        ensure!(
            length == needed,
            "the array has {length} entries, and a crowd of {count} needs {needed}"
        );
        Ok(())
    }

    pub fn graph(&self) -> Result<&Graph> {
        self.graph
            .as_ref()
            .context("this needs a character with an AnimationTree, and no `animation`")
    }

    /// The crowd, if it is one of players.
    pub fn players(&mut self) -> Result<&mut Crowd> {
        ensure!(
            self.graph.is_none(),
            "the character's AnimationTree plays it: set `animation` to use players"
        );
        Ok(&mut self.crowd)
    }

    pub fn apply_root_motion(&mut self) {
        if self.crowd.archive().bake_settings().root_motion.is_some() {
            for (transform, motion) in self.transforms.iter_mut().zip(self.crowd.root_motion()) {
                *transform *= motion.to_affine();
            }
        }
    }
}

/// The clip that a character is best shown with: one called idle, else a loop, else any.
fn idle_clip(archive: &Archive) -> Option<throng::ClipId> {
    let clips = archive.clips().filter(|clip| clip.name != "RESET");
    let best = clips.min_by_key(|clip| {
        let is_idle = clip.name.to_lowercase().contains("idle");
        (!is_idle, clip.loop_mode == LoopMode::None, clip.name.len())
    });
    best.map(|clip| clip.id)
}
