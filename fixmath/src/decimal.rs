//! Exact conversion between [`Fx`] and decimal text.

use core::fmt::{self, Write};
use core::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Fx;

/// An [`Fx`] constant from a decimal literal, rounded once at compile time and never through a float.
///
/// ```
/// use detsim_fixmath::{Fx, fx};
///
/// const RUN_SPEED: Fx = fx!(212.5);
/// assert_eq!(RUN_SPEED * 2, fx!(425));
/// assert_eq!(fx!(-2.5e-1), Fx::from_ratio(-1, 4));
/// ```
///
/// A literal out of range does not compile:
///
/// ```compile_fail
/// let too_large = detsim_fixmath::fx!(1e10);
/// ```
#[macro_export]
macro_rules! fx {
    ($number:literal) => {
        const { $crate::Fx::from_literal(stringify!($number)) }
    };
}

/// Why text is not an [`Fx`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseFxError {
    /// The text is not of the form `-12.5` or `1.25e3`.
    #[error("not a decimal number")]
    Malformed,
    /// The number lies beyond ±2,147,483,648.
    #[error("number is outside the fixed-point range of ±2,147,483,648")]
    OutOfRange,
}

/// Every tie between two neighboring values has 33 decimal places, so later digits cannot change the rounding.
const DECIDING_PLACES: i64 = 33;

impl Fx {
    #[doc(hidden)]
    pub const fn from_literal(text: &str) -> Self {
        match parse(text.as_bytes(), true) {
            Ok(value) => value,
            Err(ParseFxError::Malformed) => panic!("fx! takes a decimal number without a suffix"),
            Err(ParseFxError::OutOfRange) => panic!("fx! takes a number within ±2,147,483,648"),
        }
    }
}

/// Splits off a leading sign, and says whether it was a minus.
const fn signed(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

const fn parse_exponent(text: &[u8]) -> Option<i64> {
    let (negative, mut digits) = signed(text);
    if digits.is_empty() {
        return None;
    }
    let mut size: i64 = 0;
    while let [digit, rest @ ..] = digits {
        if !digit.is_ascii_digit() {
            return None;
        }
        if size < 1 << 40 {
            size = size * 10 + (*digit - b'0') as i64;
        }
        digits = rest;
    }
    Some(if negative { -size } else { size })
}

/// Reads a decimal. Rust literals may also hold underscores, and a space after the sign once stringified.
const fn parse(text: &[u8], literal: bool) -> Result<Fx, ParseFxError> {
    let (negative, text) = signed(text);
    let mut end = 0;
    let mut digits = 0;
    let mut whole_digits = 0;
    let mut seen_point = false;
    let mut exponent = 0;
    while end < text.len() {
        match text[end] {
            b'0'..=b'9' => {
                digits += 1;
                whole_digits += !seen_point as i64;
            }
            b'.' if !seen_point => seen_point = true,
            b'_' | b' ' if literal => {}
            b'e' | b'E' => match parse_exponent(text.split_at(end + 1).1) {
                Some(value) => {
                    exponent = value;
                    break;
                }
                None => return Err(ParseFxError::Malformed),
            },
            _ => return Err(ParseFxError::Malformed),
        }
        end += 1;
    }
    if digits == 0 {
        return Err(ParseFxError::Malformed);
    }

    let mut whole = 0u128;
    let mut fraction = 0u128;
    let mut power = whole_digits + exponent;
    let mut at = 0;
    while at < end {
        if text[at].is_ascii_digit() {
            power -= 1;
            let digit = (text[at] - b'0') as u128;
            if digit != 0 && power > 10 {
                return Err(ParseFxError::OutOfRange);
            } else if digit != 0 && power >= 0 {
                whole += digit * 10u128.pow(power as u32);
            } else if digit != 0 && power >= -DECIDING_PLACES {
                fraction += digit * 10u128.pow((DECIDING_PLACES + power) as u32);
            }
        }
        at += 1;
    }
    // 10³³ / 2³² = 2 × 5³³: one step of Fx in units of the last deciding place.
    let half_step = 5u128.pow(DECIDING_PLACES as u32);
    let size = ((whole << 32) + (fraction + half_step) / (2 * half_step)) as i128;
    let bits = if negative { -size } else { size };
    if bits as i64 as i128 == bits { Ok(Fx::from_bits(bits as i64)) } else { Err(ParseFxError::OutOfRange) }
}

impl FromStr for Fx {
    type Err = ParseFxError;

    /// Reads a decimal of any length, with an optional exponent, as the nearest value.
    fn from_str(text: &str) -> Result<Self, ParseFxError> {
        parse(text.as_bytes(), false)
    }
}

/// The fewest decimal places that read back to a magnitude with these bits.
fn shortest_places(bits: u64) -> usize {
    let reads_back = |places: &u32| {
        let scale = 10u128.pow(*places);
        let rounded = (u128::from(bits) * scale + (1 << 31)) >> 32;
        ((rounded << 32) + scale / 2) / scale == u128::from(bits)
    };
    (0..10).find(reads_back).unwrap_or(10) as usize
}

/// The most places whose digits fit the arithmetic.
const MAX_PLACES: usize = 28;

/// Room for ten whole digits, a point and the places.
#[derive(Default)]
struct Digits(tinyvec::ArrayVec<[u8; 48]>);

impl Write for Digits {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().try_for_each(|byte| self.0.try_push(byte).map_or(Ok(()), |_| Err(fmt::Error)))
    }
}

impl fmt::Display for Fx {
    /// Prints the shortest decimal that reads back to the same bits, unless a precision is given.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Not left to `fixed`, which prints some neighbors of short decimals, such as that above 0.4, as those.
        let size = self.to_bits().unsigned_abs();
        let places = formatter.precision().map_or_else(|| shortest_places(size), |places| places.min(MAX_PLACES));
        let scale = 10u128.pow(places as u32);
        let fraction = (u128::from(size as u32) * scale + (1 << 31)) >> 32;
        let mut digits = Digits::default();
        write!(digits, "{}", u128::from(size >> 32) + fraction / scale)?;
        if places > 0 {
            write!(digits, ".{:0places$}", fraction % scale)?;
        }
        formatter.pad_integral(!self.is_negative(), "", str::from_utf8(&digits.0).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Serialises as its bits, so that a player's input can hold an `Fx` exactly.
impl Serialize for Fx {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_bits().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Fx {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        i64::deserialize(deserializer).map(Self::from_bits)
    }
}
