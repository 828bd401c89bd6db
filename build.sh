#!/usr/bin/env bash
# Installs what is missing, builds Sprocket, and shows it at work or tests it.
set -euo pipefail

root=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

usage() {
    cat <<END
Usage: ./build.sh demo [FILE.mtx]   build the sprocket command, then prune and transpose a matrix
       ./build.sh test              build everything and run the tests

Both install the Debian or Ubuntu packages that they lack, and build in build/BACKEND. The back end is
cuda or amd if there is such a GPU, and host otherwise; SPROCKET_BACKEND overrides that.
END
}

fail() {
    echo "build.sh: $1" >&2
    exit "${2:-1}"
}

# configure [CMAKE OPTIONS]: for the GPUs at hand only, which builds several times as fast as for all.
configure() {
    case $backend in
    cuda) set -- "$@" ${architectures:+"-DCMAKE_CUDA_ARCHITECTURES=$architectures"} ;;
    amd) set -- "$@" ${architectures:+"-DCMAKE_HIP_ARCHITECTURES=$architectures"} ;;
    esac
    cmake -S "$root" --preset "$backend" --log-level=WARNING "$@" >/dev/null
}

# A band matrix whose entries fade away from the diagonal.
write_sample() {
    awk -v size=2000 -v below=5 -v above=15 'BEGIN {
        for (row = 1; row <= size; row++)
            for (column = row - below; column <= row + above; column++)
                if (column >= 1 && column <= size)
                    entry[++count] = row " " column " " sin(row * column) / (1 + (row - column) ^ 2)
        print "%%MatrixMarket matrix coordinate real general"
        print size, size, count
        for (i = 1; i <= count; i++) print entry[i]
    }' >"$1"
}

sprocket() {
    printf '\n$ sprocket %s\n' "$*"
    "$build/bin/sprocket" "$@"
}

run_demo() {
    [[ -f $build/build.ninja ]] || configure -DSPROCKET_BUILD_TESTS=OFF
    cmake --build "$build" --target sprocket-cli

    local folder
    folder=$(realpath --relative-base=. "$build")/demo
    mkdir -p "$folder"
    local matrix=${1:-$folder/band.mtx}
    (($#)) || write_sample "$matrix"
    sprocket info "$matrix"
    sprocket prune "$matrix" "$folder/pruned.mtx" --percent 75
    sprocket convert "$folder/pruned.mtx" "$folder/transposed.mtx" --transpose
    sprocket info "$folder/transposed.mtx"
    printf '\nThe command is %s\n' "$build/bin/sprocket"
}

run_test() {
    # The distribution has all that the Python package's tests need but nanobind.
    local python=$build/venv/bin/python
    [[ -x $build/venv/bin/pip ]] || /usr/bin/python3 -m venv --system-site-packages "$build/venv"
    "$python" -m pip install --quiet 'nanobind>=2.9'
    configure -DSPROCKET_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$python"
    cmake --build "$build"
    cd "$root"
    ctest --preset "$backend" --parallel "$(nproc)"
}

case "${1:-} $#" in
"demo 1" | "test 1") ;;
"demo 2") [[ -f $2 ]] || fail "there is no file $2" ;;
"-h 1" | "--help 1") usage && exit ;;
*) usage >&2 && exit 2 ;;
esac

read -r backend architectures < <(sh "$root/scripts/gpus.sh" "${SPROCKET_BACKEND:-}")
[[ $backend =~ ^(amd|cuda|host)$ ]] || fail "SPROCKET_BACKEND is '$backend'; it must be amd, cuda or host" 2
build=$root/build/$backend
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

read -rd '' -a packages < <(packages_for "$1" "$backend") || true
install_packages "${packages[@]}"
echo "Building the $backend back end in $build"
"run_$1" "${@:2}"
