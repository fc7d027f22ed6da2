//! The keys of an area's gravity, air and water.

use detsim_core::{Air, AreaGravity, Falloff, GravityMode, VolumeSettings, Water};

use super::fields::{Fields, Reader, Writer};
use super::json::{Json, SceneValue};
use super::{SceneDimension, SceneError};

const GRAVITY_MODES: [(&str, GravityMode); 2] = [("replace", GravityMode::Replace), ("combine", GravityMode::Combine)];

/// Settings that are one object in a file.
trait Object: Default + Copy {
    fn keys(&mut self, fields: &mut impl Fields) -> Result<(), SceneError>;
}

impl<D: SceneDimension> Object for AreaGravity<D> {
    fn keys(&mut self, fields: &mut impl Fields) -> Result<(), SceneError> {
        fields.numbers("uniform", &mut self.uniform)?;
        fields.numbers("strength", &mut self.strength)?;
        fields.numbers("center", &mut self.center)?;
        fields.field("falloff", &mut self.falloff, read_falloff, write_falloff)?;
        fields.choice("mode", &mut self.mode, &GRAVITY_MODES)
    }
}

impl<D: SceneDimension> Object for Air<D> {
    fn keys(&mut self, fields: &mut impl Fields) -> Result<(), SceneError> {
        fields.numbers("wind", &mut self.wind)?;
        fields.numbers("drag", &mut self.drag)?;
        fields.numbers("angular_drag", &mut self.angular_drag)
    }
}

impl<D: SceneDimension> Object for Water<D> {
    fn keys(&mut self, fields: &mut impl Fields) -> Result<(), SceneError> {
        fields.numbers("density", &mut self.density)?;
        fields.numbers("current", &mut self.current)?;
        fields.numbers("drag", &mut self.drag)?;
        fields.numbers("angular_drag", &mut self.angular_drag)
    }
}

/// `null`, `{"linear": distance}` or `{"inverse_square": distance}`.
fn read_falloff(json: &Json) -> Result<Falloff, SceneError> {
    if json.is_null() {
        return Ok(Falloff::None);
    }
    let mut reader = Reader::new(json)?;
    let linear = reader.optional("linear", Json::as_number)?;
    let inverse_square = reader.optional("inverse_square", Json::as_number)?;
    reader.finish()?;
    match (linear, inverse_square) {
        (Some(distance), None) => Ok(Falloff::Linear(distance)),
        (None, Some(distance)) => Ok(Falloff::InverseSquare(distance)),
        _ => Err(json.error("give one of `linear` and `inverse_square`")),
    }
}

fn write_falloff(falloff: &Falloff) -> Json {
    match *falloff {
        Falloff::Linear(distance) => Json::object([("linear", Json::number(distance))]),
        Falloff::InverseSquare(distance) => Json::object([("inverse_square", Json::number(distance))]),
        _ => Json::null(),
    }
}

/// An object that `null` switches off. Keys that it leaves out keep their values, or have their defaults if it is new.
fn object_field<T: Object>(
    key: &'static str,
    value: &mut Option<T>,
    fields: &mut impl Fields,
) -> Result<(), SceneError> {
    let mut changed = value.unwrap_or_default();
    let read = |json: &Json| {
        let mut reader = Reader::new(json)?;
        changed.keys(&mut reader)?;
        reader.finish().map(|()| changed)
    };
    let keys = |mut object: T| Writer::collect(|writer| object.keys(writer));
    fields.nullable(key, value, read, |&object| Json::object(keys(object).without(&keys(T::default())).0))
}

pub(super) fn volume_fields<D: SceneDimension>(
    volume: &mut VolumeSettings<D>,
    fields: &mut impl Fields,
) -> Result<(), SceneError> {
    fields.integer("priority", &mut volume.priority)?;
    object_field("gravity", &mut volume.gravity, fields)?;
    object_field("air", &mut volume.air, fields)?;
    object_field("water", &mut volume.water, fields)
}
