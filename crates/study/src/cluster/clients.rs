//! `sbatch`, `squeue` and `scancel`: what each is asked, and what its answer means.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use eapr_base::{Error, Result, process};

use super::folder::JobFolder;

/// The states after which a job never runs again. Any other, also one of a later Slurm, is waited for.
const ENDED: &str = "BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED REVOKED TIMEOUT";

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub id: u64,
    /// `None` for the one that eapr runs on.
    pub cluster: Option<String>,
}

/// What a client said when it failed.
pub struct Complaint {
    pub client: String,
    pub said: String,
}

#[derive(Debug, PartialEq)]
pub enum Obstacle {
    /// `MaxArraySize` or `max_array_tasks`.
    ArrayTooLarge,
    /// `MaxSubmitJobs`, `GrpSubmitJobs` or `MaxJobCount`.
    QueueFull,
    /// The controller is busy or away. It may have done what it was asked.
    NoAnswer,
    Other,
}

pub type Answer<T> = Result<Result<T, Complaint>>;

/// What every submission of one run shares.
pub struct Sbatch<'a> {
    /// The user's.
    pub options: &'a [String],
    /// The variables that the tasks need, of those that a child process does not inherit.
    pub secrets: &'a [&'a str],
    pub arguments: &'a [OsString],
    pub folder: &'a JobFolder,
}

impl Sbatch<'_> {
    /// One task is a plain job, since a cluster may forbid arrays. `None` if `sbatch` named no job, as with `--quiet`.
    pub fn submit(&self, tasks: &[usize]) -> Answer<Option<Job>> {
        let program = std::env::current_exe().map_err(|error| Error::io("eapr's own path", error))?;
        let mut sbatch = Command::new("sbatch");
        for name in ["SBATCH_ARRAY_INX", "SBATCH_WAIT", "SLURM_ARRAY_TASK_ID"] {
            sbatch.env_remove(name);
        }
        sbatch.envs(self.secrets.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        let (array, others) = take_option(self.options, "-a", &["--array"]);
        let log = if tasks.len() > 1 {
            let at_once = array.as_ref().and_then(|array| Some(&array[array.find('%')?..]));
            sbatch.arg(format!("--array=0-{}{}", tasks.len() - 1, at_once.unwrap_or_default()));
            "%A_%a.log"
        } else {
            "%j_0.log"
        };
        let logs = PathBuf::from(self.folder.path.to_string_lossy().replace('%', "%%"));
        sbatch.args(["--parsable", "--job-name=eapr", "--output"]).arg(logs.join(log));
        // While sbatch waited, eapr could neither follow the job nor cancel it.
        sbatch.args(others.into_iter().filter(|option| !matches!(*option, "--wait" | "-W")));
        let list = Vec::from_iter(tasks.iter().map(usize::to_string)).join(",");
        sbatch.arg(self.folder.script()).arg(&self.folder.path).arg(list).arg(program).args(self.arguments);
        Ok(ask(&mut sbatch)?.map(|printed| submitted_job(&printed)))
    }

    /// Those among which `sbatch` chooses, if not the one that eapr runs on.
    pub fn clusters(&self) -> Option<String> {
        let from_variable = || ["SLURM_CLUSTERS", "SBATCH_CLUSTERS"].iter().find_map(|name| std::env::var(name).ok());
        take_option(self.options, "-M", &["--clusters", "--cluster"]).0.or_else(from_variable)
    }
}

/// The last value of one option, and the other options.
fn take_option<'a>(options: &'a [String], short: &str, long: &[&str]) -> (Option<String>, Vec<&'a str>) {
    let (mut options, mut value, mut others) = (options.iter().map(String::as_str), None, Vec::new());
    while let Some(option) = options.next() {
        let joined = option.split_once('=').filter(|(name, _)| long.contains(name)).map(|(_, value)| value);
        match joined.or(option.strip_prefix(short)) {
            _ if option == short || long.contains(&option) => value = options.next(),
            Some(given) => value = Some(given),
            None => others.push(option),
        }
    }
    (value.map(str::to_owned), others)
}

/// A site's wrapper may print more than `ID` or `ID;CLUSTER`.
fn submitted_job(printed: &str) -> Option<Job> {
    printed.lines().rev().find_map(|line| {
        let mut parts = line.trim().split(';');
        Some(Job { id: parts.next()?.parse().ok()?, cluster: parts.next().map(str::to_owned) })
    })
}

/// Those of `jobs` that have not ended.
pub fn unfinished(jobs: &[Job]) -> Answer<Vec<Job>> {
    let mut left = Vec::new();
    for same in jobs.chunk_by(|a, b| a.cluster == b.cluster) {
        let ids = Vec::from_iter(same.iter().map(|job| job.id.to_string())).join(",");
        match squeue(same[0].cluster.as_deref(), &format!("--jobs={ids}"))? {
            Ok(listed) => left.extend(same.iter().filter(|job| listed.iter().any(|it| it.0.id == job.id)).cloned()),
            // Slurm forgets a job some minutes after its end.
            Err(complaint) if complaint.said.contains("Invalid job id") => {}
            Err(complaint) => return Ok(Err(complaint)),
        }
    }
    Ok(Ok(left))
}

/// The user's jobs that have not ended, each with the path of its script.
pub fn users_jobs(clusters: Option<&str>) -> Answer<Vec<(Job, String)>> {
    squeue(clusters, "--me")
}

pub fn cancel(job: &Job) -> Answer<()> {
    Ok(ask(unfiltered("scancel", job.cluster.as_deref()).arg(job.id.to_string()))?.map(drop))
}

fn squeue(clusters: Option<&str>, filter: &str) -> Answer<Vec<(Job, String)>> {
    // With its headings, which name the clusters.
    let printed = ask(unfiltered("squeue", clusters).args([filter, "--all", "--states=all", "--format=%F %T %o"]))?;
    Ok(printed.map(|printed| listed_jobs(&printed, clusters)))
}

fn listed_jobs<'a>(printed: &'a str, mut cluster: Option<&'a str>) -> Vec<(Job, String)> {
    let mut jobs = Vec::new();
    for line in printed.lines() {
        match Vec::from_iter(line.trim().splitn(3, ' '))[..] {
            ["CLUSTER:", name] => cluster = Some(name),
            [id, state, ref script @ ..] if !ENDED.split(' ').any(|ended| ended == state) => {
                let job = id.parse().ok().map(|id| Job { id, cluster: cluster.map(str::to_owned) });
                let is_new = |job: &Job| jobs.iter().all(|(known, _)| known != job);
                jobs.extend(job.filter(is_new).map(|job| (job, script.concat())));
            }
            _ => {}
        }
    }
    jobs
}

/// A client without the user's defaults, any of which could hide a job from it.
fn unfiltered(client: &str, clusters: Option<&str>) -> Command {
    let (mut command, prefix) = (Command::new(client), format!("{}_", client.to_uppercase()));
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with(&prefix)) {
        command.env_remove(name);
    }
    command.env_remove("SLURM_CLUSTERS").args(clusters.map(|names| format!("--clusters={names}")));
    command
}

fn ask(command: &mut Command) -> Answer<String> {
    let client = command.get_program().to_string_lossy().into_owned();
    let answer = process::ask(command)
        .map_err(|error| error.help("run this on a Slurm cluster's login node, or leave out --executor"))?;
    Ok(answer.map_err(|said| Complaint { client, said }))
}

impl Complaint {
    pub fn obstacle(&self) -> Obstacle {
        const SIGNS: [(&str, Obstacle); 5] = [
            ("Invalid job array specification", Obstacle::ArrayTooLarge),
            // Slurm's sentence about its accounting policy fits a time limit too, and only the reason's name tells.
            ("SubmitJob", Obstacle::QueueFull),
            ("Resource temporarily unavailable", Obstacle::QueueFull),
            ("Socket timed out", Obstacle::NoAnswer),
            ("Unable to contact slurm controller", Obstacle::NoAnswer),
        ];
        SIGNS.into_iter().find(|(words, _)| self.said.contains(words)).map_or(Obstacle::Other, |(_, obstacle)| obstacle)
    }

    pub fn error(&self) -> Error {
        Error::environment(self.to_string()).help("check the --sbatch options, and `sinfo`")
    }
}

impl fmt::Display for Complaint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} failed: {}", self.client, self.said.trim())
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Slurm job {}", self.id)?;
        self.cluster.iter().try_for_each(|cluster| write!(f, " on {cluster}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_taken_in_each_of_its_spellings() {
        for given in ["--clusters=far", "--cluster=far", "--clusters far", "-M far", "-Mfar", "-Mnear -Mfar"] {
            let options =
                Vec::from_iter(format!("--mem=1G {given} --cluster-constraint=x").split(' ').map(String::from));
            let taken = take_option(&options, "-M", &["--clusters", "--cluster"]);
            assert_eq!(taken, (Some("far".into()), vec!["--mem=1G", "--cluster-constraint=x"]), "{given}");
        }
    }

    #[test]
    fn a_job_is_known_with_its_cluster() {
        let job = |id, cluster: &str| Job { id, cluster: Some(cluster.into()) };
        assert_eq!(submitted_job("Your quota is 90% used\n7;far\n"), Some(job(7, "far")));
        let listing = "CLUSTER: near\nARRAY_JOB_ID STATE COMMAND\n7 FAILED /a\n8 SUSPENDED /a b\n8 PENDING /a b\n\n\
                       CLUSTER: far\nARRAY_JOB_ID STATE COMMAND\n8 COMPLETING /c\n";
        assert_eq!(listed_jobs(listing, Some("all")), [(job(8, "near"), "/a b".into()), (job(8, "far"), "/c".into())]);
    }
}
