//! How a crowd works out its poses, its values and its root motion, and what it keeps room for.

use std::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use throng::{Backend, BlendMode, DiscretePolicy, RootSpace};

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

/// How the clips of an instance make up a property's value.
#[repr(u32)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum ThrongBlendMode {
    /// Its rest value, and each clip's weighted difference from that. Graphs and layers start like this.
    Deterministic = 0,
    /// The weighted mean of the clips that key it, and unwritten if none does. Players start like this.
    Hold = 1,
}

/// How discrete tracks take part in a blend.
#[repr(u32)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum ThrongDiscretePolicy {
    /// They blend as numbers. Graphs and layers start like this.
    ForceContinuous = 0,
    /// They give way to any continuous track. Players start like this.
    Recessive = 1,
    /// They win over continuous tracks.
    Dominant = 2,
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

/// Chooses how properties blend, from the next step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_blending(
    crowd: ThrongCrowd,
    mode: MaybeUninit<ThrongBlendMode>,
    discrete: MaybeUninit<ThrongDiscretePolicy>,
) -> ThrongStatus {
    crowd.call(|inner| {
        // SAFETY: the contract.
        let (mode, discrete) = unsafe { (variant("mode", mode)?, variant("discrete", discrete)?) };
        let blending = inner.crowd.blending_mut();
        blending.mode = match mode {
            ThrongBlendMode::Deterministic => BlendMode::Deterministic,
            ThrongBlendMode::Hold => BlendMode::Hold,
        };
        blending.discrete = match discrete {
            ThrongDiscretePolicy::ForceContinuous => DiscretePolicy::ForceContinuous,
            ThrongDiscretePolicy::Recessive => DiscretePolicy::Recessive,
            ThrongDiscretePolicy::Dominant => DiscretePolicy::Dominant,
        };
        Ok(())
    })
}

/// Sets the fade that players use where neither the request nor the clip has one.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_default_fade(crowd: ThrongCrowd, seconds: f64) -> ThrongStatus {
    crowd.call(|inner| Ok(inner.crowd.set_default_fade(seconds)?))
}

/// Sets the most memory that the crowd keeps decoded key frames in, which is 4 MiB at first.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_set_key_cache_limit(
    crowd: ThrongCrowd,
    size: usize,
) -> ThrongStatus {
    crowd.call(|inner| {
        inner.crowd.set_key_cache_limit(size);
        Ok(())
    })
}

/// Has the crowd remember how posed instances are moving, which THRONG_VERB_INERTIALIZE needs.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_enable_inertialization(crowd: ThrongCrowd) -> ThrongStatus {
    crowd.call(|inner| {
        inner.crowd.enable_inertialization();
        Ok(())
    })
}

/// Makes room for so many of the present instances to be inertialized at once, so that it never allocates.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_reserve_inertialization(
    crowd: ThrongCrowd,
    count: usize,
) -> ThrongStatus {
    crowd.call(|inner| {
        inner.crowd.reserve_inertialization(count);
        Ok(())
    })
}

/// Makes room for so many of the present instances to have montages at once.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_reserve_montages(crowd: ThrongCrowd, count: usize) -> ThrongStatus {
    crowd.call(|inner| {
        inner.crowd.reserve_montages(count);
        Ok(())
    })
}

/// Makes room for so many of the present instances to have warps at once, and as many to follow others.
#[unsafe(no_mangle)]
pub extern "C" fn throng_crowd_reserve_warps(crowd: ThrongCrowd, count: usize) -> ThrongStatus {
    crowd.call(|inner| {
        inner.crowd.reserve_warps(count);
        Ok(())
    })
}
