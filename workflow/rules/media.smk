# Shared by both studies. Sizes are hours of recordings. The other rules inherit their inputs,
# environment, thread and command from `sound`.


# Decode one speaker's sound and measure its level.
rule sound:
    input:
        planned_inputs,
    output:
        "sound/speaker={speaker}/{key}.npz",
    log:
        "sound/speaker={speaker}/{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(800),
        runtime=scaled(10, 5),
    params:
        step=STEP,
    shell:
        "{params.step} specs/{wildcards.key}.json {output} {log}"


# Decode one speaker's video, follow the face and cut out the mouth.
use rule sound as track with:
    output:
        "track/speaker={speaker}/{key}.npz",
    log:
        "track/speaker={speaker}/{key}.log",
    resources:
        mem_mb=scaled(1500),
        runtime=scaled(10, 120),


# Align one speaker's transcripts.
use rule sound as align with:
    output:
        "align/speaker={speaker}/{key}.npz",
    log:
        "align/speaker={speaker}/{key}.log",
    resources:
        mem_mb=scaled(800),
        runtime=scaled(10, 30),


# Make or decode one noise.
use rule sound as noise with:
    output:
        "noise/noise={noise}/{key}.npz",
    log:
        "noise/noise={noise}/{key}.log",
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10),


# Download the face model, on the submitting machine.
rule face_model:
    input:
        planned_inputs,
    output:
        "face_model/{key}.onnx",
    log:
        "face_model/{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(300),
        runtime=scaled(10),
    params:
        step=STEP,
    shell:
        "{params.step} specs/{wildcards.key}.json {output} {log}"
