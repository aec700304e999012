"""CPU time of eapr's learners, and of one fitness evaluation, beside scikit-learn's on one thread.

With no arguments it builds both programs. To time others: learners.py EAPR LEARNERS_BENCH
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

Array = NDArray[Any]
ROWS, FEATURES, REPEATS = 2000, 200, 3
RIVALS = {
    "random-forest": RandomForestClassifier(random_state=1),
    "decision-tree": DecisionTreeClassifier(random_state=1),
    "svm": make_pipeline(StandardScaler(), SVC()),
    "mlp": make_pipeline(StandardScaler(), MLPClassifier(random_state=1)),
    "gradient-boosting": HistGradientBoostingClassifier(
        max_depth=5, max_leaf_nodes=None, l2_regularization=1.0, random_state=1
    ),
}


def build(*target: str) -> str:
    """The path of an optimised build of a cargo target."""
    command = ["cargo", "build", "--release", "--message-format=json", *target]
    messages = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    built = [json.loads(message) for message in messages]
    return next(str(it["executable"]) for it in built if it.get("executable") and it["target"]["name"] == target[1])


def run(*command: str | Path) -> tuple[float, str]:
    """A program's CPU seconds and its output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output


def mean_seconds(work: Callable[[], object]) -> float:
    """The mean CPU seconds of some work in this process."""
    start = time.process_time()
    for _ in range(REPEATS):
        work()
    return (time.process_time() - start) / REPEATS


def show(name: str, ours: float, theirs: float, quality: str) -> None:
    """Prints one row of the table."""
    print(f"| {name} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f} | {quality} |", flush=True)


def compare_learners(bench: str, folder: Path) -> None:
    """One fit of each learner, with binning and scaling included."""
    x, y = make_classification(2 * ROWS, FEATURES, n_informative=20, weights=[0.85], flip_y=0.05, random_state=1)
    table = folder / "rows.csv"
    np.savetxt(table, np.column_stack([y, x]), delimiter=",", fmt="%.6g")
    for name, rival in RIVALS.items():
        # The difference of two runs leaves out reading the table and predicting.
        once, chances = run(bench, table, name, "1")
        ours = (run(bench, table, name, str(1 + REPEATS))[0] - once) / REPEATS
        theirs = mean_seconds(partial(rival.fit, x[:ROWS], y[:ROWS]))
        scores = rival.decision_function(x[ROWS:]) if name == "svm" else rival.predict_proba(x[ROWS:])[:, 1]
        our_auc = roc_auc_score(y[ROWS:], np.array(chances.split(), dtype=float))
        show(name, ours, theirs, f"{our_auc:.3f}, {roc_auc_score(y[ROWS:], scores):.3f}")


def fitness(x: Array, good: Array) -> float:
    """Five folds of scaling, PCA and one search for five neighbours that all tools share."""
    said = np.zeros_like(good)
    for train, test in KFold(5, shuffle=True, random_state=1).split(x):
        plane = make_pipeline(StandardScaler(), PCA(2))
        search = NearestNeighbors(n_neighbors=5).fit(plane.fit_transform(x[train]))
        near = search.kneighbors(plane.transform(x[test]), return_distance=False)
        said[test] = good[train][near].mean(axis=1) > good[train].mean(axis=0)
    return float(((said & good).sum(0) / good.sum(0) + (~said & ~good).sum(0) / (~good).sum(0)).mean() / 2)


def compare_fitness(eapr: str, folder: Path) -> None:
    """A whole search by the real program, divided by its evaluations: 1,800 rows, 9 features, 11 tools."""
    random = np.random.default_rng(1)
    x = random.normal(size=(1800, 40))
    good = x[:, :11] + random.normal(size=(1800, 11)) > 2.3
    header = ["instances", *(f"feature_{n}" for n in range(40)), *(f"algo_{n}" for n in range(11))]
    rows = np.column_stack([np.arange(1800), x, good])
    np.savetxt(folder / "metadata.csv", rows, delimiter=",", fmt="%.6g", header=",".join(header), comments="")
    (folder / "eapr.toml").write_text(
        '[[benchmark]]\nmetadata = "metadata.csv"\n[outcomes]\ngood = ">= 1"\n'
        "[selection]\nseeds = 1\nmin_features = 9\nmax_features = 9\nfolds = 5\nneighbours = 5\n"
    )
    out = folder / "out"
    seconds, _ = run(eapr, "run", folder / "eapr.toml", "--until", "selection", "--out", out, "--jobs", "1", "--quiet")
    evaluations = sum(search["evaluations"] for search in json.loads((out / "selection.json").read_text())["searches"])
    show("a fitness evaluation", seconds / evaluations, mean_seconds(partial(fitness, x[:, :9], good)), "")


def main() -> None:
    """Prints the table of docs/evaluation.md."""
    eapr, bench = sys.argv[1:] or [build("--bin", "eapr"), build("--bench", "learners", "--workspace")]
    warnings.simplefilter("ignore")
    print("| | eapr, CPU s | scikit-learn, CPU s | times faster | AUC of each |\n|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        compare_learners(bench, Path(folder))
        compare_fitness(eapr, Path(folder))


if __name__ == "__main__":
    main()
