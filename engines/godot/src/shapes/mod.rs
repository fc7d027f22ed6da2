//! Godot's own shape nodes, tile maps and meshes, baked into the library's shapes.

use detsim::d2::D2;
use detsim::d3::D3;
use godot::prelude::*;

use crate::stage::Part;

pub fn part_2d(_node: &Gd<Node>) -> Option<Box<dyn Part<D2>>> {
    None
}

pub fn part_3d(_node: &Gd<Node>) -> Option<Box<dyn Part<D3>>> {
    None
}
