//! Where a crowd does its work.

use std::any::Any;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::CheckedBitPattern;
use throng::{JobSystem, Threads};

use crate::memory::variant;
use crate::{ThrongCrowd, ThrongStatus};

/// Where a crowd without a job system works. The results are the same, bit for bit.
#[repr(u32)]
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
pub enum ThrongThreads {
    /// On the calling thread. Crowds start like this.
    Caller = 0,
    /// On a thread for each core, which all crowds share. They last as long as the process, so the
    /// library must not then be unloaded.
    Pool = 1,
}

/// Does one of the jobs of a batch.
pub type ThrongJob = unsafe extern "C" fn(batch: *mut c_void, index: u32);

/// A host's job system. It calls `job(batch, index)` once with each index below `count`, in any
/// order and on any threads, and returns when those calls have. It must not throw, keep `batch`, or
/// return on another thread, as a fiber may.
pub type ThrongParallelFor =
    Option<unsafe extern "C" fn(user: *mut c_void, job: ThrongJob, batch: *mut c_void, count: u32)>;

/// Chooses where the work is done, and forgets any job system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_threads(
    crowd: ThrongCrowd,
    threads: MaybeUninit<ThrongThreads>,
) -> ThrongStatus {
    crowd.call(|inner| {
        // SAFETY: the contract.
        inner.crowd.set_threads(match unsafe { variant("threads", threads)? } {
            ThrongThreads::Caller => Threads::Caller,
            ThrongThreads::Pool => Threads::Pool,
        });
        Ok(())
    })
}

/// Gives a crowd's work to a job system that has `workers` threads. It is called with `user`, on
/// the thread that advances or poses the crowd, until it is replaced, or the crowd is destroyed and
/// its last call has returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_crowd_set_job_system(
    crowd: ThrongCrowd,
    parallel_for: ThrongParallelFor,
    user: *mut c_void,
    workers: u32,
) -> ThrongStatus {
    crowd.call(|inner| {
        let null = || ThrongStatus::BadPointer.because("`parallel_for` is null");
        let system = Arc::new(Host { parallel_for: parallel_for.ok_or_else(null)?, user });
        inner.crowd.set_threads(Threads::Host { system, workers: workers as usize });
        Ok(())
    })
}

struct Host {
    parallel_for: unsafe extern "C" fn(*mut c_void, ThrongJob, *mut c_void, u32),
    user: *mut c_void,
}

// SAFETY: `user` is only handed back, on a thread that the host itself chose to call us on.
unsafe impl Send for Host {}
// SAFETY: `user` is never read here, only handed back to the host.
unsafe impl Sync for Host {}

struct Batch<'a> {
    job: &'a (dyn Fn(usize) + Sync),
    /// A job's panic, kept for later since it must not unwind through the host's scheduler.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl JobSystem for Host {
    fn parallel_for(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        let batch = Batch { job, panic: Mutex::new(None) };
        let pointer = (&raw const batch).cast_mut().cast();
        // SAFETY: the host promises a function that is done with the batch when it returns. It
        // returns on this thread, which has claimed the crowd and must be the one to release it.
        unsafe { (self.parallel_for)(self.user, run_job, pointer, count as u32) };
        if let Ok(Some(payload)) = batch.panic.into_inner() {
            resume_unwind(payload);
        }
    }
}

unsafe extern "C" fn run_job(batch: *mut c_void, index: u32) {
    // SAFETY: the host hands back what `parallel_for` gave it, while that is still waiting. Any
    // thread may have it, because both of its fields are `Sync`.
    let Some(batch) = (unsafe { batch.cast::<Batch<'_>>().as_ref() }) else { return };
    if let Err(payload) = catch_unwind(AssertUnwindSafe(|| (batch.job)(index as usize))) {
        *batch.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
    }
}

#[cfg(test)]
mod tests {
    use throng::{Archive, Crowd};

    use super::*;
    use crate::id_table::IdTable;
    use crate::status::tests::message;
    use crate::throng_crowd_destroy;

    unsafe extern "C" fn in_turn(_: *mut c_void, job: ThrongJob, batch: *mut c_void, count: u32) {
        // SAFETY: it is the batch that came with the job.
        (0..count).for_each(|index| unsafe { job(batch, index) });
    }

    #[test]
    fn a_panic_in_a_job_fails_the_call_and_retires_the_crowd() {
        let mut clips = throng_bake::Builder::new();
        clips.clip("still").length(1.0);
        let archive = Archive::from_bytes(&clips.bake().unwrap().bytes).unwrap();
        let (players, id_table) = (Crowd::with_player(&archive), IdTable::new(archive));
        let crowd = ThrongCrowd::new(players, Arc::new(id_table));

        let status = crowd.call(|_| {
            let host = Host { parallel_for: in_turn, user: std::ptr::null_mut() };
            host.parallel_for(3, &|index| assert!(index != 1, "in a job"));
            Ok(())
        });
        assert_eq!((status, &*message()), (ThrongStatus::Panic, "a fault in Throng: in a job"));
        assert_eq!(crowd.call(|_| Ok(())), ThrongStatus::Panic);
        assert_eq!(throng_crowd_destroy(crowd), ThrongStatus::Ok);
    }
}
