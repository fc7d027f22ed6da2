//! Plays matches between Bevy apps that have no window, on a simulated clock.

mod audit;
mod coordinates;
#[cfg(feature = "gizmos")]
mod debug_lines;
mod game;
#[cfg(feature = "bevy_ggrs")]
mod ggrs;
#[cfg(feature = "bevy_ggrs")]
mod ggrs_guide;
mod guide;
mod lifecycle;
mod matches;

use std::marker::PhantomData;
use std::time::Duration;

use bevy_app::App;
use bevy_detsim::{DetsimPlugin, EffectMessage, LocalInputs, Match, ReadInput, SessionFailed, SessionMessage};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use detsim::physics::NodeId;
use detsim::rollback::{EffectKey, EffectStatus, Session};

use crate::game::{Range, Setting};

/// A little over a tick, so that rounding loses none.
const FRAME: Duration = Duration::from_nanos(16_666_667);

/// An app whose every update takes `frame_time`.
fn clocked_app(frame_time: Duration) -> App {
    let mut app = App::new();
    app.add_plugins(TimePlugin).insert_resource(TimeUpdateStrategy::ManualDuration(frame_time));
    app
}

/// Every message so far.
#[derive(Resource, Default)]
struct Heard {
    effects: Vec<(EffectKey, EffectStatus, NodeId)>,
    events: Vec<String>,
    failures: Vec<String>,
}

impl Heard {
    fn effects(&self, wanted: EffectStatus) -> Vec<NodeId> {
        self.effects.iter().filter(|(_, status, _)| *status == wanted).map(|&(.., ball)| ball).collect()
    }

    /// Each effect must have been new once, and then have been cancelled or confirmed once.
    fn assert_every_effect_has_ended(&self) {
        for (key, ..) in &self.effects {
            let news: Vec<_> = self.effects.iter().filter(|(other, ..)| other == key).map(|news| news.1).collect();
            assert!(matches!(news[..], [EffectStatus::New, EffectStatus::Cancelled | EffectStatus::Confirmed]));
        }
    }
}

fn listen<D: Setting>(
    mut effects: MessageReader<EffectMessage<Range<D>>>,
    mut events: MessageReader<SessionMessage>,
    mut failures: MessageReader<SessionFailed>,
    mut heard: ResMut<Heard>,
) {
    heard.effects.extend(effects.read().map(|news| (news.key, news.status, news.effect)));
    heard.events.extend(events.read().map(|SessionMessage(event)| format!("{event:?}")));
    heard.failures.extend(failures.read().map(|SessionFailed(error)| error.to_string()));
}

/// One player's app, with the plugin.
struct Machine<D> {
    app: App,
    dimension: PhantomData<D>,
}

impl<D: Setting> Machine<D> {
    fn new(plugin: DetsimPlugin<Range<D>>, frame_time: Duration, session: impl Into<Session<Range<D>>>) -> Self {
        let mut app = clocked_app(frame_time);
        app.add_plugins((plugin, audit::plugin::<Range<D>>));
        app.init_resource::<Heard>().add_systems(bevy_app::Update, listen::<D>);
        let mut machine = Self { app, dimension: PhantomData };
        machine.current().start(session);
        machine
    }

    /// One whose players follow the script.
    fn scripted(session: impl Into<Session<Range<D>>>) -> Self {
        let mut machine = Self::new(DetsimPlugin::default(), FRAME, session);
        let follow_script = |current: NonSend<Match<Range<D>>>, mut inputs: ResMut<LocalInputs<Range<D>>>| {
            let frame = current.session().expect("input is read only for a session").frame();
            inputs.players().for_each(|player| inputs.hold(player, game::script(player, frame)));
        };
        machine.app.add_systems(ReadInput, follow_script);
        machine
    }

    /// Draws frames, and audits the entities after each.
    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            self.app.update();
            let game = self.current().game().cloned();
            audit::check(&mut self.app, game.as_ref());
        }
    }

    fn current(&mut self) -> Mut<'_, Match<Range<D>>> {
        self.app.world_mut().non_send_mut()
    }

    fn inputs(&mut self) -> Mut<'_, LocalInputs<Range<D>>> {
        self.app.world_mut().resource_mut()
    }

    fn session(&self) -> &Session<Range<D>> {
        self.app.world().non_send::<Match<Range<D>>>().session().unwrap()
    }

    fn heard(&self) -> &Heard {
        self.app.world().resource()
    }

    fn entity(&self, body: impl Into<NodeId>) -> Entity {
        self.app.world().resource::<bevy_detsim::Bodies<Range<D>>>().entity(body).unwrap()
    }
}
