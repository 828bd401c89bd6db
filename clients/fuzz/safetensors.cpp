// A mutation that lengthens the header seldom fixes its length too. So an input is either a file, or a header and
// the data with a separator between them.
#include "common/files/safetensors.hpp"
#include "fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    using namespace clients::files;
    constexpr std::string_view separator = "<end>";
    std::string bytes(data, size);
    if (const std::uint64_t length = bytes.find(separator); length != std::string::npos) {
        bytes.erase(length, separator.size()).insert(0, reinterpret_cast<const char*>(&length), sizeof length);
    }
    const std::string& file = fuzz::file_with(bytes);

    std::vector<tensor> tensors;
    const auto list = [&](const std::string& path, const progress&) {
        tensors = model_file(path).tensors();
        return matrix();
    };
    fuzz::expect_sound(list, file);
    for (const tensor& t : tensors) {
        const auto read = [&](const std::string& path, const progress& report) {
            return read_safetensors(path, {{}, t.name}, report);
        };
        fuzz::expect_sound(read, file);
    }
    return 0;
}
