//! `State` for integers, flags and text.

use alloc::string::String;
use core::marker::PhantomData;

use crate::{Hasher, Layout, LoadError, State, Value};

macro_rules! integer_state {
    ($($integer:ty),+) => {$(
        impl State for $integer {
            #[inline]
            fn copy_from(&mut self, source: &Self) {
                *self = *source;
            }

            #[inline]
            fn hash_into(&self, hasher: &mut Hasher) {
                hasher.write(self.to_le_bytes());
            }

            fn to_value(&self) -> Value {
                Value::Int(i128::from(*self))
            }

            fn from_value(value: &Value) -> Result<Self, LoadError> {
                let number = if let Value::Int(number) = value { Self::try_from(*number).ok() } else { None };
                number.ok_or_else(|| value.unexpected(concat!("a whole number that fits ", stringify!($integer))))
            }

            fn describe(layout: &mut Layout) {
                layout.name(stringify!($integer));
            }
        }
    )+};
}

integer_state!(u8, u16, u32, u64, i8, i16, i32, i64, i128);

impl State for bool {
    #[inline]
    fn copy_from(&mut self, source: &Self) {
        *self = *source;
    }

    #[inline]
    fn hash_into(&self, hasher: &mut Hasher) {
        hasher.write([u8::from(*self)]);
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        if let Value::Bool(flag) = value { Ok(*flag) } else { Err(value.unexpected("true or false")) }
    }
}

impl State for String {
    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    fn hash_into(&self, hasher: &mut Hasher) {
        hasher.write_len(self.len());
        hasher.write_slice(self.as_bytes());
    }

    fn to_value(&self) -> Value {
        Value::Text(self.clone())
    }

    fn from_value(value: &Value) -> Result<Self, LoadError> {
        if let Value::Text(text) = value { Ok(text.clone()) } else { Err(value.unexpected("text")) }
    }
}

impl<T: 'static> State for PhantomData<T> {
    fn copy_from(&mut self, _source: &Self) {}

    fn hash_into(&self, _hasher: &mut Hasher) {}

    fn to_value(&self) -> Value {
        Value::record([])
    }

    fn from_value(_value: &Value) -> Result<Self, LoadError> {
        Ok(Self)
    }
}
