//! Renames a finished temporary file over a target that some program may have open.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

/// On Windows, virus scanners and indexers hold a new file for a moment, so a rename is retried.
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(100);
/// Between two steps there is no target, which a reader would notice and a kill would make lasting.
/// So they are taken only if the target stays open for this many tries.
const TRIES_IN_ONE_STEP: u32 = 8;

pub(super) fn replace(temporary: &Path, target: &Path) -> io::Result<()> {
    if cfg!(unix) {
        return fs::rename(temporary, target);
    }
    for attempt in 1..TRIES {
        if fs::rename(temporary, target).is_ok()
            || attempt >= TRIES_IN_ONE_STEP && replace_in_two_steps(temporary, target).is_ok()
        {
            return Ok(());
        }
        std::thread::sleep(PAUSE);
    }
    fs::rename(temporary, target)
}

/// FAT disks and network shares will not replace a file that is open, such as the checkpoint that
/// a run began from, but they will rename it.
fn replace_in_two_steps(temporary: &Path, target: &Path) -> io::Result<()> {
    let mut aside = target.as_os_str().to_owned();
    aside.push(format!(".{:08x}.old", fastrand::u32(..)));
    fs::rename(target, &aside)?;
    if let Err(error) = fs::rename(temporary, target) {
        return fs::rename(&aside, target).and(Err(error));
    }
    // The new file is in place, whatever becomes of the old one.
    let _ = fs::remove_file(&aside);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_open_file_is_replaced_and_can_still_be_read_and_a_failure_leaves_it() {
        for replace in [replace, replace_in_two_steps] {
            let folder = tempfile::tempdir().unwrap();
            let [temporary, target] = ["temporary", "target"].map(|name| folder.path().join(name));
            fs::write(&target, "old").unwrap();
            let open = fs::File::open(&target).unwrap();
            assert!(replace(&temporary, &target).is_err());
            assert_eq!(fs::read_to_string(&target).unwrap(), "old");

            fs::write(&temporary, "new").unwrap();
            replace(&temporary, &target).unwrap();
            assert_eq!(fs::read_to_string(&target).unwrap(), "new");
            assert_eq!(io::read_to_string(open).unwrap(), "old");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }
}
