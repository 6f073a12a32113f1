# The page, and the move of all results to their fixed names.


# Figures, LaTeX tables, provenance and the page.
use rule sound as report_page with:
    output:
        "report/{key}.zip",
    log:
        "report/{key}.log",
    resources:
        mem_mb=scaled(1500),
        runtime=scaled(15),


# On the submitting machine, which holds the folder's lock.
rule publish:
    input:
        planned_inputs,
    output:
        "publish/{key}.json",
    log:
        "publish/{key}.log",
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
