//! The bytes between Rust and the JVM. `Request.java` and `Reply.java` are the other end.

use std::collections::BTreeMap;
use std::io::{self, BufRead};
use std::sync::Arc;

use eapr_base::{Error, Result};

const MARKER: &[u8] = b"\x01eapr\x02\x03\x04";
const NOISE_KEPT: usize = 2000;

pub mod request {
    pub const SET_UP: i32 = 0;
    pub const COMPILE: i32 = 1;
    pub const RUN: i32 = 2;
    pub const KEEP: i32 = 3;
    pub const CHOOSE: i32 = 4;
    pub const SLICE: i32 = 20;
}

pub mod reply {
    pub const BROKEN: i32 = 0;
    pub const COMPILED: i32 = 1;
    pub const STARTED: i32 = 2;
    pub const FINISHED: i32 = 3;
    pub const DONE: i32 = 4;
}

pub struct Request(Vec<u8>);

impl Request {
    pub fn new(kind: i32) -> Self {
        Self([[0; 4], kind.to_be_bytes()].concat())
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.0.extend(i32::try_from(count).unwrap_or(i32::MAX).to_be_bytes());
        self
    }

    /// -1 for `None`.
    pub fn index(&mut self, index: Option<u32>) -> &mut Self {
        self.0.extend(index.map_or(-1, u32::cast_signed).to_be_bytes());
        self
    }

    pub fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend(i64::try_from(number).unwrap_or(i64::MAX).to_be_bytes());
        self
    }

    pub fn bytes(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.count(bytes.as_ref().len()).0.extend(bytes.as_ref());
        self
    }

    pub fn strings(&mut self, strings: &[impl AsRef<str>]) -> &mut Self {
        strings.iter().fold(self.count(strings.len()), |request, string| request.bytes(string.as_ref()))
    }

    /// Contents by name.
    pub fn contents(&mut self, contents: &BTreeMap<String, Arc<[u8]>>) -> &mut Self {
        contents.iter().fold(self.count(contents.len()), |request, (name, bytes)| request.bytes(name).bytes(bytes))
    }

    pub fn framed(&mut self) -> &[u8] {
        let length = self.0.len() as u32 - 4;
        self.0[..4].copy_from_slice(&length.to_be_bytes());
        &self.0
    }
}

pub struct Reply {
    body: Vec<u8>,
    read: usize,
}

impl Reply {
    /// Reads the next reply. Whatever else the JVM wrote before it goes to the end of `noise`.
    pub fn read(from: &mut impl BufRead, noise: &mut Vec<u8>) -> io::Result<Self> {
        while !noise.ends_with(MARKER) {
            if noise.len() > 2 * NOISE_KEPT {
                noise.drain(..NOISE_KEPT);
            }
            let mut byte = [0];
            from.read_exact(&mut byte)?;
            noise.push(byte[0]);
        }
        noise.truncate(noise.len() - MARKER.len());
        let mut length = [0; 4];
        from.read_exact(&mut length)?;
        let mut body = vec![0; u32::from_be_bytes(length) as usize];
        from.read_exact(&mut body)?;
        Ok(Self { body, read: 0 })
    }

    pub fn integer(&mut self) -> Result<i32> {
        Ok(i32::from_be_bytes(*self.take(4)?.first_chunk().ok_or_else(garbled)?))
    }

    /// `None` where the JVM wrote -1.
    pub fn index(&mut self) -> Result<Option<usize>> {
        Ok(usize::try_from(self.integer()?).ok())
    }

    pub fn count(&mut self) -> Result<usize> {
        self.index()?.ok_or_else(garbled)
    }

    pub fn number(&mut self) -> Result<u64> {
        Ok(i64::from_be_bytes(*self.take(8)?.first_chunk().ok_or_else(garbled)?).max(0) as u64)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.integer()? != 0)
    }

    pub fn bytes(&mut self) -> Result<&[u8]> {
        let length = self.count()?;
        self.take(length)
    }

    pub fn string(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    fn take(&mut self, length: usize) -> Result<&[u8]> {
        let taken = self.body.get(self.read..self.read + length).ok_or_else(garbled)?;
        self.read += length;
        Ok(taken)
    }
}

pub fn garbled() -> Error {
    Error::new("the JVM's reply was garbled")
        .help("a test may have left a process that writes to the JVM's own output; leave it out with --tests")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_found_among_other_output() {
        let mut request = Request::new(7);
        request.bytes("é").number(u64::MAX);
        let stream = [&vec![b'x'; 9000][..], b"\x01ea", MARKER, request.framed()].concat();
        let mut noise = Vec::new();
        let mut reply = Reply::read(&mut &stream[..], &mut noise).unwrap();
        assert_eq!((reply.integer(), reply.string(), reply.number()), (Ok(7), Ok("é".into()), Ok(i64::MAX as u64)));
        assert_eq!(reply.integer(), Err(garbled()));
        assert!(noise.ends_with(b"xx\x01ea") && noise.len() <= 2 * NOISE_KEPT + 1);
    }
}
