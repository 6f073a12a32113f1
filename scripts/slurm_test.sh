#!/bin/bash
# Start a one-node SLURM, run a small grid of both studies through the profile, and compare the
# tables with a local run's. Needs root and Debian's slurm-wlm, munge and iproute2.
#
# Everything runs in namespaces of its own: only loopback, private mounts, and a process tree that
# ends with this script.
set -euo pipefail

if [[ ${1:-} != inside ]]; then
    scratch=$(mktemp -d)
    unshare --net --mount --uts --pid --fork --kill-child --mount-proc \
        timeout 1200 bash "$0" inside "$scratch" &
    cluster=$!
    trap 'kill -9 $cluster 2>/dev/null || true; rm -rf "$scratch"' EXIT
    wait $cluster
    exit
fi

avf=${AVF:-$(cd "$(dirname "$0")/.." && pwd)/.venv/bin/avf}
cd "$2"
ip link set lo up
# With 127.0.0.1 alone, the C library tells SLURM that the machine has no IPv4.
ip address add 127.0.0.2/8 dev lo
hostname localhost
mkdir -p state spool /etc/slurm /run/munge
mount -t tmpfs tmpfs /etc/slurm
mount -t tmpfs -o mode=755 tmpfs /run/munge
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=avf
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
SlurmdUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MinJobAge=600
ReturnToService=2
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=3 RealMemory=16000
PartitionName=main Nodes=localhost Default=YES State=UP
CONF
mungekey --create --keyfile munge.key
munged --force --key-file munge.key --log-file munge.log --pid-file munge.pid --seed-file munge.seed
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &

wait_for() {
    local deadline=$((SECONDS + 60))
    while ((SECONDS < deadline)); do
        if "$@"; then return; fi
        sleep 0.5
    done
    tail -n 20 ./*.log
    echo "timed out: $*" >&2
    exit 1
}
node_is_idle() { [[ $(sinfo -h -o %T 2>/dev/null) == idle ]]; }
jobs_wait() { [[ -n $(squeue -h -t pending) ]]; }
wait_for node_is_idle

cat >helper.py <<CODE
def strongest(scores):
    return scores.max(axis=0)
CODE
cat >ideas.py <<CODE
from helper import strongest
def rule(scores):
    return strongest(scores)
def rows(clip):
    return clip.mouths.mean(axis=2)
CODE
cat >config.yaml <<CONFIG
recognition:
  {corpus: demo, demo: {speakers: 2, words: 3, takes: 3}, folds: 2, methods: [mine],
   features: {rows: {function: "ideas.py:rows", modality: video}},
   fusions: {mine: {function: "ideas.py:rule", streams: [audio, rows]}},
   degradations: {blur: 2}, sweep: {cepstra: 8}, noises: white, snrs: 10, final_model: false}
prominence:
  {corpus: demo, demo: {speakers: 1, sentences: 30}, repeats: 2, methods: [audio_learned],
   noises: [], final_model: false}
CONFIG
"$avf" run config.yaml --output local

# Kill a run while its jobs wait in a stopped queue. The next run must cancel them.
scontrol update PartitionName=main State=DOWN
"$avf" run config.yaml --output "the cluster" --profile slurm >killed.log 2>&1 &
killed=$!
wait_for jobs_wait
kill -9 $killed
orphan=$(squeue -h -o %i | head -n 1)
orphan_is_cancelled() { [[ $(squeue -h -t all -j "$orphan" -o %T) == CANCELLED ]]; }
"$avf" run config.yaml --output "the cluster" --profile slurm --seconds-between-status-checks 1 \
    --slurm-init-seconds-before-status-checks 1 &
second=$!
wait_for orphan_is_cancelled
scontrol update PartitionName=main State=UP
wait $second

diff -r local/recognition "the cluster/recognition"
diff -r local/prominence "the cluster/prominence"
completed=$(squeue -h -t completed | wc -l)
((completed > 20))
echo "SLURM ran $completed jobs, and the tables equal the local run's."
