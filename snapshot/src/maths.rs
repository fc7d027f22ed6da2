//! `State` for the fixed-point types.

use detsim_fixmath::{Aabb, Fx, Pose, Quat, Rng, Rot2, Rotation, Transform, Vec2, Vec3};

use crate::{Hasher, LoadError, State, Value};

impl State for Fx {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        *self = *source;
    }

    #[inline]
    fn hash_into(&self, hasher: &mut Hasher) {
        hasher.write(self.to_bits().to_le_bytes());
    }

    fn to_value(&self) -> Value {
        Value::Fixed(*self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        if let Value::Fixed(number) = value { Ok(*number) } else { Err(value.unexpected("a fixed-point number")) }
    }
}

/// What the derive would write, for a struct of another crate with public fields.
macro_rules! public_fields {
    ($($field:ident),+) => {
        #[inline]
        fn hash_into(&self, hasher: &mut Hasher) {
            $(self.$field.hash_into(hasher);)+
        }

        public_fields!(all but the hash: $($field),+);
    };
    (numbers: $($field:ident),+) => {
        #[inline]
        fn hash_into(&self, hasher: &mut Hasher) {
            hasher.write_all([$(self.$field.to_bits().to_le_bytes()),+]);
        }

        public_fields!(all but the hash: $($field),+);
    };
    (all but the hash: $($field:ident),+) => {
        #[inline]
        fn copy_from(&mut self, source: &Self) {
            $(self.$field.copy_from(&source.$field);)+
        }

        fn to_value(&self) -> Value {
            Value::record([$((stringify!($field), self.$field.to_value())),+])
        }

        fn from_value(value: &Value) -> Result<Self, LoadError> {
            Ok(Self { $($field: value.read_field(stringify!($field))?),+ })
        }
    };
}

impl State for Vec2 {
    public_fields!(numbers: x, y);
}

impl State for Vec3 {
    public_fields!(numbers: x, y, z);
}

impl<V: State> State for Aabb<V> {
    public_fields!(min, max);
}

impl<R: Rotation<Vector: State> + State> State for Pose<R> {
    public_fields!(position, rotation);
}

impl<R: Rotation<Vector: State> + State> State for Transform<R> {
    public_fields!(position, rotation, scale);
}

impl State for Rot2 {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        *self = *source;
    }

    #[inline]
    fn hash_into(&self, hasher: &mut Hasher) {
        Vec2::new(self.cos(), self.sin()).hash_into(hasher);
    }

    fn to_value(&self) -> Value {
        Value::record([("cos", self.cos().to_value()), ("sin", self.sin().to_value())])
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        Self::from_cos_sin(value.read_field("cos")?, value.read_field("sin")?)
            .ok_or_else(|| LoadError::new("the rotation is not of unit length"))
    }
}

impl State for Quat {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        *self = *source;
    }

    #[inline]
    fn hash_into(&self, hasher: &mut Hasher) {
        hasher.write_all(self.to_xyzw().map(|number| number.to_bits().to_le_bytes()));
    }

    fn to_value(&self) -> Value {
        let [x, y, z, w] = self.to_xyzw().map(Value::Fixed);
        Value::record([("x", x), ("y", y), ("z", z), ("w", w)])
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        Self::from_xyzw([
            value.read_field("x")?,
            value.read_field("y")?,
            value.read_field("z")?,
            value.read_field("w")?,
        ])
        .ok_or_else(|| LoadError::new("the rotation is not of unit length"))
    }
}

impl State for Rng {
    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        self.state().hash_into(hasher);
    }

    fn to_value(&self) -> Value {
        self.state().to_value()
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        u64::from_value(value).map(Self::new)
    }
}
