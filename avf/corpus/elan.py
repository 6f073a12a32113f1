"""ELAN's `.eaf` files, as the tiers that a TextGrid would have."""

import math
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from avf.corpus.textgrids import Interval, Tier
from avf.errors import AvfError

UNTIMED = (math.nan, math.nan)


def _origin(path: Path, document: ElementTree.Element) -> float:
    """The millisecond of the recording from which the annotations count."""
    linked = document.iter("MEDIA_DESCRIPTOR")
    origins = {float(media.get("TIME_ORIGIN", 0)) for media in linked} or {0.0}
    if len(origins) > 1:
        raise AvfError(
            f"{path}: its media files have different offsets, so its times fit only one of them; "
            "in ELAN, unlink the others"
        )
    return origins.pop()


def _spans(document: ElementTree.Element, origin: float) -> dict[str, tuple[float, float]]:
    """In seconds, by id. An annotation that refers to another has that one's, if it is alone."""
    seconds = {
        slot.attrib["TIME_SLOT_ID"]: (float(slot.get("TIME_VALUE", "nan")) + origin) / 1000
        for slot in document.iter("TIME_SLOT")
    }
    spans = {}
    for annotation in document.iter("ALIGNABLE_ANNOTATION"):
        start, end = (seconds[annotation.attrib[f"TIME_SLOT_REF{edge}"]] for edge in "12")
        spans[annotation.attrib["ANNOTATION_ID"]] = start, end
    parents = {}
    for tier in document.iter("TIER"):
        referring = [annotation.attrib for annotation in tier.iter("REF_ANNOTATION")]
        children = Counter(each["ANNOTATION_REF"] for each in referring)
        for each in referring:
            if children[each["ANNOTATION_REF"]] == 1:
                parents[each["ANNOTATION_ID"]] = each["ANNOTATION_REF"]
    while timed := [child for child, parent in parents.items() if parent in spans]:
        spans |= {child: spans[parents.pop(child)] for child in timed}
    return spans


def read_eaf(path: Path) -> list[Tier]:
    """An annotation without times of its own has NaN for them."""
    try:
        document = ElementTree.parse(path).getroot()
        spans, tiers = _spans(document, _origin(path, document)), []
        for element in document.iter("TIER"):
            tier = Tier(element.attrib["TIER_ID"].strip(), has_points=False, intervals=[])
            for annotation in element.iterfind("ANNOTATION/*"):
                start, end = spans.get(annotation.attrib["ANNOTATION_ID"], UNTIMED)
                text = annotation.findtext("ANNOTATION_VALUE", "").strip()
                tier.intervals.append(Interval(start, end, text, line=0))
            tiers.append(tier)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise AvfError(f"{path}: not a valid ELAN file ({error})") from None
    if not tiers:
        raise AvfError(f"{path}: the ELAN file has no tiers")
    return tiers
