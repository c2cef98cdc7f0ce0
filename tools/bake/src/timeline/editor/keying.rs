//! Posing by hand, and putting the pose into keys at the playhead.

use throng_formats::path::{self, PropertyPath};

use super::keys::insert;
use super::pose::{LivePose, parse, split};
use super::{Draft, Editor, refusal};
use crate::model::{Model, Value};
use crate::timeline::flat::beneath;
use crate::timeline::{Action, Block, Channel, Frame, Track};
use crate::{Error, Time};

impl Editor {
    /// Poses one channel by hand, as a gizmo does. This is not an edit: it lasts until it is keyed,
    /// the playhead moves, or an edit other than keying is made.
    ///
    /// # Errors
    /// During playback, if the rig lacks the channel, or if the value is not of its type.
    pub fn set(
        &mut self,
        channel: impl Into<Channel>,
        value: impl Into<Value>,
    ) -> Result<(), Error> {
        self.require_paused()?;
        let (channel, value) = (self.spelt(&channel.into())?, value.into());
        self.pose().put(&self.model, &channel, &value).map_err(refusal)?;
        self.posed.retain(|earlier, _| !covers(&channel, earlier));
        self.posed.insert(channel, value);
        Ok(())
    }

    /// Keys the pose into every track on a position, a rotation or a scale whose frame has started,
    /// and has not ended if it is explicit. Returns how many there were.
    ///
    /// # Errors
    /// If the edit is refused, as it is if there is no such track.
    pub fn snapshot(&mut self) -> Result<usize, Error> {
        let targets = self.snapshot_targets()?;
        self.key_into("snapshot", &targets)?;
        Ok(targets.len())
    }

    /// Whether a [snapshot](Self::snapshot) can be taken now.
    ///
    /// # Errors
    /// Why not, for the tooltip of a disabled button.
    pub fn can_snapshot(&self) -> Result<(), Error> {
        self.snapshot_targets().map(drop)
    }

    /// Keys the pose into the track of one frame.
    ///
    /// # Errors
    /// If the edit is refused, as it is before the frame, or after it if it is explicit.
    pub fn key_frame(&mut self, frame: usize) -> Result<(), Error> {
        let channel = self.keyable_channel(frame)?;
        self.key_into("key", &[(Some(frame), channel)])
    }

    /// Whether a frame can [take a key](Self::key_frame) now.
    ///
    /// # Errors
    /// Why not, for the tooltip of a disabled button.
    pub fn can_key_frame(&self, frame: usize) -> Result<(), Error> {
        self.keyable_channel(frame).map(drop)
    }

    /// Keys the pose of these channels. Each goes into the track that started last of those that
    /// can take it, or else into a new one, in an auto frame that starts at the playhead.
    ///
    /// # Errors
    /// If the edit is refused, as it is for a property that no clip drives and that was not set.
    pub fn key(&mut self, channels: &[Channel]) -> Result<(), Error> {
        let (keyable, mut targets) = (Vec::from_iter(self.keyable()), Vec::new());
        for channel in channels {
            let channel = self.spelt(channel)?;
            let frames = keyable.iter().filter(|(_, other)| *other == channel).map(|it| it.0);
            let target = (frames.max_by_key(|&frame| self.blocks()[frame].start), channel);
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        if targets.is_empty() {
            return Err(refusal("there is no channel to key"));
        }
        self.key_into("key", &targets)
    }

    fn snapshot_targets(&self) -> Result<Vec<(Option<usize>, Channel)>, Error> {
        self.require_paused()?;
        let tracks = self.keyable().filter(|(_, channel)| is_transform(channel));
        let targets = Vec::from_iter(tracks.map(|(frame, channel)| (Some(frame), channel)));
        if targets.is_empty() {
            let playhead = self.playhead();
            return Err(refusal(format_args!("no transform track can take a key at {playhead:?}")));
        }
        Ok(targets)
    }

    /// The channel of a frame's track, if that can take a key at the playhead.
    fn keyable_channel(&self, frame: usize) -> Result<Channel, Error> {
        self.require_paused()?;
        let block = self.block(frame)?;
        let Some(channel) = self.channel_of(frame) else {
            return Err(refusal(format_args!("frame {frame} takes no keys: it is not a track")));
        };
        if !self.is_within(block) {
            let (playhead, start, end) = (self.playhead(), block.start, block.end());
            let cause = format!("{playhead:?} is outside frame {frame}, from {start:?} to {end:?}");
            return Err(refusal(cause));
        }
        Ok(channel)
    }

    /// Keys the pose of each target's channel, into its frame or else a new one.
    fn key_into(
        &mut self,
        label: &'static str,
        targets: &[(Option<usize>, Channel)],
    ) -> Result<(), Error> {
        let (pose, mut posed) = (self.pose(), self.posed.clone());
        self.edit(label, |editor, draft| {
            targets
                .iter()
                .try_for_each(|(frame, channel)| draft.key(editor, *frame, channel, &pose))
        })?;
        posed.retain(|channel, _| !targets.iter().any(|(_, keyed)| covers(keyed, channel)));
        self.posed = posed;
        Ok(())
    }

    /// The frames whose tracks can take a key at the playhead, and their channels.
    fn keyable(&self) -> impl Iterator<Item = (usize, Channel)> {
        let frames = self.blocks().iter().enumerate().filter(|(_, block)| self.is_within(block));
        frames
            .filter(|&(frame, _)| self.is_enabled(frame))
            .filter_map(|(frame, _)| Some((frame, self.channel_of(frame)?)))
    }

    fn is_within(&self, block: &Block) -> bool {
        block.start <= self.playhead() && (block.is_auto || self.playhead() <= block.end())
    }

    fn is_enabled(&self, frame: usize) -> bool {
        let action = &self.timeline().frames[frame].action;
        !matches!(action, Action::Track(Track { enabled: Some(false), .. }))
    }

    /// The channel that a frame drives, relative to the instance, if its action is a track.
    pub fn channel_of(&self, frame: usize) -> Option<Channel> {
        let Action::Track(track) = &self.timeline().frames.get(frame)?.action else { return None };
        let channel = match track.channel()? {
            Channel::Property(path) => {
                let (node, property) = path.split_once(':')?;
                let node = beneath(&self.blocks()[frame].target, node);
                Channel::Property(format!("{node}:{property}"))
            }
            on_rig => on_rig,
        };
        self.spelt(&channel).ok()
    }

    /// Normalises a channel's spelling.
    #[deny(clippy::wildcard_enum_match_arm)]
    fn spelt(&self, channel: &Channel) -> Result<Channel, Error> {
        let joint =
            |name: &str| self.model.find_joint(name).map(|it| self.model.joints[it].name.clone());
        let spelt = match channel {
            Channel::Property(path) => parse(path).map(|path| Channel::Property(path.to_string())),
            Channel::Translation(name) => joint(name).map(Channel::Translation),
            Channel::Rotation(name) => joint(name).map(Channel::Rotation),
            Channel::Scale(name) => joint(name).map(Channel::Scale),
            Channel::Morph(mesh, target) => {
                morph_name(&self.model, mesh, target).map(|name| Channel::Morph(mesh.clone(), name))
            }
            _ => throng_formats::unlisted_variant(),
        };
        spelt.map_err(refusal)
    }
}

impl Draft {
    fn key(
        &mut self,
        editor: &Editor,
        frame: Option<usize>,
        channel: &Channel,
        pose: &LivePose,
    ) -> Result<(), Error> {
        let value = pose.get(&editor.model, channel).map_err(refusal)?;
        if let Some(frame) = frame {
            let (block, track) = self.track(editor, frame)?;
            return insert(track, editor.playhead() - block.start, &value);
        }

        let (mut target, mut channel) = (None, channel.clone());
        if let Channel::Property(written) = &mut channel
            && let Some((node, property)) = written.clone().split_once(':')
        {
            let usual = path::node(self.timeline().target.as_deref().unwrap_or(path::ROOT));
            (target, *written) = ((node != usual).then(|| node.into()), format!(".:{property}"));
        }
        let mut track = Track::new(channel, [(0.0, 0.0); 0]);
        insert(&mut track, Time::ZERO, &value)?;
        let mut frame = Frame::at(editor.playhead().as_secs_f64(), Action::Track(track));
        frame.target = target;
        self.timeline().frames.push(frame);
        Ok(())
    }
}

/// A morph target's own name if that finds it, and otherwise its number.
fn morph_name(model: &Model, mesh: &str, target: &str) -> Result<String, String> {
    let found @ (set, index) = model.find_morph_target(mesh, target)?;
    let name = model.morph_sets[set].target_names.get(index);
    let name = name.filter(|name| model.find_morph_target(mesh, name) == Ok(found));
    Ok(name.cloned().unwrap_or_else(|| format!("#{index}")))
}

#[deny(clippy::wildcard_enum_match_arm)]
fn is_transform(channel: &Channel) -> bool {
    match channel {
        Channel::Property(path) => PropertyPath::parse(path)
            .is_some_and(|path| Channel::TRANSFORM.contains(&path.property)),
        Channel::Translation(_) | Channel::Rotation(_) | Channel::Scale(_) => true,
        Channel::Morph(..) => false,
        _ => throng_formats::unlisted_variant(),
    }
}

/// Whether `part` is `whole`, or a component of it.
fn covers(whole: &Channel, part: &Channel) -> bool {
    let (Channel::Property(whole), Channel::Property(part)) = (whole, part) else {
        return whole == part;
    };
    whole == part || parse(part).is_ok_and(|part| split(part).0 == *whole)
}
