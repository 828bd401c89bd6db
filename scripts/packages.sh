# shellcheck shell=bash
# Debian and Ubuntu packages, for build.sh and .ci/run.

# Installs those of the named packages that are missing.
install_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Install the equivalents of these and use CMake's presets: ${missing[*]}" >&2
        return 1
    fi
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" \
        >/dev/null
}

# Prints the packages that `build.sh COMMAND` needs on a back end: packages_for demo|test BACKEND.
packages_for() {
    echo g++ cmake ninja-build libcli11-dev nlohmann-json3-dev
    echo libarchive-dev libbz2-dev liblzma-dev libzstd-dev nettle-dev libpng-dev zlib1g-dev
    [[ $1 == demo ]] || echo libgtest-dev libgraphblas-dev pkgconf python3-scipy python3-pil python3-pytest
    [[ $1 == demo ]] || echo python3-dev python3-hypothesis python3-venv
    [[ $2 != amd || -d ${ROCM_PATH:-/opt/rocm} ]] || echo hipcc libamdhip64-dev librocprim-dev rocm-device-libs
}
