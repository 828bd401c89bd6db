#include "model/overlap.hpp"

#include "model/error.hpp"

#include <functional>

namespace sprocket::detail {

namespace {

/// For `a` that starts no later than `b`. Two parts of one wider matrix can interleave, and share nothing.
bool reaches(const footprint& a, const footprint& b)
{
    const auto distance =
        static_cast<int64_t>(reinterpret_cast<std::uintptr_t>(b.start) - reinterpret_cast<std::uintptr_t>(a.start));
    if (distance >= (a.lines - 1) * a.stride + a.line_bytes) {
        return false;
    }
    if (a.lines == 1 || (b.lines > 1 && b.stride != a.stride)) {
        return true;
    }
    const int64_t within_line = distance % a.stride;
    return within_line < a.line_bytes || within_line + b.line_bytes > a.stride;
}

void require_apart(const footprint& output, const footprint& other)
{
    const auto is_empty = [](const footprint& a) { return a.start == nullptr || a.lines == 0 || a.line_bytes == 0; };
    if (is_empty(output) || is_empty(other)) {
        return;
    }
    if (std::less<>()(output.start, other.start) ? reaches(output, other) : reaches(other, output)) {
        const auto name = [](const footprint& a) { return a.owner + std::string(a.array); };
        throw error(SPROCKET_INVALID_ARGUMENT,
                    name(output) + " overlaps " + name(other) + ", and the call cannot work in place");
    }
}

} // namespace

footprints footprints_of(const matrix_view& a, const char* owner)
{
    const int64_t value_bytes = bytes_of(a.type);
    if (a.is_dense()) {
        const int64_t line = a.column_major ? a.rows : a.columns;
        return {{owner, ".values", a.values, line * value_bytes, a.column_major ? a.columns : a.rows,
                 a.leading_dimension * value_bytes}};
    }
    if (a.kind == structure::packed_2_4) {
        return {{owner, "'s indices", a.column_indices.data, a.entries / 4},
                {owner, ".values", a.values, a.entries * value_bytes}};
    }
    const int64_t entries = a.entries == extent::unbounded ? 1 : a.entries;
    return {{owner, ".offsets", a.offsets.data, (a.segments() + 1) * a.offsets.element_bytes()},
            {owner, "'s indices", a.row_indices.data, entries * a.row_indices.element_bytes()},
            {owner, "'s indices", a.column_indices.data, entries * a.column_indices.element_bytes()},
            {owner, ".values", a.values, entries * a.values_per_entry() * value_bytes}};
}

void require_apart(const footprints& outputs, const footprints& inputs)
{
    for (auto output = outputs.begin(); output != outputs.end(); ++output) {
        for (const footprint& input : inputs) {
            require_apart(*output, input);
        }
        for (auto earlier = outputs.begin(); earlier != output; ++earlier) {
            require_apart(*output, *earlier);
        }
    }
}

} // namespace sprocket::detail
