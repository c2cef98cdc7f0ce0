//! The clip node: one clip with its own playhead.

use throng_formats::graphs::{ClipNode, Op};
use throng_formats::source::graph::Clip;

use super::{Input, Kind};
use crate::graph::compile::{Compiler, NodeAddress};
use crate::graph::dot::{Drawing, Shape, captions, style};
use crate::json::Place;

impl<'a> Kind<'a> for &'a Clip {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compile(compiler, self, &address.field("clip"), address)
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        Vec::new()
    }

    fn caption(&self) -> Vec<String> {
        let looping = self.loop_mode.map(|mode| format!("loop: {}", captions::word(mode)));
        vec![
            self.clip.clone(),
            captions::flag(self.backward, "backward"),
            looping.unwrap_or_default(),
        ]
    }

    fn draw(&self, drawing: &mut Drawing<'a>, caption: &[String]) -> Shape {
        drawing.canvas.shape(caption, style::CLIP)
    }
}

/// Adds a clip node, written in full or as a bare name. `named_at` is the place of the clip's name.
pub(super) fn compile(
    compiler: &mut Compiler<'_>,
    node: &Clip,
    named_at: &Place,
    address: &NodeAddress,
) -> Option<u16> {
    compiler.add_node(address, |compiler| {
        let clip = compiler.find_clip(named_at, &node.clip)?;
        if node.loop_mode.is_none() {
            compiler.warn_of_freezing(clip, named_at);
        }
        let loop_mode = node.loop_mode.unwrap_or(compiler.own_loop_mode(clip));
        let sync_track =
            if node.backward { None } else { compiler.own_sync_track(clip, loop_mode) };
        Some(Op::Clip(ClipNode { clip, loop_mode, backward: node.backward, sync_track }))
    })
}
