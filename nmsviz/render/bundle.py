"""The viewer's modules and styles as one script, with no build step."""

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
  const urls = {}, link = (_, file) => `from "${urls[file]}"`;
  for (const [name, source] of SOURCES) {
    const linked = source.replace(/from "\\.\\/([\\w-]+\\.js)"/g, link);
    urls[name] = URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
  }
  return import(urls["main.js"]);
};
"""


@cache
def script() -> str:
    """Code that defines `load()`, which gives a promise of main.js."""
    sources = {path.name: path.read_text("utf-8") for path in sorted(FOLDER.glob("*.js"))}
    # The general rules first, so that a page's own can override them.
    sheets = sorted(
        FOLDER.glob("*.css"), key=lambda path: (path.stem not in ("controls", "viewer"), path)
    )
    styles = "".join(path.read_text("utf-8") for path in sheets)
    sources["styles.js"] = f"export const STYLES = {json.dumps(styles)};"
    order = TopologicalSorter({name: _IMPORT.findall(code) for name, code in sources.items()})
    listed = json.dumps([(name, sources[name]) for name in order.static_order()])
    return "const SOURCES = " + listed.replace("<", "\\u003c") + ";" + _LOADER
