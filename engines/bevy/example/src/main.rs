//! Two players lob balls into one basket. This file is the window, the keys and the network.

mod game;

use bevy::prelude::*;
use bevy_detsim::*;
use detsim::d2::NodeType;
use detsim::rollback::{EffectStatus, GameError, Session, SessionOptions, UdpTransport};
use game::Hoops;

/// Each player's left, right and throw.
const KEYS: [[KeyCode; 3]; 2] =
    [[KeyCode::KeyA, KeyCode::KeyD, KeyCode::KeyW], [KeyCode::ArrowLeft, KeyCode::ArrowRight, KeyCode::ArrowUp]];
const COLORS: [Color; 2] = [Color::srgb(0.9, 0.3, 0.3), Color::srgb(0.3, 0.6, 0.9)];

fn main() -> Result<(), GameError> {
    let session = connect()?;
    let window = Window { title: "Hoops".into(), resolution: (640, 480).into(), ..default() };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins(DetsimPlugin::<Hoops>::default().with_debug_lines())
        .add_systems(ReadInput, read_keys)
        .add_systems(Update, (add_meshes, announce_baskets, report_trouble));
    app.world_mut().spawn(Camera2d);
    app.world_mut().non_send_mut::<Match<Hoops>>().start(session);
    app.run();
    Ok(())
}

/// With no arguments, both players share one keyboard.
fn connect() -> Result<Session<Hoops>, GameError> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [] => Ok(Session::offline(Hoops::new()?, SessionOptions::new(0, 2))?),
        [player, listen, peer] if player == "0" || player == "1" => {
            let player = usize::from(player == "1");
            let mut transport = UdpTransport::bind(listen)?;
            transport.add_peer(1 - player, peer.parse()?)?;
            Ok(Session::new(Hoops::new()?, transport, SessionOptions::new(player, 2))?)
        }
        _ => Err("usage: hoops [0|1 LISTEN PEER]".into()),
    }
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut inputs: ResMut<LocalInputs<Hoops>>) {
    for player in inputs.players() {
        let [left, right, throw] = KEYS[player];
        let way = i8::from(keys.pressed(right)) - i8::from(keys.pressed(left));
        inputs.hold(player, (way, false));
        if keys.just_pressed(throw) {
            inputs.press(player, |(_, throws)| *throws = true);
        }
    }
}

fn add_meshes(
    new_bodies: Query<(Entity, &Body), Added<Body>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    for (entity, body) in &new_bodies {
        let mesh = match body.node_type() {
            NodeType::CharacterBody => meshes.add(Capsule2d::new(14.0, 20.0)),
            NodeType::RigidBody => meshes.add(Circle::new(10.0)),
            _ => continue,
        };
        let material = materials.add(COLORS[body.user_data() as usize]);
        commands.entity(entity).insert((Mesh2d(mesh), MeshMaterial2d(material)));
    }
}

fn announce_baskets(
    mut baskets: MessageReader<EffectMessage<Hoops>>,
    current: NonSend<Match<Hoops>>,
    mut window: Single<&mut Window>,
) {
    let Some(session) = current.session() else { return };
    for basket in baskets.read().filter(|news| news.status == EffectStatus::Confirmed) {
        info!("player {} scores at frame {}", basket.effect, basket.frame);
        let [red, blue] = session.confirmed_game().score;
        window.title = format!("Hoops: red {red}, blue {blue}");
    }
}

fn report_trouble(mut events: MessageReader<SessionMessage>, mut failures: MessageReader<SessionFailed>) {
    events.read().for_each(|SessionMessage(event)| warn!("{event:?}"));
    failures.read().for_each(|SessionFailed(error)| error!("{error}"));
}
