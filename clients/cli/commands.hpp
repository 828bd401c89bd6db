// What the command does, once its flags are parsed. Results go to standard output.
#pragma once

#include "cli/rule.hpp"
#include "common/files/files.hpp"

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace clients::cli {

/// Flags that cannot be obeyed, whatever the input holds.
struct usage_error : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

inline void refuse_usage_if(bool wrong, const char* why)
{
    if (wrong) {
        throw usage_error(why);
    }
}

struct block_shape {
    std::int64_t rows = 1;
    std::int64_t columns = 1;
};

/// Shell patterns that pick tensors by name: those that match one of `only`, if it has any, and none of `skip`.
struct tensor_choice {
    std::vector<std::string> only;
    std::vector<std::string> skip;
};

/// What all the commands have in common.
struct input_request {
    std::string input;
    files::file_options options;
    tensor_choice tensors;
};

struct info_request : input_request {
    bool json = false;
    std::optional<std::string> spy;
    std::optional<block_shape> block;
};

/// What convert and prune have in common.
struct rewrite_request : input_request {
    std::string output;
    std::optional<files::format> format;
    bool as_diagonals = false; ///< SciPy's DIA, which the file's writer makes of COO.
    bool as_mask = false;      ///< Whether prune writes true in place of each value that it keeps.
    std::optional<block_shape> block;
    std::optional<sprocket_value_type> dtype;
    std::optional<sprocket_assembly> duplicates;
    bool transpose = false;
};

// On one matrix.
void info(const info_request& request);
void convert(const rewrite_request& request, bool drop_zeros);
void prune(const rewrite_request& request, const prune_rule& rule);

// On the tensors of a .safetensors file.
void list_model(const info_request& request);
void prune_model(const rewrite_request& request, const prune_rule& rule);

} // namespace clients::cli
