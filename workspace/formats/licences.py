"""The terms that an export's rows come under, as warnings for people and as identifiers for the Hub."""

import re
from collections.abc import Collection

from workspace.settings import LICENCE_NOT_STATED, NON_COMMERCIAL, Origin, Settings

NAMES_SHOWN = 10
# The Hub refuses a card whose `license` is not on its list. These are the entries that data commonly has.
HUB_LICENCES = {
    *("cc0-1.0", "cc-by-2.0", "cc-by-2.5", "cc-by-3.0", "cc-by-4.0", "cc-by-sa-3.0", "cc-by-sa-4.0", "cc-by-nd-4.0"),
    *("cc-by-nc-2.0", "cc-by-nc-3.0", "cc-by-nc-4.0", "cc-by-nc-nd-3.0", "cc-by-nc-nd-4.0"),
    *("cc-by-nc-sa-2.0", "cc-by-nc-sa-3.0", "cc-by-nc-sa-4.0"),
    *("apache-2.0", "mit", "bsd-2-clause", "bsd-3-clause", "gpl-3.0", "odc-by", "odbl", "pddl"),
    *("cdla-permissive-1.0", "cdla-permissive-2.0", "cdla-sharing-1.0", "unknown"),
}


def warnings(settings: Settings, origins: Collection[str]) -> list[str]:
    """What someone who uses rows from these origins must be told."""
    terms = {name: settings.origin(name) for name in sorted(origins)}
    lines = []
    if restricted := [name for name, origin in terms.items() if origin.non_commercial]:
        lines.append(f"Non-commercial use only: rows from {_listed(restricted)}.")
    unknown = [name for name, origin in terms.items() if origin.licence == LICENCE_NOT_STATED]
    # Nearly half of the mix is non-commercial, so there an origin that we cannot place may well be.
    if unknown and settings.task == "vision-mix":
        lines.append(
            f"Licence unknown: rows from {_listed(unknown)}. Find out their terms before you use or share them, "
            "and give them under origins in the settings."
        )
    return lines


def hub_licence(settings: Settings, origins: Collection[str]) -> str | list[str]:
    """The card's `license`: an identifier, or one for each licence where the origins differ."""
    identifiers = sorted({_identifier(settings.origin(name)) for name in origins}) or ["unknown"]
    return identifiers[0] if len(identifiers) == 1 else identifiers


def _identifier(origin: Origin) -> str:
    name = re.split(r"[(;]", origin.licence)[0]  # a credit or a remark can follow it
    identifier = "-".join(name.casefold().split())
    if origin.non_commercial and not NON_COMMERCIAL.search(name):
        return "other"
    if origin.licence == LICENCE_NOT_STATED or identifier.startswith("see-"):
        return "unknown"
    return identifier if identifier in HUB_LICENCES else "other"


def _listed(names: list[str]) -> str:
    others = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {others:,} more" if others > 0 else "")
