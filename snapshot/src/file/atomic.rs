//! Replaces a file in one go.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// Writes a file so that it holds either its old bytes or all the new ones, whenever the process or the machine stops.
///
/// It follows a symbolic link, keeps an old file's permissions, and refuses a read-only one. A pipe or a device is
/// simply written to. A crash can leave a draft named `.detsim-draft-N` in the same folder.
///
/// # Errors
///
/// If the bytes are a snapshot that would not load, the file is read-only, or a draft cannot be written in its folder and renamed.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    if super::FileInfo::is_snapshot(bytes) {
        super::check_loadable(bytes).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))?;
    }
    let path = path.as_ref();
    let (path, permissions) = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return fs::write(path, bytes),
        Ok(old) if old.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        Ok(old) => (fs::canonicalize(path).unwrap_or_else(|_| path.into()), Some(old.permissions())),
        Err(_) => (path.into(), None),
    };
    let (draft_path, draft) = create_draft(&path)?;
    let written = fill(draft, permissions, bytes).and_then(|()| fs::rename(&draft_path, &path));
    // The first error is the one to report.
    written.inspect_err(|_| _ = fs::remove_file(&draft_path))
}

/// In the same folder, since a rename cannot cross file systems.
fn create_draft(beside: &Path) -> io::Result<(PathBuf, File)> {
    for number in 0..u16::MAX {
        let path = beside.with_file_name(std::format!(".detsim-draft-{number}"));
        match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return created.map(|file| (path, file)),
        }
    }
    Err(io::Error::new(ErrorKind::AlreadyExists, "the folder is full of `.detsim-draft-N` files"))
}

/// Closes the draft too, which Windows needs before a rename.
fn fill(mut draft: File, permissions: Option<Permissions>, bytes: &[u8]) -> io::Result<()> {
    // Some file systems have no permissions.
    permissions.into_iter().for_each(|permissions| _ = draft.set_permissions(permissions));
    draft.write_all(bytes)?;
    draft.sync_all()
}
