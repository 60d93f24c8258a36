"""The viewer's modules as one script, with no build step."""

import json
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

FOLDER = Path(__file__).parent / "viewer"
_IMPORT = re.compile(r'from "\./([\w-]+\.js)"')

# Inline code cannot import by relative path, so each module becomes a Blob, dependencies first.
_LOADER = """
const load = () => {
  const urls = {};
  for (const [name, source] of SOURCES) {
    const link = (_, file) => `from "${urls[file]}"`;
    const linked = source.replace(/from "\\.\\/([\\w-]+\\.js)"/g, link);
    urls[name] = URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
  }
  return import(urls["main.js"]);
};
const viewer = await (globalThis.nmsvizViewer ??= load());
"""


@cache
def script() -> str:
    """A module that leaves the viewer's exports in `viewer`."""
    sources = {path.name: path.read_text("utf-8") for path in sorted(FOLDER.glob("*.js"))}
    order = TopologicalSorter({name: _IMPORT.findall(code) for name, code in sources.items()})
    listed = json.dumps([(name, sources[name]) for name in order.static_order()])
    return f"const SOURCES = {listed};{_LOADER}"


@cache
def styles() -> str:
    return "\n".join(path.read_text("utf-8") for path in sorted(FOLDER.glob("*.css")))
