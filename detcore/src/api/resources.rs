//! Shapes and materials that many nodes share.

use super::world::World;
use crate::base::{Error, Material, NONE, SharedMaterialId, SharedShapeId};
use crate::geometry::Dimension;

impl<D: Dimension> World<D> {
    /// Keeps a shape for collision shape nodes to share. It lasts as long as the world.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn add_shared_shape(&mut self, shape: D::Shape) -> Result<SharedShapeId, Error> {
        D::check_shape(&shape)?;
        self.state.shared_shapes.push(Some(shape));
        Ok(SharedShapeId(self.state.shared_shapes.len() as u32 - 1))
    }

    /// A shared shape.
    ///
    /// # Errors
    ///
    /// [`Error::StaleResource`] if it is not one of this world's.
    pub fn shared_shape(&self, id: SharedShapeId) -> Result<&D::Shape, Error> {
        self.state.shared_shape(id)
    }

    /// Every shared shape, in the order added.
    pub fn shared_shapes(&self) -> impl Iterator<Item = (SharedShapeId, &D::Shape)> {
        (0..).map(SharedShapeId).zip(self.state.shared_shapes.iter().flatten())
    }

    /// Replaces a shared shape, and rebuilds every body that uses it.
    ///
    /// # Errors
    ///
    /// [`Error::StaleResource`] if it is not one of this world's, or [`Error::InvalidValue`] if a value is outside its
    /// [limits](crate::limits).
    pub fn set_shared_shape(&mut self, id: SharedShapeId, shape: D::Shape) -> Result<(), Error> {
        self.shared_shape(id)?;
        D::check_shape(&shape)?;
        self.state.shared_shapes[id.0 as usize] = Some(shape);
        for slot in self.editor().users_of(id) {
            let body = self.state.colliders[slot].body;
            if body != NONE {
                self.editor().edit_collider(body, slot, |_| {});
            }
        }
        Ok(())
    }

    /// Keeps a material for bodies to share. It lasts as long as the world.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if a value is outside its [limits](crate::limits).
    pub fn add_shared_material(&mut self, material: Material) -> Result<SharedMaterialId, Error> {
        material.check()?;
        self.state.shared_materials.push(material);
        Ok(SharedMaterialId(self.state.shared_materials.len() as u32 - 1))
    }

    /// A shared material.
    ///
    /// # Errors
    ///
    /// [`Error::StaleResource`] if it is not one of this world's.
    pub fn shared_material(&self, id: SharedMaterialId) -> Result<Material, Error> {
        self.state.shared_material(id)
    }

    /// Every shared material, in the order added.
    pub fn shared_materials(&self) -> impl Iterator<Item = (SharedMaterialId, Material)> {
        (0..).map(SharedMaterialId).zip(self.state.shared_materials.iter().copied())
    }

    /// Replaces a shared material, for every body that uses it.
    ///
    /// # Errors
    ///
    /// [`Error::StaleResource`] if it is not one of this world's, or [`Error::InvalidValue`] if a value is outside its
    /// [limits](crate::limits).
    pub fn set_shared_material(&mut self, id: SharedMaterialId, material: Material) -> Result<(), Error> {
        self.shared_material(id)?;
        material.check()?;
        self.state.shared_materials[id.0 as usize] = material;
        for slot in 0..self.state.bodies.slot_count() {
            if self.state.bodies.get(slot).is_some_and(|body| body.shared_material == Some(id)) {
                self.editor().edit_body(slot, |editor| editor.state.bodies[slot].material = material);
            }
        }
        Ok(())
    }
}
