//! The physics nodes.

use detsim::d2::D2;
use detsim::d3::D3;
use detsim::physics::{Hit, Signal};
use godot::prelude::*;

use crate::space::Space;
use crate::stage::{Cast, Part};

pub fn part_2d(_node: &Gd<Node>) -> Option<Box<dyn Part<D2>>> {
    None
}

pub fn part_3d(_node: &Gd<Node>) -> Option<Box<dyn Part<D3>>> {
    None
}

/// Emits a signal of the world on its Godot node. The state is not borrowed, so handlers may use it.
pub fn announce_signal<D: Space>(_signal: Signal, _cast: &Cast) {}

pub fn announce_hit<D: Space>(_hit: Hit<D::Vector>, _cast: &Cast) {}
