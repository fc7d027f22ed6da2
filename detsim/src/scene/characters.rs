//! The keys of a character's settings.

use detsim_fixmath::Vector;
use detsim_kcc::{CharacterSettings, MotionMode, PlatformOnLeave};

use super::SceneError;
use super::fields::Fields;

const MOTION_MODES: [(&str, MotionMode); 2] = [("grounded", MotionMode::Grounded), ("floating", MotionMode::Floating)];
const WAYS_TO_LEAVE: [(&str, PlatformOnLeave); 3] = [
    ("add_velocity", PlatformOnLeave::AddVelocity),
    ("add_upward_velocity", PlatformOnLeave::AddUpwardVelocity),
    ("do_nothing", PlatformOnLeave::DoNothing),
];

pub(super) fn character_fields<V: Vector>(
    settings: &mut CharacterSettings<V>,
    fields: &mut impl Fields,
) -> Result<(), SceneError> {
    fields.numbers("up_direction", &mut settings.up_direction)?;
    fields.flag("up_from_gravity", &mut settings.up_from_gravity)?;
    fields.choice("motion_mode", &mut settings.motion_mode, &MOTION_MODES)?;
    fields.numbers("floor_max_angle", &mut settings.floor_max_angle)?;
    fields.numbers("floor_snap_length", &mut settings.floor_snap_length)?;
    fields.flag("floor_stop_on_slope", &mut settings.floor_stop_on_slope)?;
    fields.flag("floor_constant_speed", &mut settings.floor_constant_speed)?;
    fields.flag("floor_block_on_wall", &mut settings.floor_block_on_wall)?;
    fields.numbers("wall_min_slide_angle", &mut settings.wall_min_slide_angle)?;
    fields.numbers("safe_margin", &mut settings.safe_margin)?;
    fields.integer("max_slides", &mut settings.max_slides)?;
    fields.numbers("step_height", &mut settings.step_height)?;
    fields.numbers("corner_correction", &mut settings.corner_correction)?;
    fields.numbers("dash_correction", &mut settings.dash_correction)?;
    fields.integer("platform_floor_layers", &mut settings.platform_floor_layers)?;
    fields.integer("platform_wall_layers", &mut settings.platform_wall_layers)?;
    fields.integer("platform_ceiling_layers", &mut settings.platform_ceiling_layers)?;
    fields.choice("platform_on_leave", &mut settings.platform_on_leave, &WAYS_TO_LEAVE)?;
    fields.numbers("mass", &mut settings.mass)?;
    fields.numbers("push_force", &mut settings.push_force)
}
