//! `eapr repair --out`: the folder holds the patches of the last repair, and of no earlier one.

use std::path::{Path, PathBuf};

use eapr_base::Result;
use eapr_base::guard::{OutputFile, OutputFolder, Owner};
use eapr_jvm::Project;
use eapr_repair::{Repair, SideFile};

use crate::cli::context::Context;

const SET: &str = "repair";

/// Refuses, before the search, a folder with a patch that would pass for its result and cannot be removed.
pub fn check(path: &Path) -> Result<()> {
    let folder = OutputFolder::look(path, &[])?;
    let names = path.read_dir().into_iter().flatten().flatten().filter_map(|file| file.file_name().into_string().ok());
    names.filter(|name| is_numbered(name)).try_for_each(|name| folder.check(SET, &name))
}

/// `inputs` are the files that the engine was given.
pub fn save(path: &Path, repair: &Repair, project: &Project, inputs: &[PathBuf], context: &Context) -> Result<()> {
    let mut folder = OutputFolder::open(path, inputs)?;
    let numbered = (1..).zip(&repair.patches);
    let mut files: Vec<_> =
        numbered.map(|(number, it)| OutputFile::new(format!("{number}.patch"), it.patch.diff(project))).collect();
    // A side file is there to be edited and given back, and is the user's from then on.
    let is_users = |folder: &OutputFolder, name: &str| !matches!(folder.owner(SET, name), Owner::Nobody | Owner::Eapr);
    for SideFile { name, bytes, flag } in &repair.files {
        let shown = path.join(name).display().to_string();
        match flag {
            Some(flag) if is_users(&folder, name) => {
                context.warn(format_args!(
                    "{shown} may hold your edits, so it is left as it is; use it with {flag}, or delete it"
                ));
                continue;
            }
            Some(flag) => {
                context.note(format_args!("to steer the model, edit {shown} and run again with {flag} {shown}"))
            }
            None => {}
        }
        files.push(OutputFile::new(name, bytes.clone()));
    }
    for name in folder.names(SET).iter().filter(|name| !is_numbered(name)) {
        if is_users(&folder, name) {
            folder.disown(SET, name);
        }
    }
    folder.replace(SET, &files, serde_json::Value::Null)
}

fn is_numbered(name: &str) -> bool {
    name.strip_suffix(".patch").is_some_and(|number| number.parse::<u16>().is_ok())
}
