//! How much input eapr accepts. Each limit lies well above real use, and `docs/inputs.md` lists them all.

use eapr_base::Error;

const MIB: u64 = 1 << 20;

/// Bytes in one Java file. The corpus's largest has 3.4 MB.
pub const SOURCE_BYTES: u64 = 16 * MIB;
/// Java files under one bug's roots. The corpus's largest bug has 1,472.
pub const SOURCE_FILES: usize = 200_000;
/// Folders inside one another in a git tree.
pub const FOLDER_DEPTH: usize = 200;
/// Bytes in a table, ranking or test report, once unpacked. The corpus's largest table has 1.6 MB.
pub const TABLE_BYTES: u64 = 256 * MIB;
/// Bytes in a spectrum's matrix, once unpacked. It is never held in memory.
pub const MATRIX_BYTES: u64 = 4096 * MIB;
/// Cells in a table, or pairs of a bug and a tool in a study.
pub const TABLE_CELLS: usize = 20_000_000;
/// Rows of titles and notes above a table's header.
pub const TITLE_ROWS: usize = 50;

/// A size as messages give it.
pub fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes.div_ceil(MIB))
}

/// The refusal of a table that passes a limit.
pub fn too_large(name: &str) -> Error {
    let (size, cells) = (mebibytes(TABLE_BYTES), TABLE_CELLS / 1_000_000);
    Error::new(format!("{name} is too large: the limit is {size} unpacked, and {cells} million cells"))
        .help("remove the columns and rows that eapr does not need, or split the file")
}
