//! A closure that hears a Godot signal for as long as it is kept.

use godot::prelude::*;

/// A script on the session's node would hide any virtual function of its class, so the session listens to signals.
pub struct Connection {
    signal: Signal,
    callable: Callable,
}

impl Connection {
    pub fn new<T: GodotClass>(source: &Gd<T>, name: &'static str, handler: impl Fn(&[&Variant]) + 'static) -> Self {
        let (signal, callable) = (Signal::from_object_signal(source, name), Callable::from_fn(name, handler));
        signal.connect(&callable);
        Self { signal, callable }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.signal.object().is_some() {
            self.signal.disconnect(&self.callable);
        }
    }
}
