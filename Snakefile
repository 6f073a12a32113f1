# avf: audio-visual speech fusion over speakers × noises × SNRs × methods.
#
# Start with recognition.smk, sentences.smk or prominence.smk in workflow/rules/. Paths count from
# the output folder.
# A job runs again when its params or its inputs change: see docs/workflow.md.

from snakemake.utils import min_version

from avf.pipeline.run import Run

min_version("9.27")

# Reads the config and checks the corpora. No `configfile:` here, because Snakemake would merge it
# into the user's own.
RUN = Run(workflow)
config.update(RUN.config.model_dump())


workdir: RUN.output


include: "workflow/rules/common.smk"
include: "workflow/rules/conditions.smk"
include: "workflow/rules/sources.smk"
include: "workflow/rules/demo.smk"
include: "workflow/rules/media.smk"


for study in RUN.outlines:

    include: f"workflow/rules/{study}_inputs.smk"
    include: f"workflow/rules/{study}.smk"


include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        RESULTS,


RUN.connect(JOB, RESULTS)

with RUN.users_rules() as paths:
    for path in paths:

        include: path


onstart:
    RUN.start()


onsuccess:
    RUN.finish()
