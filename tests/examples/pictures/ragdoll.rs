//! A humanoid ragdoll in a pose, and what one blow does to it at three blends.

use detsim::d2::*;

use crate::Outcome;
use crate::camera::{Camera, Film};
use crate::sheet::*;

/// A fighter's guard: each bone's turn in its parent's frame, in degrees.
const GUARD: [(&str, i32); 10] = [
    ("left_upper_arm", -65),
    ("left_forearm", -55),
    ("right_upper_arm", 45),
    ("right_forearm", -50),
    ("left_thigh", -32),
    ("left_shin", 26),
    ("left_foot", 6),
    ("right_thigh", 14),
    ("right_shin", 14),
    ("right_foot", -22),
];

/// How long after the blow each is drawn.
const TICKS: usize = 14;

fn posed(blend: Fx) -> Outcome<(World, RagdollId)> {
    let mut world = World::default();
    world.add(StaticBody::new(Shape::rectangle(190, 8)).at(-15, 4))?;
    let doll = world.add(Ragdoll::humanoid(180, 75).blend(blend).at(0, 4))?;
    let mut ragdoll = world.ragdoll_mut(doll)?;
    for (name, degrees) in GUARD {
        let bone = ragdoll.find_bone(name).ok_or("the humanoid lacks a bone")?;
        ragdoll.set_bone_rotation(bone, Fx::from_int(degrees).to_radians())?;
    }
    ragdoll.snap_to_pose(Vec2::ZERO, Fx::ZERO)?;
    Ok((world, doll))
}

pub fn draw() -> Outcome<Sheet> {
    let mut sheet = Sheet::new(316.0);
    let camera_at = |x| Camera::new([x + 15.0, 206.0], 1.0);
    camera_at(108.0).draw(&mut sheet, &posed(Fx::ONE)?.0);
    sheet.caption([108.0, 242.0], "The pose", "what the game animates");

    let blends =
        [(316.0, fx!(1), "holds the pose"), (524.0, fx!(0.4), "reels from the blow"), (732.0, fx!(0), "is limp")];
    for (x, blend, remark) in blends {
        let (mut world, doll) = posed(blend)?;
        let mut ragdoll = world.ragdoll_mut(doll)?;
        let head = ragdoll.find_bone("head").ok_or("the humanoid lacks a head")?;
        let face = ragdoll.bone_transform(head)?.position + vec2(16, -8);
        ragdoll.apply_bone_impulse(head, vec2(-6000, 0))?;
        Film::shoot(world, TICKS).draw(&mut sheet, camera_at(x), &[]);
        sheet.arrow(&camera_at(x).path(&[face + vec2(40, 0), face]), Pen::Bold(PINK));
        sheet.caption([x, 242.0], &format!("blend {:.1}", blend.to_f64()), remark);
    }
    let blow = format!("the same blow, {TICKS} ticks ago");
    sheet.legend(&[
        (Pen::Tinted(ORANGE), "bone: a rigid body"),
        (Pen::Solid(YELLOW), "joint"),
        (Pen::Bold(PINK), &blow),
    ]);
    Ok(sheet)
}
