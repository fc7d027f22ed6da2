//! What reaches the renderer of a world's outlines.

use bevy_app::App;
use bevy_asset::Assets;
use bevy_detsim::{DetsimGizmos, DetsimPlugin};
use bevy_gizmos::GizmoAsset;
use bevy_gizmos::config::GizmoConfigStore;
use bevy_math::Vec3;
use detsim::d2::D2;
use detsim::rollback::{Session, SessionOptions};

use crate::game::Range;
use crate::{FRAME, Machine};

fn line_ends(app: &App) -> Vec<Vec3> {
    let gizmos = app.world().resource::<Assets<GizmoAsset>>();
    gizmos.iter().flat_map(|(_, gizmo)| gizmo.buffer().list_positions.clone()).collect()
}

#[test]
fn outlines_are_drawn_until_their_group_is_turned_off() {
    let session = Session::offline(Range::<D2>::new(), SessionOptions::new(0, 2)).unwrap();
    let mut machine = Machine::new(DetsimPlugin::default().with_debug_lines(), FRAME, session);
    machine.app.init_resource::<Assets<GizmoAsset>>();
    machine.run(3);
    let floor_corner = Vec3::new(2000.0, -150.0, 0.0);
    assert_eq!(line_ends(&machine.app).iter().filter(|&&end| end == floor_corner).count(), 2);

    machine.app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<DetsimGizmos>().0.enabled = false;
    machine.app.insert_resource(Assets::<GizmoAsset>::default());
    machine.run(1);
    assert_eq!(line_ends(&machine.app), []);
}
