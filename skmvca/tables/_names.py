"""Match columns' names as people type them, and find names that are still free."""

import difflib
import re
import unicodedata
from collections.abc import Collection

from .._validation import name_rows


def plain_name(name: str) -> str:
    """Reduce a column's name to what people agree on: no case, spaces or underscores."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def free_name(name: str, taken: Collection[str]) -> str:
    """Return `name`, with a number after it if it would be confused with one that is `taken`."""
    plain = {plain_name(other) for other in taken}
    candidates = [name, *(f"{name}_{number}" for number in range(2, len(plain) + 2))]
    return next(candidate for candidate in candidates if plain_name(candidate) not in plain)


def find_column(names: list[str], wanted: str, source: str) -> int:
    """Return the position of a column given by its name, or by its number counted from 1."""
    for spelling in (str.strip, plain_name):
        found = [i for i, name in enumerate(names) if spelling(name) == spelling(wanted)]
        if len(found) == 1:
            return found[0]
        if found:
            raise ValueError(
                f"In {source}, {name_rows((i + 1 for i in found), 'column')} are all named "
                f"{wanted!r}. Give the number of the one you mean."
            )
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    close = difflib.get_close_matches(wanted, names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise ValueError(
        f"{source} has no column {wanted!r}.{hint} It has {name_rows(map(repr, names), 'column')}."
    )
