//! The options that say which language model to ask, and where.

use std::path::{Path, PathBuf};
use std::time::Duration;

use eapr_base::{Error, Result, guard, is_hexadecimal};
use eapr_llm::{Model, REPLIES_FOLDER, Server};
use etcetera::BaseStrategy;

use crate::cli::values::duration;

pub const HEADING: &str = "Language model";

#[derive(clap::Args)]
pub struct ServerArgs {
    /// An OpenAI-compatible server, to which source is sent; its key is read from EAPR_LLM_KEY [default: none, so only recorded replies are used]
    #[arg(long, value_name = "URL", env = "EAPR_LLM_URL", hide_env_values = true, help_heading = HEADING)]
    llm_url: Option<String>,
    /// Ask again if a reply takes longer than this
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration, help_heading = HEADING, hide_short_help = true)]
    llm_timeout: Duration,
    /// Wait this long in all, for one reply, while the server is busy
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration, help_heading = HEADING, hide_short_help = true)]
    llm_patience: Duration,
}

#[derive(clap::Args)]
pub struct ModelArgs {
    #[command(flatten)]
    pub server: ServerArgs,
    /// The model, as its server names it
    #[arg(long, value_name = "NAME", env = "EAPR_LLM_MODEL", help_heading = HEADING)]
    llm_model: Option<String>,
    /// A model of the same server for embeddings, to match a report with code by meaning
    #[arg(long, value_name = "NAME", env = "EAPR_EMBEDDING_MODEL", help_heading = HEADING, hide_short_help = true)]
    embedding_model: Option<String>,
    /// Record replies here, and take them from here [default: in your user's data folder, or beside --cache]
    #[arg(long, value_name = "DIR", help_heading = HEADING)]
    replies: Option<PathBuf>,
}

impl ServerArgs {
    pub fn server(&self) -> Result<Option<Server>> {
        given(&self.llm_url).map(|address| Server::new(address, self.llm_timeout, self.llm_patience)).transpose()
    }
}

impl ModelArgs {
    /// `None` if no model is named.
    pub fn model(&self, cache: &Path) -> Result<Option<Model>> {
        let Some(name) = given(&self.llm_model) else { return Ok(None) };
        let replies = self.replies.clone().map_or_else(|| replies_outside(cache), Ok)?;
        let mut model = Model::new(name, self.server.server()?, replies);
        model.embedder = given(&self.embedding_model).map(str::to_owned);
        Ok(Some(model))
    }
}

/// Replies were paid for, and a cache may be deleted. Any that 0.1.0 left in this one are copied out.
fn replies_outside(cache: &Path) -> Result<PathBuf> {
    let cache =
        cache.canonicalize().or_else(|_| std::path::absolute(cache)).map_err(|error| Error::io(cache, error))?;
    let user = etcetera::choose_base_strategy().ok();
    let is_users = |user: &_| {
        let own = BaseStrategy::cache_dir(user).join("eapr");
        own.canonicalize().unwrap_or(own) == cache
    };
    let folder = match user.filter(is_users) {
        Some(user) => user.data_dir().join("eapr").join(REPLIES_FOLDER),
        None => cache.with_file_name(format!("{}-{REPLIES_FOLDER}", cache.file_name().unwrap_or_default().display())),
    };

    for old in cache.join(REPLIES_FOLDER).read_dir().into_iter().flatten().flatten().map(|file| file.path()) {
        let new = folder.join(old.file_name().unwrap_or_default());
        if old.file_stem().is_some_and(|stem| is_hexadecimal(&stem.to_string_lossy(), 32)) && !new.exists() {
            guard::create(&new, &std::fs::read(&old).map_err(|error| Error::io(&old, error))?)?;
        }
    }
    Ok(folder)
}

/// An empty environment variable counts as none.
fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|value| !value.trim().is_empty())
}
