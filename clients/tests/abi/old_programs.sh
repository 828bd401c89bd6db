#!/usr/bin/env bash
# old_programs.sh LIBRARIES: runs programs that were built against the last release, its headers and its libraries, on
# the libraries of a host build. They are built once, from the history, and kept in the user's cache.
set -euo pipefail

release=c491886
here=$(dirname "$(realpath "$0")")
libraries=$(realpath "$1")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sprocket/release-$release
examples=(example-prune example-assemble example-two_of_four example-triangles)
# Those that use the public API alone.
suites=(sprocket-test-native sprocket-test-graphblas)

fail() {
    echo "old_programs.sh: $1" >&2
    exit 1
}

build_release() (
    mkdir -p "$(dirname "$cache")"
    work=$(mktemp -d "$cache.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    git -C "$here/../../.." archive "$release" | tar -x -C "$work" ||
        fail "this needs commit $release; a shallow clone gets it with git fetch --unshallow"
    cd "$work"
    export CCACHE_BASEDIR=$PWD
    cmake --preset host >/dev/null
    cmake --build build/host --target hipsparse "${examples[@]}" "${suites[@]}"

    # The programs look in ../lib, so under another name they cannot find the release's libraries by themselves.
    mkdir kept
    mv build/host/bin kept/
    mv build/host/lib kept/old
    cp clients/examples/wheel.mtx kept/
    cc clients/tests/abi/consumer/dropin.c -o kept/bin/dropin -Iinclude -Iinclude/compat -Ibuild/host/include/compat \
        -Lkept/old -lhipsparse -lsprocket
    # Another run may have finished first.
    mv -T kept "$cache" || [[ -d $cache ]]
)

# refuses FRONT CORE: a drop-in and a libsprocket of different releases must not load together.
refuses() (
    mixed=$(mktemp -d)
    trap 'rm -rf "$mixed"' EXIT
    cp -L "$1/libhipsparse.so.1" "$2/libsprocket.so.0" "$mixed"
    if said=$(LD_LIBRARY_PATH=$mixed bin/dropin 2>&1) || [[ $said != *SPROCKET_PRIVATE*"not found"* ]]; then
        fail "the drop-in in $1 did not refuse the libsprocket in $2: $said"
    fi
)

[[ -d $cache ]] || build_release
cd "$cache"

for program in "${examples[@]}" dropin; do
    # Only example-triangles reads its argument.
    before=$(LD_LIBRARY_PATH=old "bin/$program" wheel.mtx)
    now=$(LD_LIBRARY_PATH=$libraries "bin/$program" wheel.mtx) || fail "$program fails"
    diff <(echo "$before") <(echo "$now") || fail "$program prints something else"
done

excluded=$(sed -E '/^(#|$)/d; s/ .*//' "$here/released/changed-on-purpose.txt" | paste -sd:)
for suite in "${suites[@]}"; do
    LD_LIBRARY_PATH=$libraries "bin/$suite" --gtest_brief=1 "--gtest_filter=-$excluded"
done

refuses old "$libraries"
refuses "$libraries" old
echo "The programs of release $release pass"
