//! A run of `throng` that waits for a viewer, on a port of its own.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::receiver::{Capture, Receiver};

/// Only so that a test that has failed does not hang.
const PATIENCE: Duration = Duration::from_secs(120);
const RETRY: Duration = Duration::from_millis(20);

pub struct Program {
    pub child: Child,
    pub port: u16,
}

impl Program {
    pub fn start(folder: &Path, line: &str) -> Self {
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|free| free.local_addr());
        let port = free.unwrap().port();
        let mut command = Command::new(env!("CARGO_BIN_EXE_throng"));
        command.current_dir(folder).args(line.split_whitespace()).stdout(Stdio::piped());
        command.env("TRACY_PORT", port.to_string()).env("THRONG_TRACY_WAIT", "1");
        Self { child: command.spawn().unwrap(), port }
    }

    /// Returns once the program is listening. It goes on waiting until it is greeted.
    pub fn connect(&mut self) -> TcpStream {
        for _ in 0..PATIENCE.div_duration_f64(RETRY) as u32 {
            assert_eq!(self.child.try_wait().unwrap(), None, "it did not wait");
            if let Ok(socket) = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port)) {
                socket.set_read_timeout(Some(PATIENCE)).unwrap();
                return socket;
            }
            std::thread::sleep(RETRY);
        }
        panic!("it never listened on port {}", self.port);
    }

    /// What it sends a viewer, and what it prints.
    pub fn capture(mut self) -> (Capture, String) {
        let capture = Receiver::greet(self.connect(), self.child.id()).capture();
        let mut printed = String::new();
        self.child.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
        assert!(self.child.wait().unwrap().success());
        (capture, printed)
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
