"""From a config and its corpora to the jobs that Snakemake runs."""
