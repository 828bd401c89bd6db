#!/usr/bin/env bash
# Unpacks the headers of a current HIP, rocPRIM and hipSPARSE, and AMD's device libraries, from Debian unstable, and
# prints the prefix. It installs nothing and needs no root. The runtime is left out, since it cannot load on Debian 12.
# The prefix is outside the checkout, so that all clones share it and their compilations hit one ccache.
set -euo pipefail

release=6.4.3
declare -A versions=(
    [libamdhip64-dev]=$release [librocprim-dev]=$release [libhipsparse-dev]=$release [rocm-device-libs-21]=7.0.2
)
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/sprocket/rocm-$release

fail() {
    echo "fetch_rocm.sh: $1" >&2
    exit 1
}

# With lists of its own, so that the machine's apt never learns of unstable.
unstable_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$PWD" \
        -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" "$@"
}

download() {
    local mirror package version
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ -n $mirror ]] || fail "apt knows no Debian mirror; on Debian, run apt-get update first"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >sources.list
    mkdir lists
    unstable_apt update --error-on=any
    unstable_apt download "${!versions[@]}"
    for package in "${!versions[@]}"; do
        version=$(dpkg-deb --field "$package"_*.deb Version)
        [[ $version == "${versions[$package]}"[-+]* ]] ||
            fail "Debian unstable now has $package $version, not ${versions[$package]}: update this script"
        dpkg-deb --extract "$package"_*.deb .
    done
}

# As in AMD's own packages, where clang and CMake look.
lay_out() {
    mkdir -p rocm/share rocm/lib/cmake/hip-lang
    mv usr/include usr/lib/llvm-*/lib/clang/*/amdgcn rocm
    mv usr/share/hip rocm/share
    touch rocm/lib/cmake/hip-lang/hip-lang-config.cmake

    # These headers use a macro that clang 22 dropped. Under another name, Sprocket cannot come to depend on it.
    grep -rl __AMDGCN_WAVEFRONT_SIZE rocm/include | xargs sed -i s/__AMDGCN_WAVEFRONT_SIZE/HIP_LANES_IN_WAVE/g
    cat >>rocm/include/hip/hip_version.h <<END
#if defined(__GFX9__) || !defined(__HIP_DEVICE_COMPILE__)
#define HIP_LANES_IN_WAVE 64
#else
#define HIP_LANES_IN_WAVE 32
#endif
END
}

if [[ ! -d $prefix ]]; then
    mkdir -p "${prefix%/*}"
    work=$(mktemp -d "$prefix.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    cd "$work"
    download >&2
    lay_out
    # Another run may have got there first.
    mv --no-target-directory rocm "$prefix" 2>/dev/null || [[ -d $prefix ]] || fail "cannot create $prefix"
fi
echo "$prefix"
