//! Hitboxes, hurtboxes and pushboxes in scene files and traces.

use detsim_core::{BoxKind, BoxSet, CombatBox, CombatSettings, Facing, Hit, HitKind, HitTypes, NodeId, Pushbox, World};
use detsim_fixmath::{Rotation, Vector};

use super::fields::{Fields, Reader, Writer};
use super::json::{Json, Kind, SceneValue};
use super::load::Names;
use super::properties::{read_pose, read_shape, write_shape};
use super::{SceneDimension, SceneError};

const FACINGS: [(&str, Facing); 2] = [("right", Facing::Right), ("left", Facing::Left)];
const BOX_KINDS: [(&str, BoxKind); 2] = [("hit", BoxKind::Hit), ("hurt", BoxKind::Hurt)];
const HIT_TYPES: [(&str, HitTypes); 5] = [
    ("high", HitTypes::HIGH),
    ("mid", HitTypes::MID),
    ("low", HitTypes::LOW),
    ("throw", HitTypes::THROW),
    ("projectile", HitTypes::PROJECTILE),
];

/// A name, or the number of one of the game's own types.
fn read_type(json: &Json) -> Result<HitTypes, SceneError> {
    if !json.is_number() {
        return json.as_choice("type of attack", &HIT_TYPES);
    }
    HitTypes::try_custom(json.as_integer()?).ok_or_else(|| json.error("a custom type's number must be from 0 to 26"))
}

/// A list of types, `"all"`, or `{"all_but": a list}`.
fn read_types(json: &Json) -> Result<HitTypes, SceneError> {
    let read_list = |list: &Json| Ok(list.map_list(read_type)?.into_iter().collect::<HitTypes>());
    match &json.kind {
        Kind::List(_) => read_list(json),
        Kind::Text(word) if word == "all" => Ok(HitTypes::all()),
        Kind::Object(_) => {
            let mut reader = Reader::new(json)?;
            let left_out = read_list(reader.require("all_but")?)?;
            reader.finish().map(|()| !left_out)
        }
        _ => Err(json.error(r#"expected a list of types of attack, "all", or an object with `all_but`"#)),
    }
}

/// The shortest of those three forms.
fn write_types(&types: &HitTypes) -> Json {
    let list = |types: HitTypes| {
        let named = HIT_TYPES.into_iter().map(|(name, own)| (Json::text(name), own));
        let custom = (0..).map_while(|number| Some((Json::number(number), HitTypes::try_custom(number)?)));
        Json::list(named.chain(custom).filter(|&(_, own)| types.contains(own)).map(|(json, _)| json))
    };
    match types.bits().count_zeros() {
        0 => Json::text("all"),
        absent if absent < u32::BITS / 2 => Json::object([("all_but", list(!types))]),
        _ => list(types),
    }
}

fn filter_fields<D: SceneDimension>(own: &mut CombatBox<D>, fields: &mut impl Fields) -> Result<(), SceneError> {
    fields.field("types", &mut own.types, read_types, write_types)?;
    fields.nullable("open_to", &mut own.open_to, read_types, write_types)?;
    fields.field("immune_to", &mut own.immune_to, read_types, write_types)
}

fn read_box<D: SceneDimension>(json: &Json) -> Result<CombatBox<D>, SceneError> {
    let mut reader = Reader::new(json)?;
    let mut own = CombatBox::hit(read_shape::<D>(reader.require("shape")?)?);
    own.kind = reader.require("kind")?.as_choice("kind of box", &BOX_KINDS)?;
    own.pose = read_pose::<D>(&mut reader)?;
    reader.integer("tag", &mut own.tag)?;
    filter_fields(&mut own, &mut reader)?;
    reader.finish().map(|()| own)
}

fn write_box<D: SceneDimension>(own: &CombatBox<D>) -> Json {
    let mut entries = Writer::collect(|writer| writer.choice("kind", &mut own.kind.clone(), &BOX_KINDS)).0;
    entries.extend([("shape", write_shape::<D>(&own.shape)), ("position", Json::vector(own.pose.position))]);
    let is_turned = own.pose.rotation != D::Rotation::IDENTITY;
    entries.extend(is_turned.then(|| ("rotation_exact", D::exact_rotation(own.pose.rotation))));
    entries.push(("tag", Json::number(own.tag)));
    let filters = |mut own: CombatBox<D>| Writer::collect(|writer| filter_fields(&mut own, writer));
    entries.extend(filters(own.clone()).without(&filters(CombatBox::hit(own.shape.clone()))).0);
    Json::object(entries)
}

pub(super) fn read_box_set<D: SceneDimension>(json: &Json) -> Result<BoxSet<D>, SceneError> {
    BoxSet::new(json.map_list(read_box)?).map_err(|error| json.error(error))
}

pub(super) fn write_box_set<D: SceneDimension>(set: &BoxSet<D>) -> Json {
    Json::list(set.boxes().iter().map(write_box))
}

fn pushbox_fields<V: Vector>(pushbox: &mut Pushbox<V>, fields: &mut impl Fields) -> Result<(), SceneError> {
    fields.numbers("size", &mut pushbox.size)?;
    fields.numbers("offset", &mut pushbox.offset)?;
    fields.numbers("weight", &mut pushbox.weight)?;
    fields.flag("immovable", &mut pushbox.immovable)?;
    fields.flag("pass_through", &mut pushbox.pass_through)?;
    fields.nullable_numbers("soft_speed", &mut pushbox.soft_speed)
}

fn read_pushbox<V: Vector>(json: &Json) -> Result<Pushbox<V>, SceneError> {
    let mut reader = Reader::new(json)?;
    let mut pushbox = Pushbox::new(reader.require("size")?.as_vector()?);
    pushbox_fields(&mut pushbox, &mut reader)?;
    reader.finish().map(|()| pushbox)
}

/// All but the `owner`, which refers to another node.
pub(super) fn combat_fields<D: SceneDimension>(
    settings: &mut CombatSettings<D>,
    fields: &mut impl Fields,
) -> Result<(), SceneError> {
    fields.field("boxes", &mut settings.boxes, read_box_set, write_box_set)?;
    fields.choice("facing", &mut settings.facing, &FACINGS)?;
    fields.integer("team", &mut settings.team)?;
    fields.flag("swept", &mut settings.swept)?;
    fields.flag("swept_hitboxes", &mut settings.swept_hitboxes)?;
    fields.field("intangible", &mut settings.intangible, read_types, write_types)?;
    fields
        .nullable("intangible_ticks", &mut settings.intangible_ticks, Json::as_integer, |&ticks| Json::number(ticks))?;
    fields.nullable("pushbox", &mut settings.pushbox, read_pushbox, |&(mut pushbox)| {
        let entries = Writer::collect(|writer| pushbox_fields(&mut pushbox, writer)).0;
        Json::object(entries.into_iter().filter(|(_, value)| !value.is_null()))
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
    let mut entries = vec![
        ("kind", Json::text(kind)),
        ("target", names.of(hit.target)),
        ("attacker_tag", Json::number(hit.attacker_tag)),
        ("target_tag", Json::number(hit.target_tag)),
        ("position", Json::vector(hit.position)),
        ("fraction", Json::number(hit.fraction)),
    ];
    entries.extend((hit.types != HitTypes::MID).then(|| ("types", write_types(&hit.types))));
    entries.extend(hit.owner.map(|owner| ("owner", names.of(owner))));
    Json::object(entries)
}

/// The keys of a body that has boxes or an owner, or is intangible or in hit-stop.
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
    entries.extend(body.held_by().map(|holder| ("held_by", names.of(holder))));
    entries.extend(body.owner().map(|owner| ("owner", names.of(owner))));
    entries.extend((!body.intangible().is_empty()).then(|| ("intangible", write_types(&body.intangible()))));
    entries.extend(body.intangible_ticks().map(|ticks| ("intangible_ticks", Json::number(ticks))));
    entries
}
