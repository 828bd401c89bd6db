#include "api/overlay/vendor.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstring>

namespace sprocket::overlay {

namespace {

using path = std::array<char, PATH_MAX>;

void* look_up(void* library, const char* name)
{
    char symbol[96];
    std::snprintf(symbol, sizeof symbol, "%s%s", vendor_prefix, name);
    void* const address = dlsym(library, symbol);
    if (address == nullptr) {
        dlerror(); // or the program would take the failure for its own
    }
    return address;
}

/// Matches libcusparse.so.12 and a wheel's libcusparse-1a2b3c.so, but not libcusparseLt.so.
bool is_vendor_file(const char* file)
{
    const char* const slash = std::strrchr(file, '/');
    const char* const name = slash != nullptr ? slash + 1 : file;
    char stem[32];
    const int length = std::snprintf(stem, sizeof stem, "lib%s", vendor_prefix);
    return std::strncmp(name, stem, length) == 0 && (name[length] == '.' || name[length] == '-');
}

int note_if_vendor(dl_phdr_info* object, std::size_t /*size*/, void* found)
{
    if (!is_vendor_file(object->dlpi_name)) {
        return 0;
    }
    std::snprintf(static_cast<path*>(found)->data(), sizeof(path), "%s", object->dlpi_name);
    return 1;
}

/// By name among all loaded objects, since RTLD_NEXT does not reach one that was opened with RTLD_LOCAL.
void* open_vendor()
{
    path found{};
    return dl_iterate_phdr(note_if_vendor, &found) != 0 ? dlopen(found.data(), RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

} // namespace

void* vendor_symbol(const char* name) noexcept
{
    // No lock: the loader holds its own while it runs constructors, and they may call the overlay.
    static std::atomic<void*> known;
    void* library = known.load();
    if (library == nullptr) {
        library = open_vendor();
        known.store(library);
    }
    // Under any other name, it is where the program would have found it without the overlay.
    return look_up(library != nullptr ? library : RTLD_NEXT, name);
}

} // namespace sprocket::overlay
