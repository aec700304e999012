//! Lowering and resolution recurse as deep as the code nests, so a deep file gets a stack of its own.

/// Levels of the parser's tree. Each term of a sum is one, and each `else if`.
pub const MAX_DEPTH: usize = 12_000;
/// What any thread has room for.
const SHALLOW: usize = 120;
const BYTES_PER_LEVEL: usize = 8 << 10;

pub fn with_room_for<T: Send>(depth: usize, work: impl FnOnce() -> T + Send) -> T {
    if depth <= SHALLOW {
        return work();
    }
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size((2 << 20) + depth * BYTES_PER_LEVEL);
        let thread = builder.spawn_scoped(scope, work).expect("the system has room for one more thread");
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
