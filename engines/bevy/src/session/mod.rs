//! Plays a `Game` in one of detsim's sessions.

mod input;
mod messages;

use std::marker::PhantomData;
use std::time::Duration;

use bevy_app::{App, Plugin, RunFixedMainLoop};
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use detsim::fixmath::Fx;
use detsim::rollback::{Event, Game, Session, SessionError};

pub use self::input::{LocalInputs, ReadInput};
use self::messages::Messenger;
pub use self::messages::{EffectMessage, SessionFailed, SessionMessage};
use crate::bodies::{DEFAULT_SMOOTHING, Moment, Stage};
use crate::{Bodies, DetsimSystems, HasWorld};

/// Plays a `G` in whichever session its [`Match`] is given, and keeps an entity for each of its bodies.
///
/// It reads [`LocalInputs`], and writes [`EffectMessage`], [`SessionMessage`] and [`SessionFailed`]. Its clock is
/// `Time<Real>`, since the other machines do not wait while this one's virtual time is paused.
pub struct DetsimPlugin<G> {
    smoothing: Duration,
    #[cfg(feature = "gizmos")]
    draws_debug_lines: bool,
    game: PhantomData<fn() -> G>,
}

impl<G> Default for DetsimPlugin<G> {
    fn default() -> Self {
        Self {
            smoothing: DEFAULT_SMOOTHING,
            #[cfg(feature = "gizmos")]
            draws_debug_lines: false,
            game: PhantomData,
        }
    }
}

impl<G> DetsimPlugin<G> {
    /// Sets how long a body that a rollback has moved takes to slide to its true pose: 100 ms by default, and 0 for a snap.
    pub fn with_smoothing(self, smoothing: Duration) -> Self {
        Self { smoothing, ..self }
    }

    /// Outlines every shape and joint, at its true pose, in the gizmo group [`DetsimGizmos`](crate::DetsimGizmos).
    #[cfg(feature = "gizmos")]
    pub fn with_debug_lines(self) -> Self {
        Self { draws_debug_lines: true, ..self }
    }
}

impl<G: HasWorld + Game<Input: Send + Sync, Effect: Send + Sync>> Plugin for DetsimPlugin<G> {
    fn build(&self, app: &mut App) {
        crate::order_systems(app);
        app.init_non_send::<Match<G>>()
            .init_resource::<LocalInputs<G>>()
            .insert_resource(Bodies::<G>::new(self.smoothing))
            .add_message::<EffectMessage<G>>()
            .add_message::<SessionMessage>()
            .add_message::<SessionFailed>()
            .init_schedule(ReadInput)
            .add_systems(RunFixedMainLoop, (read_input::<G>, play::<G>).chain().in_set(DetsimSystems::Play))
            .add_systems(RunFixedMainLoop, show::<G>.in_set(DetsimSystems::Show));
        #[cfg(feature = "gizmos")]
        if self.draws_debug_lines {
            bevy_gizmos::AppGizmoBuilder::init_gizmo_group::<crate::DetsimGizmos>(app);
            app.add_systems(bevy_app::Update, draw_debug_lines::<G>);
        }
    }
}

/// Holds the session, if there is one. A session stays on its thread, so systems take this as `NonSend` or `NonSendMut`.
pub struct Match<G: Game> {
    session: Option<Session<G>>,
    /// Whether the entities are of an earlier session.
    is_new_to_show: bool,
    /// Whether the inputs and effects are. Play can be paused, so it may learn of a change later.
    is_new_to_play: bool,
}

impl<G: Game> Default for Match<G> {
    fn default() -> Self {
        Self { session: None, is_new_to_show: false, is_new_to_play: false }
    }
}

impl<G: Game> Match<G> {
    /// Plays a `Session` or a `GgrsSession`, with new entities. Any earlier session is dropped.
    pub fn start(&mut self, session: impl Into<Session<G>>) {
        self.replace(Some(session.into()));
    }

    /// Takes the session out, and has its entities despawned. Dropping it tells the other machines that this one has left.
    pub fn stop(&mut self) -> Option<Session<G>> {
        self.replace(None)
    }

    fn replace(&mut self, session: Option<Session<G>>) -> Option<Session<G>> {
        (self.is_new_to_show, self.is_new_to_play) = (true, true);
        std::mem::replace(&mut self.session, session)
    }

    /// The session, for its status and statistics.
    pub fn session(&self) -> Option<&Session<G>> {
        self.session.as_ref()
    }

    /// The session, to send messages, record, or make the next match. Leave its `update` to the plugin.
    pub fn session_mut(&mut self) -> Option<&mut Session<G>> {
        self.session.as_mut()
    }

    /// The game at the newest frame.
    pub fn game(&self) -> Option<&G> {
        self.session().map(Session::game)
    }
}

fn read_input<G: Game<Input: Send + Sync>>(world: &mut World) {
    let is_new = world.non_send::<Match<G>>().is_new_to_play;
    world.resource_scope(|world, mut inputs: Mut<LocalInputs<G>>| {
        if is_new {
            *inputs = LocalInputs::default();
        }
        if let Some(session) = world.non_send::<Match<G>>().session() {
            inputs.seat(session.options());
        }
    });
    if world.non_send::<Match<G>>().session.is_some() {
        world.run_schedule(ReadInput);
    }
}

fn play<G: HasWorld + Game<Input: Send + Sync, Effect: Send + Sync>>(
    mut current: NonSendMut<Match<G>>,
    mut inputs: ResMut<LocalInputs<G>>,
    mut bodies: ResMut<Bodies<G>>,
    mut messenger: Messenger<G>,
    time: Res<Time<Real>>,
) {
    let is_new = std::mem::take(&mut current.is_new_to_play);
    if is_new {
        messenger.cancel_unconfirmed();
    }
    let Some(session) = current.session_mut() else { return };
    // A session that was swapped in through `session_mut` shows only by its frame.
    if session.frame() == 0 {
        messenger.cancel_unconfirmed();
        bodies.compare_all(session.game().world());
    }

    // The frame in which a session was made may have been spent on loading its level.
    let elapsed = if is_new { Duration::ZERO } else { time.delta() };
    let confirmed_world = session.confirmed_game().world();
    let confirmed = Moment { frame: session.confirmed_frame().into(), tick: confirmed_world.tick() };
    let unconfirmed_bodies = bodies.created_since(confirmed_world, session.game().world().tick());
    let outcome = session.update(elapsed, |player, _game| inputs.take(player));

    bodies.smoother.advance(elapsed);
    if let Err(SessionError::Ended) = outcome {
        // It ended earlier, and its news is old.
        return;
    }
    if session.events().iter().any(|event| matches!(event, Event::Loaded { .. })) {
        bodies.discard_all();
    } else if let Some((mispredicted, corrected)) = session.correction() {
        bodies.smoother.correct(mispredicted.world(), corrected.world());
    }
    if session.stats().last_rollback > 0 {
        bodies.roll_back(confirmed, unconfirmed_bodies);
    }
    messenger.send_news(session);
    if let Err(error) = outcome {
        messenger.send_failure(error);
    }
}

fn show<G: HasWorld + Game>(mut current: NonSendMut<Match<G>>, mut stage: Stage<G>) {
    if std::mem::take(&mut current.is_new_to_show) {
        stage.bodies.discard_all();
    }
    let (frame, alpha) = current.session().map_or((0, Fx::ONE), |session| (session.frame(), session.alpha()));
    stage.show(current.game().map(G::world), frame.into(), alpha);
}

#[cfg(feature = "gizmos")]
fn draw_debug_lines<G: HasWorld + Game>(
    current: NonSend<Match<G>>,
    bodies: Res<Bodies<G>>,
    mut pen: crate::debug_lines::Pen<G::Dimension>,
) {
    if let Some(session) = current.session() {
        pen.draw(session.game().world(), bodies.pace.blend(session.alpha()));
    }
}
