# Decoding, tracking, alignment, noises and encoders, for every study.
#
# Where a study of words or sentences has many brief speakers, a batch of them counts as one
# `{speaker}` here: see avf/pipeline/outline.py.


# Decode one speaker's sound, and measure its level and band.
rule sound:
    input:
        recordings=ancient(listings("{study}", "sounds")),
        after_demo=demo_clips,
    output:
        "avf-work/{study}/sound/speaker={speaker}.npz",
    log:
        "avf-work/{study}/sound/speaker={speaker}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800),
        runtime=scaled(10, 5, of=media_hours),
    params:
        listings=digests("{study}", "sounds"),
        code=code("avf.pipeline.steps.sound"),
    shell:
        JOB


# Fetch the face model, on the submitting machine: cluster nodes may have no network.
rule face_model:
    output:
        "avf-work/face_model.onnx",
    log:
        "avf-work/face_model.log",
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=values(file=RUN.face_model),
        code=code("avf.pipeline.steps.face_model"),
    shell:
        JOB


# Decode one speaker's video, follow the face and cut out the mouth.
rule track:
    input:
        recordings=ancient(listings("{study}", "pictures")),
        face_model=face_model_if_needed,
        after_demo=demo_clips,
    output:
        "avf-work/{study}/track/speaker={speaker}.npz",
    log:
        "avf-work/{study}/track/speaker={speaker}.log",
    priority: 2  # it is long, and much waits for it
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500),
        runtime=scaled(10, 120, of=media_hours),
    params:
        settings=settings("{study}", "framing", keeps_mouths=False),
        listings=digests("{study}", "pictures"),
        code=code("avf.pipeline.steps.track"),
    shell:
        JOB


# The same with the mouths' whole images, which are large. Few runs need them.
use rule track as mouths with:
    output:
        "avf-work/{study}/mouths/speaker={speaker}.npz",
    log:
        "avf-work/{study}/mouths/speaker={speaker}.log",
    params:
        settings=settings("{study}", "framing", keeps_mouths=True),
        listings=digests("{study}", "pictures"),
        code=code("avf.pipeline.steps.track"),


# Fetch a pretrained encoder, on the submitting machine: cluster nodes may have no network.
rule encoder:
    output:
        "avf-work/{study}/encoder/feature={feature}{variant}.npz",
    log:
        "avf-work/{study}/encoder/feature={feature}{variant}.log",
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=encoder_origin,
        code=code("avf.pipeline.steps.encoder"),
    shell:
        JOB


# Find the word times of one speaker's transcripts.
rule align:
    input:
        sound="avf-work/{study}/sound/speaker={speaker}.npz",
        transcripts=ancient("avf-work/{study}/corpus/transcripts/speaker={speaker}.json"),
    output:
        "avf-work/{study}/align/speaker={speaker}.npz",
    log:
        "avf-work/{study}/align/speaker={speaker}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800),
        runtime=scaled(10, 30, of=media_hours),
    params:
        settings=settings("{study}", model=RUN.aligner_model, verify=RUN.config.aligner.verify),
        listings=digests("{study}", "transcripts"),
        code=code("avf.pipeline.steps.align"),
    shell:
        JOB


# Make or decode one noise.
rule noise:
    output:
        "avf-work/{study}/noise/noise={noise}.npz",
    log:
        "avf-work/{study}/noise/noise={noise}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2500),
        runtime=scaled(10),
    params:
        settings=settings(
            "{study}",
            "seed",
            name=lambda w: OUTLINES[w.study].noises[w.noise].name,
            file=lambda w: OUTLINES[w.study].noises[w.noise].file,
        ),
        code=code("avf.pipeline.steps.noise"),
    shell:
        JOB
