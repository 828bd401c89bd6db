#include "common/files/edge_columns.hpp"

#include "common/files/failure.hpp"
#include "common/files/fields.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <tuple>
#include <utility>

namespace clients::files {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr const char* ask_for_columns = "; say which are the source, the target and any weight, as in --columns 1,2,3";

/// What the columns of the source and the target may be called, in pairs.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> node_names = {
    {{" source src from ", " target tgt trg destination dest dst to "},
     {" row ", " column col "},
     {" node1 ", " node2 "},
     {" i ", " j "},
     {" u ", " v "}}};
constexpr std::string_view weight_names = " value val data rating score count cost distance sign ";
/// These may also name a node, so they count only once the nodes are found.
constexpr std::string_view weight_letters = " w v x ";

std::string_view trimmed(std::string_view cell)
{
    const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
    while (!cell.empty() && is_blank(cell.back())) {
        cell.remove_suffix(1);
    }
    while (!cell.empty() && is_blank(cell.front())) {
        cell.remove_prefix(1);
    }
    return cell;
}

/// The first `wanted` character that is not between quotes.
std::size_t find_unquoted(std::string_view line, char wanted)
{
    bool quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        quoted = quoted != (line[i] == '"');
        if (!quoted && line[i] == wanted) {
            return i;
        }
    }
    return none;
}

/// A comma does not separate if a number and a blank come before it: there it may be a decimal comma.
char separator_of(std::string_view edge)
{
    for (const char separator : {';', '|'}) {
        if (find_unquoted(edge, separator) != none) {
            return separator;
        }
    }
    const std::size_t comma = find_unquoted(edge, ',');
    const std::string_view before = trimmed(edge.substr(0, comma));
    const bool follows_cells = before.find('\t') != none || (looks_numeric(before) && before.find(' ') != none);
    return comma != none && !follows_cells ? ',' : ' ';
}

std::vector<std::string> cells_of(const numbered_line& line, char separator)
{
    std::string_view words = line.text;
    if (line.is_comment && words.front() != '"') {
        words = trimmed(words.substr(std::min(words.find_first_not_of("#%"), words.size())));
    }
    std::vector<std::string_view> cells;
    split_cells(words, separator, cells);
    return {cells.begin(), cells.end()};
}

/// Whether `name` is among the `words`, once "From Node ID" is reduced to "from".
bool is_called(const std::string& name, std::string_view words)
{
    std::string core;
    for (const unsigned char c : name) {
        if (std::isalnum(c) != 0) {
            core += static_cast<char>(std::tolower(c));
        }
    }
    for (const std::string_view suffix : {"id", "index", "idx", "node", "vertex"}) {
        if (core.size() > suffix.size() && core.compare(core.size() - suffix.size(), none, suffix) == 0) {
            core.resize(core.size() - suffix.size());
        }
    }
    return words.find(' ' + core + ' ') != none;
}

/// The column that has one of these names, if exactly one has.
std::optional<std::size_t> column_called(const std::vector<std::string>& names, std::string_view words)
{
    const auto matches = [&](const std::string& name) { return is_called(name, words); };
    if (std::count_if(names.begin(), names.end(), matches) != 1) {
        return std::nullopt;
    }
    return std::find_if(names.begin(), names.end(), matches) - names.begin();
}

std::optional<std::pair<std::size_t, std::size_t>> named_nodes(const std::vector<std::string>& names)
{
    for (const auto& [source_words, target_words] : node_names) {
        const auto source = column_called(names, source_words);
        const auto target = column_called(names, target_words);
        if (source && target) {
            return std::pair(*source, *target);
        }
    }
    return std::nullopt;
}

/// Whether one of the words in a name, such as target_user or ToAccount, is among the `words`.
bool mentions(const std::string& name, std::string_view words)
{
    std::string word;
    for (const unsigned char c : name + ' ') {
        const bool starts_word = std::isupper(c) != 0 && !word.empty() && std::islower(word.back()) != 0;
        if ((std::isalpha(c) == 0 || starts_word) && is_called(std::exchange(word, {}), words)) {
            return true;
        }
        if (std::isalpha(c) != 0) {
            word += static_cast<char>(c);
        }
    }
    return false;
}

/// For two names that are not known as a whole, but for which a word may tell that the target comes first.
bool has_target_first(const std::string& first, const std::string& second)
{
    for (const auto& [source_words, target_words] : {node_names[0], node_names[1]}) {
        const auto is_source = [words = source_words](const std::string& name) { return mentions(name, words); };
        const auto is_target = [words = target_words](const std::string& name) { return mentions(name, words); };
        const bool suggests = (is_target(first) && !is_source(first)) || (is_source(second) && !is_target(second));
        if (suggests && !is_source(first) && !is_target(second)) {
            if (!is_target(first) || !is_source(second)) {
                fail("the names in the header do not tell which node is the source", ask_for_columns);
            }
            return true;
        }
    }
    return false;
}

/// That of a known header, since a remark in the first edge may hold another.
char separator_of(const std::vector<numbered_line>& above, const numbered_line& first_edge)
{
    const auto header = std::find_if(above.rbegin(), above.rend(), [](const auto& line) { return !line.is_comment; });
    const char own = separator_of(first_edge.text);
    if (header == above.rend() || named_nodes(cells_of(*header, own)) || !names_the_nodes(*header)) {
        return own;
    }
    const char of_header = separator_of(header->text);
    return cells_of(first_edge, of_header).size() > 1 ? of_header : own;
}

/// The line that names the columns, or null. Titles may stand above one that is known by its names.
const numbered_line* find_header(const std::vector<numbered_line>& above, char separator, std::size_t edge_width)
{
    const numbered_line* last_text = nullptr;
    const numbered_line* second_last_text = nullptr;
    for (auto line = above.rbegin(); line != above.rend(); ++line) {
        const std::vector<std::string> names = cells_of(*line, separator);
        const auto nodes = named_nodes(names);
        // To pass over a comment of fewer names would transpose the matrix, if it has the target first.
        const bool fits = names.size() == edge_width || (nodes && names.size() == 2 && nodes->first > nodes->second);
        const bool is_known = nodes && (!line->is_comment || fits);
        if (is_known && last_text == nullptr) {
            return &*line;
        }
        if (!line->is_comment) {
            (last_text == nullptr ? last_text : second_last_text) = &*line;
        }
    }
    if (second_last_text != nullptr) {
        fail("line ", last_text->number, ": ", excerpt(last_text->text), " is not an edge, and line ",
             second_last_text->number, " is text too; keep one header row, and start other text with #");
    }
    return last_text;
}

std::size_t chosen_column(const edge_columns& columns, const std::string& choice)
{
    for (std::size_t i = 0; i < columns.width; ++i) {
        if (choice == text(i + 1) || (!columns.names.empty() && same_word(choice, columns.names[i]))) {
            return i;
        }
    }
    fail("--columns asks for ", excerpt(choice), ", which is none of the ", columns.width, " columns");
}

void assign_as_chosen(edge_columns& columns, const std::vector<std::string>& chosen)
{
    columns.source = chosen_column(columns, chosen.at(0));
    columns.target = chosen_column(columns, chosen.at(1));
    if (chosen.size() > 2) {
        columns.weight = chosen_column(columns, chosen[2]);
    }
}

void assign_by_place(edge_columns& columns)
{
    if (columns.width < 2) {
        fail("there is one column, and an edge needs a source and a target");
    }
    if (columns.width > 3) {
        fail("there are ", columns.width, " columns and no header", ask_for_columns);
    }
    if (columns.width == 3) {
        columns.weight = 2;
    }
}

void assign_by_name(edge_columns& columns)
{
    // Names are struck out as they are used. A first column that has none is the row number that pandas and R write.
    std::vector<std::string> names = columns.names;
    const auto nodes = named_nodes(names);
    if (nodes) {
        std::tie(columns.source, columns.target) = *nodes;
        names[columns.source] = names[columns.target] = "";
    }
    for (const std::string_view words : {std::string_view(" weight weights "), weight_names, weight_letters}) {
        if (!columns.weight && (nodes || words != weight_letters)) {
            columns.weight = column_called(names, words);
        }
    }
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const bool is_node = nodes && (i == columns.source || i == columns.target);
        if (!is_node && i != columns.weight && (i > 0 || !names[i].empty())) {
            others.push_back(i);
        }
    }
    if (nodes) {
        columns.unexplained = columns.weight ? std::vector<std::size_t>() : others;
    } else if (others.size() == 2) {
        const bool is_reversed = has_target_first(names[others[0]], names[others[1]]);
        columns.source = others[is_reversed ? 1 : 0];
        columns.target = others[is_reversed ? 0 : 1];
    } else if (others.size() < 2) {
        fail("the header does not have both a source and a target column; if it is a title, start it with #");
    } else {
        fail("the names in the header do not tell what the columns are", ask_for_columns);
    }
}

} // namespace

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells)
{
    if (separator == ' ' && trimmed(line).find('\t') != none) {
        separator = '\t';
    }
    cells.clear();
    for (std::size_t end = 0; end != none; line.remove_prefix(end == none ? 0 : end + 1)) {
        end = find_unquoted(line, separator);
        const std::string_view cell = trimmed(line.substr(0, end));
        const bool quoted = cell.size() > 1 && cell.front() == '"' && cell.back() == '"';
        if (separator != ' ' || !cell.empty()) {
            cells.push_back(quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell);
        }
    }
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
}

bool looks_numeric(std::string_view cell)
{
    const std::size_t first = cell.find_first_not_of("+-.(\"");
    return first != none && cell[first] >= '0' && cell[first] <= '9';
}

bool leaves_quote_open(std::string_view line)
{
    if (line.find('"') == none || std::count(line.begin(), line.end(), '"') % 2 == 0) {
        return false;
    }
    // A mark of inches, as in 5" pipe, opens nothing.
    for (std::size_t at = line.find('"'); at != none; at = line.find('"', at + 1)) {
        if (at == 0 || std::string_view(" \t,;|").find(line[at - 1]) != none) {
            return true;
        }
    }
    return false;
}

bool names_the_nodes(const numbered_line& line)
{
    return named_nodes(cells_of(line, separator_of(line.text))).has_value();
}

edge_columns find_edge_columns(const std::vector<numbered_line>& above, const numbered_line& first_edge,
                               const std::vector<std::string>& chosen)
{
    edge_columns columns;
    columns.separator = separator_of(above, first_edge);
    columns.width = cells_of(first_edge, columns.separator).size();
    columns.width_line = first_edge.number;
    if (const numbered_line* header = find_header(above, columns.separator, columns.width)) {
        columns.names = cells_of(*header, columns.separator);
        columns.width = columns.names.size();
        columns.width_line = header->number;
    }
    naming(text("line ", columns.width_line), [&] {
        if (!chosen.empty()) {
            assign_as_chosen(columns, chosen);
        } else if (columns.names.empty()) {
            assign_by_place(columns);
        } else {
            assign_by_name(columns);
        }
    });
    return columns;
}

} // namespace clients::files
