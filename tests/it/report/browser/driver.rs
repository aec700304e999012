//! What each browser does in its own protocol.

use serde_json::Value;

pub const WINDOW: [u32; 2] = [1280, 1000];

pub trait Driver {
    /// Returns once the page has loaded, and forgets earlier complaints.
    fn navigate(&mut self, address: &str);
    /// The text that `promise` gives.
    fn evaluate(&mut self, promise: &str) -> String;
    fn drag(&mut self, from: [f64; 2], to: [f64; 2]);
    fn press(&mut self, key: &str);
    fn resize(&mut self, width: u32, height: u32);
    /// A PNG, in base64.
    fn screenshot(&mut self) -> String;
    fn print(&mut self);
    fn complaints(&self) -> Vec<Value>;
}
