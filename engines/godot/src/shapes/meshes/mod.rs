//! The node that makes collision of meshes.

mod bake;
mod gather;

use detsim::d3::{D3, Shape};
use gather::{Geometry, Source};
use godot::classes::notify::Node3DNotification;
use godot::classes::{INode3D, Mesh};
use godot::prelude::*;

use super::cache::Watch;
use super::collider::{ShapeNode, Switches};
use super::{body_class, solid};
use crate::mistake::{Mistake, Outcome, reported};
use crate::numbers::Exact;

#[derive(Clone, Copy, Debug, Default, PartialEq, GodotConvert, Var, Export)]
#[godot(via = i64)]
pub enum MeshFit {
    #[default]
    Automatic,
    Triangles,
    Hull,
    Pieces,
}

/// Gives a detsim body the shape of a mesh. Put it directly below the body.
///
/// It takes its own `mesh`. Without one it takes every `MeshInstance3D` and CSG shape below it, and without those, every
/// one below its body. They are read once, when it joins a match, so what only draws may move or change afterwards.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct DetMeshCollision3D {
    /// A mesh to use in place of those in the scene, such as a simpler one.
    #[export]
    #[var(set = set_mesh)]
    mesh: Option<Gd<Mesh>>,
    /// What the meshes become. Automatic is triangles for a static or animatable body, and a hull for any other.
    #[export]
    #[var(set = set_fit)]
    fit: MeshFit,
    /// Whether triangles are solid from behind too.
    #[export]
    backface_collision: bool,
    /// Switches it off. A tick may change this.
    #[export]
    disabled: bool,
    /// The triangles of its round primitive meshes and CSG shapes, from `save_faces`.
    #[var(usage_flags = [STORAGE])]
    saved_faces: PackedVector3Array,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for DetMeshCollision3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::EDITOR_PRE_SAVE => self.save_faces(),
            Node3DNotification::CHILD_ORDER_CHANGED => self.refresh_warnings(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let takes_no_triangles = matches!(self.body_class(), Some("DetRigidBody" | "DetCharacterBody"));
        let warnings = [
            (
                self.body_class().is_none(),
                "It must be directly below a detsim body or area, such as a DetStaticBody3D.",
            ),
            (self.sources().is_empty(), "Give it a mesh, or put a MeshInstance3D below or beside it."),
            (takes_no_triangles && self.fit == MeshFit::Triangles, "A rigid or character body needs a hull or pieces."),
        ];
        warnings.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| GString::from(text)).collect()
    }
}

#[godot_api]
impl DetMeshCollision3D {
    /// Triangles for a static or animatable body, and a hull for any other.
    #[constant]
    const FIT_AUTOMATIC: i64 = MeshFit::Automatic as i64;
    /// The triangles themselves, which have no inside. Not for rigid or character bodies.
    #[constant]
    const FIT_TRIANGLES: i64 = MeshFit::Triangles as i64;
    /// One convex hull around all the meshes.
    #[constant]
    const FIT_HULL: i64 = MeshFit::Hull as i64;
    /// Convex pieces, which keep holes and hollows. The meshes must be closed.
    #[constant]
    const FIT_PIECES: i64 = MeshFit::Pieces as i64;

    /// Stores the triangles that Godot generates, so that every machine uses these. The editor calls it when it saves.
    #[func]
    fn save_faces(&mut self) {
        let faces = reported(self.base().instance_id(), bake::triangles_where(&self.sources(), true));
        self.saved_faces = faces.into_iter().flatten().flat_map(solid::flipped).map(Exact::to_godot).collect();
    }

    /// Sets `mesh`.
    #[func]
    fn set_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        self.mesh = mesh;
        self.refresh_warnings();
    }

    /// Sets `fit`.
    #[func]
    fn set_fit(&mut self, fit: MeshFit) {
        self.fit = fit;
        self.refresh_warnings();
    }
}

impl DetMeshCollision3D {
    fn refresh_warnings(&mut self) {
        self.base_mut().update_configuration_warnings();
    }

    fn body_class(&self) -> Option<&'static str> {
        body_class(&self.base().get_parent()?, "3D")
    }

    fn sources(&self) -> Vec<Source> {
        let own = self.mesh.clone().map(|mesh| Source { geometry: Geometry::Mesh(mesh), transforms: Vec::new() });
        let mut found = Vec::from_iter(own);
        for root in [Some(self.to_gd().upcast()), self.base().get_parent()].into_iter().flatten() {
            if found.is_empty() {
                gather::find(&root, &[], &mut found);
            }
        }
        found
    }
}

impl ShapeNode<D3> for DetMeshCollision3D {
    type Source = (Option<Gd<Mesh>>, Option<Watch>, MeshFit, bool);

    fn source(node: &Gd<Self>) -> Self::Source {
        let node = node.bind();
        (node.mesh.clone(), node.mesh.as_ref().map(bake::watch), node.fit, node.backface_collision)
    }

    fn still_has(node: &Gd<Self>, (mesh, watch, fit, has_backs): &Self::Source) -> bool {
        let node = node.bind();
        (&node.mesh, node.fit, node.backface_collision) == (mesh, *fit, *has_backs)
            && !watch.as_ref().is_some_and(Watch::is_edited)
    }

    fn pieces(node: &Gd<Self>) -> Outcome<Vec<Shape>> {
        let (instance, node) = (node.instance_id(), node.bind());
        let sources = node.sources();
        if node.saved_faces.is_empty() && sources.iter().any(Source::is_generated) {
            let problem = "Godot generates round primitive meshes and CSG with the system's sine, so other machines may \
                           get other shapes. Save this node in a scene in the editor, or use a CollisionShape3D";
            Mistake::new(problem).at(instance).warn();
        }
        let is_scenery = matches!(node.body_class(), Some("DetStaticBody" | "DetAnimatableBody"));
        let fit = if node.fit == MeshFit::Automatic && !is_scenery { MeshFit::Hull } else { node.fit };
        bake::bake(&sources, &node.saved_faces, fit, node.backface_collision)
    }

    fn switches(node: &Gd<Self>) -> Switches {
        Switches { is_disabled: node.bind().disabled, is_one_way: false }
    }

    fn set_switches(node: &mut Gd<Self>, switches: Switches) {
        node.bind_mut().disabled = switches.is_disabled;
    }
}
