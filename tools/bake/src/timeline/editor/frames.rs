//! Adding, moving, resizing and removing frames.

use super::{Editor, refusal};
use crate::builder::time;
use crate::timeline::{Block, Frame};
use crate::{Error, Time};

impl Editor {
    /// Sets the interval that keys and the ends of frames snap to as they are moved, or turns
    /// snapping off, as it is at first. This is not an edit.
    ///
    /// # Errors
    /// If the interval is not above zero.
    pub fn set_grid(&mut self, seconds: Option<f64>) -> Result<(), Error> {
        let grid = seconds.map(time).transpose().map_err(refusal)?;
        if let Some(grid) = grid.filter(|&grid| grid <= Time::ZERO) {
            return Err(refusal(format_args!("a grid of {grid:?} is not above zero")));
        }
        self.grid = grid;
        Ok(())
    }

    /// Adds a frame at the end of the list, and returns its index. If it would overlap another in
    /// its lane, it takes the first that is free, as does any frame that is moved or grows.
    ///
    /// # Errors
    /// If the edit is refused, as it is for anything but an action of this scene, or for a timeline
    /// that contains this one.
    pub fn add_frame(&mut self, frame: Frame) -> Result<usize, Error> {
        self.edit("add frame", |_, draft| {
            draft.timeline().frames.push(frame);
            Ok(())
        })?;
        Ok(self.blocks().len() - 1)
    }

    /// The block that a frame would have if it were [added](Self::add_frame), for drawing a ghost.
    ///
    /// # Errors
    /// If adding it would be refused.
    pub fn preview_frame(&self, frame: Frame) -> Result<Block, Error> {
        let (_, mut clips) = self.propose(|_, draft| {
            draft.timeline().frames.push(frame);
            Ok(())
        })?;
        Ok(clips[self.open].timeline.as_mut().and_then(Vec::pop).expect("each frame has a block"))
    }

    /// Takes out a frame. Those after it in the list move up.
    ///
    /// # Errors
    /// If the edit is refused.
    pub fn remove_frame(&mut self, frame: usize) -> Result<(), Error> {
        self.edit("remove frame", |editor, draft| {
            editor.block(frame)?;
            draft.timeline().frames.remove(frame);
            Ok(())
        })
    }

    /// Moves a frame, with its keys, to start no earlier than zero. The move can be part of a drag.
    ///
    /// # Errors
    /// If the edit is refused.
    pub fn move_frame(&mut self, frame: usize, start: f64, lane: u32) -> Result<(), Error> {
        self.drag("move frame", |editor, draft| {
            editor.block(frame)?;
            let moved = &mut draft.timeline().frames[frame];
            (moved.start, moved.lane) =
                (editor.snapped(start)?.max(Time::ZERO).as_secs_f64(), lane);
            Ok(())
        })
    }

    /// Gives a frame an explicit duration. It can be part of a drag.
    ///
    /// # Errors
    /// If the edit is refused, as it is if the frame would not end after it starts.
    pub fn resize_frame(&mut self, frame: usize, duration: f64) -> Result<(), Error> {
        self.drag("resize frame", |editor, draft| {
            let start = editor.block(frame)?.start;
            let end = editor.snapped(start.as_secs_f64() + duration)?;
            draft.timeline().frames[frame].duration = explicit(end - start)?;
            Ok(())
        })
    }

    /// Makes a frame follow its action's length, or else freezes the duration that it has now.
    ///
    /// # Errors
    /// If the edit is refused, as it is for freezing a frame that takes no time.
    pub fn set_auto(&mut self, frame: usize, is_auto: bool) -> Result<(), Error> {
        self.edit("set duration", |editor, draft| {
            let resolved = editor.block(frame)?.duration;
            draft.timeline().frames[frame].duration =
                if is_auto { 0.0 } else { explicit(resolved)? };
            Ok(())
        })
    }

    pub(super) fn block(&self, frame: usize) -> Result<&Block, Error> {
        let (blocks, name) = (self.blocks(), &self.timeline().name);
        let cause = || format!("there is no frame {frame}: {name:?} has {}", blocks.len());
        blocks.get(frame).ok_or_else(|| refusal(cause()))
    }

    pub(super) fn snapped(&self, seconds: f64) -> Result<Time, Error> {
        let exact = time(seconds).map_err(refusal)?;
        let nearest =
            |grid: Time| grid * (exact.units() + grid.units() / 2).div_euclid(grid.units());
        Ok(self.grid.map_or(exact, nearest))
    }
}

fn explicit(duration: Time) -> Result<f64, Error> {
    if duration <= Time::ZERO {
        return Err(refusal(format_args!("an explicit duration is above zero, not {duration:?}")));
    }
    Ok(duration.as_secs_f64())
}
