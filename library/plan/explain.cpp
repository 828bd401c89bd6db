#include "plan/program.hpp"

namespace sprocket::detail {

namespace {

const char* words_for(scope within)
{
    switch (within) {
    case scope::entry: return "position";
    case scope::group: return "group";
    case scope::row: return "row";
    case scope::column: return "column";
    case scope::matrix: return "matrix";
    }
    return nullptr;
}

std::string words_for(const selection& keep)
{
    switch (keep.keeps) {
    case criterion::all: return "all";
    case criterion::first: return std::string("the first of each ") + words_for(keep.within);
    case criterion::band: return "a band";
    case criterion::threshold: return keep.by == score::mask ? "by the mask" : "by a threshold";
    case criterion::share: return std::string("near the largest of each ") + words_for(keep.within);
    case criterion::count:
        return "the largest " + (keep.kept().is_share() ? "share" : std::to_string(keep.count)) + " of each " +
               words_for(keep.within);
    case criterion::rank: return "above a rank";
    }
    return {};
}

std::string line_for(const program& work, const planned_step& each)
{
    std::string line = traits_of(each.op).name;
    if (each.op == operation::pointwise) {
        line = name_of(each.does);
    } else if (each.op == operation::mark || each.op == operation::keep_largest) {
        line += " " + words_for(each.keep) + (each.row_scale || each.column_scale ? ", scaled" : "");
    } else if (each.op == operation::gate || each.op == operation::join) {
        const bool is_floor = each.passes.least != form::unknown;
        line += is_floor ? " if at least " : " if at most ";
        line += name_of(is_floor ? each.passes.least : each.passes.greatest);
    } else if (each.op == operation::copy_rows && each.in.kind != each.out.kind) {
        line += std::string(" as ") + traits_of(each.out.kind).name;
    } else if (each.route.starts) {
        line += ", merging duplicates";
    }
    return "  " + line + (work.is_of_target(each.out) ? " -> target\n" : "\n");
}

} // namespace

std::string explain(const program& work)
{
    std::string text;
    for (std::size_t i = 0; i < work.steps.size(); ++i) {
        text += line_for(work, work.steps[i]);
        text += i + 1 == work.count_point ? "  (the count is known)\n" : "";
    }
    return text;
}

} // namespace sprocket::detail
