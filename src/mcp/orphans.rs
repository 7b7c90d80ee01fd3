//! The processes that leave their server's group, as a daemon does. Only Linux lets us find them.

/// While it lives, a descendant whose parent ends becomes our child. When it is dropped, those are killed.
pub(super) struct Orphans {
    /// Those that a shell had started before it became this program.
    #[cfg(target_os = "linux")]
    earlier: Vec<rustix::process::Pid>,
}

#[cfg(not(target_os = "linux"))]
impl Orphans {
    pub(super) fn adopt() -> Orphans {
        Orphans {}
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs;

    use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, waitpid};

    use super::Orphans;

    impl Orphans {
        pub(in crate::mcp) fn adopt() -> Orphans {
            _ = set_child_subreaper(Some(getpid()));
            Orphans { earlier: children() }
        }
    }

    impl Drop for Orphans {
        fn drop(&mut self) {
            // Each that ends hands its own children to us.
            loop {
                let mut left = children();
                left.retain(|child| !self.earlier.contains(child) && kill_process(*child, Signal::KILL).is_ok());
                left.retain(|child| waitpid(Some(*child), WaitOptions::empty()).is_ok());
                if left.is_empty() {
                    return;
                }
            }
        }
    }

    fn children() -> Vec<Pid> {
        let own = std::process::id().to_string();
        let child = |entry: fs::DirEntry| {
            let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let stat = fs::read(entry.path().join("stat")).ok()?;
            // The state and the parent follow the program's name, which may hold any character.
            let stat = String::from_utf8_lossy(&stat);
            (stat.rsplit_once(')')?.1.split_whitespace().nth(1)? == own).then_some(id)
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
    }
}
