//! Orders of tools, queues of attempts, and their replay.
