//! What a program, rather than the library, tells Tracy. It is nothing without the `tracy` feature.

/// Starts Tracy. It records only while a viewer is connected, so a short command can be asked to
/// wait for one.
pub fn start() {
    #[cfg(feature = "tracy")]
    {
        tracy_client::Client::start();
        if std::env::var_os("THRONG_TRACY_WAIT").is_some() {
            eprintln!("waiting for a Tracy viewer");
            while !tracy_client::Client::is_connected() {
                std::thread::sleep(std::time::Duration::from_millis(10));
            }
        }
    }
}

/// Passes on this thread's name, which the system may cut short, and forgets when the thread ends.
pub fn name_thread() {
    #[cfg(feature = "tracy")]
    if let Some(name) = std::thread::current().name() {
        tracy_client::Client::start().set_thread_name(name);
    }
}

pub fn mark_frame() {
    #[cfg(feature = "tracy")]
    tracy_client::frame_mark();
}
