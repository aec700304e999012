"""Times switching tools in the report of a generated study, in headless Chromium.

Usage: report.py EAPR [BUGS]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, Any

FEATURES = 12
TOOLS = 11
PIPELINE = """
[[benchmark]]
metadata = "metadata.csv"
[outcomes]
good = ">= 1"
[selection]
method = "fixed"
features = ["f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8"]
[training]
learners = ["decision-tree"]
protocols = ["k-fold"]
folds = 2
"""
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--window-size=1280,1000",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Each step ends after the frame that shows it.
FRAME = "await new Promise((go) => requestAnimationFrame(() => setTimeout(go)))"
CHOOSE = "list.value = {!r}; list.dispatchEvent(new Event('change'))"


def write_study(folder: Path, bugs: int) -> None:
    """Features that share two hidden causes, and tools that each like one direction of them."""
    draw = random.Random(1)
    weights = [(draw.gauss(0, 1), draw.gauss(0, 1)) for _ in range(FEATURES + TOOLS)]
    names = [f"feature_f{n}" for n in range(FEATURES)] + [f"algo_t{n}" for n in range(TOOLS)]
    with (folder / "metadata.csv").open("w") as table:
        print("instances", "source", *names, sep=",", file=table)
        for bug in range(bugs):
            x, y = draw.gauss(0, 1), draw.gauss(0, 1)
            values = [a * x + b * y + draw.gauss(0, 1) for a, b in weights]
            outcomes = [int(value > 2.5) for value in values[FEATURES:]]
            print(f"b{bug}", f"s{bug % 5}", *(f"{v:.2f}" for v in values[:FEATURES]), *outcomes, sep=",", file=table)
    (folder / "eapr.toml").write_text(PIPELINE)


def receive(replies: IO[bytes], key: str, value: object) -> Any:
    """The next DevTools message that has this value."""
    while True:
        text = bytearray()
        while (byte := replies.read(1)) not in (b"\0", b""):
            text += byte
        message = json.loads(text)
        if message.get(key) == value:
            return message


def switching_times(report: Path, profile: Path) -> list[tuple[float, float]]:
    """For each tool, the seconds by the clock and the CPU seconds of the page's thread."""
    # Chromium reads descriptor 3 and writes 4. As root, it will not start with its sandbox on.
    flags = [*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    command = ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as browser:
        requests, replies = browser.stdin, browser.stdout
        assert requests and replies
        session: dict[str, str] = {}

        def call(method: str, **params: object) -> Any:
            requests.write(json.dumps({"id": 1, "method": method, "params": params, **session}).encode() + b"\0")
            requests.flush()
            return receive(replies, "id", 1)["result"]

        def run(script: str) -> None:
            reply = call("Runtime.evaluate", expression=f"(async () => {{ {script}; {FRAME} }})()", awaitPromise=True)
            assert "exceptionDetails" not in reply, reply

        def cpu_seconds() -> float:
            metrics = call("Performance.getMetrics")["metrics"]
            return next(float(metric["value"]) for metric in metrics if metric["name"] == "TaskDuration")

        def choose(list_id: str, value: str) -> tuple[float, float]:
            cpu, start = cpu_seconds(), time.perf_counter()
            run(f"const list = document.getElementById({list_id!r}); {CHOOSE.format(value)}")
            return time.perf_counter() - start, cpu_seconds() - cpu

        target = call("Target.createTarget", url="about:blank")
        session.update(call("Target.attachToTarget", targetId=target["targetId"], flatten=True))
        call("Page.enable")
        call("Performance.enable", timeDomain="threadTicks")
        call("Page.navigate", url=report.as_uri())
        receive(replies, "method", "Page.loadEventFired")
        run(f"while (!document.querySelector('#inspector h3')) {FRAME}")
        choose("colour", "tool")
        times = [choose("tool", str(tool)) for tool in reversed(range(TOOLS))]
        requests.close()
        replies.read()
    return times


def main() -> None:
    eapr, bugs = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 21_410
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_study(folder, bugs)
        subprocess.run([eapr, "run", "eapr.toml", "--out", "out"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        report = folder / "out" / "report.html"
        times = switching_times(report, folder / "profile")
        print(f"{bugs} bugs, a report of {report.stat().st_size / 1e6:.1f} MB")
        for kind, seconds in zip(("clock", "CPU"), zip(*times)):
            median, slowest = 1000 * statistics.median(seconds), 1000 * max(seconds)
            print(f"switching tools, {kind} time: median {median:.0f} ms, slowest {slowest:.0f} ms")


if __name__ == "__main__":
    main()
