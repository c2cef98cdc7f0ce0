//! The methods for a crowd of players, and for each instance's time.

use godot::prelude::*;
use throng::{Play, SeekMode, Time};

use super::ThrongCrowd;
use crate::convert::check_finite;

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Plays a clip, as an AnimationPlayer does. A negative `blend` is the character's own blend time.
    #[func]
    fn play(
        &mut self,
        index: i64,
        animation: GString,
        #[opt(default = -1.0)] blend: f32,
        #[opt(default = 1.0)] speed: f32,
    ) {
        self.with("play", |all| {
            check_finite([blend, speed])?;
            let play =
                Play::new(all.crowd.archive().clip(&animation.to_string())?).with_speed(speed);
            let fade = Time::from_secs_f32(blend).filter(|_| blend >= 0.0);
            let instance = all.instance(index)?;
            Ok(all.players()?.play(instance, fade.map_or(play, |fade| play.with_fade(fade)))?)
        });
    }

    /// Plays a clip once the current one has finished.
    #[func]
    fn queue(&mut self, index: i64, animation: GString) {
        self.with("queue", |all| {
            let (instance, clip) =
                (all.instance(index)?, all.crowd.archive().clip(&animation.to_string())?);
            Ok(all.players()?.queue(instance, clip)?)
        });
    }

    /// Stops an instance's clip, and keeps its pose.
    #[func]
    fn stop(&mut self, index: i64) {
        self.with("stop", |all| {
            let instance = all.instance(index)?;
            Ok(all.players()?.stop(instance)?)
        });
    }

    /// Jumps to a time of an instance's clip.
    #[func]
    fn seek(&mut self, index: i64, seconds: f64) {
        self.with("seek", |all| {
            let instance = all.instance(index)?;
            Ok(all.players()?.seek(instance, seconds, SeekMode::LastKey)?)
        });
    }

    /// The clip that an instance is playing, or else nothing.
    #[func]
    fn get_current_animation(&mut self, index: i64) -> StringName {
        self.with("get_current_animation", |all| {
            let instance = all.instance(index)?;
            let player = all.players()?.player(instance)?;
            let clip =
                player.clip.filter(|_| player.playing).map(|it| all.crowd.archive().clip_info(it));
            Ok(clip.transpose()?.map_or("", |clip| clip.name).into())
        })
    }

    /// The names of the character's clips.
    #[func]
    fn get_animation_list(&mut self) -> PackedStringArray {
        self.with("get_animation_list", |all| {
            Ok(all.crowd.archive().clips().map(|it| it.name.into()).collect())
        })
    }

    /// Sets how fast an instance's own time runs.
    #[func]
    fn set_instance_speed(&mut self, index: i64, scale: f32) {
        self.with("set_instance_speed", |all| {
            Ok(all.crowd.set_time_scale(all.instance(index)?, scale)?)
        });
    }

    /// An instance that is not active is neither stepped nor drawn, and keeps its index.
    #[func]
    fn set_instance_active(&mut self, index: i64, active: bool) {
        self.with("set_instance_active", |all| {
            let index = all.index(index)?;
            all.active[index] = active;
            Ok(all.crowd.set_active(all.instances[index], active)?)
        });
    }
}
