# The grid of the prominence study, and what each of its jobs reads.
#
# A pool is the speakers who share classifiers: each alone, or all of them as `speaker=all`.

from avf.parts import EXTRACTORS, extraction_settings
from avf.prominence.methods import (
    CUES,
    HEARD,
    SINGLE_CUES,
    VISUAL,
    cue_settings,
    family_settings,
    family_table,
)
from avf.prominence.splits import least_utterances

PROMINENCE = OUTLINES["prominence"]
PROMINENCE_CONFIG = section("prominence")
PROMINENCE_METHODS = SINGLE_CUES | METHODS["prominence"]
PROMINENCE_FEATURES = FEATURES["prominence"]
FAMILIES = family_table(PROMINENCE_FEATURES)
FAMILY_OF = {stream: name for name, family in FAMILIES.items() for stream in family.streams}
ALL_SPEAKERS = list(PROMINENCE.speakers)
SPEAKERS = [name for name in ALL_SPEAKERS if PROMINENCE.speakers[name].items]  # with labels
PREDICTED_SPEAKERS = [name for name in ALL_SPEAKERS if PROMINENCE.speakers[name].unlabelled]
TESTED_CUES = [
    entry
    for modality in PROMINENCE.needs
    for cue in CUES[modality]
    for entry in SWEEPS["prominence"].entries(
        cue, SINGLE_CUES[cue].settings, len(CONDITIONS["prominence"])
    )
]

if PROMINENCE_CONFIG.split == "utterances":
    POOLS = SPEAKERS
    RANDOM_SPLITS = PROMINENCE_CONFIG.model_dump(include={"repeats", "test_share"})
    LEAST_UTTERANCES = least_utterances(
        max(PROMINENCE_CONFIG.sweep.get("inner_folds", [PROMINENCE_CONFIG.inner_folds])),
        PROMINENCE_CONFIG.test_share,
    )
else:
    POOLS, RANDOM_SPLITS, LEAST_UTTERANCES = [EVERYONE], None, 0


wildcard_constraints:
    method=any_of(PROMINENCE_METHODS),
    family=any_of(FAMILIES),
    source=any_of(PROMINENCE_CONFIG.features),


def pool_speakers(wildcards):
    return SPEAKERS if wildcards.speaker == EVERYONE else [wildcards.speaker]


def pool_words(wildcards):
    return expand(rules.prominence_words.output.words, speaker=pool_speakers(wildcards))


def pool_splits(at, pools):
    variant = SWEEPS["prominence"].narrowed(at["variant"], {"inner_folds"})
    return expand(rules.prominence_splits.output, speaker=pools, variant=variant)


def feature_extractor(wildcards):
    return feature("prominence", wildcards).extractor(PROMINENCE.own_code)


def feature_frames(wildcards):
    extractor = PROMINENCE_FEATURES[wildcards.source]
    keys = extraction_settings(wildcards.source, extractor)
    at = shared("prominence", wildcards, modalities_in(extractor.modality), keys)
    return rules.prominence_extract.output[0].format(**dict(wildcards) | at)


def cues_at(cues, at):
    """`at`, less all that cannot change these cues."""
    senses = {"audio"} if set(cues) & set(HEARD) else set()
    senses |= {"video"} if set(cues) & set(VISUAL) else set()
    for name in PROMINENCE_FEATURES.keys() & cues:
        senses |= modalities_in(PROMINENCE_FEATURES[name].modality)
    return shared("prominence", at, senses, cue_settings(cues, PROMINENCE_FEATURES))


def family_cues(wildcards):
    """Besides the durations, which follow from the words."""
    speakers, cues = pool_speakers(wildcards), FAMILIES[wildcards.family].cues
    files = []
    if cues & set(HEARD):
        files += expand(
            rules.prominence_acoustic.output, speaker=speakers, **cues_at(HEARD, wildcards)
        )
    if cues & set(VISUAL):
        files += expand(
            rules.prominence_visual.output, speaker=speakers, **cues_at(VISUAL, wildcards)
        )
    for name in sorted(cues & PROMINENCE_FEATURES.keys()):
        at = cues_at([name], wildcards)
        files += expand(rules.prominence_own.output, speaker=wildcards.speaker, source=name, **at)
    return files


def prominence_conditions(wildcards):
    entries = (*PROMINENCE.entries, *TESTED_CUES)
    entry = next(entry for entry in entries if entry.method == wildcards.method)
    return conditions("prominence", entry, wildcards.variant)


def stream_scores(wildcards):
    """By condition, family and pool."""
    streams, files = PROMINENCE_METHODS[wildcards.method].streams, []
    for at in prominence_conditions(wildcards):
        for name in dict.fromkeys(FAMILY_OF[stream] for stream in streams):
            keys = family_settings(FAMILIES[name], FAMILIES[name].cues, PROMINENCE_FEATURES)
            variant = SWEEPS["prominence"].narrowed(wildcards.variant, keys)
            felt = cues_at(FAMILIES[name].cues, at) | {"variant": variant}
            scoring = getattr(rules, f"prominence_{FAMILIES[name].rule}")
            files += expand(scoring.output, speaker=POOLS, family=name, **felt)
    return files


def prominence_fusion_options(wildcards):
    method = PROMINENCE_METHODS[wildcards.method]
    families = [FAMILIES[FAMILY_OF[stream]] for stream in method.streams]
    known = {
        "modalities": [family.modality for family in families],
        "roles": [family.role for family in families],
    }
    return {name: known[name] for name in method.fusion.settings}


def thousand_words(wildcards):
    speakers = speakers_of("prominence", wildcards)
    return sum(PROMINENCE.speakers[speaker].items for speaker in speakers) / 1000


def all_hours(wildcards):
    return sum(speaker.hours for speaker in PROMINENCE.speakers.values())


def million_scores(wildcards):
    """In one condition."""
    tests = PROMINENCE_CONFIG.repeats * PROMINENCE_CONFIG.test_share if RANDOM_SPLITS else 1
    return thousand_words(wildcards) * tests / 1000
