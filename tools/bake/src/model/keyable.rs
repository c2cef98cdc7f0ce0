use std::ops::{Add, Mul, Sub};

use glam::{DQuat, DVec2, DVec3, DVec4};
use throng_formats::keys::{exact_slerp, unit_rotation};

/// A type that curves can interpolate: `f64`, `DVec2`, `DVec3`, `DVec4` or `DQuat`. It is not for
/// other types to implement.
pub trait Keyable:
    Copy + PartialEq + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self>
{
    /// The value's components, padded with zeros.
    #[doc(hidden)]
    fn widen(self) -> DVec4;

    /// The value with these first components.
    #[doc(hidden)]
    fn narrow(components: DVec4) -> Self;

    /// The value a `fraction` of the way to `end`.
    #[doc(hidden)]
    fn interpolate(self, end: Self, fraction: f64) -> Self {
        self + (end - self) * fraction
    }

    /// The valid value that a weighted sum stands for.
    #[doc(hidden)]
    fn normalized(self) -> Self {
        self
    }

    /// The equivalent value that is nearest to `other`: for a quaternion, the one in its
    /// hemisphere.
    #[doc(hidden)]
    fn aligned(self, _other: Self) -> Self {
        self
    }

    /// The value's distance from zero.
    #[doc(hidden)]
    fn magnitude(self) -> f64 {
        self.widen().length()
    }
}

impl Keyable for f64 {
    fn widen(self) -> DVec4 {
        DVec4::new(self, 0.0, 0.0, 0.0)
    }

    fn narrow(components: DVec4) -> Self {
        components.x
    }
}

impl Keyable for DVec2 {
    fn widen(self) -> DVec4 {
        self.extend(0.0).extend(0.0)
    }

    fn narrow(components: DVec4) -> Self {
        components.truncate().truncate()
    }
}

impl Keyable for DVec3 {
    fn widen(self) -> DVec4 {
        self.extend(0.0)
    }

    fn narrow(components: DVec4) -> Self {
        components.truncate()
    }
}

impl Keyable for DVec4 {
    fn widen(self) -> DVec4 {
        self
    }

    fn narrow(components: DVec4) -> Self {
        components
    }
}

impl Keyable for DQuat {
    fn widen(self) -> DVec4 {
        self.into()
    }

    fn narrow(components: DVec4) -> Self {
        Self::from_vec4(components)
    }

    fn interpolate(self, end: Self, fraction: f64) -> Self {
        exact_slerp(self, end, fraction)
    }

    fn normalized(self) -> Self {
        unit_rotation(self)
    }

    fn aligned(self, other: Self) -> Self {
        if self.dot(other) < 0.0 { -self } else { self }
    }
}
