//! Where a name that is to be written really leads.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// As many links on end as Linux follows.
const MOST_LINKS: usize = 40;

/// Two names that lead to one place give equal destinations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Destination {
    /// A regular file, or the place for one, with no link left in its path. Only this is replaced.
    File(PathBuf),
    StandardOutput,
    /// Another of this process's own open files, as `/dev/fd/3` names it.
    #[cfg(unix)]
    Descriptor(std::os::fd::RawFd),
    /// A named pipe, a terminal or the like.
    Device(PathBuf),
}

impl Destination {
    /// Nothing is created, and no pipe is opened.
    pub fn of(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::StandardOutput);
        }
        let mut path = path.to_owned();
        if cfg!(windows) {
            // This reads a name as Windows does: `NUL` becomes a device, and `a.rle.` is `a.rle`.
            path = std::path::absolute(path)?;
            if path.to_string_lossy().starts_with(r"\\.\") {
                return Ok(Self::Device(path));
            }
        }
        for _ in 0..MOST_LINKS {
            path = in_its_real_folder(&path)?;
            #[cfg(unix)]
            if let Some(number) = own_descriptor(&path) {
                return Ok(if number == 1 {
                    Self::StandardOutput
                } else {
                    Self::Descriptor(number)
                });
            }
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_symlink() => {
                    path = path.with_file_name(fs::read_link(&path)?)
                }
                Ok(found) => return Self::existing(path, found.file_type()),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    return Ok(Self::File(path));
                }
                Err(error) => return Err(error),
            }
        }
        Err(io::Error::other("its links go round in a loop"))
    }

    fn existing(path: PathBuf, kind: fs::FileType) -> io::Result<Self> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::FileTypeExt;
            if kind.is_block_device() || kind.is_socket() {
                return Err(io::Error::other("it is a disk or a socket, not a file"));
            }
        }
        if kind.is_dir() {
            return Err(is_a_folder());
        } else if !kind.is_file() {
            return Ok(Self::Device(path));
        }
        // With `>> log`, replacing `log` would lose what it held, and all that is printed later.
        Ok(match (Handle::from_path(&path), Handle::stdout()) {
            (Ok(file), Ok(output)) if file == output => Self::StandardOutput,
            // Where case is ignored, this gives the file's own spelling.
            _ => Self::File(canonical(&path)),
        })
    }

    /// Whether what is written goes straight through, and cannot be taken back.
    pub fn is_stream(&self) -> bool {
        !matches!(self, Self::File(_))
    }

    /// Opens it to write at its end. A named pipe waits for its reader.
    pub(super) fn open(&self) -> io::Result<File> {
        match self {
            Self::File(path) | Self::Device(path) => File::options().append(true).open(path),
            Self::StandardOutput => Handle::stdout()?.as_file().try_clone(),
            #[cfg(unix)]
            &Self::Descriptor(number) => {
                // SAFETY: it was open a moment ago, and is only borrowed to be copied. A copy
                // shares its offset with the shell's, which opening it by name would not.
                let borrowed = unsafe { std::os::fd::BorrowedFd::borrow_raw(number) };
                borrowed.try_clone_to_owned().map(File::from)
            }
        }
    }
}

pub(crate) fn is_stream(path: &Path) -> bool {
    Destination::of(path).is_ok_and(|destination| destination.is_stream())
}

pub(crate) fn is_standard_output(path: &Path) -> bool {
    Destination::of(path).is_ok_and(|destination| destination == Destination::StandardOutput)
}

fn is_a_folder() -> io::Error {
    io::Error::other("it is a folder, not a file")
}

fn in_its_real_folder(path: &Path) -> io::Result<PathBuf> {
    let ends_as_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let name = path.file_name().filter(|_| !ends_as_a_folder).ok_or_else(is_a_folder)?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    match fs::metadata(folder).map(|_| canonical(folder)) {
        Ok(real) => Ok(real.join(name)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Err(io::Error::other(format!("the folder {} does not exist", folder.display())))
        }
        Err(error) => Err(error),
    }
}

/// Some of Windows' RAM disks and network drives have no canonical names.
fn canonical(existing: &Path) -> PathBuf {
    existing.canonicalize().unwrap_or_else(|_| existing.to_owned())
}

#[cfg(unix)]
fn own_descriptor(path: &Path) -> Option<std::os::fd::RawFd> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let is_listed = |list| Path::new(list).canonicalize().ok().as_deref() == path.parent();
    let is_open = fs::symlink_metadata(path).is_ok();
    (is_open && ["/proc/self/fd", "/dev/fd"].into_iter().any(is_listed)).then_some(number)
}

/// The start of the names of the hidden files that belong to `file`, in its folder.
pub(super) fn companion_prefix(file: &Path) -> String {
    const LONGEST: usize = 48;
    let name = file.file_name().unwrap_or_default();
    let short: String = name.to_string_lossy().chars().take(LONGEST).collect();
    match name.to_str() == Some(&short) {
        true => format!(".{short}.lifewarp"),
        false => format!(".{short}{:08x}.lifewarp", crc32fast::hash(name.as_encoded_bytes())),
    }
}

/// Opens a regular file to look at it. Anything else of that name is left alone, since a pipe would block.
pub(super) fn open_if_regular(path: &Path) -> Option<File> {
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
    File::open(path).ok()
}
