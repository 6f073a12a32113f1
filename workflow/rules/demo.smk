# The synthetic corpora of `corpus: demo`.


# Render one speaker's clips and alignments, beside their manifest.
rule demo_speaker:
    output:
        "avf-work/{study}/demo/speaker={speaker}/manifest.csv",
    log:
        "avf-work/{study}/demo/speaker={speaker}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(600),
        runtime=scaled(30),
    params:
        # With the demo's size, the framing and the seed.
        settings=settings("{study}", speaker=lambda w: RUN.demo_speakers[w.study][w.speaker]),
        code=code("avf.pipeline.steps.demo_speaker"),
    shell:
        JOB


# List the clips, as an example of a manifest.
rule demo_manifest:
    input:
        speakers=lambda w: expand(
            rules.demo_speaker.output, study=w.study, speaker=RUN.demo_speakers[w.study]
        ),
    output:
        "avf-work/{study}/demo/manifest.csv",
    log:
        "avf-work/{study}/demo/manifest.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("avf.pipeline.steps.demo_manifest"),
    shell:
        JOB


RESULTS += expand(rules.demo_manifest.output, study=RUN.demo_speakers)
