"""Names, numbers and comments as both PRISM and Storm read them in a model."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction

from lotus_tui.model.probability import exact_text
from lotus_tui.model.text import printable

_RESERVED = """A C E F G I P R S U W X Pmax Pmin Rmax Rmin Pmaxmax Pmaxmin Pminmax Pminmin Rmaxmax
Rmaxmin Rminmax Rminmin atLeastOneOf atMostOneOf bool ceil clock const ctmc ctmdp deadlock double
dtmc endinit endinvariant endmodule endobservables endplayer endrewards endsystem exactlyOneOf
false filter floor formula func global init int invariant label log lts ma max mdp min mod module
nondeterministic observable observables of player pomdp popta pow prob probabilistic pta rate
rewards round smg stochastic system true"""
_LARGEST_INTEGER = 2**31 - 1


class Identifiers:
    """Hands out readable identifiers, no two alike and none a keyword."""

    def __init__(self, *taken: str) -> None:
        self._taken = {*_RESERVED.split(), *taken}
        self._last_number: dict[str, int] = {}

    def fresh(self, name: str, prefix: str) -> str:
        """`prefix` goes before a name that does not begin with a letter."""
        plain = unicodedata.normalize("NFD", name).encode("ascii", "ignore").decode()
        stem = re.sub(r"\W+", "_", plain).strip("_")
        word = stem = stem if stem[:1].isalpha() else f"{prefix}_{stem}".rstrip("_")
        while word in self._taken:
            self._last_number[stem] = self._last_number.get(stem, 1) + 1
            word = f"{stem}_{self._last_number[stem]}"
        self._taken.add(word)
        return word


def number(value: Fraction) -> str:
    """Exact. PRISM's integers have 32 bits, so longer ones are written as decimals."""
    terms = exact_text(value).split("/")
    return "/".join(
        f"{term}.0" if term.isdigit() and int(term) > _LARGEST_INTEGER else term for term in terms
    )


def comment(text: str) -> str:
    return f"// {printable(text, ascii_only=True)}"
