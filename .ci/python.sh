# shellcheck shell=bash
# The stages for the Python package. Each installs it as a user would, in a fresh environment outside the checkout.
# shellcheck disable=SC2154 # .ci/run sets jobs and venv.

# Makes $place, which goes when the stage ends, with an environment that holds the requirements given.
# uv fetches and unpacks PyTorch several times as fast as pip, and links it from its cache after that.
fresh_environment() {
    install_python_tools
    place=$(mktemp -d)
    trap 'rm -rf "$place"' EXIT
    uv=$PWD/$venv/bin/uv
    python=$place/env/bin/python
    export VIRTUAL_ENV=$place/env PYTHONDONTWRITEBYTECODE=1
    "$uv" venv --quiet --no-project --python /usr/bin/python3 "$VIRTUAL_ENV"
    "$uv" pip install --quiet "$@"
}

# install_wheel BACKEND [CMAKE OPTIONS]: with the compiler and flags of that preset, so that its objects come from the ccache.
install_wheel() {
    local options="-DSPROCKET_WARNINGS_AS_ERRORS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON ${*:2}"
    "$venv/bin/pip" install --quiet scikit-build-core nanobind
    CC=cc CXX=c++ SPROCKET_BACKEND=$1 CMAKE_ARGS=$options "$venv/bin/pip" wheel --quiet --no-deps \
        --no-build-isolation --config-settings "build-dir=build/wheel-$1" --wheel-dir "$place" .
    "$uv" pip install --quiet "$place"/sprocket_sparse-*.whl
    if ldd "$VIRTUAL_ENV"/lib/*/site-packages/sprocket/_native*.so | grep -E 'sprocket|cuda|not found'; then
        echo "The wheel needs these libraries, which it should not" >&2
        return 1
    fi
    [[ $("$python" -c 'import sprocket; print(sprocket.backend)') == "$1" ]]
}

test_package() {
    local tests=$PWD/python/tests
    (cd "$place" && "$python" -m pytest -q -p no:cacheprovider "$tests" "$@")
}

stage_python() {
    fresh_environment --requirement python/tests/requirements.txt
    install_wheel host -DCMAKE_CXX_FLAGS_RELEASE=-O1
    SPROCKET_CPU_GRAIN=16 OMP_WAIT_POLICY=passive test_package --libraries=scipy,torch
    python3 scripts/tidy.py --jobs "$jobs" --only ^python/ build/wheel-host
}

# From a git URL, with pip and its default flags. The commit is installed, and not the working tree.
stage_python_full() {
    fresh_environment --requirement python/tests/requirements.txt pip \
        jax==0.10.2 torch-geometric transformers==5.27.1
    SPROCKET_BACKEND=host "$python" -m pip install --quiet "git+file://$PWD@$(git rev-parse HEAD)"
    test_package --libraries=scipy,torch --examples=1000
    test_package --libraries=jax --examples=20 -k jax
    "$python" python/tests/scipy_suite.py

    "$python" python/benchmarks/against_frameworks.py --entries 100000
    "$python" python/examples/prune_model.py

    local plain accelerated
    plain=$("$python" python/examples/graph.py)
    accelerated=$("$python" -m sprocket python/examples/graph.py)
    printf '%s\n' "$plain" "$accelerated"
    [[ ${plain%%Time:*} == "${accelerated%%Time:*}" ]]
}

# A wheel for CUDA, where there is no GPU.
stage_python_cuda() {
    fresh_environment --requirement python/tests/requirements.txt
    install_wheel cuda -DCMAKE_CUDA_ARCHITECTURES=90-real
    CUDA_VISIBLE_DEVICES=-1 test_package --libraries=scipy,torch
}
