"""CPU time of a cold and an unchanged run as a study grows, and of DVC's and Snakemake's no-op.

Usage: rerun.py EAPR [BUGS...]. The peers are timed at the first size, if they are on the PATH.
"""

import hashlib
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = """class Program{n} {{
    private int total = {n};

    int add(int[] values, int limit) {{
        for (int value : values) {{
            if (value > 0 && value < limit + {n}) total += value;
        }}
        return total;
    }}
}}
"""
DVC = """stages:
  item:
    foreach: {items}
    do: {{cmd: "cksum in/${{item}} > out/${{item}}", deps: ["in/${{item}}"], outs: ["out/${{item}}"]}}
  gather: {{cmd: "cat out/* > all", deps: [out], outs: [all]}}
"""
DVC_STAGE = """  item@{n}:
    cmd: cksum in/{n} > out/{n}
    deps:
    - path: in/{n}
      hash: md5
      md5: '{md5}'
      size: {size}
    outs:
    - path: out/{n}
      hash: md5
      md5: '{md5}'
      size: {size}
"""
SNAKEFILE = """rule gather:
    input: expand("out/{{item}}", item=range({count}))
    output: "all"
    shell: "cat out/* > all"
rule item:
    input: "in/{{item}}"
    output: "out/{{item}}"
    shell: "cksum {{input}} > {{output}}"
"""


def cpu_seconds(command: list[str], folder: Path) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return spent() - before


def time_eapr(eapr: str, count: int, folder: Path) -> None:
    for n in range(count):
        (folder / str(n)).mkdir()
        (folder / str(n) / f"Program{n}.java").write_text(PROGRAM.format(n=n))
    (folder / "bugs.csv").write_text("bug,path,source_roots\n" + "".join(f"b{n},{n},.\n" for n in range(count)))
    (folder / "eapr.toml").write_text('[[benchmark]]\nbugs = "bugs.csv"\n')
    run = [eapr, "run", "--until", "aggregation"]
    cold = cpu_seconds(run, folder)
    unchanged = min(cpu_seconds(run, folder) for _ in range(3))
    print(f"eapr, {count} bugs: cold {cold:.2f} s, unchanged {unchanged:.2f} s", flush=True)


def record_for_dvc(count: int, folder: Path) -> None:
    """Does what `dvc commit` would, which rewrites the whole lock file for each stage."""
    stages = []
    for n in range(count):
        content = (folder / "out" / str(n)).read_bytes()
        md5 = hashlib.md5(content).hexdigest()
        cached = folder / ".dvc/cache/files/md5" / md5[:2] / md5[2:]
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_bytes(content)
        stages.append(DVC_STAGE.format(n=n, md5=md5, size=len(content)))
    (folder / "dvc.lock").write_text("schema: '2.0'\nstages:\n" + "".join(stages))


def time_peer(peer: str, count: int, folder: Path) -> None:
    """The outputs are written here and then recorded, since neither peer's cold run ends in minutes."""
    for part in ("in", "out"):
        (folder / part).mkdir()
        for n in range(count):
            (folder / part / str(n)).write_text(PROGRAM.format(n=n))
    (folder / "all").write_text("gathered")
    if peer == "dvc":
        (folder / "dvc.yaml").write_text(DVC.format(items=list(range(count))))
        setup = [["init", "--no-scm"], ["config", "core.analytics", "false"], ["config", "core.check_update", "false"]]
        for step in setup:
            cpu_seconds([peer, *step], folder)
        record_for_dvc(count, folder)
        # The first run does the gathering.
        steps = [["repro"], ["repro"]]
    else:
        (folder / "Snakefile").write_text(SNAKEFILE.format(count=count))
        steps = [["-c2", "--touch", "--forceall", "--scheduler", "greedy"], ["-c2"]]
    seconds = [cpu_seconds([peer, *step], folder) for step in steps]
    if (folder / "out/0").read_text() != PROGRAM.format(n=0):
        sys.exit(f"{peer} ran its jobs again, so this was no no-op")
    print(f"{peer}, {count} items: unchanged {seconds[-1]:.2f} s", flush=True)


def main() -> None:
    eapr = str(Path(sys.argv[1]).resolve())
    counts = [int(count) for count in sys.argv[2:]] or [2141, 21410]
    for count in counts:
        with tempfile.TemporaryDirectory() as folder:
            time_eapr(eapr, count, Path(folder))
    for peer in filter(shutil.which, ("snakemake", "dvc")):
        with tempfile.TemporaryDirectory() as folder:
            time_peer(peer, counts[0], Path(folder))


if __name__ == "__main__":
    main()
