"""CPU time and peak memory at two sizes, ten times apart: of statements, members, tools and bugs.

Usage: growth.py EAPR [CASE...]. It fails if a case takes over 15 times as long, or over 2 GiB.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MOST_GROWTH = 15
MOST_MEBIBYTES = 2048
FEATURES = 12

# Writes a case of some size into a folder, and gives the arguments that run it.
Case = Callable[[Path, int], list[str]]


def java(around: str, line: str) -> Case:
    """`line` is repeated at the `@`. In it, `#` counts, `%` is one less, and `~` is a random word."""

    def write(folder: Path, size: int) -> list[str]:
        draw = random.Random(1)
        lines = []
        for n in range(size):
            word = "".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=9))
            lines.append(line.replace("#", str(n + 1)).replace("%", str(n)).replace("~", word))
        (folder / "A.java").write_text(around.replace("@", "\n".join(lines)))
        return ["features", "."]

    return write


def study(folder: Path, bugs: int, tools: int) -> list[str]:
    """Features that share two hidden causes, and tools that each like one direction of them. Settings are default."""
    draw = random.Random(1)
    weights = [(draw.gauss(0, 1), draw.gauss(0, 1)) for _ in range(FEATURES + tools)]
    names = [f"feature_f{n}" for n in range(FEATURES)] + [f"algo_t{n}" for n in range(tools)]
    with (folder / "metadata.csv").open("w") as table:
        print("instances", "project", *names, sep=",", file=table)
        for bug in range(bugs):
            x, y = draw.gauss(0, 1), draw.gauss(0, 1)
            values = [a * x + b * y + draw.gauss(0, 1) for a, b in weights]
            outcomes = [int(value > 1.5) for value in values[FEATURES:]]
            print(f"b{bug}", f"p{bug % 5}", *(f"{v:.2f}" for v in values[:FEATURES]), *outcomes, sep=",", file=table)
    (folder / "eapr.toml").write_text('[[benchmark]]\nmetadata = "metadata.csv"\n')
    return ["run"]


METHOD = "class A { int f(int a, int b, Object o, java.util.List<Object> item) { int item0 = 0;\n@\nreturn a; } }"
CLASS = "class A { int field0; int get0() { return 0; } static final int K0 = 0;\n@\n}"
CASES: dict[str, tuple[Case, int]] = {
    "branches": (java(METHOD, "if (a > b) a = a - b;"), 4000),
    "else-if": (java(METHOD, "if (a == #) b = b - #; else"), 500),
    "cases": (java(METHOD.replace("@", "switch (a) { @ }"), "case #: b += #; break;"), 3000),
    "locals": (java(METHOD, "int item# = item% + a; if (item# > 0) item.add(item#);"), 2000),
    "unlike-locals": (java(METHOD, "String ~ = o.toString(); if (~.isEmpty()) b++;"), 2000),
    "lambdas": (java(METHOD, "int v# = #; item.add((Runnable) () -> item.add(v#));"), 2000),
    "anonymous": (java(METHOD, "int v# = #; o = new Object() { int g() { return v#; } };"), 1000),
    "accessors": (java(CLASS, "int field#; int get#() { return field# + field0 + get%(); }"), 3000),
    "unlike-members": (java(CLASS, "long ~; void set~X(long value) { if (value > 0) ~ = value; }"), 3000),
    "constants": (java(CLASS, "static final int K# = K% + 1;"), 3000),
    "nested": (java(CLASS, "class C# { int g() { return get0(); } } C# c#; C# make#() { return c# = new C#(); }"), 1000),
    "enum": (java("enum A { @ ; A(int n) { n++; } }", "V#(#),"), 3000),
    "tools": (lambda folder, size: study(folder, 100, size), 40),
    "bugs": (lambda folder, size: study(folder, size, 11), 2000),
}


def measure(eapr: Path, case: Case, size: int) -> tuple[float, float]:
    """CPU seconds, and peak mebibytes."""
    with tempfile.TemporaryDirectory() as name:
        command = [str(eapr), *case(Path(name), size), "--cache", ".cache", "--jobs", "1", "--quiet"]
        child = subprocess.Popen(command, cwd=name, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"{' '.join(command)} failed")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def best(eapr: Path, case: Case, size: int) -> tuple[float, float]:
    """The quickest of three runs, unless one is long enough to be steady."""
    first = measure(eapr, case, size)
    return first if first[0] > 5 else min(first, *(measure(eapr, case, size) for _ in range(2)))


def main() -> None:
    eapr, all_hold = Path(sys.argv[1]).resolve(), True
    for name in sys.argv[2:] or CASES:
        case, size = CASES[name]
        (small, _), (large, memory) = (best(eapr, case, n) for n in (size, 10 * size))
        print(f"{name}: {size} in {small:.2f} s, {10 * size} in {large:.2f} s and {memory:.0f} MiB: x{large / small:.1f}")
        sys.stdout.flush()
        all_hold &= large <= MOST_GROWTH * small and memory <= MOST_MEBIBYTES
    sys.exit(not all_hold)


if __name__ == "__main__":
    main()
