//! Makes a Godot class from a table of properties. `dim` is `2D` or `3D`, so that one table serves both.

/// The names that a class's table may use for what differs between dimensions.
macro_rules! dimension {
    ($module:ident, $space:ty, $angular:ty, $vector:ty, $transform:ty) => {
        pub mod $module {
            use detsim::physics::Dimension;
            use godot::prelude::*;

            pub type D = $space;
            pub type Linear = <D as Dimension>::Vector;
            pub type Angular = <D as Dimension>::Angular;
            pub type GodotVector = $vector;
            pub type GodotAngular = $angular;
            pub type GodotTransform = $transform;
            pub type Script<T> = <T as crate::nodes::value::Value<D>>::Script;
        }
    };
}

dimension!(in_2d, detsim::d2::D2, f64, Vector2, Transform2D);
dimension!(in_3d, detsim::d3::D3, Vector3, Vector3, Transform3D);

/// Puts a class in a module of its own, where the names of its dimension are in scope. `[<A B>]` joins two names.
macro_rules! in_dimension {
    ($class:ident, $dim:tt, $($items:tt)*) => {
        pastey::paste! {
            mod [<$class:snake _ $dim:lower>] {
                use super::*;
                #[allow(unused_imports, reason = "not every class needs them")]
                use $crate::nodes::class::[<in_ $dim:lower>]::*;

                $($items)*
            }
            #[allow(unused_imports, reason = "Godot alone uses some classes")]
            pub use [<$class:snake _ $dim:lower>]::[<$class $dim>];
        }
    };
}

/// A property is its documentation, its attributes, its type in the library and an [`Access`](super::property::Access).
/// A match starts by writing them in this order. `fields` are any others, with accessors of their own among the `methods`.
///
/// No method takes `&mut self`, so scripts may call back into a node at any time.
macro_rules! physics_class {
    (
        $dim:tt,
        $(#[$($class_attribute:tt)*])*
        $class:ident = $recipe:expr, warnings = $warnings:expr;
        fields { $($fields:tt)* }
        properties { $($(#[$($attribute:tt)*])* $name:ident: $type:ty = $access:expr;)* }
        methods { $($methods:tt)* }
    ) => {
        in_dimension! {
            $class, $dim,

            $(#[$($class_attribute)*])*
            #[derive(GodotClass)]
            #[class(tool, init, base = [<Node $dim>])]
            pub struct [<$class $dim>] {
                $($fields)*
                $($(#[$($attribute)*])* #[var(get, set)] $name: PhantomVar<Script<$type>>,)*
                own: Own,
                base: Base<[<Node $dim>]>,
            }

            $(const [<$name:upper>]: Property<D, $type> = Property { name: stringify!($name), access: $access };)*

            #[godot_api(no_typed_signals)]
            impl [<$class $dim>] {
                $(
                    #[func]
                    fn [<get_ $name>](&self) -> Script<$type> {
                        [<$name:upper>].get(self)
                    }

                    #[func]
                    fn [<set_ $name>](&self, value: Script<$type>) {
                        [<$name:upper>].set(self, value);
                    }
                )*

                /// In a match it is `DetTick.despawn(self)`, which a rollback can undo. Otherwise it is Godot's own.
                #[func]
                fn queue_free(&self) {
                    $crate::nodes::queue_free(self.to_gd().upcast());
                }

                $($methods)*
            }

            #[godot_api]
            impl godot::classes::[<INode $dim>] for [<$class $dim>] {
                fn get_configuration_warnings(&self) -> PackedStringArray {
                    let warnings: fn(&Gd<Node>) -> Vec<String> = $warnings;
                    warnings(&self.to_gd().upcast()).iter().map(GString::from).collect()
                }
            }

            impl Physical for [<$class $dim>] {
                type Space = D;

                fn recipe() -> impl Recipe<D> {
                    $recipe
                }

                fn id(&self) -> InstanceId {
                    self.base().instance_id()
                }

                fn own(&self) -> &Own {
                    &self.own
                }

                fn write_own(&self, live: &mut LiveMut<D>) -> Outcome {
                    $([<$name:upper>].write_own(&self.own, live)?;)*
                    Ok(())
                }
            }
        }
    };
}

/// A property that is a field of a view's `settings`.
macro_rules! setting {
    ($view:ident.$field:ident) => {
        Access {
            get: |live| Ok(live.$view()?.settings().$field.into()),
            set: |live, value| live.$view()?.configure(|settings| settings.$field = value.into()).done(),
        }
    };
}

/// A property for which a view has a getter and a setter.
macro_rules! accessors {
    ($view:ident.$get:ident, $set:ident) => {
        Access { get: |live| Ok(live.$view()?.$get()), set: |live, value| live.$view()?.$set(value).done() }
    };
    ($view:ident.$get:ident, $set:ident as Layers) => {
        Access { get: |live| Ok(Layers(live.$view()?.$get())), set: |live, value| live.$view()?.$set(value.0).done() }
    };
}

/// A property that is a field in one of the tables of [`Extras`](super::Extras). The entry's `apply` tells the world.
macro_rules! extra {
    ($table:ident.$field:ident) => {
        Access {
            get: |live| Ok(live.extras.$table.get(&live.id).copied().unwrap_or_default().$field),
            set: |live, value| {
                let mut entry = live.extras.$table.get(&live.id).copied().unwrap_or_default();
                entry.$field = value;
                entry.apply(live)?;
                live.extras.$table.insert(live.id, entry);
                Ok(())
            },
        }
    };
}
