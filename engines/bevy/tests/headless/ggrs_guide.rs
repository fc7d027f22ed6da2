//! The guide's lines for `bevy_ggrs`.

use bevy_app::App;
use bevy_detsim::{GgrsWorldPlugin, Simulation};
use bevy_ecs::system::ResMut;
use bevy_ggrs::GgrsSchedule;
use detsim::d2::World;

pub fn add_physics(app: &mut App, level: World) {
    app.add_plugins(GgrsWorldPlugin::<World>::default())
        .insert_resource(Simulation(level))
        .add_systems(GgrsSchedule, |mut world: ResMut<Simulation<World>>| world.step());
}
