#include "fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    fuzz::expect_sound(clients::files::read_npy, fuzz::file_with({data, size}));
    return 0;
}
