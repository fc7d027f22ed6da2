//! The only floats in the library: conversions for drawing and authoring.
#![expect(clippy::disallowed_types, reason = "these conversions are the boundary with floats")]

use fixed::types::I32F32;

use crate::{Fx, Quat, Vec2, Vec3};

impl Fx {
    /// The nearest `f32`, for drawing. Never feed the result back into a tick.
    pub fn to_f32(self) -> f32 {
        I32F32::from_bits(self.to_bits()).to_num()
    }

    /// The nearest `f64`, for drawing and reports. Never feed the result back into a tick.
    pub fn to_f64(self) -> f64 {
        I32F32::from_bits(self.to_bits()).to_num()
    }

    /// The nearest value to a float, for editors and importers; `None` if it is not finite or out of range.
    ///
    /// The conversion is exact everywhere, but the arithmetic that produced the float may differ between peers.
    pub fn from_f64(value: f64) -> Option<Self> {
        I32F32::checked_from_num(value).map(|value| Self::from_bits(value.to_bits()))
    }
}

impl Vec2 {
    /// The nearest floats, for drawing.
    pub fn to_f32(self) -> [f32; 2] {
        [self.x.to_f32(), self.y.to_f32()]
    }
}

impl Vec3 {
    /// The nearest floats, for drawing.
    pub fn to_f32(self) -> [f32; 3] {
        [self.x.to_f32(), self.y.to_f32(), self.z.to_f32()]
    }
}

impl Quat {
    /// The nearest floats to X, Y, Z and W, for drawing.
    pub fn to_f32(self) -> [f32; 4] {
        self.to_xyzw().map(Fx::to_f32)
    }
}

#[cfg(feature = "mint")]
pub(crate) mod conversions {
    use crate::{Fx, Quat, Vec2, Vec3, Wide};

    /// A float that no fixed-point value stands for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
    #[error("every component must be finite and within ±2,147,483,648, and a quaternion must not be zero")]
    #[non_exhaustive]
    pub struct FromFloatError;

    fn to_fixed<const N: usize>(floats: [f32; N]) -> Result<[Fx; N], FromFloatError> {
        let fixed = floats.map(|float| Fx::from_f64(float.into()));
        if fixed.contains(&None) { Err(FromFloatError) } else { Ok(fixed.map(Option::unwrap_or_default)) }
    }

    fn normalized(parts: [Fx; 4]) -> Option<Quat> {
        let length = parts.iter().fold(Wide::ZERO, |sum, part| sum + part.mul_wide(*part)).sqrt();
        Quat::from_xyzw(parts.map(|part| part / length))
    }

    macro_rules! convert {
        ($($own:ty, $other:ident, $build:expr;)+) => {$(
            impl From<$own> for mint::$other<f32> {
                fn from(value: $own) -> Self {
                    value.to_f32().into()
                }
            }

            impl TryFrom<mint::$other<f32>> for $own {
                type Error = FromFloatError;

                fn try_from(value: mint::$other<f32>) -> Result<Self, FromFloatError> {
                    $build(to_fixed(value.into())?).ok_or(FromFloatError)
                }
            }
        )+};
    }

    fn flat([x, y]: [Fx; 2]) -> Option<Vec2> {
        Some(Vec2::new(x, y))
    }

    fn solid([x, y, z]: [Fx; 3]) -> Option<Vec3> {
        Some(Vec3::new(x, y, z))
    }

    convert! {
        Vec2, Vector2, flat;
        Vec2, Point2, flat;
        Vec3, Vector3, solid;
        Vec3, Point3, solid;
        Quat, Quaternion, normalized;
    }

    #[cfg(test)]
    mod tests {
        use super::*;
        use crate::{Rotation, Vector, fx, vec3};

        #[test]
        fn values_go_there_and_back_and_bad_floats_are_errors() {
            let point = vec3(fx!(1.5), -2, 1000);
            assert_eq!(mint::Point3::from(point).try_into(), Ok(point));

            let turn = Quat::from_axis_angle(vec3(1, 2, 3), Fx::ONE);
            let floats = mint::Quaternion::from(turn);
            assert_eq!(floats.s, fx!(0.5).cos().to_f32());
            assert!(Quat::try_from(floats).unwrap().rotate(point).distance_to(turn.rotate(point)) < fx!(0.001));

            assert!(Vec2::try_from(mint::Vector2::from([f32::NAN, 0.0])).is_err());
            assert!(Vec2::try_from(mint::Vector2::from([0.0, 1e10])).is_err());
            assert!(Quat::try_from(mint::Quaternion::from([0.0; 4])).is_err());
        }
    }
}
