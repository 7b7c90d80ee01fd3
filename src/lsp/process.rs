//! Ends the server with the editor's process. The input may outlive that, if a child of the editor holds it.

use std::time::Duration;

const PAUSE: Duration = Duration::from_secs(1);

pub(super) fn exit_with(id: u32) {
    // From inside a container, the editor may never be visible.
    if !is_running(id) {
        return;
    }
    std::thread::spawn(move || {
        while is_running(id) {
            std::thread::sleep(PAUSE);
        }
        // Not through the main loop, which may be stuck on a pipe that nobody reads.
        std::process::exit(0);
    });
}

#[cfg(unix)]
fn is_running(id: u32) -> bool {
    use rustix::io::Errno;
    use rustix::process::{Pid, test_kill_process};

    let Some(pid) = id.try_into().ok().and_then(Pid::from_raw) else { return false };
    test_kill_process(pid) != Err(Errno::SRCH) && !is_zombie(id)
}

/// Windows has no way to ask without unsafe code, so there only the end of the input ends the server.
#[cfg(not(unix))]
fn is_running(_: u32) -> bool {
    false
}

/// A process that has ended takes signals until its parent collects it. Only Linux has this file.
#[cfg(unix)]
fn is_zombie(id: u32) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    stat.rsplit_once(") ").is_some_and(|(_, state)| state.starts_with('Z'))
}
