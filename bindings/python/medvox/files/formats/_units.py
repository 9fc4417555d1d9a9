"""Units of length, as files spell them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

_MM = {
    spelling: mm
    for spellings, mm in {
        "km kilometer": 1e6,
        "m meter": 1e3,
        "dm decimeter": 100.0,
        "in inch inche": 25.4,
        "cm centimeter": 10.0,
        "mm millimeter": 1.0,
        "um \N{GREEK SMALL LETTER MU}m \\u00b5m micron micrometer": 1e-3,  # ImageJ writes the escape itself
        "nm nanometer": 1e-6,
        "\N{LATIN SMALL LETTER A WITH RING ABOVE} angstrom": 1e-7,
        "pm picometer": 1e-9,
    }.items()
    for spelling in spellings.split()
}


def in_mm(units: Iterable[str]) -> tuple[list[float], list[str]]:
    """The mm in each unit, and a warning for each that is unknown. A blank stands for mm."""
    given = [unit.strip('" ') for unit in units]
    spelled = [re.sub("s$", "", unicodedata.normalize("NFKC", u).lower().replace("metre", "meter")) for u in given]
    unknown = dict.fromkeys(unit for unit, word in zip(given, spelled, strict=True) if unit and word not in _MM)
    return (
        [_MM.get(word, 1.0) for word in spelled],
        [f"its unit {unit!r} is no known length, and is taken as mm (--spacing overrides it)" for unit in unknown],
    )
