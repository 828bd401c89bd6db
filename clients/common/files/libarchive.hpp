// libarchive's handles and failures, in C++.
#pragma once

#include "common/files/failure.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>
#include <cstring>
#include <memory>

namespace clients::files {

using archive_handle = std::unique_ptr<archive, int (*)(archive*)>;
using archive_entry_handle = std::unique_ptr<archive_entry, void (*)(archive_entry*)>;

/// Passes on a status or a count, unless it stands for a failure. One that is not the system's is called `fault`.
inline la_ssize_t checked(const archive_handle& handle, la_ssize_t result, const char* fault)
{
    if (result < 0) {
        const int error = archive_errno(handle.get());
        const char* cause = archive_error_string(handle.get());
        // EILSEQ is libarchive's number for a fault in the data itself.
        if (error > 0 && error != EILSEQ) {
            fail(std::strerror(error));
        }
        fail(fault, cause != nullptr ? text(" (", printable({cause, std::strcspn(cause, "\n")}), ')') : "");
    }
    return result;
}

} // namespace clients::files
