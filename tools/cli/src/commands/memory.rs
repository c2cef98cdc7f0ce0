//! Refusing a crowd that this machine has no memory for, before any of it is made.

use std::fs;
use std::hint::black_box;
use std::path::Path;

use anyhow::{Result, ensure};

/// The allowance for what does not grow with the crowd, such as each thread's working memory.
const FIXED_BYTES: usize = 64 << 20;
/// The allowance, per instance, for the lists of handles, changes of state and events.
const BYTES_PER_INSTANCE: usize = 128;

/// Fails unless there is memory for a crowd of `instances` that takes `bytes` in all.
pub fn ensure_room(instances: usize, bytes: usize) -> Result<()> {
    let bytes = bytes.saturating_add(instances.saturating_mul(BYTES_PER_INSTANCE));
    let bytes = bytes.saturating_add(FIXED_BYTES);
    // Linux grants more than it has, and kills the process that then uses it.
    let fits = available().is_none_or(|available| bytes as u64 <= available) && is_granted(bytes);
    ensure!(
        fits,
        "out of memory: {instances} instances need about {} MB, which is more than is free; \
         ask for fewer with --instances",
        bytes.div_ceil(1_000_000)
    );
    Ok(())
}

fn is_granted(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    // The compiler takes an allocation that is never used to succeed.
    trial.try_reserve_exact(bytes).is_ok() && black_box(trial).capacity() >= bytes
}

/// The bytes that Linux has free, within any limits on this process's control groups.
fn available() -> Option<u64> {
    let free = free_bytes(&fs::read_to_string("/proc/meminfo").ok()?)?;
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let group = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or_default();
    let limits = Path::new(group).ancestors().map(|group| group.join("memory.max"));
    let limits = limits.chain(["memory/memory.limit_in_bytes".into()]).filter_map(|file| {
        fs::read_to_string(Path::new("/sys/fs/cgroup").join(file)).ok()?.trim().parse().ok()
    });
    Some(limits.fold(free, u64::min))
}

/// Memory and swap, from the text of `/proc/meminfo`.
fn free_bytes(meminfo: &str) -> Option<u64> {
    let kibibytes = |field: &str| {
        let rest = meminfo.lines().find_map(|line| line.strip_prefix(field))?;
        rest.split_whitespace().next()?.parse::<u64>().ok()
    };
    Some((kibibytes("MemAvailable:")? + kibibytes("SwapFree:").unwrap_or(0)) * 1024)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_memory_is_what_is_available_and_free_swap() {
        let meminfo = "MemTotal:  900 kB\nMemAvailable:   30 kB\nSwapFree:  2 kB\n";
        assert_eq!(free_bytes(meminfo), Some(32 * 1024));
        assert_eq!(free_bytes("MemTotal:  900 kB\n"), None);
    }
}
