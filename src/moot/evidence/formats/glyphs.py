"""Characters whose meaning lies in their font or position, as the Unicode that says the same."""

import re

_RAISED = str.maketrans("0123456789+-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾")
_SYMBOL_FONTS = {
    "symbol": dict(zip("-<=>Dm£®°±³´·¹»", "−<=>Δµ≤→°±≥×•≠≈", strict=True)),
    "wingdings": dict(zip("opqr§¨àèûüýþx", "☐☐☐☐▪☐→→✗✓☒☑☒", strict=True)),
    "wingdings 2": dict(zip("OPQRST£", "✗✓☒☑☒☒☐", strict=True)),
}
_FONT_CODE = re.compile("[\uf020-\uf0ff]")


def raised(text: str) -> str:
    """Superscript text. Set on the line, 10² would read as 102."""
    return text.translate(_RAISED)


def in_font(text: str, font: str | None) -> str:
    """A tick box or a sign from a symbol font is saved as U+F000 plus its place in that font."""
    known = _SYMBOL_FONTS.get((font or "").lower(), {})
    return _FONT_CODE.sub(lambda code: known.get(chr(ord(code[0]) - 0xF000), "[symbol]"), text)
