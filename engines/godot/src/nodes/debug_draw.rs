//! Draws the outlines that the physics really has. These nodes only draw, so they are no part of a match.

use detsim::d2::D2;
use detsim::d3::D3;
use detsim::physics::DebugLines;
use godot::classes::base_material_3d::{Flags, ShadingMode};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, IMeshInstance3D, MeshInstance3D, StandardMaterial3D};
use godot::prelude::*;

use crate::numbers::Exact;
use crate::space::Space;
use crate::stage::Stage;

/// The two ends of each line of the running match, and each line's color.
fn outlines<D: Space>(lines: &mut DebugLines<D::Vector>) -> (Vec<<D::Vector as Exact>::Godot>, Vec<Color>) {
    let Some(stage) = Stage::current() else { return Default::default() };
    let Ok(state) = stage.state.try_borrow() else { return Default::default() };
    D::world(&state).debug_lines(stage.alpha(), lines);
    let ends = lines.lines().iter().flat_map(|line| [line.from.to_godot(), line.to.to_godot()]);
    let colors = lines.lines().iter().map(|line| line.color.rgb()).map(|[r, g, b]| Color::from_rgba8(r, g, b, u8::MAX));
    (ends.collect(), colors.collect())
}

/// Outlines every 2D shape, joint, hitbox, hurtbox and pushbox of the running match.
///
/// Put it anywhere in the scene, after what it should cover. Hide it to turn it off.
#[derive(GodotClass)]
#[class(init, base = Node2D)]
pub struct DetDebugDraw2D {
    lines: DebugLines<detsim::fixmath::Vec2>,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for DetDebugDraw2D {
    fn process(&mut self, _delta: f64) {
        self.base_mut().queue_redraw();
    }

    fn draw(&mut self) {
        let (ends, colors) = outlines::<D2>(&mut self.lines);
        let mut canvas = self.base_mut();
        if !ends.is_empty() {
            let to_local = canvas.get_global_transform().affine_inverse();
            canvas.draw_set_transform_matrix(to_local);
            canvas.draw_multiline_colors(&PackedVector2Array::from(ends), &PackedColorArray::from(colors));
        }
    }
}

/// Outlines every 3D shape, joint, hitbox, hurtbox and pushbox of the running match, over all else.
///
/// Put it anywhere in the scene. Hide it to turn it off.
#[derive(GodotClass)]
#[class(init, base = MeshInstance3D)]
pub struct DetDebugDraw3D {
    lines: DebugLines<detsim::fixmath::Vec3>,
    #[init(val = ArrayMesh::new_gd())]
    outline: Gd<ArrayMesh>,
    base: Base<MeshInstance3D>,
}

#[godot_api]
impl IMeshInstance3D for DetDebugDraw3D {
    fn ready(&mut self) {
        let mut material = StandardMaterial3D::new_gd();
        material.set_shading_mode(ShadingMode::UNSHADED);
        for flag in [Flags::ALBEDO_FROM_VERTEX_COLOR, Flags::SRGB_VERTEX_COLOR, Flags::DISABLE_DEPTH_TEST] {
            material.set_flag(flag, true);
        }
        let outline = self.outline.clone();
        let mut node = self.base_mut();
        node.set_mesh(&outline);
        node.set_material_override(&material);
        node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
        node.set_as_top_level(true);
        node.set_transform(Transform3D::IDENTITY);
        // It draws after the session has played this frame's ticks.
        node.set_process_priority(i32::MAX);
    }

    fn process(&mut self, _delta: f64) {
        if !self.base().is_visible_in_tree() {
            return;
        }
        let (ends, colors) = outlines::<D3>(&mut self.lines);
        self.outline.clear_surfaces();
        if !ends.is_empty() {
            let end_colors: PackedColorArray = colors.into_iter().flat_map(|color| [color; 2]).collect();
            let mut arrays = VarArray::new();
            arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
            arrays.set(ArrayType::VERTEX.ord() as usize, &PackedVector3Array::from(ends).to_variant());
            arrays.set(ArrayType::COLOR.ord() as usize, &end_colors.to_variant());
            self.outline.add_surface_from_arrays(PrimitiveType::LINES, &arrays);
        }
    }
}
