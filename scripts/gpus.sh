#!/bin/sh
# Prints the back end for this machine's GPUs and, after a space, their architectures as a CMake list. With a back end
# as its argument, it looks for that one's GPUs only. CMake and build.sh both choose by it.

cuda() {
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader | sed -nE 's/^([0-9]+)\.([0-9])$/\1\2/p'
}

amd() {
    awk '$1 == "gfx_target_version" && $2 > 0 { printf "gfx%d%x%x\n", $2 / 10000, $2 / 100 % 100, $2 % 100 }' \
        /sys/class/kfd/kfd/topology/nodes/*/properties
}

for backend in cuda amd; do
    [ "${1:-$backend}" = "$backend" ] || continue
    architectures=$("$backend" 2>/dev/null | sort -u | paste -sd';' -)
    [ -z "$architectures" ] || exec echo "$backend $architectures"
done
echo "${1:-host}"
