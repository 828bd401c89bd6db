// Edge lists: a line for each edge, with its source, its target and perhaps a weight.
#include "common/files/edge_columns.hpp"
#include "common/files/fields.hpp"
#include "common/files/kinds.hpp"
#include "common/files/text_file.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

namespace clients::files {
namespace {

constexpr std::size_t most_lines_of_text = 100;
constexpr std::string_view blanks_and_separators = " \t\r,;|\"";

struct edge {
    std::int64_t source;
    std::int64_t target;
    double weight;
};

bool starts_with(std::string_view line, std::string_view prefix)
{
    return line.substr(0, prefix.size()) == prefix;
}

/// `line` is without its leading blanks. A spreadsheet's error in the first column only looks like a comment, and
/// Excel's hint of the separator is as good as one.
bool is_comment(std::string_view line)
{
    constexpr std::array errors = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#DIV/0!", "#SPILL!"};
    line.remove_prefix(line.front() == '"' ? 1 : 0);
    return starts_with(line, "%") || starts_with(line, "sep=") ||
           (starts_with(line, "#") &&
            std::none_of(errors.begin(), errors.end(), [&](const char* error) { return starts_with(line, error); }));
}

bool has_a_number(std::string_view line)
{
    for (std::size_t end = 0; end < line.size();) {
        const std::size_t first = end;
        end = std::min(line.find_first_of(blanks_and_separators, first), line.size()) + 1;
        if (looks_numeric(line.substr(first, end - first))) {
            return true;
        }
    }
    return false;
}

/// Such as 1.500, which is how a spreadsheet in much of Europe writes 1500.
bool may_have_thousands_point(std::string_view number)
{
    number.remove_prefix(starts_with(number, "-") ? 1 : 0);
    const std::size_t point = number.find_first_not_of("0123456789");
    return point >= 1 && point <= 3 && number[0] != '0' && number[point] == '.' && number.size() == point + 4 &&
           number.find_first_not_of("0123456789", point + 1) == std::string_view::npos;
}

/// Watches whether the weights leave it open what their points mean.
class point_check {
public:
    void take(std::string_view weight, std::int64_t line)
    {
        if (is_settled_) {
            return;
        }
        if (may_have_thousands_point(weight)) {
            doubtful_ = doubtful_.value_or(numbered_line{line, std::string(weight)});
        } else if (weight.size() <= 4 && weight.find('.') == std::string_view::npos) {
            has_bare_digits_ = true;
        } else {
            is_settled_ = true;
        }
    }

    /// Programs that print three decimals print them always, and seldom between semicolons.
    void require_settled(char separator) const
    {
        if (doubtful_ && !is_settled_ && (separator == ';' || (separator != ',' && has_bare_digits_))) {
            fail("line ", doubtful_->number, ": the point in the weight ", excerpt(doubtful_->text),
                 " may separate thousands; if so remove it, and if it is a decimal point give --columns");
        }
    }

private:
    std::optional<numbered_line> doubtful_;
    bool has_bare_digits_ = false;
    bool is_settled_ = false;
};

class edge_reader {
public:
    explicit edge_reader(const edge_options& options) : options_(options) {}

    void take(std::string_view line)
    {
        ++line_number_;
        if (line.find_first_not_of(blanks_and_separators) == std::string_view::npos) {
            return;
        }
        const std::string_view words = line.substr(line.find_first_not_of(" \t\r"));
        const auto numbered = [&] { return numbered_line{line_number_, std::string(line)}; };
        if (is_comment(words)) {
            take_comment({line_number_, std::string(words), true});
        } else if (leaves_quote_open(line)) {
            fail("line ", line_number_, ": a quote is not closed; a cell cannot hold a line break");
        } else if (columns_) {
            take_numbered_edge(line, *columns_);
        } else if (!has_a_number(line) || (!looks_numeric(words) && names_the_nodes(numbered()))) {
            take_text(numbered());
        } else {
            take_first_edge(numbered(), looks_numeric(words));
        }
    }

    /// An edge takes its own room, and then that of up to two entries.
    void require_room() const
    {
        require_memory(static_cast<double>(edges_.size()) * sizeof(edge) * (options_.symmetric ? 3 : 2),
                       text("line ", line_number_, ": ", edges_.size(), " edges"));
    }

    matrix finish() const
    {
        const auto is_text = [](const numbered_line& line) { return !line.is_comment; };
        if (edges_.empty() && std::count_if(above_.begin(), above_.end(), is_text) > 1) {
            refuse_text();
        }
        if (edges_.empty() && !options_.shape) {
            fail("the file has no edges; for a matrix with no entries, give --shape");
        }
        // Naming the columns vouches for a file that only looks doubtful.
        if (columns_ && options_.columns.empty()) {
            points_.require_settled(columns_->separator);
            refuse_counts_as_first_edge(*columns_);
            if (total_line_ != 0) {
                fail("line ", total_line_,
                     " may hold the columns' totals; if so delete it, and if it is an edge give --columns");
            }
        }

        const auto [rows, columns] = options_.shape.value_or(std::pair(largest_node_ + 1, largest_node_ + 1));
        matrix a = {format::coo, rows, columns};
        a.stored_as = "edges";
        const auto room = static_cast<std::int64_t>(edges_.size()) * (options_.symmetric ? 2 : 1);
        const bool weighted = columns_ && columns_->weight;
        a.row_indices = array(index_type_for(std::max(rows, columns)), room);
        a.column_indices = array(a.row_indices.type(), room);
        a.values = array(weighted ? SPROCKET_FLOAT64 : SPROCKET_PATTERN, room);

        std::int64_t size = 0;
        const auto add = [&](std::int64_t row, std::int64_t column, double weight) {
            a.row_indices.set_integer(size, row);
            a.column_indices.set_integer(size, column);
            if (weighted) {
                a.values.data<double>()[size] = weight;
            }
            ++size;
        };
        // A mirror image follows its edge at once, so that both triangles merge their duplicates in the same order.
        for (const auto& [source, target, weight] : edges_) {
            if (source != target || !options_.drop_diagonal) {
                add(source, target, weight);
            }
            if (source != target && options_.symmetric) {
                add(target, source, weight);
            }
        }
        a.truncate_entries(size);
        return a;
    }

private:
    void take_comment(numbered_line line)
    {
        if (columns_) {
            return refuse_if_labelled_edge(line, *columns_);
        }
        if (same_word(line.text.substr(line.text.rfind('%', 1) + 1, 12), "MatrixMarket")) {
            fail("the file is in Matrix Market format, so its name must end in .mtx");
        }
        std::vector<numbered_line>& kept = names_the_nodes(line) ? above_ : early_comments_;
        if (kept.size() < most_lines_of_text) {
            kept.push_back(std::move(line));
        }
    }

    /// Where the first column holds labels, one such as #ff0000 makes its edge look like a comment.
    void refuse_if_labelled_edge(const numbered_line& comment, const edge_columns& columns)
    {
        if (columns.source == 0 || columns.target == 0 || columns.weight == std::size_t{0}) {
            return;
        }
        split_cells(comment.text, columns.separator, cells_);
        const auto has_node = [&](std::size_t i) { return i < cells_.size() && looks_numeric(cells_[i]); };
        if (cells_.size() <= columns.width && has_node(columns.source) && has_node(columns.target)) {
            fail("line ", comment.number, ": ", excerpt(comment.text),
                 " starts like a comment, and has an edge's cells; ",
                 "if it is a comment delete it, and if not move the first column behind the nodes");
        }
    }

    void take_text(numbered_line line)
    {
        above_.push_back(std::move(line));
        if (above_.size() > most_lines_of_text) {
            refuse_text();
        }
    }

    void take_first_edge(const numbered_line& line, bool starts_with_number)
    {
        try {
            columns_ = find_edge_columns(above_, line, options_.columns);
            take_numbered_edge(line.text, *columns_);
        } catch (const std::runtime_error& failure) {
            const bool may_be_title = !starts_with_number && (!columns_ || columns_->names.empty());
            fail(failure.what(), may_be_title ? text("; if line ", line.number, " is a title, start it with #") : "");
        }
        for (const numbered_line& comment : std::exchange(early_comments_, {})) {
            take_comment(comment);
        }
    }

    void take_numbered_edge(std::string_view line, const edge_columns& columns)
    {
        try {
            take_edge(line, columns);
        } catch (const std::runtime_error& failure) {
            fail("line ", line_number_, ": ", failure.what());
        }
    }

    [[noreturn]] void refuse_text() const
    {
        const auto last = std::find_if(above_.rbegin(), above_.rend(), [](const auto& l) { return !l.is_comment; });
        fail("line ", last->number, ": ", excerpt(last->text),
             " is not an edge, nor is any line before it; nodes must be whole numbers, and not names");
    }

    std::string_view cell(std::size_t column, const char* what) const
    {
        if (column >= cells_.size() || cells_[column].empty()) {
            fail("the ", what, " is missing");
        }
        return cells_[column];
    }

    std::int64_t node(std::size_t column, const char* what, std::int64_t count, char separator) const
    {
        const std::string_view written = cell(column, what);
        const std::int64_t number = parse_integer(written, what);
        // Spreadsheets show numbers of twelve digits or more as 1.23457E+11, and save what they show.
        if (number >= 100'000'000'000 && written.find_first_of("eE") != std::string_view::npos) {
            fail("the ", what, ' ', excerpt(written), " may have lost digits; write it out in full");
        }
        if (written.size() > 4 && written[written.size() - 4] == '.' && separator != ',' &&
            may_have_thousands_point(written)) {
            fail("the ", what, ' ', excerpt(written), " may mean ", number, " or ", number, "000; write digits alone");
        }
        if (number < options_.base) {
            fail("the ", what, ' ', number, " is less than the first node, which is ", options_.base);
        }
        if (number - options_.base >= count) {
            fail("the ", what, ' ', number, " is outside ", options_.base, "..", count - 1 + options_.base,
                 options_.base == 0 && number == count ? "; if nodes count from 1, give --base 1" : "");
        }
        return number - options_.base;
    }

    void take_edge(std::string_view line, const edge_columns& columns)
    {
        split_cells(line, columns.separator, cells_);
        if (cells_.size() > columns.width) {
            fail("there are ", cells_.size(), " cells, and line ", columns.width_line, " has ", columns.width);
        }
        const auto [rows, targets] = options_.shape.value_or(std::pair(INT64_MAX, INT64_MAX));
        const edge next = {node(columns.source, "source", rows, columns.separator),
                           node(columns.target, "target", targets, columns.separator),
                           columns.weight ? parse_real(cell(*columns.weight, "weight"), "weight") : 1};
        if (columns.weight) {
            points_.take(cells_[*columns.weight], line_number_);
        }
        for (const std::size_t column : columns.unexplained) {
            if (column < cells_.size() && looks_numeric(cells_[column])) {
                const std::string nodes = text("--columns ", columns.source + 1, ',', columns.target + 1);
                fail("the column ", excerpt(columns.names[column]), " holds numbers; give ", nodes, ',', column + 1,
                     " if they are the weights, or else ", nodes);
            }
        }
        const auto is_label = [&](const char* word) { return same_word(cells_.front(), word); };
        const bool is_total = columns.source != 0 && (is_label("total") || is_label("grand total") || is_label("sum"));
        total_line_ = is_total ? line_number_ : 0;
        largest_node_ = std::max({largest_node_, next.source, next.target});
        edges_.push_back(next);
    }

    /// Some programs write the numbers of nodes and of edges first, which would pass for an edge.
    void refuse_counts_as_first_edge(const edge_columns& columns) const
    {
        if (edges_.size() < 3 || !columns.names.empty()) {
            return;
        }
        const edge& first = edges_.front();
        const auto others = static_cast<std::int64_t>(edges_.size()) - 1;
        const bool counts_edges =
            columns.weight ? first.weight == static_cast<double>(others) : first.target + options_.base == others;
        const auto is_inside = [&](const edge& e) {
            return e.source <= first.source && e.target <= (columns.weight ? first.target : first.source);
        };
        if (counts_edges && std::all_of(edges_.begin() + 1, edges_.end(), is_inside)) {
            fail("line ", columns.width_line, " may be the numbers of nodes and edges; if so start it with #, and ",
                 "if it is an edge give --columns ", columns.weight ? "1,2,3" : "1,2");
        }
    }

    const edge_options& options_;
    std::int64_t line_number_ = 0;
    std::vector<numbered_line> above_;
    std::vector<numbered_line> early_comments_; ///< The others before the first edge.
    std::optional<edge_columns> columns_;
    std::vector<std::string_view> cells_;
    point_check points_;
    std::deque<edge> edges_;
    std::int64_t largest_node_ = -1;
    std::int64_t total_line_ = 0; ///< The latest edge's, if it is labelled as a spreadsheet labels its totals.
};

} // namespace

matrix read_edges(const std::string& path, const edge_options& options, const progress& report)
{
    text_file file(path);
    edge_reader reader(options);
    for (std::string lines; file.read(lines);) {
        for (std::size_t first = 0, end = 0; first < lines.size(); first = end + 1) {
            end = lines.find('\n', first);
            reader.take(std::string_view(lines).substr(first, end - first));
        }
        reader.require_room();
        report(file.share_read());
    }
    return reader.finish();
}

} // namespace clients::files
