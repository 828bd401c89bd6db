#include "tests/support/guarded.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstring>
#include <string_view>

namespace clients::tests {
namespace {

/// A multiple of every alignment that an allocation promises.
constexpr std::size_t guard_bytes = 256;
/// Not `garbage`, so that an unwritten element copied past the end shows too.
constexpr unsigned char guard = 0x5a;

std::vector<unsigned char> read_back(const void* from, std::size_t bytes)
{
    std::vector<unsigned char> host(bytes);
    check_hip(hipStreamSynchronize(test_stream()));
    if (bytes != 0) {
        check_hip(hipMemcpy(host.data(), from, bytes, hipMemcpyDeviceToHost));
    }
    return host;
}

/// Under AddressSanitizer, a kernel that only reads a guard is caught as well.
std::ptrdiff_t changed_guard_bytes(const unsigned char* first, std::size_t bytes)
{
    check_hip(hipStreamSynchronize(test_stream()));
    ASAN_UNPOISON_MEMORY_REGION(first, bytes);
    const std::vector<unsigned char> found = read_back(first, bytes);
    ASAN_POISON_MEMORY_REGION(first, bytes);
    return std::count_if(found.begin(), found.end(), [](unsigned char byte) { return byte != guard; });
}

} // namespace

hipStream_t test_stream()
{
    static const auto stream = [] {
        hipStream_t created = nullptr;
        check_hip(hipStreamCreateWithFlags(&created, hipStreamNonBlocking));
        return created;
    }();
    return stream;
}

bool has_gpu()
{
    static const bool is_emulated = [] {
        hipDeviceProp_t device{};
        return hipGetDeviceProperties(&device, 0) == hipSuccess && std::strncmp(device.name, "emulated", 8) == 0;
    }();
    return std::string_view(sprocket_backend()) != "host" && !is_emulated;
}

guarded::guarded(std::size_t bytes) : guarded(SPROCKET_INT8, bytes, guard_bytes, nullptr) {}

guarded::guarded(const image& content, bool misaligned)
    : guarded(content.type, content.bytes.size(), guard_bytes + (misaligned ? format_of(content.type).bytes() : 0),
              content.bytes.data())
{
}

guarded::guarded(sprocket_value_type type, std::size_t bytes, std::size_t front_bytes, const unsigned char* content)
    : type_(type), bytes_(bytes), front_bytes_(front_bytes)
{
    if (bytes == 0) {
        return;
    }
    std::vector<unsigned char> whole(front_bytes + guard_bytes, guard);
    const auto middle = whole.end() - guard_bytes;
    if (content == nullptr) {
        whole.insert(middle, bytes, garbage);
    } else {
        whole.insert(middle, content, content + bytes);
    }
    memory_ = device_array<unsigned char>(whole);
    ASAN_POISON_MEMORY_REGION(memory_.data(), front_bytes);
    ASAN_POISON_MEMORY_REGION(memory_.data() + front_bytes + bytes, guard_bytes);
}

guarded::~guarded()
{
    try {
        check_guards();
    } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
    }
}

void* guarded::data() const
{
    return memory_.data() == nullptr ? nullptr : memory_.data() + front_bytes_;
}

image guarded::download() const
{
    check_guards();
    return {type_, read_back(data(), bytes_)};
}

testing::AssertionResult guarded::is_blank() const
{
    const image found = download();
    return same_bits(found, blank(found));
}

void guarded::check_guards() const
{
    if (memory_.data() != nullptr) {
        const std::ptrdiff_t before = changed_guard_bytes(memory_.data(), front_bytes_);
        const std::ptrdiff_t after = changed_guard_bytes(memory_.data() + front_bytes_ + bytes_, guard_bytes);
        EXPECT_TRUE(before == 0 && after == 0) << before << " bytes before and " << after << " after an array of "
                                               << bytes_ << " bytes (" << format_of(type_).name << ") were written";
    }
}

} // namespace clients::tests
