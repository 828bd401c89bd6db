// What the command does, once its flags are parsed. Results go to standard output.
#pragma once

#include "common/files/matrix.hpp"

#include <optional>
#include <stdexcept>
#include <string>

namespace clients::cli {

/// Flags that cannot be obeyed, whatever the input holds.
struct usage_error : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

struct block_shape {
    std::int64_t rows = 1;
    std::int64_t columns = 1;
};

struct info_request {
    std::string input;
    bool json = false;
    std::optional<std::string> spy;
    std::optional<block_shape> block;
};

/// What convert and prune have in common.
struct rewrite_request {
    std::string input;
    std::string output;
    std::optional<files::format> format;
    std::optional<block_shape> block;
    bool transpose = false;
    bool uncompressed = false;
};

/// One of the library's keep rules, with what it needs.
struct prune_rule {
    sprocket_keep keep = SPROCKET_KEEP_STORED;
    double threshold = 0;
    bool threshold_is_rounded = false; ///< Whether it differs from the number that was written.
    std::int64_t count = 0;
    std::int64_t group = 0;
    std::optional<double> percent; ///< Of the entries to remove; stands in for `count`.
};

void info(const info_request& request);
void convert(const rewrite_request& request, bool drop_zeros);
void prune(const rewrite_request& request, const prune_rule& rule);

} // namespace clients::cli
