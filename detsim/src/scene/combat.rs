//! Hitboxes, hurtboxes and pushboxes in scene files and traces.

use detsim_core::{BoxKind, BoxSet, CombatBox, CombatSettings, Facing, Hit, HitKind, NodeId, Pushbox, World};
use detsim_fixmath::{Rotation, Vector};

use super::fields::{Fields, Reader, Writer};
use super::json::{Json, SceneValue};
use super::load::Names;
use super::properties::{read_pose, read_shape, write_shape};
use super::{SceneDimension, SceneError};

const FACINGS: [(&str, Facing); 2] = [("right", Facing::Right), ("left", Facing::Left)];
const BOX_KINDS: [(&str, BoxKind); 2] = [("hit", BoxKind::Hit), ("hurt", BoxKind::Hurt)];

fn read_box<D: SceneDimension>(json: &Json) -> Result<CombatBox<D>, SceneError> {
    let mut reader = Reader::new(json)?;
    let mut own = CombatBox::hit(read_shape::<D>(reader.require("shape")?)?);
    own.kind = reader.require("kind")?.as_choice("kind of box", &BOX_KINDS)?;
    own.pose = read_pose::<D>(&mut reader)?;
    reader.integer("tag", &mut own.tag)?;
    reader.finish().map(|()| own)
}

fn write_box<D: SceneDimension>(own: &CombatBox<D>) -> Json {
    let mut entries = Writer::collect(|writer| writer.choice("kind", &mut own.kind.clone(), &BOX_KINDS)).0;
    entries.extend([("shape", write_shape::<D>(&own.shape)), ("position", Json::vector(own.pose.position))]);
    let is_turned = own.pose.rotation != D::Rotation::IDENTITY;
    entries.extend(is_turned.then(|| ("rotation_exact", D::exact_rotation(own.pose.rotation))));
    entries.push(("tag", Json::number(own.tag)));
    Json::object(entries)
}

fn pushbox_fields<V: Vector>(pushbox: &mut Pushbox<V>, fields: &mut impl Fields) -> Result<(), SceneError> {
    fields.numbers("size", &mut pushbox.size)?;
    fields.numbers("offset", &mut pushbox.offset)?;
    fields.numbers("weight", &mut pushbox.weight)?;
    fields.flag("immovable", &mut pushbox.immovable)?;
    fields.flag("pass_through", &mut pushbox.pass_through)
}

fn read_pushbox<V: Vector>(json: &Json) -> Result<Pushbox<V>, SceneError> {
    let mut reader = Reader::new(json)?;
    let mut pushbox = Pushbox::new(reader.require("size")?.as_vector()?);
    pushbox_fields(&mut pushbox, &mut reader)?;
    reader.finish().map(|()| pushbox)
}

pub(super) fn combat_fields<D: SceneDimension>(
    settings: &mut CombatSettings<D>,
    fields: &mut impl Fields,
) -> Result<(), SceneError> {
    let read_set = |json: &Json| BoxSet::new(json.map_list(read_box)?).map_err(|error| json.error(error));
    fields.field("boxes", &mut settings.boxes, read_set, |set| Json::list(set.boxes().iter().map(write_box)))?;
    fields.choice("facing", &mut settings.facing, &FACINGS)?;
    fields.integer("team", &mut settings.team)?;
    fields.flag("swept", &mut settings.swept)?;
    fields.nullable("pushbox", &mut settings.pushbox, read_pushbox, |&(mut pushbox)| {
        Json::object(Writer::collect(|writer| pushbox_fields(&mut pushbox, writer)).0)
    })
}

#[warn(clippy::wildcard_enum_match_arm, reason = "a new kind needs its name")]
fn hit<V: Vector>(hit: &Hit<V>, names: &Names) -> Json {
    let kind = match hit.kind {
        HitKind::Hit => "hit",
        HitKind::Trade => "trade",
        HitKind::Clash => "clash",
        _ => "unknown",
    };
    Json::object([
        ("kind", Json::text(kind)),
        ("target", names.of(hit.target)),
        ("attacker_tag", Json::number(hit.attacker_tag)),
        ("target_tag", Json::number(hit.target_tag)),
        ("position", Json::vector(hit.position)),
        ("fraction", Json::number(hit.fraction)),
    ])
}

/// The keys of a body that has boxes or is in hit-stop.
pub(super) fn combat_in_trace<D: SceneDimension>(
    world: &World<D>,
    id: NodeId,
    names: &Names,
) -> Vec<(&'static str, Json)> {
    let Ok(body) = world.body(id) else { return Vec::new() };
    let mut entries = Vec::new();
    if !body.combat().boxes.boxes().is_empty() {
        let hits = world.hits().iter().filter(|own| own.attacker == id);
        entries.push(("hits", Json::list(hits.map(|own| hit(own, names)))));
    }
    if body.hit_stop() > 0 {
        entries.push(("hit_stop", Json::number(body.hit_stop())));
    }
    entries
}
