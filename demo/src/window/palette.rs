//! Every color of the demo.

use macroquad::prelude::Color;

pub const NIGHT: Color = Color::from_hex(0x11131c);
pub const PANEL: Color = Color::from_hex(0x1b1f2e);
pub const CONTROL: Color = Color::from_hex(0x2c3249);
pub const SKY: Color = Color::from_hex(0x1d2442);
pub const HORIZON: Color = Color::from_hex(0x5a4672);
pub const HILL: Color = Color::from_hex(0x2f2f55);
pub const STONE: Color = Color::from_hex(0x434c70);
pub const STEEL: Color = Color::from_hex(0x8d9bc4);
pub const WOOD: Color = Color::from_hex(0xc8915a);
pub const CLAY: Color = Color::from_hex(0xb5645a);
pub const WATER: Color = Color::from_hex(0x2f9fd8);
pub const INK: Color = Color::from_hex(0xeef0f8);
pub const FAINT: Color = Color::from_hex(0x9aa2bd);
pub const AMBER: Color = Color::from_hex(0xffd166);
pub const MINT: Color = Color::from_hex(0x62dfa8);
pub const ALARM: Color = Color::from_hex(0xff5468);
pub const PLAYERS: [Color; 4] = [Color::from_hex(0x58b7ff), Color::from_hex(0xff7d95), MINT, Color::from_hex(0xc39bff)];

pub fn mix(from: Color, to: Color, share: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), share))
}

/// A color in shadow.
pub fn shade(color: Color, share: f32) -> Color {
    mix(color, NIGHT, share).with_alpha(color.a)
}
