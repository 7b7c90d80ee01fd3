//! What differs between Unix and Windows. A test that needs a symlink or a terminal is ignored on Windows.

#[cfg(unix)]
pub(crate) use std::os::unix::fs::symlink;
#[cfg(windows)]
pub(crate) use std::os::windows::fs::symlink_file as symlink;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::process::Command;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// The variable that names the home folder.
pub(crate) const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn slashed(path: &Path) -> String {
    path.to_str().unwrap().replace(MAIN_SEPARATOR, "/")
}

/// As VS Code spells it, which for a drive is `file:///c%3A/`.
pub(crate) fn file_uri(path: &Path) -> String {
    let mut path = slashed(path);
    if cfg!(windows) {
        path[..1].make_ascii_lowercase();
        path.insert(0, '/');
    }
    format!("file://{}", utf8_percent_encode(path.trim_end_matches('/'), ESCAPED))
}

pub(crate) fn uri_path(uri: &str) -> PathBuf {
    let start = if cfg!(windows) { "file:///" } else { "file://" };
    (*percent_decode_str(uri.strip_prefix(start).unwrap()).decode_utf8().unwrap()).into()
}

pub(crate) fn set_read_only(path: &Path) {
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(path, permissions).unwrap();
}

pub(crate) fn on_terminal(command: &mut Command) -> String {
    typing("", command)
}

#[cfg(windows)]
pub(crate) fn typing(_: &str, _: &mut Command) -> String {
    unimplemented!("only Unix has a pseudo-terminal here")
}

/// All that a terminal shows while a user types these keys.
#[cfg(unix)]
pub(crate) fn typing(keys: &str, command: &mut Command) -> String {
    use std::fs::File;
    use std::io::{Read, Write};
    use std::process::Stdio;

    use rustix::pty::{self, OpenptFlags};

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
