//! How a crowd works out its poses and its root motion.

use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use throng::{Backend, RootSpace};

use crate::memory::variant;
use crate::{ThrongCrowd, ThrongStatus};

/// An instruction set to pose with. All give the same poses to within rounding, and nothing but
/// poses depends on the choice.
#[repr(u32)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum ThrongBackend {
    /// The fastest that this processor has. Crowds start like this.
    Fastest = 0,
    /// The backend that any processor has. Its poses are the same bits on all of them.
    Portable = 1,
    /// On x86-64 with AVX2, FMA and F16C.
    Avx2 = 2,
    /// On x86-64 with AVX-512 F, BW and DQ.
    Avx512 = 3,
}

/// The axes that the translation of root motion is along.
#[repr(u32)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum ThrongRootSpace {
    /// The root's own axes, as in Godot: the path of a loop that turns depends on the step size.
    Local = 0,
    /// The root's own axes, after the step's whole turn. The default, except in a scene from Godot.
    LocalExact = 1,
    /// The clip's axes, however the root has turned within it.
    Clip = 2,
}

/// Chooses the instruction set. One that this processor lacks is THRONG_STATUS_UNSUPPORTED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_backend(
    crowd: ThrongCrowd,
    backend: MaybeUninit<ThrongBackend>,
) -> ThrongStatus {
    crowd.call(|inner| {
        // SAFETY: the contract.
        let backend = match unsafe { variant("backend", backend)? } {
            ThrongBackend::Fastest => Backend::fastest(),
            ThrongBackend::Portable => Backend::Portable,
            ThrongBackend::Avx2 => Backend::Avx2,
            ThrongBackend::Avx512 => Backend::Avx512,
        };
        Ok(inner.crowd.set_backend(backend)?)
    })
}

/// Chooses the axes of root motion, from the next step. Snapshots and saves keep the choice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_root_space(
    crowd: ThrongCrowd,
    space: MaybeUninit<ThrongRootSpace>,
) -> ThrongStatus {
    crowd.call(|inner| {
        // SAFETY: the contract.
        inner.crowd.set_root_space(match unsafe { variant("space", space)? } {
            ThrongRootSpace::Local => RootSpace::Local,
            ThrongRootSpace::LocalExact => RootSpace::LocalExact,
            ThrongRootSpace::Clip => RootSpace::Clip,
        });
        Ok(())
    })
}
