# The results that are made in the same way for every study.
#
# If a job fails, Snakemake puts its earlier `result` back. The missing `.done` file then tells the
# next run that it is the old one.

FILMED = [study for study, outline in OUTLINES.items() if "video" in outline.needs]
MODELLED = [study for study in OUTLINES if section(study).final_model and OUTLINES[study].needs]


# The rows that the studies leave out, and why.
rule exclusions:
    input:
        surveys=expand("avf-work/{study}/survey.npz", study=OUTLINES),
    output:
        result("excluded.csv"),
        touch("avf-work/exclusions.done"),
    log:
        "avf-work/exclusions.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=values(studies=list(OUTLINES)),
        code=code("avf.pipeline.steps.exclusions"),
    shell:
        JOB


# How well each clip's mouth was followed.
rule tracking:
    input:
        utterances=ancient(listings("{study}", "utterances")),
        tracks=media("{study}", "track"),
    output:
        result("{study}/tracking.csv"),
        touch("avf-work/{study}/tracking.done"),
    log:
        "avf-work/{study}/tracking.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(800),
        runtime=scaled(15),
    params:
        listings=digests("{study}", "utterances"),
        code=code("avf.pipeline.steps.tracking"),
    shell:
        JOB


# The final models find faces with the same model as the run.
rule face_model_export:
    input:
        model="avf-work/face_model.onnx",
    output:
        result("models/face.onnx"),
        touch("avf-work/face_model_export.done"),
    log:
        "avf-work/face_model_export.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("avf.pipeline.steps.export"),
    shell:
        JOB


# The page, with its figures/ and tables/, and the provenance. Its example is a first speaker's.
rule report_page:
    input:
        tables=expand("avf-work/{study}/tables.npz", study=OUTLINES),
        surveys=expand("avf-work/{study}/survey.npz", study=OUTLINES),
        overviews=ancient(expand("avf-work/{study}/corpus/overview.json", study=OUTLINES)),
        utterances=ancient(of_all_studies(listing_paths, "utterances")),
        tracks=of_all_studies(media_files, "track"),
        sounds=of_all_studies(media_files, "sound", speakers=1),
        alignments=of_all_studies(media_files, "align", speakers=1),
        noises=heard_noises(),
        encoders=encoder_files(),
        input_digests=ancient("avf-work/inputs.json"),
    output:
        page=result("report.html"),
        provenance=result("provenance.json"),
        done=touch("avf-work/report.done"),
    log:
        "avf-work/report.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500),
        runtime=scaled(15),
    params:
        settings=values(
            config=RUN.config.model_dump(exclude={"output", "include"}),
            entries={study: outline.entries for study, outline in OUTLINES.items()},
            modalities={study: outline.modalities for study, outline in OUTLINES.items()},
            versions=RUN.versions,
        ),
        listings=RUN.digests,
        code=code("avf.report.step", *(STUDIES[study].chapter.module for study in OUTLINES)),
    shell:
        JOB


# Makes the page's figures and tables targets. Which there are depends on the results.
rule report_file:
    input:
        "report.html",
    output:
        update("{folder}/{study}_{name}"),
    log:
        "avf-work/{folder}/{study}_{name}.log",
    wildcard_constraints:
        folder="figures|tables",
        name=r"[a-z0-9_]+\.(?:pdf|png|csv|tex)",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "test -f {output} || (echo 'The report has no {output}.' >&2; exit 1)"


RESULTS += ["report.html", "provenance.json", "excluded.csv"]
RESULTS += expand("{study}/tracking.csv", study=FILMED)
RESULTS += expand("models/{study}.npz", study=MODELLED)
if any(OUTLINES[study].needs_detector for study in MODELLED):
    RESULTS.append("models/face.onnx")
