#!/usr/bin/env bash
# Runs platform_test on a cluster of two hosts, which are network namespaces with a veth pair between
# them. Then it kills the second rank midway. It all happens in namespaces of its own, which end with
# it. The status is 77 where those cannot be made.
#
#     namespaces.sh MPIRUN YOKE PLATFORM_TEST
set -euo pipefail

if [[ -z ${in_namespaces-} ]]; then
    isolate=(unshare --net --uts --pid --fork --kill-child --mount-proc)
    ((EUID == 0)) || isolate+=(--map-root-user)
    if ! "${isolate[@]}" ip link add name near type veth peer name far; then
        echo "Skipped: network namespaces cannot be made here"
        exit 77
    fi
    in_namespaces=1 exec "${isolate[@]}" "$0" "$@"
fi

mpirun=$1 yoke=$2 platform_test=$3
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT

unshare --net --uts sleep infinity &
far=$!
while [[ $(readlink "/proc/$far/ns/uts") == "$(readlink /proc/self/ns/uts)" ]]; do sleep 0.05; done
ip link add name near type veth peer name far netns "$far"
set_up="ip link set lo up && ip link set dev \$0 up && ip address add \$1/24 dev \$0 && hostname \$0"
sh -c "$set_up" near 10.77.0.1
nsenter --target "$far" --net --uts sh -c "$set_up" far 10.77.0.2

# It stands in for ssh.
printf '#!/bin/sh\nshift\nexec nsenter --target %s --net --uts sh -c "$*"\n' "$far" >"$work/agent"
chmod +x "$work/agent"

run_job() {
    timeout 300 "$mpirun" --allow-run-as-root --bind-to none --host 10.77.0.1,10.77.0.2 \
        --mca plm_rsh_agent "$work/agent" --mca orte_tmpdir_base "$work" --mca pml ob1 \
        --mca btl self,tcp --mca btl_tcp_if_include 10.77.0.0/24 --mca oob_tcp_if_include 10.77.0.0/24 \
        "$yoke" exec --cluster --devices cpu --shares 1,1 --memory 1G --report "$work/report.json" \
        "$platform_test" "$@"
}

fail() {
    echo "$1" >&2
    exit 1
}

received() {
    awk '$1 == "near:" { print $2 }' /proc/self/net/dev
}

YOKE_PLATFORM_ROUNDS=1 run_job --gtest_filter='Random*Loops:Images.*:Order.Host*:Programs.Struct*'
grep --quiet 'on far, rank 1' "$work/report.json" || fail "The report does not name the other host"
(($(received) > 1000000)) || fail "No results have crossed the network"

start=$(received)
YOKE_PLATFORM_ROUNDS=100000 run_job --gtest_filter='*OnSmall*' >"$work/log" 2>&1 &
job=$!
while (($(received) < start + 1000000)); do
    kill -0 "$job" || fail "The job ended too early: $(<"$work/log")"
    sleep 0.1
done
pkill -KILL --ns "$far" --nslist net --exact yoke
status=0
wait "$job" || status=$?
((status != 0 && status != 124)) || fail "With a rank killed, the job's status is $status"
! grep FAILED "$work/log" || fail "The program was given a wrong result"
! pgrep --runstates R,S,D platform_test || fail "The program has outlived its job"
