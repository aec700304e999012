//! How the measuring of a study's bugs is cut into tasks.

use eapr_base::Result;
use eapr_tables::Bug;

use crate::measure::{Measuring, repository};
use crate::nodes::{Database, Halt};
use crate::stages::Stage;

/// Work is cut into no more tasks than this, which fit one array under Slurm's default `MaxArraySize`.
pub const MAX_TASKS: usize = 1000;
const BUGS_PER_TASK: usize = 150;

impl Measuring<'_> {
    /// The tasks that have a stale bug. `db` must be one that only looks.
    pub fn stale_tasks(&self, db: &Database) -> Result<Vec<usize>> {
        let mut stale = Vec::new();
        for (task, bugs) in self.tasks().iter().enumerate() {
            match self.measure_each(db, bugs) {
                Ok(()) => {}
                Err(Halt::Pending) => stale.push(task),
                Err(Halt::Failed(error)) => return Err(error),
            }
        }
        Ok(stale)
    }

    /// Measures one task's bugs into the cache.
    pub fn run_task(&self, db: &Database, task: usize) -> Result<()> {
        Ok(self.measure_each(db, self.tasks().get(task).map_or(&[], Vec::as_slice))?)
    }

    fn measure_each(&self, db: &Database, bugs: &[&Bug]) -> Result<(), Halt> {
        db.fan_out("measuring", bugs, |bug| self.one(db, bug, Stage::Aggregation)).map(drop)
    }

    /// Runs of neighbours in one repository, which share their parsed files. It does not depend
    /// on the cache, so every node finds the same.
    fn tasks(&self) -> Vec<Vec<&Bug>> {
        let bugs: Vec<_> = self.reading_order().into_iter().map(|place| &self.inputs.programs[place]).collect();
        let runs = bugs.chunk_by(|a, b| repository(a) == repository(b)).flat_map(|same| same.chunks(BUGS_PER_TASK));
        let mut tasks = vec![Vec::new(); runs.clone().count().min(MAX_TASKS)];
        runs.enumerate().for_each(|(run, bugs)| tasks[run % MAX_TASKS].extend(bugs));
        tasks
    }
}
