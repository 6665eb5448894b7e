"""How the product speaks to its user: its errors and its logger."""

import difflib
import logging
from collections.abc import Iterable

log = logging.getLogger("recsys")


class InputError(Exception):
    """Something the user can fix. The message names the cause and the fix."""


class TaskError(Exception):
    """A model failed for a reason other than bad input."""


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """Word the complaint about a name that is not in `valid`, with the nearest one that is."""
    names = list(valid)
    typed = str(name).lower()
    lowered = {choice.lower(): choice for choice in names}
    swapped = [choice for choice in lowered if sorted(choice) == sorted(typed)]
    near = difflib.get_close_matches(typed, swapped or lowered, n=1, cutoff=0.5)
    guess = f" Did you mean '{lowered[near[0]]}'?" if near else ""
    return f"unknown {what} '{name}'.{guess} Valid: {', '.join(names[:40]) or 'none'}."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
