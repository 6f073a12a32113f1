# The conditions of the grid, and what a job needs to put clips into one and extract their frames.
#
# `at` stands for a job's wildcards, or for a dict of them.

import os

from avf.conditions import UNDEGRADED
from avf.config_types import number_text
from avf.degradation import Treatment
from avf.parts import DEGRADATIONS, modalities_in

CLEAN_SPEECH = {"noise": CLEAN.noise, "snr": number_text(CLEAN.snr), "degradation": ""}


def named_conditions(study):
    """Those in which any method is tested."""
    return section(study).conditions()[: max(entry.conditions for entry in OUTLINES[study].entries)]


def wildcards_of_conditions(study):
    in_paths = {OUTLINES[study].noises[key].name: key for key in OUTLINES[study].tested_noises}
    return [
        {
            "noise": in_paths.get(noise, CLEAN.noise),
            "snr": number_text(snr),
            "degradation": "" if degradation == UNDEGRADED else f"{os.sep}{degradation}",
        }
        for noise, snr, degradation in named_conditions(study)
    ]


CONDITIONS = {study: wildcards_of_conditions(study) for study in OUTLINES}
LEVELS = {study: section(study).levels() for study in OUTLINES}


def conditions(study, entry, variant):
    """The wildcards of each condition that the method is tested in."""
    return [at | {"variant": variant} for at in CONDITIONS[study][: entry.conditions]]


def degradation_at(study, at):
    """The job's `Treatment` besides noise, if it has one."""
    if not at["degradation"]:
        return None
    name, level = LEVELS[study][at["degradation"].lstrip(os.sep)]
    degradation = section(study).degradations[name].degradation(name, OUTLINES[study].own_code)
    return Treatment(degradation, name, level, RUN.config.seed)


def degraded_modalities(study, at):
    treatment = degradation_at(study, at)
    return modalities_in(treatment and treatment.degradation.modality)


def shared(study, at, modalities, keys):
    """`at`, less all that cannot reach a job with these `modalities` and the settings `keys`."""
    found = CLEAN_SPEECH | {"variant": SWEEPS[study].narrowed(at["variant"], keys)}
    if (degraded := degraded_modalities(study, at)) & modalities:
        found["degradation"] = at["degradation"]
        modalities = modalities | degraded
    if "audio" in modalities:
        found |= {"noise": at["noise"], "snr": at["snr"]}
    return found


def noise_file(study):
    def of_job(wildcards):
        if wildcards.noise == CLEAN.noise:
            return []
        return rules.noise.output[0].format(study=study, noise=wildcards.noise)

    return of_job


def treatments(study):
    """What is done to the clips in the job's condition: first the noise, then a degradation."""

    def of_job(wildcards):
        noise = None
        if wildcards.noise != CLEAN.noise:
            name = OUTLINES[study].noises[wildcards.noise].name
            noise = Treatment(DEGRADATIONS["noise"], name, float(wildcards.snr), RUN.config.seed)
        return [each for each in (noise, degradation_at(study, wildcards)) if each]

    return of_job


def sounds(study, extractor):
    """If the job's extractor or its degradation hears. `extractor` is a function of the job."""

    def of_job(wildcards):
        used = modalities_in(extractor(wildcards).modality) | degraded_modalities(study, wildcards)
        return media(study, "sound")(wildcards) if "audio" in used else []

    return of_job


def tracks(study, extractor):
    """Likewise. Degradations and the user's functions need the mouths' whole images."""

    def of_job(wildcards):
        sees = "video" in modalities_in(extractor(wildcards).modality)
        if "video" in degraded_modalities(study, wildcards) or (sees and extractor(wildcards).own):
            return media(study, "mouths")(wildcards)
        return media(study, "track")(wildcards) if sees else []

    return of_job


def feature(study, at):
    """The settings of the job's source, if that is one of the user's features."""
    return section(study, at["variant"]).features.get(at["source"])


def stored_listings(study):
    def of_job(wildcards):
        if wildcards.source not in section(study).stored_features:
            return []
        return ancient(listings(study, "stored/source={source}")(wildcards))

    return of_job


def encoder_file(study, at):
    name = at["source"]
    if not (feature(study, at) and feature(study, at).encoder):
        return []
    keys = {f"features.{name}.encoder", f"features.{name}.revision"}
    variant = SWEEPS[study].narrowed(at["variant"], keys)
    return rules.encoder.output[0].format(study=study, feature=name, variant=variant)


def encoder_files():
    """Of all that the run uses."""
    files = [
        encoder_file(study, {"source": name, "variant": entry.variant})
        for study, outline in OUTLINES.items()
        for entry in outline.entries
        for name in METHODS[study][entry.method].features
    ]
    return sorted(set(filter(None, files)))


def encoder_origin(wildcards):
    """By a name on the hub, or from the user's folder."""
    setting = section(wildcards.study, wildcards.variant).features[wildcards.feature]
    folder = OUTLINES[wildcards.study].encoder_folders.get(setting.encoder)
    name = None if folder else setting.encoder
    return {"name": name, "revision": setting.revision, "folder": folder}
