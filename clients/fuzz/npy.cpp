#include "fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    using namespace clients::files;
    const auto read = [](const std::string& path, const progress& report) {
        file_options options;
        options.takes_vector = true;
        return read_npy(path, options, report);
    };
    fuzz::expect_sound(read, fuzz::file_with({data, size}));
    return 0;
}
