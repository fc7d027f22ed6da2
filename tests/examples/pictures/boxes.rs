//! Two fighters' boxes: a hit, and pushboxes that separate.

use detsim::d2::*;

use crate::Outcome;
use crate::camera::Camera;
use crate::sheet::*;

/// Two fighters face each other, this far from the middle. Each one's origin is the middle of its pushbox.
fn stage(distance: i32, attack: &[CombatBox]) -> Outcome<(World, [CharacterId; 2])> {
    let body = [
        CombatBox::hurt(Shape::circle(16)).at(4, -66),
        CombatBox::hurt(Shape::rectangle(46, 46)).at(0, -25),
        CombatBox::hurt(Shape::rectangle(17, 50)).at(-14, 25),
        CombatBox::hurt(Shape::rectangle(17, 50)).at(14, 25),
    ];
    let mut world = World::default();
    world.add(StaticBody::new(Shape::rectangle(220, 8)).at(0, 58))?;
    let fighter = CharacterBody::empty().pushbox(Pushbox::new(vec2(76, 108)));
    let attacking = BoxSet::new(body.iter().chain(attack).cloned())?;
    let left = world.add(fighter.clone().at(-distance, 0).boxes(&attacking))?;
    let right = world.add(fighter.at(distance, 0).facing(Facing::Left).boxes(&BoxSet::new(body)?))?;
    Ok((world, [left, right]))
}

fn pen_for_hits(color: DebugColor) -> Pen {
    if color == DebugColor::Pushbox { Pen::Solid(color.rgb()) } else { Pen::Tinted(color.rgb()) }
}

fn pen_for_pushes(color: DebugColor) -> Pen {
    if color == DebugColor::Hurtbox { Pen::Faint(color.rgb()) } else { Pen::Tinted(color.rgb()) }
}

pub fn draw() -> Outcome<Sheet> {
    let mut sheet = Sheet::new(304.0);
    let [first, second, third] = [150.0, 430.0, 700.0].map(|x| Camera::new([x, 132.0], 1.15));

    let arm = CombatBox::hurt(Shape::rectangle(42, 12)).at(44, -34);
    let fist = CombatBox::hit(Shape::rectangle(54, 22)).at(84, -34);
    let (mut world, _) = stage(61, &[arm, fist])?;
    world.step();
    first.draw_loops(&mut sheet, &world, pen_for_hits);
    let hit = world.next_hit().ok_or("the jab should hit")?;
    sheet.dot(first.at(hit.position), 4.5, YELLOW);
    sheet.caption([first.origin[0], 230.0], "A hit", "a hitbox meets a hurtbox");

    let (mut world, fighters) = stage(24, &[])?;
    let before = world.clone();
    world.step();
    second.draw_loops(&mut sheet, &before, pen_for_pushes);
    sheet.caption([second.origin[0], 230.0], "Pushboxes overlap", "as after a jump or a dash");
    third.draw_loops(&mut sheet, &world, pen_for_pushes);
    sheet.caption([third.origin[0], 230.0], "The step separates them", "equal weights yield equally");
    for fighter in fighters {
        let overhead = |world: &World| world.node(fighter).map(|node| node.position() + vec2(0, -96));
        sheet.arrow(&third.path(&[overhead(&before)?, overhead(&world)?]), Pen::Bold(INK));
    }

    sheet.legend(&[
        (Pen::Tinted(DebugColor::Hitbox.rgb()), "hitbox: attacks"),
        (Pen::Tinted(DebugColor::Hurtbox.rgb()), "hurtbox: can be hit"),
        (Pen::Solid(DebugColor::Pushbox.rgb()), "pushbox: takes up room"),
        (Pen::Filled(YELLOW), "contact point"),
    ]);
    Ok(sheet)
}
