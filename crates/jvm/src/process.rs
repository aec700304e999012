//! One JVM process, and the pipes to it.

use std::io::{BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use eapr_base::process::{POLL, ProcessGroup};
use eapr_base::{Error, Result, interrupt};

use super::wire::{Reply, Request, reply};

pub struct JvmProcess {
    /// The JVM ends when this closes, even if eapr is killed.
    input: ChildStdin,
    /// Replies, and last of all what else the JVM printed.
    output: Receiver<Result<Reply, String>>,
    pub process: ProcessGroup,
    /// For each line that this JVM has numbered, its index in the runner's own table.
    pub line_indexes: Vec<u32>,
}

pub enum JvmEvent {
    Reply(i32, Reply),
    /// With the last that it printed.
    Died(String),
    Silence,
}

impl JvmProcess {
    pub fn start(mut command: Command) -> Result<Self> {
        let no_pipe = |error| Error::io("a pipe to the JVM", error).of_environment();
        let (from_jvm, to_us) = std::io::pipe().map_err(no_pipe)?;
        command.stdin(Stdio::piped()).stdout(to_us.try_clone().map_err(no_pipe)?).stderr(to_us);
        let mut process = ProcessGroup::spawn(command)?;
        let input = process.take_stdin().expect("the input is piped");
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let (mut reader, mut noise) = (BufReader::new(from_jvm), Vec::new());
            while let Ok(reply) = Reply::read(&mut reader, &mut noise) {
                if sender.send(Ok(reply)).is_err() {
                    return;
                }
            }
            let _ = sender.send(Err(String::from_utf8_lossy(&noise).trim().to_owned()));
        });
        Ok(Self { input, output, process, line_indexes: Vec::new() })
    }

    /// A JVM that has died is noticed by the next [`Self::listen`].
    pub fn send(&mut self, request: &mut Request) {
        let _ = self.input.write_all(request.framed());
    }

    pub fn listen(&mut self, patience: Duration) -> Result<JvmEvent> {
        let start = Instant::now();
        loop {
            interrupt::check()?;
            match self.output.recv_timeout(POLL) {
                Ok(Ok(mut reply)) => {
                    return Ok(match reply.integer()? {
                        reply::BROKEN => JvmEvent::Died(reply.string()?),
                        kind => JvmEvent::Reply(kind, reply),
                    });
                }
                Ok(Err(printed)) => return Ok(JvmEvent::Died(printed)),
                Err(RecvTimeoutError::Disconnected) => return Ok(JvmEvent::Died(String::new())),
                Err(RecvTimeoutError::Timeout) if start.elapsed() > patience => return Ok(JvmEvent::Silence),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }
}
