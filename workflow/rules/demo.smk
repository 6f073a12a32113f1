# The synthetic corpora. The rest of the run is planned once their manifests exist.


# Render one speaker's clips and alignments.
use rule sound as demo_speaker with:
    output:
        "demo_speaker/study={study}/speaker={speaker}/{key}.npz",
    log:
        "demo_speaker/study={study}/speaker={speaker}/{key}.log",
    resources:
        mem_mb=scaled(600),
        runtime=scaled(30),


# List the clips.
checkpoint demo_manifest:
    input:
        planned_inputs,
    output:
        "demo_manifest/study={study}/{key}.csv",
    log:
        "demo_manifest/study={study}/{key}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=scaled(300),
        runtime=scaled(5),
    params:
        step=STEP,
    shell:
        "{params.step} specs/{wildcards.key}.json {output} {log}"
