// Works out how an edge list is laid out, from its first edge and the lines above it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clients::files {

/// Cuts `line` into `cells`, without their quotes and outer blanks, and without the empty ones at its end.
/// A space as the `separator` stands for a tab if the line has one, and otherwise for any run of spaces.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// Whether it begins like a number, so that taking it for a name could lose data.
bool looks_numeric(std::string_view cell);

/// Whether a cell opens a quote that its line does not close.
bool leaves_quote_open(std::string_view line);

struct numbered_line {
    std::int64_t number = 0;
    std::string text;
    bool is_comment = false;
};

/// Whether `line` is a header that is known by its names, such as "Node 1,Node 2".
bool names_the_nodes(const numbered_line& line);

/// Columns count from 0.
struct edge_columns {
    char separator = ' ';
    std::size_t source = 0;
    std::size_t target = 1;
    std::optional<std::size_t> weight;
    std::size_t width = 0;
    std::int64_t width_line = 0;    ///< The line that set the width: the header, or else the first edge.
    std::vector<std::string> names; ///< Empty if there is no header.
    /// Named columns that are passed over while they hold words. A number in one might be meant as the weight.
    std::vector<std::size_t> unexplained;
};

/// `above` are the lines of text before the first edge, with the comments that name the nodes among them.
/// `chosen` are the source, target and weight columns by name or by number from 1, if the user gave them.
edge_columns find_edge_columns(const std::vector<numbered_line>& above, const numbered_line& first_edge,
                               const std::vector<std::string>& chosen);

} // namespace clients::files
