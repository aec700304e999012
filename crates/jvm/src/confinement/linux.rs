//! The helper: a process that confines itself and then becomes another program.

use std::error::Error;
use std::ffi::OsString;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::{env, fs, process};

use caps::{CapSet, Capability, CapsHashSet};
use landlock::{ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope};
use nix::libc;
use nix::sched::{CloneFlags, unshare};
use nix::sys::socket::{self, AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType};
use nix::unistd::{getegid, geteuid, sethostname};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::mounts;
use super::rules::{Confinement, Rules};

type Outcome = Result<(), Box<dyn Error>>;

/// `arguments` are the means and the rules as JSON, and then any program with its own arguments.
pub fn confine_and_run(mut arguments: impl Iterator<Item = OsString>) -> ! {
    let outcome = confine(&arguments.next().unwrap_or_default()).and_then(|()| {
        arguments.next().map_or(Ok(()), |program| Err(process::Command::new(program).args(arguments).exec().into()))
    });
    if let Err(error) = &outcome {
        eprintln!("it could not be confined: {error}");
    }
    process::exit(outcome.is_err().into())
}

fn confine(order: &OsString) -> Outcome {
    let (means, rules): (Confinement, Rules) = serde_json::from_slice(order.as_encoded_bytes())?;
    if means == Confinement::Overlay {
        enter_namespaces()?;
        mounts::arrange(&rules)?;
    } else {
        refuse_writes(&rules)?;
        refuse_sockets()?;
    }
    // Older kernels cannot do this, and files are safe without it.
    let _ = Ruleset::default().scope(Scope::Signal).and_then(|rules| rules.create()?.restrict_self());
    env::set_current_dir(&rules.folder)?;
    drop_privileges()
}

fn enter_namespaces() -> Outcome {
    let own = CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWNET | CloneFlags::CLONE_NEWIPC | CloneFlags::CLONE_NEWUTS;
    let (user, group) = (geteuid(), getegid());
    // Root needs no namespace of users, in which it could not read other users' files.
    if unshare(own).is_err() {
        unshare(own | CloneFlags::CLONE_NEWUSER)?;
        fs::write("/proc/self/setgroups", "deny")?;
        fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
        fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    }
    // The machine's own name may lead to an address that is now out of reach.
    sethostname("localhost")?;
    start_loopback()
}

/// Sends the `RTM_NEWLINK` of rtnetlink(7) that `ip link set lo up` does.
fn start_loopback() -> Outcome {
    const LOOPBACK: u32 = 1;
    let route =
        socket::socket(AddressFamily::Netlink, SockType::Raw, SockFlag::SOCK_CLOEXEC, SockProtocol::NetlinkRoute)?;
    let (kind, flags, up) = (libc::RTM_NEWLINK, libc::NLM_F_REQUEST as u16, libc::IFF_UP as u32);
    let header = [&32u32.to_ne_bytes()[..], &kind.to_ne_bytes(), &flags.to_ne_bytes(), &[0; 8]].concat();
    let link = [0, LOOPBACK, up, up].map(u32::to_ne_bytes).concat();
    socket::send(route.as_raw_fd(), &[header, link].concat(), MsgFlags::empty())?;
    Ok(())
}

fn refuse_writes(rules: &Rules) -> Outcome {
    // Before version 3, any file could still be cut short.
    let writes = AccessFs::from_write(ABI::V3);
    let devices = mounts::DEVICES.iter().map(Path::new);
    let allowed = landlock::path_beneath_rules(rules.writable.iter().map(|it| it.as_path()).chain(devices), writes);
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(writes)?;
    ruleset.create()?.add_rules(allowed)?.restrict_self()?;
    Ok(())
}

/// Landlock knows only TCP's ports, so it cannot tell loopback from the network.
fn refuse_sockets() -> Outcome {
    let calls = [libc::SYS_socket, libc::SYS_io_uring_setup].map(|call| (call as _, Vec::new())).into();
    let refusal = SeccompAction::Errno(libc::EACCES as u32);
    let filter: BpfProgram =
        SeccompFilter::new(calls, SeccompAction::Allow, refusal, env::consts::ARCH.try_into()?)?.try_into()?;
    Ok(seccompiler::apply_filter(&filter)?)
}

/// Root keeps only its rights over files, so it can neither undo the mounts nor read eapr's environment.
fn drop_privileges() -> Outcome {
    nix::sys::prctl::set_no_new_privs()?;
    let over_files = CapsHashSet::from([Capability::CAP_DAC_OVERRIDE, Capability::CAP_FOWNER, Capability::CAP_CHOWN]);
    let kept = &over_files & &caps::read(None, CapSet::Permitted)?;
    caps::clear(None, CapSet::Inheritable)?;
    caps::set(None, CapSet::Effective, &kept)?;
    Ok(caps::set(None, CapSet::Permitted, &kept)?)
}
