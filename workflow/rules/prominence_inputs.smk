# The grid of the prominence study, and what each of its jobs reads.
#
# A pool is the speakers who share classifiers: each alone, or all of them as `speaker=all`.

from avf.prominence.methods import CUES, HEARD, LEARNED_CUES, SINGLE_CUES, VISUAL, family_table
from avf.prominence.splits import least_utterances

PROMINENCE = OUTLINES["prominence"]
PROMINENCE_CONFIG = section("prominence")
PROMINENCE_METHODS = SINGLE_CUES | PROMINENCE_CONFIG.method_table()
FAMILIES = family_table(PROMINENCE_CONFIG.features)
FAMILY_OF = {stream: name for name, family in FAMILIES.items() for stream in family.streams}
SPEAKERS = list(PROMINENCE.speakers)
TESTED_CUES = [cue for modality in PROMINENCE.needs for cue in CUES[modality]]

if PROMINENCE_CONFIG.split == "utterances":
    POOLS = SPEAKERS
    RANDOM_SPLITS = PROMINENCE_CONFIG.model_dump(include={"repeats", "test_share"})
    LEAST_UTTERANCES = least_utterances(PROMINENCE_CONFIG.inner_folds, PROMINENCE_CONFIG.test_share)
else:
    POOLS, RANDOM_SPLITS, LEAST_UTTERANCES = [EVERYONE], None, 0


wildcard_constraints:
    method=any_of(PROMINENCE_METHODS),
    family=any_of(FAMILIES),
    source=any_of(PROMINENCE_CONFIG.features),


def pool_words(wildcards):
    speakers = speakers_of("prominence", wildcards)
    return expand(rules.prominence_words.output.words, speaker=speakers)


def is_heard(family):
    return bool(FAMILIES[family].cues & set(HEARD))


def family_cues(wildcards):
    """Besides the durations, which follow from the words."""
    speakers, cues = speakers_of("prominence", wildcards), FAMILIES[wildcards.family].cues
    files = []
    if is_heard(wildcards.family):
        condition = {"noise": wildcards.noise, "snr": wildcards.snr}
        files += expand(rules.prominence_acoustic.output, speaker=speakers, **condition)
    if cues & set(VISUAL):
        files += expand(rules.prominence_visual.output, speaker=speakers)
    stored = sorted(cues & set(PROMINENCE_CONFIG.features))
    return files + expand(rules.prominence_own.output, speaker=wildcards.speaker, source=stored)


def families_of(method):
    return list(dict.fromkeys(FAMILY_OF[stream] for stream in PROMINENCE_METHODS[method].streams))


def conditions_of(method):
    """A method that noise cannot affect is tested once."""
    if any(map(is_heard, families_of(method))):
        return conditions("prominence", method)
    return [CLEAN_SPEECH]


def stream_scores(wildcards):
    """By condition, family and pool."""
    files = []
    for condition in conditions_of(wildcards.method):
        for family in families_of(wildcards.method):
            scoring = getattr(rules, f"prominence_{FAMILIES[family].rule}")
            heard_in = condition if is_heard(family) else CLEAN_SPEECH
            files += expand(scoring.output, speaker=POOLS, family=family, **heard_in)
    return files


def prominence_fusion_options(wildcards):
    method = PROMINENCE_METHODS[wildcards.method]
    known = {"modalities": [FAMILIES[FAMILY_OF[stream]].modality for stream in method.streams]}
    return {name: known[name] for name in method.fusion.settings}


def thousand_words(wildcards):
    speakers = speakers_of("prominence", wildcards)
    return sum(PROMINENCE.speakers[speaker].items for speaker in speakers) / 1000


def million_scores(wildcards):
    """In one condition."""
    tests = PROMINENCE_CONFIG.repeats * PROMINENCE_CONFIG.test_share if RANDOM_SPLITS else 1
    return thousand_words(wildcards) * tests / 1000
