# What every run of this workflow needs, under `avf run` and under plain Snakemake.

# avf holds a lock of its own, which a kill cannot leave behind.
nolock: true
rerun-incomplete: true
# Without any of the first three, a result could be stale.
rerun-triggers: [mtime, params, input, code, software-env]
# The user's files are known by their digests, and the others by Snakemake's records.
max-checksum-file-size: 0
scheduler: greedy
