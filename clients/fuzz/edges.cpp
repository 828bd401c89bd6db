// The bits of the first byte are the command's flags, and the rest is the file.
#include "fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    using namespace clients::files;
    if (size == 0) {
        return 0;
    }
    edge_options options;
    options.base = data[0] & 1;
    options.symmetric = (data[0] & 2) != 0;
    options.drop_diagonal = (data[0] & 4) != 0;
    if ((data[0] & 8) != 0) {
        options.shape = {20, options.symmetric ? 20 : 5};
    }
    if ((data[0] & 16) != 0) {
        options.columns = {"2", "1", "weight"};
    }
    const auto read = [&](const std::string& path, const progress& report) {
        return read_edges(path, options, report);
    };
    fuzz::expect_sound(read, fuzz::file_with({data + 1, size - 1}));
    return 0;
}
