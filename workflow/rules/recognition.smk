# Sizes are hours of tokens, and for the tables millions of decisions.


# List the tokens, and stop if too many clips are faulty.
use rule sound as recognition_tokens with:
    output:
        "recognition/tokens/{key}.npz",
    log:
        "recognition/tokens/{key}.log",
    resources:
        mem_mb=scaled(500, 50),
        runtime=scaled(10, 2),


# Make the mel filters for the corpus's band.
use rule sound as recognition_mel_bank with:
    output:
        "recognition/mel_bank/{key}.npz",
    log:
        "recognition/mel_bank/{key}.log",
    resources:
        mem_mb=scaled(600),
        runtime=scaled(10),


# Mix in one noise at one SNR and take mel spectra.
use rule sound as recognition_spectra with:
    output:
        "recognition/spectra/noise={noise}/snr={snr}/{key}.npz",
    log:
        "recognition/spectra/noise={noise}/snr={snr}/{key}.log",
    resources:
        mem_mb=scaled(2000, 150),
        runtime=scaled(10, 5),


# Fit one fold's principal components and project all tokens.
use rule sound as recognition_components with:
    output:
        "recognition/components/fold={fold}/source={source}/{key}.npz",
    log:
        "recognition/components/fold={fold}/source={source}/{key}.log",
    resources:
        mem_mb=scaled(1000, 500),
        runtime=scaled(10, 5),


# Train one stream for one fold, with its inner scores.
use rule sound as recognition_train with:
    output:
        "recognition/train/fold={fold}/stream={stream}/{key}.npz",
    log:
        "recognition/train/fold={fold}/stream={stream}/{key}.log",
    resources:
        mem_mb=scaled(700, 1300),
        runtime=scaled(10, 20),


# Pick one fold's window from a list.
use rule sound as recognition_choose_tau with:
    output:
        "recognition/choose_tau/fold={fold}/{key}.npz",
    log:
        "recognition/choose_tau/fold={fold}/{key}.log",
    resources:
        mem_mb=scaled(300, 200),
        runtime=scaled(5),


# Score all folds' test tokens with one stream in one condition.
use rule sound as recognition_score with:
    output:
        "recognition/score/noise={noise}/snr={snr}/stream={stream}/{key}.npz",
    log:
        "recognition/score/noise={noise}/snr={snr}/stream={stream}/{key}.log",
    resources:
        mem_mb=scaled(600, 250),
        runtime=scaled(10, 5),


# Train the robust method for one fold, or on everything.
use rule sound as recognition_train_robust with:
    output:
        "recognition/train_robust/fold={fold}/{key}.npz",
    log:
        "recognition/train_robust/fold={fold}/{key}.log",
    resources:
        mem_mb=scaled(1500, 800),
        runtime=scaled(20, 60),


# Score all folds' test tokens with the robust method in one condition.
use rule sound as recognition_score_robust with:
    output:
        "recognition/score_robust/noise={noise}/snr={snr}/{key}.npz",
    log:
        "recognition/score_robust/noise={noise}/snr={snr}/{key}.log",
    resources:
        mem_mb=scaled(700, 400),
        runtime=scaled(10, 10),


# Decide with one method in every condition.
use rule sound as recognition_fuse with:
    output:
        "recognition/fuse/method={method}/{key}.npz",
    log:
        "recognition/fuse/method={method}/{key}.log",
    resources:
        mem_mb=scaled(500, 300),
        runtime=scaled(10, 5),


# Error rates, predictions and comparisons.
use rule sound as recognition_tables with:
    output:
        "recognition/tables/{key}.zip",
    log:
        "recognition/tables/{key}.log",
    resources:
        mem_mb=scaled(800, 500),
        runtime=scaled(10, 2),


# Store the final model.
use rule sound as recognition_export with:
    output:
        "recognition/export/{key}.npz",
    log:
        "recognition/export/{key}.log",
    resources:
        mem_mb=scaled(500),
        runtime=scaled(5),
