# avf: audio-visual speech fusion over speakers × noises × SNRs × methods.
#
# `avf.planning` expands the config into jobs, and names each output by a digest of all that it
# depends on. The rules say how each kind of job runs and what it needs.

from snakemake.utils import min_version

from avf.planning.run import Run

min_version("9.27")

# No `configfile:` here, because Snakemake would merge it into the user's own.
RUN = Run(workflow)


workdir: RUN.work


include: "workflow/rules/common.smk"
include: "workflow/rules/media.smk"
include: "workflow/rules/demo.smk"
include: "workflow/rules/recognition.smk"
include: "workflow/rules/prominence.smk"
include: "workflow/rules/report.smk"


onstart:
    RUN.start()


onsuccess:
    RUN.finish()


rule all:
    default_target: True
    input:
        results,
