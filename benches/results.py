"""Measures the tables of docs/evaluation.md, and writes each between its markers there.

    results.py EAPR [TABLE]...

Runs share the checkout's cache, so a table whose inputs have not changed costs only seconds.
"""

import csv
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from math import prod
from pathlib import Path
from statistics import mean
from typing import Any

from chances import Judged, average_precision, wins_of_good

Row = dict[str, str]
Table = list[list[str]]

ROOT = Path(__file__).resolve().parent.parent
TWO = ["k-fold", "leave-project-out"]
HONEST = [*TWO, "leave-benchmark-out"]
SEEDS = range(1, 6)
# The map does not reach the learners, so the search for its features is skipped.
NO_SEARCH = "selection={method='fixed',features=['MOA','CAM','AMC']}"
ONLY_TWO = f"training.protocols={TWO}"

CORPUS = ROOT / "datasets" / "corpus"
FIVE = "five projects"
NEW_PROJECTS = [NO_SEARCH, "training.protocols=['leave-project-out']"]
NO_STATIC = "training.without=['class','method','statement','failure']"

PAPER_SCORES = {
    "random-forest": ".88 / .81 / .84",
    "decision-tree": ".84 / .79 / .82",
    "svm": ".76 / .76 / .76",
    "mlp": ".87 / .74 / .80",
}
PAPER_AREAS = {
    "jGenProg": 0.388, "Cardumen": 0.257, "Nopol": 0.236, "jMutRepair": 0.223, "jKali": 0.215, "DynaMoth": 0.169,
    "Kali-A": 0.052, "ARJA": 0.016, "RSRepair-A": 0.006, "GenProg-A": 0.004, "NPEFix": 0.0,
}  # fmt: skip
PAPER_LOADINGS = {
    "MOA": (0.38, -0.02), "CAM": (-0.34, 0.01), "AMC": (0.08, 0.28), "PMC": (0.37, -0.04), "AECSL": (-0.16, 0.19),
    "SPTWNG": (-0.06, 0.36), "CVNI": (0.17, 0.22), "VCTC": (0.07, 0.31), "PUIA": (0.12, 0.16),
}  # fmt: skip


class Run:
    """The outputs of one `eapr run`."""

    def __init__(self, pipeline: str | Path, *settings: str, until: str = "training") -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.out = Path(self.folder.name)
        command = [sys.argv[1], "run", str(ROOT / "pipelines" / pipeline), "--out", str(self.out), "--until", until]
        command += ["--cache", str(ROOT / "cache"), "--quiet", *(f"--set={setting}" for setting in settings)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    def rows(self, name: str) -> list[Row]:
        """All rows of a table."""
        return read(self.out / f"{name}.csv")

    def row(self, name: str, **cells: str) -> Row:
        """The first row of a table that has these cells."""
        return next(row for row in self.rows(name) if cells.items() <= row.items())

    def json(self, name: str) -> Any:
        """A JSON output."""
        return json.loads((self.out / f"{name}.json").read_text())

    def replay(self, protocol: str, order: str = "selector") -> Row:
        """One row of portfolio.csv."""
        return self.row("portfolio", protocol=protocol, order=order)

    def micro(self, protocol: str, learner: str = "random-forest") -> Row:
        """The scores of all tools together."""
        return self.row("scores", protocol=protocol, learner=learner, tool="micro")


def read(path: Path) -> list[Row]:
    """A CSV file's rows."""
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: list[Row]) -> None:
    """Writes rows as a CSV file."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def cells(rows: Iterable[Row], columns: str, style: str = ".0f") -> list[str]:
    """The mean of each column over the rows that have it."""
    rows = list(rows)
    known = ([float(row[column]) for row in rows if row[column]] for column in columns.split())
    return [format(mean(values), style) if values else "-" for values in known]


def queue() -> Table:
    """The headline: the replay, as a mean over the seeds."""
    runs = [Run("e-apr.toml", NO_SEARCH, ONLY_TWO, f"seed={seed}") for seed in SEEDS]
    table = [["protocol", "order", "within 1%", "5%", "10%", "3 tools", "hours", "range at 5%", "interval at 5%"]]
    for protocol in TWO:
        for order in ["adaptive", "selector", "project-fixed", "best-fixed", "random", "oracle"]:
            rows = [run.replay(protocol, order) for run in runs]
            at_five = [float(row["within_5"]) for row in rows]
            spread = [f"{min(at_five):.0f} to {max(at_five):.0f}", " to ".join(cells(rows, "within_5_low within_5_high"))]
            table.append([protocol, order, *cells(rows, "within_1 within_5 within_10 top_3 cost_patched"), *spread])
    return table


def adaptive() -> Table:
    """The queue that learns, beside the best fixed order: on other seeds, with no features, and with no real projects."""
    runs = {
        "built-in": [Run("e-apr.toml", NO_SEARCH, ONLY_TWO, f"seed={seed}") for seed in SEEDS],
        "built-in, seeds 31 to 40": [Run("e-apr.toml", *NEW_PROJECTS, f"seed={seed}") for seed in range(31, 41)],
        "no features": [Run("e-apr.toml", *NEW_PROJECTS, NO_STATIC, f"seed={seed}") for seed in SEEDS],
        "no features, projects dealt at random": [dealt(seed, NO_STATIC) for seed in SEEDS],
        "projects dealt at random": [dealt(seed) for seed in SEEDS],
    }
    table = [["study", "order", "within 1%", "5%", "10%", "range at 1%", "own budgets: 1%", "5%", "10%"]]
    for name, of_seeds in runs.items():
        for order in ["adaptive", "best-fixed"]:
            rows = [run.replay("leave-project-out", order) for run in of_seeds]
            at_one = [float(row["within_1"]) for row in rows]
            own = cells(rows, "each_project_within_1 each_project_within_5 each_project_within_10")
            table.append([name, order, *cells(rows, "within_1 within_5 within_10"), f"{min(at_one):.0f} to {max(at_one):.0f}", *own])
    return table


def dealt(seed: int, *settings: str) -> Run:
    """The built-in study, with the bugs' projects shuffled."""
    bugs = read(CORPUS / "bugs.csv")
    projects = random.Random(seed).sample([bug["project"] for bug in bugs], len(bugs))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bugs.csv"
        write(path, [bug | {"project": project} for bug, project in zip(bugs, projects, strict=True)])
        return Run("e-apr.toml", *NEW_PROJECTS, f"benchmark.0.bugs={path}", f"seed={seed}", *settings)


def scores() -> Table:
    """The built-in study under each honest protocol."""
    run = Run("e-apr.toml", NO_SEARCH)
    columns = "precision recall f1 average_precision calibration_error f1_without_errors"
    table = [["protocol", "precision", "recall", "F1", "average precision", "calibration error", "F1 without errors"]]
    table[0] += ["within 5% (fixed)", "hours (fixed)"]
    for protocol in HONEST:
        ours, fixed = (cells([run.replay(protocol, order)], "within_5 cost_patched") for order in ["selector", "best-fixed"])
        pairs = [f"{a} ({b})" for a, b in zip(ours, fixed, strict=True)]
        table.append([protocol, *cells([run.micro(protocol)], columns, ".3f"), *pairs])
    return table


def compare(title: str, runs: dict[str, Run]) -> Table:
    """Variants of a study, each against the fixed order of its own bugs."""
    header = [title, "protocol", "patched by any", "average precision", "base rate"]
    table = [[*header, "within 5% (fixed)", "within 10% (fixed)", "hours (fixed)", "gap closed"]]
    for name, run in runs.items():
        for protocol in dict.fromkeys(row["protocol"] for row in run.rows("portfolio")):
            ours, fixed, micro = run.replay(protocol), run.replay(protocol, "best-fixed"), run.micro(protocol)
            both = zip(*(cells([row], "within_5 within_10 cost_patched") for row in [ours, fixed]), strict=True)
            precision = [*cells([micro], "average_precision", ".3f"), f"{int(micro['good']) / int(micro['attempts']):.3f}"]
            replay = [*(f"{a} ({b})" for a, b in both), *cells([ours], "gap_closed", ".0%")]
            table.append([name, protocol, ours["patched"], *precision, *replay])
    return table


def families() -> Table:
    """What each family of features adds."""
    withheld = {
        "failure": ["class", "method", "statement"],
        "failure, class, method": ["statement"],
        "class, method, statement": ["failure"],
        "all": [],
    }
    runs = {name: Run("e-apr.toml", NO_SEARCH, ONLY_TWO, f"training.without={it}") for name, it in withheld.items()}
    return compare("families", runs)


def inputs() -> Table:
    """The three shipped models. Ranking Defects4J from its failures needs the clones, in EAPR_SOURCES."""
    runs = {}
    for kind, evidence in [("source", "best"), ("failures", "failures"), ("ranking", "best")]:
        runs[kind] = Run("e-apr.toml", NO_SEARCH, ONLY_TWO, f"training.input={kind}", f"localisation.evidence={evidence}")
    return compare("model", runs)


def controls() -> Table:
    """Studies with nothing to learn: each bug given another's attempts, and features of noise."""
    chance = random.Random(1)
    bugs, attempts = (read(CORPUS / f"{name}.csv") for name in ["bugs", "outcomes"])
    measured = {row.pop("bug"): row for row in Run("e-apr.toml", until="aggregation").rows("features")}
    noise = {bug: {str(column): f"{chance.gauss(0, 1):.4f}" for column in range(30)} for bug in measured}
    other = dict(zip(measured, chance.sample(list(measured), len(measured)), strict=True))
    studies = {"shuffled": (measured, [row | {"bug": other[row["bug"]]} for row in attempts]), "noise": (noise, attempts)}
    runs = {}
    for name, (features, outcomes) in studies.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            keys = [{"instances": bug["bug"], "source": bug["benchmark"], "project": bug["project"]} for bug in bugs]
            rows = [key | {f"feature_{k}": v for k, v in features[key["instances"]].items()} for key in keys]
            write(folder / "metadata.csv", rows)
            write(folder / "outcomes.csv", outcomes)
            pipeline = 'benchmark = [{ metadata = "metadata.csv" }]\nresults = [{ outcomes = "outcomes.csv" }]\n'
            (folder / "eapr.toml").write_text(pipeline)
            any_two = list(features[bugs[0]["bug"]])[:2]
            runs[name] = Run(folder / "eapr.toml", f"selection={{method='fixed',features={any_two}}}")
    return compare("control", runs)


def later() -> Table:
    """The two studies of later tools, which have no times."""
    table = [["study", "protocol", "order", "fixed by any", "1 tool", "3", "5", "9"]]
    studies = {"p-epr, its own 21": ["p-epr.toml", "results=[]"], "p-epr": ["p-epr.toml"], "repairbench": ["repairbench.toml"]}
    for study, arguments in studies.items():
        runs = [Run(*arguments, NO_SEARCH, f"seed={seed}") for seed in SEEDS]
        for protocol in TWO:
            for order in ["selector", "best-fixed"]:
                rows = [run.replay(protocol, order) for run in runs]
                table.append([study, protocol, order, rows[0]["patched"], *cells(rows, "top_1 top_3 top_5 top_9", ".1f")])
    return table


def learners() -> Table:
    """The paper's Table 5."""
    run = Run("paper.toml")
    table = [["learner", "the paper's", "`paper` (optimistic)", *HONEST]]
    for learner, theirs in PAPER_SCORES.items():
        ours = (cells([run.micro(protocol, learner)], "precision recall f1", ".2f") for protocol in ["paper", *HONEST])
        table.append([learner, theirs, *(" / ".join(score.removeprefix("0") for score in three) for three in ours)])
    return table


def projection() -> Table:
    """The paper's nine features: their loadings, and how often the built-in study's searches choose them."""
    ours = Run("paper.toml", until="projection").json("projection")
    chosen = {it["feature"]: it["searches"] for it in Run("e-apr.toml", until="selection").json("selection")["stability"]}
    table = [["feature", "the paper's z1, z2", "ours", "searches that choose it"]]
    for feature, z1, z2 in zip(ours["features"], *ours["loadings"], strict=True):
        theirs = ", ".join(f"{loading:.2f}" for loading in PAPER_LOADINGS[feature])
        table.append([feature, theirs, f"{z1:.2f}, {z2:.2f}", str(chosen.get(feature, 0))])
    return [*table, ["variance explained", "87%", f"{sum(ours['explained_variance']):.0%}", ""]]


def areas() -> Table:
    """The paper's Table 4."""
    run = Run("paper.toml", until="footprints")
    rows = ((tool, area, run.row("footprints", tool=tool)) for tool, area in PAPER_AREAS.items())
    body = ([tool, f"{area:.3f}", *cells([row], "area", ".1f"), *cells([row], "share", ".2f")] for tool, area, row in rows)
    return [["tool", "the paper's area", "ours", "our share of the space"], *body]


def benchmarks() -> Table:
    """How much of each benchmark lies in each other's hull, and in the tools' footprints."""
    run = Run("paper.toml", until="footprints")
    shares = {row["name"]: row for row in run.rows("regions") if row["kind"] == "benchmark"}
    table = [["bugs of", "share of the space", *(f"inside {name}" for name in shares), "inside the mean tool"]]
    for name, region in shares.items():
        overlaps = [row for row in run.rows("region-overlaps") if (row["a_kind"], row["a"]) == ("benchmark", name)]
        groups = [[row for row in overlaps if (row["b_kind"], row["b"]) == ("benchmark", other)] for other in shares]
        groups.append([row for row in overlaps if row["b_kind"] == "tool"])
        table.append([name, *cells([region], "share", ".0%"), *(cells(it, "bug_share_of_a", ".0%")[0] for it in groups)])
    return table


def probe_group(bug: str) -> str:
    """The five projects on which the probe's features were chosen, or the part of the other bugs."""
    benchmark, project = bug.split("/")[:2]
    return {"Mockito": project}.get(project, {"Defects4J": FIVE}.get(benchmark, benchmark))


def corpus_column(name: str, column: str, *key: str) -> dict[str, str]:
    """One column of a table of the corpus, by its key's cells."""
    return {" ".join(row[it] for it in key): row[column] for row in read(CORPUS / f"{name}.csv")}


def shuffled_probes(path: Path) -> Run:
    """The study of probes, with each bug given the probe of another in its project."""
    chance, project = random.Random(1), corpus_column("bugs", "project", "bug")
    rows = sorted(read(CORPUS / "probes.csv"), key=lambda row: project[row["bug"]])
    others = sorted(rows, key=lambda row: (project[row["bug"]], chance.random()))
    write(path, [other | {"bug": row["bug"]} for row, other in zip(rows, others, strict=True)])
    return Run("probes.toml", *NEW_PROJECTS, f"benchmark.0.probes={path}", NO_STATIC)


def with_usual_rates(predicted: list[Row]) -> list[Row]:
    """The same predictions, each with its tool's share of patches in the other folds."""
    rates = {
        (fold, tool): mean(row["status"] == "patched" for row in predicted if row["tool"] == tool and row["fold"] != fold)
        for fold, tool in {(row["fold"], row["tool"]) for row in predicted}
    }
    return [row | {"chance": str(rates[row["fold"], row["tool"]])} for row in predicted]


def probes() -> Table:
    """How well held-out chances rank the attempts, with and without probes."""
    status, project = corpus_column("outcomes", "status", "bug", "tool"), corpus_column("bugs", "project", "bug")
    with tempfile.TemporaryDirectory() as folder:
        runs = {
            "probes": Run("probes.toml", *NEW_PROJECTS),
            "shuffled probes": shuffled_probes(Path(folder) / "probes.csv"),
            "static features": Run("probes.toml", *NEW_PROJECTS, "training.without=['probe']"),
        }
    predicted = {name: [row for row in run.rows("predictions") if row["learner"] == "chosen"] for name, run in runs.items()}
    for row in (row for rows in predicted.values() for row in rows):
        row["status"] = status[f"{row['bug']} {row['tool']}"]
    predicted["usual rates"] = with_usual_rates(predicted["probes"])
    table = [["bugs", "chances from", "average precision", "share patched", "AUC within projects", "by pairs"]]
    for group in [FIVE, "Mockito", "QuixBugs", "IntroClassJava"]:
        for name, rows in predicted.items():
            bugs: dict[str, list[Judged]] = defaultdict(list)
            for row in (row for row in rows if probe_group(row["bug"]) == group):
                bugs[row["bug"]].append((float(row["chance"]), row["status"] == "patched"))
            projects: dict[str, list[Judged]] = defaultdict(list)
            for bug, tools in bugs.items():
                projects[project[bug]].append((1 - prod(1 - it[0] for it in tools), any(it[1] for it in tools)))
            pairs = [pair for tools in bugs.values() for pair in tools]
            wins = [won for won in map(wins_of_good, projects.values()) if won]
            within = [mean(map(mean, wins)), mean(win for won in wins for win in won)]
            figures = [average_precision(pairs), mean(good for _, good in pairs), *within]
            table.append([f"{group} ({len(bugs)})", name, *(f"{figure:.3f}" for figure in figures)])
    return table


TABLES: list[Callable[[], Table]] = [
    queue, adaptive, scores, families, inputs, controls, later, probes, learners, projection, areas, benchmarks,
]  # fmt: skip


def main() -> None:
    """Measures the tables that are named, or all."""
    page = ROOT / "docs" / "evaluation.md"
    by_name = {measure.__name__: measure for measure in TABLES}
    for name in sys.argv[2:] or by_name:
        header, *body = by_name[name]()
        text = "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *body])
        print(text, flush=True)
        between = rf"(?s)(<!-- {name} -->\n).*?(<!-- end -->)"
        page.write_text(re.sub(between, rf"\1\n{text}\n\2", page.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
