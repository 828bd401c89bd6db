#include "fuzz/harness.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

/// A header may promise gigabytes. The readers must cope with being refused them.
extern "C" const char* __asan_default_options() // NOLINT(bugprone-reserved-identifier)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=256";
}

namespace fuzz {
namespace {

using namespace clients::files;

void require(bool condition, const std::string& fault)
{
    if (!condition) {
        std::fprintf(stderr, "%s\n", fault.c_str());
        std::abort();
    }
}

void check(const matrix& a)
{
    require(a.rows >= 0 && a.columns >= 0, "the shape is negative");
    std::int64_t visited = 0;
    for_each_entry(a, [&](std::int64_t row, std::int64_t column, std::int64_t position) {
        require(row >= 0 && row < a.rows && column >= 0 && column < a.columns, "an entry is outside the matrix");
        require(position < a.values.size() && !(a.values.magnitude(position) < 0), "an entry has no value");
        ++visited;
    });
    require(a.format == format::dense ? __int128{a.rows} * a.columns == a.values.size() : visited == a.values.size(),
            "the values are not as many as the entries");
    require_sums_fit(a);
}

} // namespace

const std::string& file_with(std::string_view bytes)
{
    static const int file = memfd_create("input", 0);
    static const std::string path = "/proc/self/fd/" + std::to_string(file);
    require(ftruncate(file, 0) == 0 &&
                pwrite(file, bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(bytes.size()),
            "cannot write the input");
    return path;
}

void expect_sound(const reader& read, const std::string& path)
{
    try {
        check(read(path, ignore_progress));
    } catch (const std::runtime_error& refusal) {
        const std::string sentence = refusal.what();
        const bool printable =
            std::all_of(sentence.begin(), sentence.end(), [](char c) { return c >= ' ' && c <= '~'; });
        require(printable && !sentence.empty(), "the refusal is not fit for a terminal: " + sentence);
    }
}

} // namespace fuzz
