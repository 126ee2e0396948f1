//! Resolves the name of an output to the regular file or the stream that it stands for.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// The longest chain of symbolic links that is followed. Linux has the same limit.
const MAX_LINKS: usize = 40;

/// Where the bytes written to a name end up. Two names for the same place compare equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Destination {
    /// A regular file, which need not exist yet. Its path has no symbolic link in it.
    File(PathBuf),
    StandardOutput,
    /// A file that this process already has open, named as in `/dev/fd/3`.
    #[cfg(unix)]
    Descriptor(std::os::fd::RawFd),
    /// A named pipe, a terminal or the like.
    Device(PathBuf),
}

impl Destination {
    /// Resolves `path`, without creating a file or opening a pipe.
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
        for _ in 0..MAX_LINKS {
            path = with_canonical_folder(&path)?;
            #[cfg(unix)]
            match own_descriptor(&path) {
                Some(1) => return Ok(Self::StandardOutput),
                Some(number) => return Ok(Self::Descriptor(number)),
                None => {}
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
            // On a file system that ignores case, this gives the name's stored spelling.
            _ => Self::File(canonical(&path)),
        })
    }

    /// Whether what is written goes straight through, and cannot be taken back.
    pub fn is_stream(&self) -> bool {
        !matches!(self, Self::File(_))
    }

    /// Opens the destination for appending. For a named pipe, this blocks until there is a reader.
    pub(super) fn open(&self) -> io::Result<File> {
        match self {
            Self::File(path) | Self::Device(path) => File::options().append(true).open(path),
            Self::StandardOutput => Handle::stdout()?.as_file().try_clone(),
            #[cfg(unix)]
            &Self::Descriptor(number) => {
                // SAFETY: `Self::of` found the descriptor open, and it is borrowed only to be
                // duplicated. A duplicate shares the shell's offset, which opening by name would not.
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

/// The folder that holds `file`. For a bare name, that is the current folder.
pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn is_a_folder() -> io::Error {
    io::Error::other("it is a folder, not a file")
}

/// Resolves the links in the folders of `path`, but not in its last component.
fn with_canonical_folder(path: &Path) -> io::Result<PathBuf> {
    let ends_as_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let name = path.file_name().filter(|_| !ends_as_a_folder).ok_or_else(is_a_folder)?;
    let folder = folder_of(path);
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

/// The descriptor's number, if `path` is an entry in this process's list of open files.
#[cfg(unix)]
fn own_descriptor(path: &Path) -> Option<std::os::fd::RawFd> {
    let number = path.file_name()?.to_str()?.parse().ok()?;
    let is_listed = |list| Path::new(list).canonicalize().ok().as_deref() == path.parent();
    let is_open = fs::symlink_metadata(path).is_ok();
    (is_open && ["/proc/self/fd", "/dev/fd"].into_iter().any(is_listed)).then_some(number)
}

/// How the names of the lock file and the temporary files beside `file` begin. A long name is
/// shortened to leave room for their endings, and a checksum keeps it distinct.
pub(super) fn hidden_name_prefix(file: &Path) -> String {
    const LONGEST: usize = 48;
    let name = file.file_name().unwrap_or_default();
    let short: String = name.to_string_lossy().chars().take(LONGEST).collect();
    if name.to_str() == Some(&short) {
        format!(".{short}.lifewarp")
    } else {
        format!(".{short}{:08x}.lifewarp", crc32fast::hash(name.as_encoded_bytes()))
    }
}

/// Opens `path` for reading only if it is a regular file, since opening a pipe would block.
pub(super) fn open_if_regular(path: &Path) -> Option<File> {
    fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?;
    File::open(path).ok()
}
