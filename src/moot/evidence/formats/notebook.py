"""A Jupyter notebook's cells, without their outputs' data."""

import json
import re
from typing import Any

from moot.evidence.formats.extracted import TextBuilder

_INLINE_DATA = re.compile(r"(data:[\w/+.-]{1,80};base64,)[A-Za-z0-9+/=]{200,}")


def read_notebook(text: str, out: TextBuilder) -> None:
    notebook = json.loads(text)
    if "worksheets" in notebook:  # The layout before nbformat 4.
        cells = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
    else:
        cells = notebook["cells"]
    for number, cell in enumerate(cells, 1):
        out.begin(f"cell {number}", cell["cell_type"])
        source = "".join(cell.get("source") or cell.get("input") or "")
        out.pictures += len(cell.get("attachments") or ())
        if cell["cell_type"] == "markdown":
            source, count = _INLINE_DATA.subn(r"\1…", source)
            out.pictures += count
        out.write(source)
        if outputs := cell.get("outputs"):
            out.write(f"[output left out: {', '.join(dict.fromkeys(map(_kind, outputs)))}]")
            out.note("its cells' outputs are left out.")


def _kind(output: dict[str, Any]) -> str:
    if "ename" in output:
        return f"{output['ename']} raised"
    return "picture" if any(kind.startswith("image/") for kind in output.get("data", ())) else "text"
