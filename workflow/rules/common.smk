# What all rules share.
#
# A rule's `shell: JOB` calls the `run` of the step in its `code`, with its output, its named
# inputs and its `settings`. Lists of inputs come in the order that is stated here. `RUN.connect`
# adds three things to each such rule: the param `command`, a digest of the code of the parts in
# its settings, and an input that makes an unfinished job run again (avf/pipeline/reruns.py).
#
# The user's files are no inputs, because their dates say nothing. The quick check lists them, with
# digests of their content, under avf-work/{study}/corpus/. Those listings are `ancient`, and a
# rule that reads one has its digest as a param. The settings that pick and label the rows act
# through the listings and through `OUTLINES`: corpus, speakers, methods, split, folds, vocabulary,
# lexicon, min_kappa and the aligner's dictionary.
#
# Two wildcards are mostly empty. `{degradation}` is such as `/blur=3`, and `{variant}` has the
# values of a sweep, such as `+mixtures=5`. A job has only those that can change its result.

import re
from inspect import isfunction

from avf.audio_forms import audio_forms
from avf.conditions import CLEAN
from avf.pipeline.outline import EVERYONE, NO_FOLD, listing_paths
from avf.studies import STUDIES
from avf.sweeps import Sweep

JOB = "{params.command} {log}"
ENVIRONMENT = str(RUN.environment)
OUTLINES = RUN.outlines  # each study's speakers, folds, noises and methods
SWEEPS = {study: Sweep(RUN.config.studies[study]) for study in OUTLINES}
RESULTS = []  # each file of rules adds the results that a whole run makes


def section(study, variant=""):
    """The study's settings, with the variant's values."""
    return SWEEPS[study].settings(variant)


METHODS = {
    study: section(study).method_table(outline.modalities, outline.own_code)
    for study, outline in OUTLINES.items()
}
# By fused method: the same without the picture, if that is tested too.
AUDIO_FORMS = {
    study: audio_forms(outline.entries, METHODS[study], section(study).own_parts({}).features)
    for study, outline in OUTLINES.items()
}


def media_jobs(outline):
    """The speakers of each job in media.smk: one, or a batch of brief ones."""
    jobs = {}
    for name, speaker in outline.speakers.items():
        jobs.setdefault(speaker.media_job, []).append(name)
    return jobs


MEDIA_JOBS = {study: media_jobs(outline) for study, outline in OUTLINES.items()}


def any_of(*groups):
    return "|".join(sorted({re.escape(name) for group in groups for name in group}))


wildcard_constraints:
    study=any_of(OUTLINES),
    speaker=any_of(
        [EVERYONE],
        *(outline.speakers for outline in OUTLINES.values()),
        *MEDIA_JOBS.values(),
        *RUN.demo_speakers.values(),
    ),
    fold=any_of([NO_FOLD], *(outline.folds for outline in OUTLINES.values())),
    noise=any_of([CLEAN.noise], *(outline.noises for outline in OUTLINES.values())),
    snr=r"inf|-?\d+(?:\.\d+)?",
    degradation=f"(?:/(?:{any_of(*(section(study).levels() for study in OUTLINES))}))?",
    variant=f"(?:{any_of(*(sweep.parts() for sweep in SWEEPS.values()))})*",
    feature=r"\w+",


def settings(study, *keys, **derived):
    """The config's values for `keys`, and `derived` ones, which may be functions of the wildcards.

    They are one dict, because Snakemake compares params without their names.
    """

    def of_job(wildcards):
        chosen = section(study.format(**wildcards), wildcards.get("variant", ""))
        found = {key: getattr(chosen if hasattr(chosen, key) else RUN.config, key) for key in keys}
        for key, value in derived.items():
            found[key] = value(wildcards) if isfunction(value) else value
        return found

    return of_job


def values(**derived):
    """The `settings` of a rule that belongs to no study."""
    return lambda wildcards: derived


def code(step, *other_modules):
    """The step, and a digest of all the code and libraries that it imports."""
    return {"step": step, "digest": RUN.code.digest(step, *other_modules)}


def speakers_of(study, wildcards):
    """The job's own speaker, those of its batch or, if it has none, all."""
    speaker = wildcards.get("speaker", EVERYONE)
    if speaker == EVERYONE:
        return list(OUTLINES[study].speakers)
    return MEDIA_JOBS[study].get(speaker, [speaker])


def listings(study, kind):
    """The listings of one kind, of those of the job's speakers who have one."""

    def of_job(wildcards):
        name = study.format(**wildcards)
        paths = listing_paths(name, kind.format(**wildcards), speakers_of(name, wildcards))
        return [path for path in paths if path in RUN.digests]

    return of_job


def digests(study, *kinds):
    """Of the listings that the job reads."""

    def of_job(wildcards):
        paths = [path for kind in kinds for path in listings(study, kind)(wildcards)]
        return {path: RUN.digests[path] for path in paths}

    return of_job


def media_files(study, rule, speakers):
    """The outputs of a rule in media.smk, for those of the speakers who need it."""
    each = (OUTLINES[study].speakers[name] for name in speakers)
    jobs = dict.fromkeys(speaker.media_job for speaker in each if rule in speaker.media_rules)
    return expand(getattr(rules, rule).output, study=study, speaker=jobs)


def media(study, rule):
    def of_job(wildcards):
        name = study.format(**wildcards)
        return media_files(name, rule, speakers_of(name, wildcards))

    return of_job


def of_all_studies(files, kind, speakers=None):
    """`files` are `listing_paths` or `media_files`, here for so many of each study's speakers."""
    return [
        path
        for study, outline in OUTLINES.items()
        for path in files(study, kind, list(outline.speakers)[:speakers])
    ]


def heard_noises():
    return [
        rules.noise.output[0].format(study=study, noise=noise)
        for study, outline in OUTLINES.items()
        for noise in outline.tested_noises
        if "audio" in outline.needs
    ]


def job_speakers(wildcards):
    outline = OUTLINES[wildcards.study]
    return {name: outline.speakers[name] for name in speakers_of(wildcards.study, wildcards)}


def demo_clips(wildcards):
    rendered = job_speakers(wildcards) if wildcards.study in RUN.demo_speakers else {}
    return expand(rules.demo_speaker.output, study=wildcards.study, speaker=list(rendered))


def face_model_if_needed(wildcards):
    is_needed = any(speaker.needs_detector for speaker in job_speakers(wildcards).values())
    return rules.face_model.output[0] if is_needed else []


def result(path, wanted=True):
    """A file for users, if it is `wanted`. `update` keeps it until its successor is whole."""
    return update(path) if wanted else []


def entry_of(study, wildcards):
    """The job's method, as the tables list it."""
    return next(entry for entry in OUTLINES[study].entries if entry.method == wildcards.method)


def fused(rule, entries):
    return [rule.output[0].format(method=entry.method, variant=entry.variant) for entry in entries]


def has_pairs(study):
    return len(OUTLINES[study].entries) > 1


def has_weights(study):
    return any(METHODS[study][entry.method].fusion.has_weights for entry in OUTLINES[study].entries)


def has_gains(study):
    in_noise = [entry.name for entry in OUTLINES[study].entries if entry.conditions > 1]
    has_snrs = OUTLINES[study].tested_noises and len(section(study).snrs) > 1
    return has_snrs and AUDIO_FORMS[study].keys() & in_noise


def media_hours(wildcards):
    return sum(speaker.hours for speaker in job_speakers(wildcards).values())


def scaled(base, linear=0, square=0, of=lambda wildcards: 0):
    """A resource that grows with the size `of` the job, and doubles with each retry."""

    def amount(wildcards, attempt):
        size = of(wildcards)
        return round((base + linear * size + square * size**2) * 2 ** (attempt - 1))

    return amount
