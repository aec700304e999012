//! A view of the file system in which everything is read-only or has a throwaway layer above it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, io};

use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::sys::statvfs::{FsFlags, statvfs};
use nix::unistd::{AccessFlags, access};

use super::rules::Rules;

pub const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
/// No test writes here, and reading through a layer costs a little.
const SYSTEM: [&str; 12] =
    ["/bin", "/boot", "/dev", "/etc", "/lib", "/lib64", "/nix", "/proc", "/sbin", "/snap", "/sys", "/usr"];
/// A socket cannot be reached through a layer, so the system's services are hidden by one.
const SERVICES: &str = "/run";
const DEEPEST: usize = 3;
const MOST_FOLDERS: usize = 100;
/// The layers are in memory, and a candidate may write for ever.
const LAYERS: &str = "size=4g,mode=700";
const NONE: Option<&str> = None;

/// Outermost first.
pub fn writable_folders() -> &'static [PathBuf] {
    static FOLDERS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
        let mounts = mount_points().unwrap_or_default();
        let usual = [Some(env::temp_dir()), env::home_dir(), Some("/dev/shm".into()), Some("/var/tmp".into())];
        let mut pending: Vec<_> =
            usual.into_iter().flatten().filter_map(|it| Some((it.canonicalize().ok()?, 1))).collect();
        pending.push(("/".into(), 0));
        let (mut found, mut next) = (BTreeSet::new(), 0);
        while let Some((folder, depth)) = pending.get(next).cloned().filter(|_| found.len() < MOST_FOLDERS) {
            next += 1;
            // A layer would hide what is mounted below it.
            let holds_mount = mounts.iter().any(|mount| mount.starts_with(&folder) && *mount != folder);
            if !holds_mount && (folder.starts_with(SERVICES) || access(&folder, AccessFlags::W_OK).is_ok()) {
                found.insert(folder);
            } else if depth < DEEPEST - usize::from(!holds_mount) {
                let inner = entries(&folder, |kind| kind.is_dir())
                    .filter(|it| !SYSTEM.iter().any(|system| it == Path::new(system)));
                pending.extend(inner.take(MOST_FOLDERS).map(|inner| (inner, depth + 1)));
            }
        }
        found.into_iter().filter(|folder| folder.to_str().is_some()).collect()
    });
    &FOLDERS
}

/// In a new namespace of mounts.
pub fn arrange(rules: &Rules) -> io::Result<()> {
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)?;
    let mounts = mount_points()?;
    // Opened now, while each name still leads to the real folder.
    let writable = rules.writable.iter().map(File::open).collect::<io::Result<Vec<_>>>()?;
    let lower: Vec<_> = rules.overlaid.iter().map(File::open).collect();
    for device in DEVICES.iter().filter(|device| Path::new(device).exists()) {
        bind(device, device)?;
    }
    for point in mounts.iter().filter(|point| !DEVICES.iter().any(|device| *point == Path::new(device))) {
        match remount(point, MsFlags::MS_RDONLY | MsFlags::MS_NODEV) {
            // It is hidden by another, or out of this user's reach.
            Err(Errno::ENOENT | Errno::EACCES | Errno::EINVAL | Errno::ENOTCONN | Errno::ESTALE) => {}
            other => other?,
        }
    }
    let bare = [Path::new(SERVICES), &env::temp_dir()].map(|folder| entries(folder, |kind| kind.is_socket()));
    bare.into_iter().flatten().for_each(|socket| _ = bind(DEVICES[0], socket));

    if let Some(last) = lower.len().checked_sub(1) {
        mount(Some("tmpfs"), &rules.changes, Some("tmpfs"), MsFlags::MS_NODEV, Some(LAYERS))?;
        env::set_current_dir(&rules.changes)?;
        for (place, (folder, lower)) in rules.overlaid.iter().zip(lower).enumerate() {
            let layered = lower.and_then(|lower| overlay(place, &lower, folder));
            layered.or_else(|error| if place == last { Err(error) } else { Ok(()) })?;
        }
        bind(".", &rules.changes)?;
    }
    for (folder, real) in rules.writable.iter().zip(writable) {
        bind(by_descriptor(&real), folder)?;
        remount(folder, MsFlags::MS_NODEV)?;
    }
    Ok(())
}

/// Its layer goes in the current folder.
fn overlay(place: usize, lower: &File, folder: &Path) -> io::Result<()> {
    let [upper, work] = ["upper", "work"].map(|name| format!("{place}/{name}"));
    [&upper, &work].into_iter().try_for_each(fs::create_dir_all)?;
    fs::set_permissions(&upper, lower.metadata()?.permissions())?;
    let options = format!("lowerdir={},upperdir={upper},workdir={work}", by_descriptor(lower));
    let layer = |options: &str| mount(Some("overlay"), folder, Some("overlay"), MsFlags::MS_NODEV, Some(options));
    // Only root can do without the option, which came with Linux 5.11.
    Ok(layer(&format!("{options},userxattr")).or_else(|_| layer(&options))?)
}

fn by_descriptor(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

fn bind(source: impl AsRef<Path>, target: impl AsRef<Path>) -> nix::Result<()> {
    mount(Some(source.as_ref()), target.as_ref(), NONE, MsFlags::MS_BIND, NONE)
}

/// A user may not lift the limits that a mount came with.
fn remount(point: &Path, flags: MsFlags) -> nix::Result<()> {
    let present = statvfs(point)?.flags();
    let limits = [(FsFlags::ST_NOSUID, MsFlags::MS_NOSUID), (FsFlags::ST_NOEXEC, MsFlags::MS_NOEXEC)];
    let kept = limits.into_iter().filter(|limit| present.contains(limit.0)).fold(flags, |all, limit| all | limit.1);
    mount(NONE, point, NONE, MsFlags::MS_REMOUNT | MsFlags::MS_BIND | kept, NONE)
}

fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let point = |line: &[u8]| {
        let mut parts = line.split(|&byte| byte == b' ').nth(4)?.split(|&byte| byte == b'\\');
        let mut path = parts.next()?.to_vec();
        // Spaces and the like are written as three octal digits.
        for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
            path.push(u8::from_str_radix(str::from_utf8(digits).ok()?, 8).ok()?);
            path.extend(rest);
        }
        Some(PathBuf::from(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(path)))
    };
    Ok(table.split(|&byte| byte == b'\n').filter_map(point).collect())
}

fn entries(folder: &Path, is_wanted: fn(fs::FileType) -> bool) -> impl Iterator<Item = PathBuf> + use<> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    all.filter(move |entry| entry.file_type().is_ok_and(is_wanted)).map(|entry| entry.path())
}
