//! Random gravity, air and water in areas, and readings of them.

use super::*;

/// What volumes give at a point, or to a body.
#[derive(Debug, PartialEq)]
pub struct Reading {
    gravity: Vect,
    up: Vect,
    air: Option<Air>,
    depth: Option<Fx>,
    immersion: Option<Immersion>,
}

impl Caller<'_> {
    pub(super) fn add_area(&mut self, shape: ShapeSource, parent: Option<NodeId>) -> Outcome {
        // The usual shapes are too small to hold a body for long.
        let wide = Shape::rectangle(self.size() * 4, self.size() * 4);
        let area = if self.one_in(3) { Area::new(wide) } else { Area::new(shape) };
        let (by_shape, volume) = (self.one_in(2), self.volume());
        let area = area.configure(|area| (area.area_signals, area.shape_signals) = (true, by_shape));
        let area = area.swept_overlaps(self.one_in(2)).configure_volume(|own| *own = volume);
        self.place(area, parent)
    }

    fn volume(&mut self) -> VolumeSettings {
        let mut volume = VolumeSettings::default();
        if !self.one_in(4) {
            volume.priority = self.whole(-1, 2, [i32::MIN, i32::MAX]);
            volume.gravity = self.one_in(2).then(|| self.area_gravity());
            volume.air = self.one_in(2).then(|| self.air());
            volume.water = self.one_in(2).then(|| self.water());
        }
        volume
    }

    fn area_gravity(&mut self) -> AreaGravity {
        let mut gravity = AreaGravity::default();
        if self.one_in(2) {
            gravity.uniform = self.vector(900, limits::MAX_SPEED);
        }
        if self.one_in(2) {
            let falloffs = [Falloff::None, Falloff::Linear(self.size()), Falloff::InverseSquare(self.size())];
            (gravity.strength, gravity.center) = (self.signed(900, limits::MAX_SPEED), self.offset());
            gravity.falloff = *self.rng.pick(&falloffs).unwrap();
        }
        gravity.mode = if self.one_in(2) { GravityMode::Replace } else { GravityMode::Combine };
        gravity
    }

    /// A wind or a current, and its two drags. Half are still, so that bodies can sleep in them.
    fn flow(&mut self) -> (Vect, Fx, Fx) {
        let velocity = if self.one_in(2) { Vect::ZERO } else { self.vector(200, limits::MAX_SPEED) };
        let [linear, angular] = [(); 2].map(|()| self.number(0, 9, [Fx::EPSILON, limits::MAX_FACTOR]));
        (velocity, linear, angular)
    }

    fn air(&mut self) -> Air {
        let mut air = Air::default();
        (air.wind, air.drag, air.angular_drag) = self.flow();
        air
    }

    fn water(&mut self) -> Water {
        let mut water = Water::default();
        water.density = self.number(10, 1500, [limits::MIN_DENSITY, limits::MAX_DENSITY]);
        (water.current, water.drag, water.angular_drag) = self.flow();
        water
    }

    pub(super) fn edit_area(&mut self) -> Outcome {
        let (id, volume) = (self.pick(|world, id| world.area(id).is_ok()), self.volume());
        let (flag, motion) = (self.one_in(2), self.vector(100, limits::MAX_POSITION));
        let mut area = self.world.area_mut(id)?;
        match self.rng.int(0..5) {
            0 => area.set_swept_overlaps(flag),
            1 => area.translate(motion)?,
            2 => area.configure_volume(|own| own.water = volume.water)?,
            3 => area.configure_volume(|own| own.priority = volume.priority)?,
            _ => area.configure_volume(|own| *own = volume)?,
        }
        Ok(())
    }

    pub(super) fn read_volumes(&mut self, point: Vect) -> Outcome {
        let (id, world) = (self.body(), &*self.world);
        let (gravity, up, air) = (world.gravity_at(point), world.up_at(point), world.air_at(point));
        self.told.readings.push(Reading { gravity, up, air, depth: world.water_depth_at(point), immersion: None });
        let body = world.body(id)?;
        let (gravity, up, air) = (body.gravity(), body.up(), body.air());
        self.told.readings.push(Reading { gravity, up, air, depth: None, immersion: body.immersion() });
        Ok(())
    }
}
