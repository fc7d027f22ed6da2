//! `PhysicsMaterial` as the type of a property.

use godot::classes::PhysicsMaterial;

use super::prelude::*;
use crate::stage::Cast;

const PROPERTY: &str = "physics_material_override";

impl<D: Space> Value<D> for Option<Gd<PhysicsMaterial>> {
    type Script = Self;

    fn from_script(material: Self, _: Option<&Cast>) -> Outcome<Self> {
        Ok(material)
    }

    fn to_script(self, _: Option<&Cast>) -> Self {
        self
    }
}

/// The access to the material of a `static_body` or a `rigid`.
macro_rules! material_of {
    ($view:ident) => {
        Access {
            get: |live| {
                let present = live.$view()?.material();
                Ok(live.node_of(live.id).map(|body| material::linked_copy(present, &body)))
            },
            set: |live, resource| {
                let material = $crate::shapes::material_of(resource)?;
                let resistance = live.$view()?.material().rolling_resistance;
                live.$view()?.set_material(material.with_rolling_resistance(resistance)).done()
            },
        }
    };
}

/// In a match a body gives a copy of the world's material, whose edits are written back to that body alone.
pub fn linked_copy(material: Material, body: &Gd<Node>) -> Gd<PhysicsMaterial> {
    let mut copy = PhysicsMaterial::new_gd();
    copy.set_friction(material.friction.to_f32());
    copy.set_bounce(material.bounce.to_f32());
    let (body, edited) = (body.instance_id(), copy.instance_id());
    let write_back = Callable::from_fn(PROPERTY, move |_| {
        if let (Ok(mut body), Ok(edited)) =
            (Gd::<Node>::try_from_instance_id(body), Gd::<PhysicsMaterial>::try_from_instance_id(edited))
        {
            body.set(PROPERTY, &edited.to_variant());
        }
    });
    copy.connect("changed", &write_back);
    copy
}
