// What every reader of matrix files must do with any bytes at all.
#pragma once

#include "common/files/kinds.hpp"

#include <functional>
#include <string>
#include <string_view>

namespace fuzz {

using reader = std::function<clients::files::matrix(const std::string&, const clients::files::progress&)>;

/// The path of a file in memory, which now holds `bytes`.
const std::string& file_with(std::string_view bytes);

/// Aborts unless `read` gives a well-formed matrix, or refuses with a sentence that is safe to print.
void expect_sound(const reader& read, const std::string& path);

} // namespace fuzz
