# The prominence study's tables with a row for each word of the clean speech.


# Measure one speaker's words, as `avf measure` does.
rule prominence_measure:
    input:
        screening="avf-work/prominence/screening/speaker={speaker}.npz",
        sounds=media("prominence", "sound"),
        tracks=media("prominence", "track"),
    output:
        "avf-work/prominence/measure/speaker={speaker}.npz",
    log:
        "avf-work/prominence/measure/speaker={speaker}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1500),
        runtime=scaled(10, 1, of=thousand_words),
    params:
        settings=settings("prominence", "framing"),
        code=code("avf.prominence.steps.measure", EXTRACTORS["prosody"].module),
    shell:
        JOB


# Put all speakers' measures into one table.
rule prominence_word_table:
    input:
        measures=expand(rules.prominence_measure.output, speaker=ALL_SPEAKERS),
        after_census="avf-work/prominence/survey.npz",
    output:
        result("prominence/words.csv"),
        touch("avf-work/prominence/word_table.done"),
    log:
        "avf-work/prominence/word_table.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(1000, 5, of=thousand_words),
        runtime=scaled(10),
    params:
        code=code("avf.prominence.steps.word_table"),
    shell:
        JOB


# Score the rows that have no labels with the final model.
rule prominence_predict:
    input:
        model="avf-work/prominence/train.npz",
        screenings=expand(rules.prominence_words.output.screening, speaker=PREDICTED_SPEAKERS),
        sounds=media_files("prominence", "sound", PREDICTED_SPEAKERS),
        tracks=media_files("prominence", "track", PREDICTED_SPEAKERS),
    output:
        result("prominence/predictions.csv"),
        touch("avf-work/prominence/predict.done"),
    log:
        "avf-work/prominence/predict.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(20, 10, of=all_hours),
    params:
        code=code(
            "avf.prominence.steps.predict", EXTRACTORS["prosody"].module, EXTRACTORS["face"].module
        ),
    shell:
        JOB


RESULTS += rules.prominence_word_table.output
if PREDICTED_SPEAKERS:
    RESULTS += rules.prominence_predict.output
