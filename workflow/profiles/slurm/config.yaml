# `avf run CONFIG --profile slurm`. Account, partition and resources: see docs/clusters.md.
executor: slurm
jobs: 100
# Each retry doubles the job's memory and run time.
retries: 2
# Seconds for a job's output to show up on a shared disk.
latency-wait: 60
show-failed-logs: true
# squeue works with and without SLURM's accounting; sacct needs it.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5
