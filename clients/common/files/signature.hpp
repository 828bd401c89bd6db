// Tells the owner of a misnamed file what it really is.
#pragma once

#include <string_view>

namespace clients::files {

/// Such as "a zip archive", going by the first bytes of a file; "text" or "binary data" if they tell no more.
std::string_view describe_contents(std::string_view start);

} // namespace clients::files
