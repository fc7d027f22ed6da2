//! The ranges of a character's settings.

use detsim_fixmath::{Fx, Vector, fx};
use detsim_kcc::CharacterSettings;

use super::error::Error;
use super::limits::{self, require};

/// In radians, so that a half turn written as 3.1416 or 3.142 is still taken.
const HALF_TURN_SLACK: Fx = fx!(0.001);

/// The settings with `up_direction` of unit length, if they are all in range.
pub(crate) fn checked_character_settings<V: Vector>(
    mut settings: CharacterSettings<V>,
) -> Result<CharacterSettings<V>, Error> {
    settings.up_direction = limits::checked_direction("up_direction", settings.up_direction)?;
    let is_angle = |angle| (Fx::ZERO..=Fx::PI + HALF_TURN_SLACK).contains(&angle);
    require(is_angle(settings.floor_max_angle), "floor_max_angle", "from 0 to π radians")?;
    require(is_angle(settings.wall_min_slide_angle), "wall_min_slide_angle", "from 0 to π radians")?;
    require(settings.max_slides >= 1, "max_slides", "at least 1")?;
    require((Fx::ZERO..=limits::MAX_MASS).contains(&settings.mass), "mass", "from 0 to 1,000,000,000")?;
    require(!settings.push_force.is_negative(), "push_force", "at least 0")?;
    limits::check_length("floor_snap_length", settings.floor_snap_length)?;
    limits::check_length("safe_margin", settings.safe_margin)?;
    limits::check_length("corner_correction", settings.corner_correction)?;
    limits::check_length("dash_correction", settings.dash_correction)?;
    limits::check_length("step_height", settings.step_height)?;
    Ok(settings)
}
