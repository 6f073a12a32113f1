# Sizes are thousands of words, and for fusion and tables millions of scores per condition.
# `speaker=all` stands for classifiers that all speakers share.


# List one speaker's words and labels.
use rule sound as prominence_words with:
    output:
        "prominence/words/speaker={speaker}/{key}.npz",
    log:
        "prominence/words/speaker={speaker}/{key}.log",
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),


# Stop early if too many clips are faulty.
use rule sound as prominence_census with:
    output:
        "prominence/census/{key}.npz",
    log:
        "prominence/census/{key}.log",
    priority: 1
    resources:
        mem_mb=scaled(400),
        runtime=scaled(5),


# One speaker's acoustic features with one noise at one SNR.
use rule sound as prominence_acoustic with:
    output:
        "prominence/acoustic/speaker={speaker}/noise={noise}/snr={snr}/{key}.npz",
    log:
        "prominence/acoustic/speaker={speaker}/noise={noise}/snr={snr}/{key}.log",
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(10, 1),


# One speaker's visual features.
use rule sound as prominence_visual with:
    output:
        "prominence/visual/speaker={speaker}/{key}.npz",
    log:
        "prominence/visual/speaker={speaker}/{key}.log",
    resources:
        mem_mb=scaled(400, 20),
        runtime=scaled(10),


# The user's own features.
use rule sound as prominence_own with:
    output:
        "prominence/own/speaker={speaker}/source={source}/{key}.npz",
    log:
        "prominence/own/speaker={speaker}/source={source}/{key}.log",
    resources:
        mem_mb=scaled(1500, 20),
        runtime=scaled(10, 1),


# Draw the test parts and inner folds.
use rule sound as prominence_splits with:
    output:
        "prominence/splits/speaker={speaker}/{key}.npz",
    log:
        "prominence/splits/speaker={speaker}/{key}.log",
    resources:
        mem_mb=scaled(300, 10),
        runtime=scaled(10),


# Search, calibrate and test one family of SVMs.
use rule sound as prominence_classify with:
    output:
        "prominence/classify/speaker={speaker}/noise={noise}/snr={snr}/family={family}/{key}.npz",
    log:
        "prominence/classify/speaker={speaker}/noise={noise}/snr={snr}/family={family}/{key}.log",
    resources:
        mem_mb=scaled(1500, 60, 9),
        runtime=scaled(15, 2, 1),


# Score the learned methods' cues for every split.
use rule sound as prominence_learn with:
    output:
        "prominence/learn/speaker={speaker}/noise={noise}/snr={snr}/family={family}/{key}.npz",
    log:
        "prominence/learn/speaker={speaker}/noise={noise}/snr={snr}/family={family}/{key}.log",
    resources:
        mem_mb=scaled(600, 60),
        runtime=scaled(15, 3),


# One method's scores and figures in every condition.
use rule sound as prominence_fuse with:
    output:
        "prominence/fuse/method={method}/{key}.npz",
    log:
        "prominence/fuse/method={method}/{key}.log",
    resources:
        mem_mb=scaled(500, 600),
        runtime=scaled(10, 20),


# Detection figures, curves, scores and comparisons.
use rule sound as prominence_tables with:
    output:
        "prominence/tables/{key}.zip",
    log:
        "prominence/tables/{key}.log",
    resources:
        mem_mb=scaled(900, 800),
        runtime=scaled(10, 10),


# Train and store the final model.
use rule sound as prominence_export with:
    output:
        "prominence/export/speaker={speaker}/{key}.npz",
    log:
        "prominence/export/speaker={speaker}/{key}.log",
    resources:
        mem_mb=scaled(600, 60),
        runtime=scaled(15, 1),
