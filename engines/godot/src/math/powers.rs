//! Exponentials and logarithms. The power of two is split off and kept as a float's exponent, so that they have the
//! range of a float. Rust never fuses or reorders float operations, so those here give the same bits everywhere.

use std::f64::consts::{LN_2, SQRT_2};

use detsim::d2::Fx;

use super::border::{number, too_large};
use crate::mistake::{Mistake, Outcome};

const MANTISSA_BITS: u32 = 52;
const EXPONENT_BIAS: i64 = 1023;

/// e^x = 2^n · e^r, where r = x − n ln 2.
pub fn exp(power: f64) -> Outcome<f64> {
    let doublings = (number(power)?.to_f64() / LN_2).floor();
    match doublings as i64 + EXPONENT_BIAS {
        ..1 => Ok(0.0),
        2047.. => Err(too_large()),
        exponent => {
            let scale = f64::from_bits((exponent as u64) << MANTISSA_BITS);
            Ok(number(power - doublings * LN_2)?.exp().to_f64() * scale)
        }
    }
}

/// ln x = n ln 2 + ln m, where m is within a factor of √2 of 1, and ln m = 2 (s + s³/3 + …) for s = (m − 1) / (m + 1).
pub fn log(value: f64) -> Outcome<f64> {
    if !(value.is_normal() && value > 0.0) {
        return Err(Mistake::new(format!("{value:?} is not a finite number above 0")));
    }
    let doublings = (value.to_bits() >> MANTISSA_BITS) as i64 - EXPONENT_BIAS;
    let mantissa = f64::from_bits(value.to_bits() & ((1 << MANTISSA_BITS) - 1) | 1f64.to_bits());
    let (doublings, mantissa) = if mantissa > SQRT_2 { (doublings + 1, mantissa / 2.0) } else { (doublings, mantissa) };

    let ratio = number((mantissa - 1.0) / (mantissa + 1.0))?;
    let term = |sum: Fx, odd: i32| sum * (ratio * ratio) + Fx::from_ratio(2, odd);
    let series = ratio * [13, 11, 9, 7, 5, 3, 1].into_iter().fold(Fx::ZERO, term);
    Ok(doublings as f64 * LN_2 + series.to_f64())
}

pub fn pow(base: f64, power: f64) -> Outcome<f64> {
    number(power)?;
    if !base.is_finite() {
        return Err(Mistake::new(format!("{base:?} is not a finite number")));
    }
    if power.fract() == 0.0 {
        let product = whole_power(base, power.abs() as u32);
        return Ok(if power < 0.0 { 1.0 / product } else { product });
    }
    if base < 0.0 {
        return Err(Mistake::new("a negative base needs a whole exponent"));
    }
    if base == 0.0 && power > 0.0 { Ok(0.0) } else { exp((power * log(base)?).clamp(-1000.0, 1000.0)) }
}

/// By repeated squaring, so that small whole powers are exact.
fn whole_power(base: f64, power: u32) -> f64 {
    let step = |product: f64, bit: u32| product * product * if power >> bit & 1 == 1 { base } else { 1.0 };
    (0..u32::BITS).rev().fold(1.0, step)
}
