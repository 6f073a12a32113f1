# What every run of this workflow needs, under `avf run` and under plain Snakemake.

# avf holds a lock of its own, which a kill cannot leave behind.
nolock: true
rerun-incomplete: true
# The user's files are known by their digests, and the others by Snakemake's records.
max-checksum-file-size: 0
scheduler: greedy
