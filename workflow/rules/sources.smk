# The frames of words and of sentences: mel spectra, lips or a user's feature, in a condition.

from avf.audio import MADE_UP, TUNING_SNRS
from avf.recognition.methods import SOURCES, source_settings

FEATURES = {
    study: section(study).own_parts(outline.own_code).features
    for study, outline in OUTLINES.items()
}


def narrowed(study, at, keys):
    return SWEEPS[study].narrowed(at["variant"], keys)


def fold_name(study):
    return lambda wildcards: OUTLINES[study].folds.get(wildcards.fold)


def senses_of(study, source):
    return modalities_in({**SOURCES, **FEATURES[study]}[source].modality)


def source_extractor(study):
    def of_job(wildcards):
        if setting := feature(study, wildcards):
            return setting.extractor(OUTLINES[study].own_code)
        return SOURCES[wildcards.source]

    return of_job


def band_if_heard(study):
    def of_job(wildcards):
        hears = "audio" in senses_of(study, wildcards.source)
        return section(study, wildcards.variant).band if hears else None

    return of_job


def mel_bank(study, at):
    variant = narrowed(study, at, {"band"})
    return getattr(rules, f"{study}_mel_bank").output[0].format(variant=variant)


def frames(study, source, at):
    at = shared(study, at, senses_of(study, source), source_settings(source, FEATURES[study]))
    if source == "audio":
        return getattr(rules, f"{study}_spectra").output[0].format(**at)
    return getattr(rules, f"{study}_extract").output[0].format(source=source, **at)


def clean(at):
    return CLEAN_SPEECH | {"variant": at["variant"]}


def clean_and_noisy(at, noise):
    """The conditions that fusions learn in."""
    noisy = [{"noise": noise, "snr": number_text(snr)} for snr in TUNING_SNRS[noise]]
    return [clean(at), *(clean(at) | condition for condition in noisy)]


def varied_frames(study, wildcards):
    """Clean and, if the source hears, in made-up noise."""
    files = [frames(study, wildcards.source, at) for at in clean_and_noisy(wildcards, MADE_UP)]
    return list(dict.fromkeys(files))
