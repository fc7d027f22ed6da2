//! Joints in scene files and traces.

use detsim_core::spec::{JointSpec, RoleSpec};
use detsim_core::{JointKind, JointSettings, NodeId, World};

use super::fields::Fields;
use super::json::{Json, SceneValue};
use super::{SceneDimension, SceneError};

/// Each joint type's name and default role.
pub(super) fn joint_types<D: SceneDimension>() -> [(&'static str, RoleSpec<D>); 9] {
    [
        ("hinge_joint", JointKind::Hinge),
        ("weld_joint", JointKind::Weld),
        ("slider_joint", JointKind::Slider),
        ("wheel_joint", JointKind::Wheel),
        ("rope_joint", JointKind::Rope),
        ("distance_joint", JointKind::Distance),
        ("spring_joint", JointKind::Spring),
        ("target_joint", JointKind::Target),
        ("ball_joint", JointKind::Ball),
    ]
    .map(|(name, kind)| (name, RoleSpec::Joint(JointSpec::new(kind, NodeId::default()))))
}

pub(super) fn joint_fields<D: SceneDimension>(
    settings: &mut JointSettings<D>,
    fields: &mut impl Fields,
) -> Result<(), SceneError> {
    fields.numbers("anchor", &mut settings.anchor)?;
    fields.nullable_numbers("other_anchor", &mut settings.other_anchor)?;
    fields.numbers("axis", &mut settings.axis)?;
    fields.numbers("axle", &mut settings.axle)?;
    fields.nullable_numbers("length", &mut settings.length)?;
    fields.nullable_numbers("stiffness", &mut settings.stiffness)?;
    fields.numbers("damping_ratio", &mut settings.damping_ratio)?;
    fields.range("limits", &mut settings.limits)?;
    fields.nullable_numbers("cone_angle", &mut settings.cone_angle)?;
    fields.nullable_numbers("motor_speed", &mut settings.motor_speed)?;
    fields.nullable_numbers("max_force", &mut settings.max_force)?;
    fields.nullable_numbers("break_force", &mut settings.break_force)?;
    fields.nullable_numbers("break_torque", &mut settings.break_torque)?;
    fields.flag("collide_connected", &mut settings.collide_connected)
}

/// The keys with which a saved joint resumes exactly where it was.
pub(super) fn resuming_joint_fields<D: SceneDimension>(
    joint: &mut JointSpec<D>,
    fields: &mut impl Fields,
) -> Result<(), SceneError> {
    let read = |json: &Json| {
        let parts = json.as_tuple(2)?;
        Ok((D::read_exact_rotation(&parts[0])?, parts[1].as_vector()?))
    };
    fields.nullable("rest", &mut joint.rest, read, |&(rotation, axis)| {
        Json::list([D::exact_rotation(rotation), Json::vector(axis)])
    })?;
    fields.flag("broken", &mut joint.broken)
}

pub(super) fn joint_in_trace<D: SceneDimension>(world: &World<D>, id: NodeId) -> Option<[(&'static str, Json); 5]> {
    let joint = world.joint(id).ok()?;
    Some([
        ("force", Json::vector(joint.force())),
        ("torque", Json::vector(joint.torque())),
        ("angle", Json::number(joint.angle())),
        ("travel", Json::number(joint.travel())),
        ("broken", Json::flag(joint.is_broken())),
    ])
}
