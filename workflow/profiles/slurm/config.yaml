# `avf run CONFIG --profile slurm`. Account, partition and resources: see docs/clusters.md.
executor: slurm
jobs: 100
# Each retry doubles the job's memory and run time.
retries: 2
# Seconds for a job's output to show up on a shared disk.
latency-wait: 60
show-failed-logs: true
# squeue works without SLURM's accounting, but forgets a finished job after MinJobAge. The executor
# waits up to 180 s between two looks, and turns to sacct if MinJobAge is under three first waits.
# `avf run` shortens the first wait where that is safe.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 70
seconds-between-status-checks: 5
