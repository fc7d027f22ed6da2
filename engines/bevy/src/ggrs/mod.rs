//! Has `bevy_ggrs` roll back a world.

mod blend;
mod saves;

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::time::Duration;

use bevy_app::{App, Plugin, RunFixedMainLoop};
use bevy_ecs::prelude::*;
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, ChecksumFlag, ChecksumPart, ConfirmedFrameCount, LoadWorld, LoadWorldSystems,
    RollbackFrameCount, RollbackFrameRate, SaveWorld, SaveWorldSystems,
};
use bevy_time::Time;
use detsim::snapshot::{Snapshot, State};

use self::blend::Blend;
use self::saves::Saves;
use crate::bodies::{DEFAULT_SMOOTHING, Moment, Stage};
use crate::{Bodies, DetsimSystems, HasWorld};

/// The resource that [`GgrsWorldPlugin`] rolls back: a world, or a `State` that holds one. Step it in `GgrsSchedule`.
#[derive(Resource, Debug, Default)]
pub struct Simulation<S: Send + Sync + 'static>(pub S);

impl<S: Send + Sync> Deref for Simulation<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.0
    }
}

impl<S: Send + Sync> DerefMut for Simulation<S> {
    fn deref_mut(&mut self) -> &mut S {
        &mut self.0
    }
}

/// Has `bevy_ggrs` save, restore and checksum the resource [`Simulation<S>`], and keeps an entity for each of its bodies.
///
/// Saves go into reused snapshots, and a restore goes into the live world, which so keeps the steps that it can reuse. The
/// resource may be inserted, replaced and removed between sessions, or in `GgrsSchedule`.
///
/// The entities are views, and are not rolled back: no system in `GgrsSchedule` may read them, or [`Bodies`].
pub struct GgrsWorldPlugin<S> {
    smoothing: Duration,
    #[cfg(feature = "gizmos")]
    draws_debug_lines: bool,
    state: PhantomData<fn() -> S>,
}

impl<S> Default for GgrsWorldPlugin<S> {
    fn default() -> Self {
        Self {
            smoothing: DEFAULT_SMOOTHING,
            #[cfg(feature = "gizmos")]
            draws_debug_lines: false,
            state: PhantomData,
        }
    }
}

impl<S> GgrsWorldPlugin<S> {
    /// As [`DetsimPlugin::with_smoothing`](crate::DetsimPlugin::with_smoothing).
    pub fn with_smoothing(self, smoothing: Duration) -> Self {
        Self { smoothing, ..self }
    }

    /// As [`DetsimPlugin::with_debug_lines`](crate::DetsimPlugin::with_debug_lines).
    #[cfg(feature = "gizmos")]
    pub fn with_debug_lines(self) -> Self {
        Self { draws_debug_lines: true, ..self }
    }
}

impl<S: HasWorld + State + Send + Sync> Plugin for GgrsWorldPlugin<S> {
    fn build(&self, app: &mut App) {
        crate::order_systems(app);
        app.init_resource::<Saves<S>>()
            .insert_resource(Drawing::<S> { last_played: 0, mispredicted: None, blend: Blend::default() })
            .insert_resource(Bodies::<S>::new(self.smoothing))
            .add_systems(SaveWorld, checksum::<S>.in_set(SaveWorldSystems::Checksum))
            .add_systems(SaveWorld, save::<S>.in_set(SaveWorldSystems::Snapshot))
            .add_systems(LoadWorld, load::<S>.in_set(LoadWorldSystems::Data))
            .add_systems(AdvanceWorld, note_new_session::<S>.in_set(AdvanceWorldSystems::First))
            .add_systems(AdvanceWorld, smooth_correction::<S>.in_set(AdvanceWorldSystems::Last))
            .add_systems(RunFixedMainLoop, show::<S>.in_set(DetsimSystems::Show));
        #[cfg(feature = "gizmos")]
        if self.draws_debug_lines {
            bevy_gizmos::AppGizmoBuilder::init_gizmo_group::<crate::DetsimGizmos>(app);
            app.add_systems(bevy_app::Update, draw_debug_lines::<S>);
        }
    }
}

/// What only drawing needs.
#[derive(Resource)]
struct Drawing<S: Send + Sync + 'static> {
    /// The frame that the last tick reached. By the time of a load, `RollbackFrameCount` has gone back.
    last_played: i32,
    /// During a rollback: the frame that it left, and the state there.
    mispredicted: Option<(i32, Snapshot<S>)>,
    blend: Blend,
}

fn checksum<S: State + Send + Sync>(
    simulation: Option<Res<Simulation<S>>>,
    mut parts: Query<&mut ChecksumPart, With<ChecksumFlag<Simulation<S>>>>,
    mut commands: Commands,
) {
    let hash = ChecksumPart(simulation.map_or(0, |simulation| simulation.state_hash().to_u128()));
    if let Ok(mut part) = parts.single_mut() {
        *part = hash;
    } else {
        commands.spawn((hash, ChecksumFlag::<Simulation<S>>::default()));
    }
}

fn save<S: State + Send + Sync>(
    simulation: Option<Res<Simulation<S>>>,
    mut saves: ResMut<Saves<S>>,
    frame: Res<RollbackFrameCount>,
    confirmed: Res<ConfirmedFrameCount>,
) {
    saves.save(frame.0, confirmed.0, simulation.as_deref().map(Deref::deref));
}

fn load<S: HasWorld + State + Send + Sync>(
    simulation: Option<ResMut<Simulation<S>>>,
    mut saves: ResMut<Saves<S>>,
    mut drawing: ResMut<Drawing<S>>,
    mut bodies: ResMut<Bodies<S>>,
    frame: Res<RollbackFrameCount>,
    mut commands: Commands,
) {
    if let Some(simulation) = &simulation {
        drawing.mispredicted = Some((drawing.last_played, saves.copy(simulation)));
    }
    match (saves.get(frame.0), simulation) {
        (Some(snapshot), Some(mut simulation)) => {
            let left_tick = simulation.world().tick();
            snapshot.restore(&mut simulation);
            let undone = bodies.created_since(simulation.world(), left_tick);
            bodies.roll_back(Moment { frame: frame.0.into(), tick: simulation.world().tick() }, undone);
        }
        (Some(snapshot), None) => {
            let mut state = snapshot.state().clone();
            state.rebuild_caches();
            commands.insert_resource(Simulation(state));
            bodies.doubt_all();
        }
        (None, _) => {
            commands.remove_resource::<Simulation<S>>();
            bodies.doubt_all();
        }
    }
}

/// Runs before each tick. A session's first may find a world that has not been shown yet.
fn note_new_session<S: HasWorld + Send + Sync>(
    simulation: Option<Res<Simulation<S>>>,
    drawing: Res<Drawing<S>>,
    mut bodies: ResMut<Bodies<S>>,
    frame: Res<RollbackFrameCount>,
) {
    let is_first_tick = frame.0 == 1 && drawing.mispredicted.is_none();
    if let Some(simulation) = simulation.filter(|_| is_first_tick) {
        bodies.compare_all(simulation.world());
    }
}

/// Runs after each tick. Once a rollback is back at the frame that it left, the two states show what it has moved.
fn smooth_correction<S: HasWorld + State + Send + Sync>(
    simulation: Option<Res<Simulation<S>>>,
    mut saves: ResMut<Saves<S>>,
    mut drawing: ResMut<Drawing<S>>,
    mut bodies: ResMut<Bodies<S>>,
    frame: Res<RollbackFrameCount>,
) {
    drawing.last_played = frame.0;
    let Some((_, mispredicted)) = drawing.mispredicted.take_if(|(left, _)| *left <= frame.0) else { return };
    if let Some(corrected) = simulation {
        bodies.smoother.correct(mispredicted.state().world(), corrected.world());
    }
    saves.recycle(mispredicted);
}

fn show<S: HasWorld + Send + Sync>(
    simulation: Option<Res<Simulation<S>>>,
    mut drawing: ResMut<Drawing<S>>,
    mut stage: Stage<S>,
    frame: Res<RollbackFrameCount>,
    rate: Option<Res<RollbackFrameRate>>,
    time: Res<Time>,
) {
    if frame.0 == 0 && simulation.as_ref().is_some_and(|simulation| simulation.is_changed()) {
        // Between sessions, the game may have put another world there.
        stage.bodies.doubt_all();
    }
    drawing.blend.advance(time.delta(), frame.0, rate.as_deref().copied().unwrap_or_default().0);
    stage.show(simulation.as_deref().map(|simulation| simulation.world()), frame.0.into(), drawing.blend.alpha());
    // Afterwards, so that a correction is shown in full in the frame that made it.
    stage.bodies.smoother.advance(time.delta());
}

#[cfg(feature = "gizmos")]
fn draw_debug_lines<S: HasWorld + Send + Sync>(
    simulation: Option<Res<Simulation<S>>>,
    drawing: Res<Drawing<S>>,
    bodies: Res<Bodies<S>>,
    mut pen: crate::debug_lines::Pen<S::Dimension>,
) {
    if let Some(simulation) = simulation {
        pen.draw(simulation.world(), bodies.pace.blend(drawing.blend.alpha()));
    }
}
