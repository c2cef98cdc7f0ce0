//! The one-shot node: plays one input over another on request.

use throng_formats::graphs::{AutoRestart, Fade, OneShot, Op};
use throng_formats::limits::MAX_CLIP_LENGTH;
use throng_formats::source::graph as source;

use super::{Input, Kind};
use crate::graph::compile::{ClipEnd, Compiler, NodeAddress};
use crate::graph::dot::captions;

impl<'a> Kind<'a> for &'a source::OneShot {
    fn compile(&self, compiler: &mut Compiler<'a>, address: &NodeAddress) -> Option<u16> {
        compiler.add_node(address, |compiler| compile(compiler, self, address))
    }

    fn inputs(&self) -> Vec<Input<'a>> {
        vec![Input::new("base", &self.base), Input::new("shot", &self.shot)]
    }

    fn caption(&self) -> Vec<String> {
        vec![
            format!("{}one-shot", captions::flag(self.additive, "additive ")),
            format!("in {} s, out {} s", self.fade_in as f32, self.fade_out as f32),
            captions::filter(&self.filter),
        ]
    }
}

fn compile<'a>(
    compiler: &mut Compiler<'a>,
    node: &'a source::OneShot,
    address: &NodeAddress,
) -> Option<Op> {
    let request = compiler.own_request("request", ["fire", "abort", "fade_out"], address);
    let mut envelope = |field: &str, seconds, curve| Fade {
        duration: compiler.report.fade(&address.field(field), seconds),
        curve: compiler.report.curve(&address.field(&format!("{field}_curve")), curve),
    };
    let fade_in = envelope("fade_in", node.fade_in, &node.fade_in_curve);
    let fade_out = envelope("fade_out", node.fade_out, &node.fade_out_curve);
    let mut wait = |field, seconds| {
        compiler.report.time(&address.field("auto_restart").field(field), seconds, MAX_CLIP_LENGTH)
    };
    let auto_restart = node.auto_restart.map(|restart| AutoRestart {
        delay: wait("delay", restart.delay.unwrap_or(1.0)),
        extra: wait("random_delay", restart.random_delay),
    });
    let filter = compiler.filter(&node.filter, &address.field("filter"));
    let base = compiler.input(address, "base", &node.base);
    let shot = compiler
        .with_clip_end(ClipEnd::Awaited, |compiler| compiler.input(address, "shot", &node.shot));
    Some(Op::OneShot(OneShot {
        base: base?,
        shot: shot?,
        request: request?,
        fade_in,
        fade_out,
        additive: node.additive,
        break_loop: node.break_loop_at_end,
        auto_restart,
        filter,
        sync: node.sync,
    }))
}
