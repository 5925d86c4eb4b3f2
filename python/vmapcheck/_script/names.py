"""Users' names in a script: as code where Python reads them back unchanged, else as strings."""

from __future__ import annotations

import keyword
import unicodedata


def is_name(text: object) -> bool:
    """Python normalises an identifier, and in a class renames one that starts with `__`."""
    return (
        type(text) is str
        and text.isidentifier()
        and not keyword.iskeyword(text)
        and unicodedata.is_normalized("NFKC", text)
        and text != "__debug__"
        and (not text.startswith("__") or text.endswith("__"))
    )


def is_dotted(text: str) -> bool:
    return all(map(is_name, text.split(".")))


def attribute(owner: str, *names: str) -> str:
    for name in names:
        owner = f"{owner}.{name}" if is_name(name) else f"getattr({owner}, {str.__repr__(name)})"
    return owner


def assignment(owner: str, name: str, value: str) -> str:
    if is_name(name):
        return f"{owner}.{name} = {value}"
    return f"setattr({owner}, {str.__repr__(name)}, {value})"
