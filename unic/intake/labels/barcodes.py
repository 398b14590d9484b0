"""The fact that the labels in a source's photos give."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from unic.intake.labels import roles
from unic.intake.labels.columns import Sheet
from unic.intake.records import LABEL, Fact, Known
from unic.leaves.barcodes import labels_in
from unic.names import name_key
from unic.progress import Progress, Step

SAMPLE = 12  # Searching takes longer than all the rest of an import, so these must have one.


def read_barcodes(photos: Mapping[str, Path], progress: Progress) -> dict[str, str]:
    """By photo. One that has several different labels has none."""
    names = list(photos)
    sample = names[:: len(names) // SAMPLE + 1]
    if not any(labels_in(photos[name]) for name in {*names[:2], *sample}):
        return {}
    found = {}
    for done, name in enumerate(names):
        progress(Step("Reading labels", done, len(names)))
        if len(labels := labels_in(photos[name])) == 1:
            found[name] = labels[0]
    return found


def with_barcodes(
    paths: list[Fact], labels: Mapping[str, str], sheets: Sequence[Sheet], known: Known
) -> list[Fact]:
    """The paths' facts and the labels', which is the plot or the cultivar only if that fits."""
    if not labels:
        return paths
    fact, role = Fact(LABEL, labels, kind="name"), "none"
    columns = ({name_key(v): v for v in c.distinct} for sheet in sheets for c in sheet.columns)
    named = (one.distinct for one in paths if one.role == "cultivar")
    in_a_sheet = any(roles.share_known(fact.distinct, column) > 0.5 for column in columns)
    lacks_plots = not sheets and all(one.role not in ("plot", "plant") for one in paths)
    if roles.share_known(fact.distinct, known.cultivars) > 0.5:
        role = "none" if any(roles.share_known(n, known.cultivars) for n in named) else "cultivar"
    elif in_a_sheet or (lacks_plots and len(fact.distinct) > 1):
        role = "plot"
    return roles.as_chosen([*paths, fact], {LABEL: role})
