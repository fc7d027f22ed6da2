//! Sets of hitboxes and hurtboxes, prepared once for both facings.

use alloc::vec::Vec;

use detsim_fixmath::{Aabb, Fx, Pose, Vector};
use detsim_snapshot::{Hasher, LoadError, Shared, State, Value};

use super::hit_types::HitTypes;
use super::settings::Facing;
use crate::base::Error;
use crate::base::limits::{MAX_BOXES, check_offset, require};
use crate::geometry::{Baked, Convex, Dimension};

/// What a [`CombatBox`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, State)]
#[non_exhaustive]
pub enum BoxKind {
    /// It hits hurtboxes, and clashes with other hitboxes.
    Hit,
    /// It can be hit.
    Hurt,
}

/// A hitbox or a hurtbox: any convex shape, placed as for a body that faces right.
#[derive(Clone, Debug, PartialEq, State)]
#[non_exhaustive]
pub struct CombatBox<D: Dimension> {
    /// What it does.
    pub kind: BoxKind,
    /// Its shape. The body's scale does not apply.
    pub shape: D::Shape,
    /// Its place in the body's frame.
    pub pose: Pose<D::Rotation>,
    /// A number of the game's own, which hits report.
    pub tag: u32,
    /// What sort of attack a hitbox is. `MID` by default, and in place of none.
    #[state(default)]
    pub types: HitTypes,
    /// It meets only hitboxes that have one of these types. `None`, the default, asks for none in particular.
    #[state(default)]
    pub open_to: Option<HitTypes>,
    /// It meets no hitbox that has one of these types, whatever it is open to. Empty by default.
    #[state(default)]
    pub immune_to: HitTypes,
}

impl<D: Dimension> CombatBox<D> {
    /// A hitbox at the body's origin.
    pub fn hit(shape: D::Shape) -> Self {
        let (types, open_to, immune_to) = (HitTypes::MID, None, HitTypes::empty());
        Self { kind: BoxKind::Hit, shape, pose: Pose::IDENTITY, tag: 0, types, open_to, immune_to }
    }

    /// A hurtbox at the body's origin.
    pub fn hurt(shape: D::Shape) -> Self {
        Self { kind: BoxKind::Hurt, ..Self::hit(shape) }
    }

    /// Places it in the body's frame.
    #[must_use]
    pub fn position(self, position: D::Vector) -> Self {
        Self { pose: Pose { position, ..self.pose }, ..self }
    }

    /// Turns it.
    #[must_use]
    pub fn rotation(self, rotation: impl Into<D::Rotation>) -> Self {
        Self { pose: Pose { rotation: rotation.into(), ..self.pose }, ..self }
    }

    /// Attaches a number of the game's own, such as a move or a limb.
    #[must_use]
    pub fn tag(self, tag: u32) -> Self {
        Self { tag, ..self }
    }

    /// Says what sort of attack a hitbox is, such as `LOW | PROJECTILE`, in place of `MID`.
    #[must_use]
    pub fn types(self, types: HitTypes) -> Self {
        Self { types, ..self }
    }

    /// Lets only hitboxes with at least one of these types meet it, as for a reflector or a box that is there to be thrown.
    #[must_use]
    pub fn open_to(self, types: HitTypes) -> Self {
        Self { open_to: Some(types), ..self }
    }

    /// Lets every hitbox with any of these types pass through it. On a hitbox, this rules out clashes.
    #[must_use]
    pub fn immune_to(self, types: HitTypes) -> Self {
        Self { immune_to: types, ..self }
    }

    /// Whether what it is open and immune to lets a hitbox of these types meet it.
    pub fn admits(&self, types: HitTypes) -> bool {
        let types = types.or_mid();
        self.open_to.is_none_or(|open| open.intersects(types)) && !self.immune_to.intersects(types)
    }

    fn bake(&self, facing: Facing) -> Result<D::Convex, Error> {
        D::check_shape(&self.shape).and(check_offset("a box's position", self.pose.position))?;
        let mirror = facing.apply(D::Vector::splat(Fx::ONE));
        match (!D::is_concave(&self.shape)).then(|| D::bake(&self.shape, &self.pose.into(), mirror)) {
            Some(Ok(Baked::Solid(solid))) => Ok(solid),
            _ => Err(Error::InvalidValue { name: "a hitbox or hurtbox", expected: "convex and not flat" }),
        }
    }
}

#[derive(Clone, Debug, PartialEq, State)]
struct Prepared<D: Dimension> {
    boxes: Vec<CombatBox<D>>,
    /// By facing.
    #[state(rebuilt)]
    solids: [Vec<D::Convex>; 2],
    #[state(rebuilt)]
    bounds: [Aabb<D::Vector>; 2],
}

/// The hitboxes and hurtboxes of one frame of animation. Build each set once: swapping and saving one copy a pointer.
///
/// Where several boxes meet at once, the defender's earliest hurtbox is reported, with the earliest hitbox that meets it.
/// So a shield goes before the body.
///
/// ```
/// # use detsim2d::*;
/// let torso = CombatBox::hurt(Shape::rectangle(40, 80));
/// let jab = BoxSet::new([torso, CombatBox::hit(Shape::circle(12)).at(40, -15).tag(1)])?;
///
/// let mut world = World::default();
/// let [_, target] = [0, 60].map(|x| world.add(CharacterBody::empty().at(x, 0).boxes(&jab)));
/// world.step();
/// assert_eq!(world.hits()[0].target, target?);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoxSet<D: Dimension>(Option<Shared<Prepared<D>>>);

impl<D: Dimension> BoxSet<D> {
    /// A set of up to 256 boxes.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValue`] if there are too many boxes, or one is concave, flat or out of range.
    pub fn new(boxes: impl IntoIterator<Item = CombatBox<D>>) -> Result<Self, Error> {
        let with_a_type = |own: CombatBox<D>| CombatBox { types: own.types.or_mid(), ..own };
        let boxes: Vec<_> = boxes.into_iter().take(MAX_BOXES + 1).map(with_a_type).collect();
        require(boxes.len() <= MAX_BOXES, "a set's boxes", "at most 256")?;
        let bake = |facing| boxes.iter().map(|own| own.bake(facing)).collect::<Result<Vec<_>, _>>();
        let solids = [bake(Facing::Right)?, bake(Facing::Left)?];
        let around = |solids: &Vec<D::Convex>| solids.iter().map(Convex::bounds).reduce(|all, one| all.union(&one));
        let bounds = solids.each_ref().map(|solids| around(solids).unwrap_or_default());
        Ok(Self((!boxes.is_empty()).then(|| Shared::new(Prepared { boxes, solids, bounds }))))
    }

    /// Its boxes, in order.
    pub fn boxes(&self) -> &[CombatBox<D>] {
        self.0.as_ref().map_or(&[], |prepared| &prepared.boxes)
    }

    pub(crate) fn attacks(&self) -> bool {
        self.boxes().iter().any(|own| own.kind == BoxKind::Hit)
    }

    pub(crate) fn bounds(&self, facing: Facing) -> Option<&Aabb<D::Vector>> {
        self.0.as_ref().map(|prepared| &prepared.bounds[facing as usize])
    }

    /// Each box of one kind, with its index in the set and its geometry.
    pub(crate) fn solids(
        &self,
        kind: BoxKind,
        facing: Facing,
    ) -> impl Iterator<Item = (usize, &CombatBox<D>, &D::Convex)> {
        let solids = self.0.iter().flat_map(move |prepared| &prepared.solids[facing as usize]);
        let all = self.boxes().iter().zip(solids).enumerate().map(|(index, (own, solid))| (index, own, solid));
        all.filter(move |(_, own, _)| own.kind == kind)
    }
}

impl<D: Dimension> State for BoxSet<D> {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        self.0.copy_from(&source.0);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        self.0.hash_into(hasher);
    }

    fn to_value(&self) -> Value {
        Value::list(self.boxes())
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        Self::new(value.read_items()?).map_err(LoadError::new)
    }
}
