//! The objects that the caller holds. A handle is a number that is never given out twice, rather
//! than an address, so that one which is stale or made up is simply not found.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use arc_swap::ArcSwapOption;

use crate::ThrongStatus;
use crate::status::Result;

type Objects = BTreeMap<u64, Arc<dyn Any + Send + Sync>>;

/// Copied at each change, so that a frame's calls read it without a lock.
static OBJECTS: ArcSwapOption<Objects> = ArcSwapOption::const_empty();
static NEXT: AtomicU64 = AtomicU64::new(1);

pub(crate) trait Handle: Copy {
    type Object: Any + Send + Sync;

    const NOUN: &str;

    fn from_bits(bits: u64) -> Self;
    fn bits(self) -> u64;

    fn register(object: Self::Object) -> Self {
        let (bits, object) = (NEXT.fetch_add(1, Ordering::Relaxed), Arc::new(object));
        edit(|objects| drop(objects.insert(bits, object.clone())));
        Self::from_bits(bits)
    }

    /// A call that has the object can finish, even if another thread destroys the handle.
    fn get(self) -> Result<Arc<Self::Object>> {
        let object = OBJECTS.load().as_ref().and_then(|objects| objects.get(&self.bits()).cloned());
        object.and_then(|object| object.downcast().ok()).ok_or_else(|| {
            let (bits, noun) = (self.bits(), Self::NOUN);
            let cause = format!("the handle {bits} is no {noun}'s: it was destroyed, or never was");
            ThrongStatus::BadHandle.because(cause)
        })
    }

    fn destroy(self) -> Result {
        if self.bits() != 0 {
            self.get()?;
            edit(|objects| drop(objects.remove(&self.bits())));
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

fn edit(change: impl Fn(&mut Objects)) {
    OBJECTS.rcu(|old| {
        let mut objects = old.as_deref().cloned().unwrap_or_default();
        change(&mut objects);
        // So that a program which destroys everything leaves nothing for a leak checker.
        (!objects.is_empty()).then(|| Arc::new(objects))
    });
}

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
