#!/bin/bash
# Runs `tdlab run --slurm` on a real two-node Slurm, interrupts two tasks, and checks the weights against a local run.
# Then it does the same for an experiment that adapts, whose steps go past the cluster's limits on an array.
# Usage, as root: tests/slurm.sh path/to/tdlab
# Needs Debian's slurmctld, slurmd, slurm-client, munge and iproute2. The cluster lives in a network namespace of its own.
set -euo pipefail

tdlab=$(realpath "$1")
if [ -z "${IN_OWN_NAMESPACE:-}" ]; then
    IN_OWN_NAMESPACE=yes exec unshare --net --uts bash "$0" "$tdlab"
fi

work=$(mktemp -d)
daemons=()
finish() {
    local status=$?
    [ $status = 0 ] || tail -n 20 "$work"/*.log "$work"/*/checkpoints/*/slurm/*.log || true
    timeout 10 scancel --user=root || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$work"
    exit $status
}
trap finish EXIT

eventually() {
    for _ in $(seq 1200); do
        if "$@"; then return; fi
        sleep 0.2
    done
    echo "gave up waiting for: $*" >&2
    return 1
}

start_cluster() {
    hostname localhost
    ip link set lo up
    # Slurm's address lookups treat a machine with only 127.0.0.1 as having no IPv4.
    ip address add 127.0.0.2/8 dev lo
    chmod 755 "$work"
    mkdir "$work"/{state,a,b}
    export SLURM_CONF=$work/slurm.conf
    printf '%s\n' ClusterName=tdlab SlurmUser=root 'SlurmctldHost=localhost(127.0.0.1)' \
        "AuthInfo=socket=$work/munge.socket" "StateSaveLocation=$work/state" "SlurmdSpoolDir=$work/%n" \
        "SlurmctldPidFile=$work/controller.pid" "SlurmdPidFile=$work/%n.pid" \
        ProctrackType=proctrack/linuxproc SlurmdParameters=config_overrides SelectType=select/cons_tres \
        SchedulerParameters=sched_interval=1,batch_sched_delay=0,max_array_tasks=4 MaxArraySize=5 \
        'NodeName=a NodeHostname=localhost NodeAddr=127.0.0.1 Port=7001 CPUs=1' \
        'NodeName=b NodeHostname=localhost NodeAddr=127.0.0.1 Port=7002 CPUs=1' \
        'PartitionName=idle Nodes=a Default=YES State=DOWN' 'PartitionName=lab Nodes=a,b' >"$SLURM_CONF"
    # Version 2 of the cgroup plugin needs systemd.
    echo CgroupPlugin=cgroup/v1 >"$work/cgroup.conf"

    mungekey --create --keyfile="$work/munge.key"
    munged --foreground --{key-file="$work/munge.key",socket="$work/munge.socket"} \
        --{pid-file="$work/munge.pid",seed-file="$work/munge.seed"} >"$work/munge.log" 2>&1 &
    daemons+=($!)
    eventually test -S "$work/munge.socket"
    slurmctld -D >"$work/controller.log" 2>&1 &
    daemons+=($!)
    for node in a b; do
        slurmd -D -N $node >"$work/$node.log" 2>&1 &
        daemons+=($!)
    done
    eventually both_nodes_idle
}

both_nodes_idle() { [ "$(sinfo --noheader --partition=lab --states=idle --format=%D 2>/dev/null)" = 2 ]; }
restarts() { scontrol --oneliner show job "$1" | grep -o 'Restarts=[0-9]*' | cut -d= -f2; }
is_queued() { [ "$(squeue --noheader --jobs="$1" --format=%T)" = PENDING ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }
weights() { (cd "$1" && find . -name '0*.safetensors' -exec sha256sum {} + | sort); }

start_cluster
cd "$work"
cat >tuned.toml <<'TOML'
games = 100_000
network.hidden = 16
evaluation = { every = 5_000, games = 200 }
sweep.learner.alpha = [0.05, 0.2]
confirm = { tune = ["learner.alpha"], seeds = [11, 12], set.games = 2_000 }
TOML

out="it's a \$folder; 100%"
runs=$out/checkpoints/tuned
array=$("$tdlab" run tuned.toml --slurm --partition lab --time 10 --out "$out" | awk 'NR == 1 { print $3 + 0 }')

# The last task is told that its time is running out, and the other must not be queued again with it.
eventually test -e "$runs/tuning/alpha=0.2/seed-1/checkpoints/0000005000.safetensors"
scancel --batch --signal=USR1 "${array}_1"
eventually is_queued "${array}_1"
[ "$(restarts "${array}_0")" = 0 ]
# That one is then pre-empted.
eventually test -e "$runs/tuning/alpha=0.05/seed-1/checkpoints/0000005000.safetensors"
scontrol requeue "${array}_0"
for task in 0 1; do
    eventually grep -q "stopped and saved" "$runs/slurm/run-$task.log"
    eventually is_queued "${array}_$task"
    # Slurm would hold a requeued task for two minutes, and refuses one that restarts within the same second.
    sleep 3
    scontrol update "JobId=${array}_$task" StartTime=now
done
eventually queue_is_empty

"$tdlab" run tuned.toml --out local >/dev/null
diff <(weights local/checkpoints/tuned) <(weights "$runs")
[ "$(weights "$runs" | wc -l)" = 46 ]
grep -q "2 finished, 0 unfinished, 0 failed" "$out/plots/tuned/report.html"
echo "Slurm: both interrupted tasks resumed, and all 46 checkpoints equal a local run's"

cat >adapting.toml <<'TOML'
games = 600
network = { hidden = 8, inputs = "mover", outputs = "points" }
learner = { method = "lambda-return", loss = "cross-entropy", average = 0.1 }
evaluation = { every = 300, games = 0, head_to_head = 100 }
sweep.learner = { lambda = [0.2, 0.6], alpha = [0.003, 0.2, 30] }
confirm = { tune = ["learner.alpha"], seeds = [11, 12, 13, 14, 15, 16], rungs = [200], keep = 0.5 }
until = { round = 3, margin = 1000 }
TOML
"$tdlab" run adapting.toml --slurm --partition lab --throttle 2 --out cluster >/dev/null
timeout 300 "$tdlab" status cluster/checkpoints/adapting --watch --json >status.log
eventually queue_is_empty
"$tdlab" run adapting.toml --out local >/dev/null
diff <(weights local/checkpoints/adapting) <(weights cluster/checkpoints/adapting)
diff <(grep -v '^equal_time' local/plots/adapting/comparisons.csv) <(grep -v '^equal_time' cluster/plots/adapting/comparisons.csv)
for count in '"planned":12' '"finished":12' '"running":0' '"failed":0' '"later":0'; do
    tail -n 1 status.log | grep -q "${count}[,}]"
done
echo "Slurm: halving and rounds of seeds decide as they do locally"
