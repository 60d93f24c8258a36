"""Run the benchmarks named, or all of them, and print Markdown tables."""

import subprocess
import sys

ALL = (
    "suppression",
    "methods",
    "anchors",
    "datasets",
    "tuning",
    "commands",
    "browser",
    "pages",
    "classroom",
)

for name in sys.argv[1:] or ALL:
    print(f"\n### {name}\n\n| What | Times | Result | Target |\n|---|---|---|---|", flush=True)
    # A process each, so that one's memory and threads do not weigh on the next.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
