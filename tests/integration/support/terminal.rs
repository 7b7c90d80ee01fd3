use std::fs::File;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use rustix::pty::{self, OpenptFlags};

pub(crate) fn on_terminal(command: &mut Command) -> String {
    typing("", command)
}

/// All that a terminal shows while a user types these keys.
pub(crate) fn typing(keys: &str, command: &mut Command) -> String {
    let terminal = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&terminal).and_then(|()| pty::unlockpt(&terminal)).unwrap();
    let name = pty::ptsname(&terminal, []).unwrap();
    let device = || File::options().read(true).write(true).open(name.to_str().unwrap()).unwrap();
    let mut process = command.env("TERM", "xterm").stdin(device()).stdout(device()).spawn().unwrap();
    // Lets go of our own ends, so that reading ends with the program. On a terminal, that end is an error.
    command.stdin(Stdio::null()).stdout(Stdio::null());
    let (mut terminal, mut output) = (File::from(terminal), Vec::new());
    _ = terminal.write_all(keys.as_bytes());
    _ = terminal.read_to_end(&mut output);
    process.wait().unwrap();
    String::from_utf8(output).unwrap()
}
