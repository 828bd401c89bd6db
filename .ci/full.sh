# shellcheck shell=bash
# The stages that only `.ci/run --full` adds, because each takes minutes.
# shellcheck disable=SC2154 # .ci/run sets jobs and venv.

# shellcheck disable=SC2034
slow_stages=(packaging sanitize_full cuda_full cards amd amd_full gfx942 gfx1201 threads coverage planted analyzer fuzz model
    messages)

stage_packaging() {
    build host
    cmake -DBUILD="$PWD/build/host" -P clients/tests/abi/cpack.cmake
    cmake -P clients/tests/abi/embed.cmake
}

stage_sanitize_full() {
    build sanitize
    ctest --preset sanitize --parallel "$jobs"
}

stage_cuda_full() {
    build cuda
    check_install cuda
    ctest --preset cuda --tests-regex no-device
}

# The oldest and the newest NVIDIA chips of a default build. Both hold fewer threads than the one that `cuda` is built for.
stage_cards() {
    cmake --preset cuda -B build/cards -DSPROCKET_WARNINGS_AS_ERRORS=ON -DSPROCKET_BUILD_CLIENTS=OFF \
        -DSPROCKET_BUILD_TESTS=OFF "-DCMAKE_CUDA_ARCHITECTURES=75-real;120-real" >/dev/null
    cmake --build build/cards --target sprocket
}

# Debian's own ROCm, for a chip with waves of 32.
stage_amd() {
    build amd
    check_install amd
    python3 scripts/check_code_objects.py build/amd/lib/libsprocket.so
}

# Debian's own ROCm, with the tests and its real runtime, which finds no GPU.
stage_amd_full() {
    cmake --preset amd -B build/amd-full -DSPROCKET_WARNINGS_AS_ERRORS=ON \
        "-DCMAKE_HIP_ARCHITECTURES=gfx90a;gfx1030" >/dev/null
    cmake --build build/amd-full
    ctest --test-dir build/amd-full --output-on-failure --no-tests=error --tests-regex no-device
    python3 scripts/check_code_objects.py build/amd-full/lib/libsprocket.so
}

emulate_every_suite() {
    local log=$PWD/build/$1/kernels-run.txt
    build "$1"
    rm -f "$log"
    SPROCKET_EMULATOR_LOG=$log ctest --preset "$1" --parallel "$jobs"
    python3 scripts/check_code_objects.py "build/$1/lib/libsprocket.so" --ran "$log"
}

stage_gfx942() {
    emulate_every_suite emulated
}

stage_gfx1201() {
    emulate_every_suite emulated-gfx1201
}

stage_threads() {
    build threads
    TSAN_OPTIONS=halt_on_error=1 ctest --preset threads --parallel "$jobs" --tests-regex '\.cpu-7$'
}

stage_coverage() {
    install_python_tools
    build coverage
    find build/coverage -name '*.gcda' -delete
    ctest --preset coverage --parallel "$jobs"
    "$venv/bin/gcovr" build/coverage --filter library/ --merge-lines --exclude-noncode-lines -j "$jobs" \
        --gcov-suspicious-hits-threshold 0 --txt --fail-under-line 95
}

stage_planted() {
    python3 scripts/plant_bugs.py --jobs "$jobs"
}

# It takes many seconds a file, so it gets the code that owns memory or parses files.
stage_analyzer() {
    configure host
    python3 scripts/tidy.py --jobs "$jobs" --analyzer build/host \
        --only '^(library/(model|plan|backends/gpu/[a-z_]+\.cpp|api/overlay|api/sprocket/context)|clients/common/files)'
}

# SPROCKET_FUZZ_SECONDS sets the time for each reader. The corpus stays in build/fuzz, and grows from run to run.
stage_fuzz() {
    install_packages clang-22
    build fuzz
    python3 scripts/tidy.py --only ^clients/fuzz build/fuzz
    cd build/fuzz || return
    python3 ../../clients/fuzz/seeds.py corpus
    local reader
    for reader in market npy npz safetensors edges; do
        if ! "bin/sprocket-fuzz-$reader" "corpus/$reader" -max_total_time="${SPROCKET_FUZZ_SECONDS:-1200}" \
            -max_len=2048 -timeout=30 -artifact_prefix="$PWD/$reader-" 2>"$reader.log"; then
            tail -n 60 "$reader.log"
            return 1
        fi
        echo "$reader: $(tail -n 1 "$reader.log")"
    done
}

# The command's tests with a current SciPy, and a published model, which is downloaded from Hugging Face.
stage_model() {
    install_python_tools
    "$venv/bin/pip" install --quiet --requirement clients/tests/cli/requirements.txt
    configure host
    cmake --build build/host --target sprocket-cli
    nice -n 19 "$venv/bin/python" -B -m pytest -q -s -p no:cacheprovider clients/tests/cli \
        --sprocket=build/host/bin/sprocket
}

# One message of more than 2^31 bytes, which takes over 4 GB of memory.
stage_messages() {
    configure host
    cmake --build build/host --target sprocket-test-distributed
    GTEST_ALSO_RUN_DISABLED_TESTS=1 GTEST_FILTER='Mpi.*' ctest --preset host --verbose --tests-regex '^distributed.2$'
}
