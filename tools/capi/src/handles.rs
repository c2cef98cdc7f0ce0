//! The objects that the caller holds. A handle is a number that is never given out twice, rather
//! than an address, so that one which is stale or made up is simply not found.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use crate::ThrongStatus;
use crate::status::Result;
use crate::table::Table;

static OBJECTS: Table<Arc<dyn Any + Send + Sync>> = Table::new();

pub(crate) trait Handle: Copy {
    type Object: Any + Send + Sync;

    const NOUN: &str;

    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;

    fn register(object: Self::Object) -> Self {
        Self::from_bits(OBJECTS.insert(Arc::new(object)))
    }

    /// The handle's object. A call that has it can finish, even if another thread destroys the
    /// handle.
    fn get(self) -> Result<Arc<Self::Object>> {
        let object = OBJECTS.get(self.bits());
        object.and_then(|object| object.downcast().ok()).ok_or_else(|| {
            let (bits, noun) = (self.bits(), Self::NOUN);
            let cause = format!("the handle {bits} is no {noun}'s: it was destroyed, or never was");
            ThrongStatus::BadHandle.because(cause)
        })
    }

    fn destroy(self) -> Result {
        if self.bits() != 0 {
            self.get()?;
            OBJECTS.remove(self.bits());
        }
        Ok(())
    }
}

/// Makes a struct with one field, `bits`, the handle of an object.
macro_rules! handle {
    ($handle:ty => $object:ty, $noun:literal) => {
        impl $crate::handles::Handle for $handle {
            type Object = $object;

            const NOUN: &str = $noun;

            fn from_bits(bits: u64) -> Self {
                Self { bits }
            }

            fn bits(self) -> u64 {
                self.bits
            }
        }
    };
}
pub(crate) use handle;

/// An object that takes one call at a time. A second is refused, so nobody ever waits.
pub(crate) struct Exclusive<T>(Mutex<T>);

impl<T> Exclusive<T> {
    pub(crate) fn new(object: T) -> Self {
        Self(Mutex::new(object))
    }

    pub(crate) fn claim(&self, noun: &str) -> Result<MutexGuard<'_, T>> {
        self.0.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                ThrongStatus::Busy.because(format!("the {noun} is in another call"))
            }
            TryLockError::Poisoned(_) => ThrongStatus::Panic
                .because(format!("after a fault in Throng, the {noun} can only be destroyed")),
        })
    }
}
