"""Says which of a repair's patches is the developers' fix: python3 benches/fixes.py RESULT BUGGY FIXED

RESULT is the output of `eapr repair BUGGY --json`, and FIXED is the same folder with the fix. This prints the place of
the first patch that gives every Java file the tokens that it has in FIXED, or nothing. It needs `git`.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TOKEN = re.compile(
    rb"""//[^\r\n]*|/\*.*?\*/|(?P<code>"{3}(?:\\.|.)*?"{3}|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$]+|\+\+|--|\S)""",
    re.DOTALL,
)


def tokens(file: Path) -> list[bytes]:
    return [found["code"] for found in TOKEN.finditer(file.read_bytes()) if found["code"]]


def changes(buggy: Path, changed: Path) -> dict[Path, list[bytes]]:
    """The tokens of each Java file in `changed` that has others in `buggy`, or is new."""
    found = {}
    for file in changed.rglob("*.java"):
        path = file.relative_to(changed)
        old = buggy / path
        if not old.exists() or (old.read_bytes() != file.read_bytes() and tokens(old) != tokens(file)):
            found[path] = tokens(file)
    return found


def changes_of_patch(buggy: Path, patch: dict[str, str]) -> dict[Path, list[bytes]]:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, patch["file"])
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(buggy / patch["file"], copy)
        subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch["diff"].encode(), cwd=folder, check=True)
        return changes(buggy, Path(folder))


def place_of_fix(result: Path, buggy: Path, fixed: Path) -> int | None:
    fix = changes(buggy, fixed)
    patches = json.loads(result.read_bytes())["patches"]
    return next((place for place, patch in enumerate(patches, 1) if changes_of_patch(buggy, patch) == fix), None)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    print(place_of_fix(*map(Path, sys.argv[1:])) or "")
