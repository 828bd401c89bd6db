#include "cli/device_matrix.hpp"

#include "common/files/failure.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace clients::cli {
namespace {

using files::format;

sprocket_format native(format f)
{
    constexpr std::array formats = {SPROCKET_DENSE, SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO, SPROCKET_BSR};
    return formats.at(static_cast<std::size_t>(f));
}

} // namespace

void check(sprocket_status status)
{
    if (status != SPROCKET_SUCCESS) {
        // Most fields of a rule are flags of the same name.
        std::string sentence = sprocket_last_error();
        for (const std::string_view field : {"rule.by", "rule.diagonal"}) {
            if (sentence.rfind(field, 0) == 0) {
                sentence.replace(0, field.find('.') + 1, "--");
            }
        }
        files::fail(sentence);
    }
}

void require_host_memory(double bytes, const files::matrix& layout)
{
    const int copies = may_use_host_memory() ? 2 : 1;
    files::require_memory(copies * bytes,
                          files::text(layout.rows, " x ", layout.columns, " as ", name_of(layout.format)));
}

device_matrix::device_matrix(device owner, const files::matrix& layout, sprocket_value_type values,
                             sprocket_value_type indices)
    : device_(std::move(owner)),
      layout_{layout.format, layout.rows, layout.columns, layout.column_major, layout.block_rows, layout.block_columns},
      index_type_(indices)
{
    if (layout.block_rows > INT32_MAX || layout.block_columns > INT32_MAX) {
        files::fail("the sides of a block are limited to ", INT32_MAX);
    }
    view_.struct_size = sizeof view_;
    view_.format = native(layout.format);
    view_.value_type = values;
    view_.offset_type = view_.index_type = indices == SPROCKET_INT32 ? SPROCKET_INDEX32 : SPROCKET_INDEX64;
    view_.order = layout.column_major ? SPROCKET_COLUMN_MAJOR : SPROCKET_ROW_MAJOR;
    view_.rows = layout.rows;
    view_.columns = layout.columns;
    view_.block_height = static_cast<std::int32_t>(layout.block_rows);
    view_.block_width = static_cast<std::int32_t>(layout.block_columns);
}

void device_matrix::allocate(std::int64_t entries)
{
    const files::format f = layout_.format;
    const auto make = [&](bool used, double count, sprocket_value_type type, void*& pointer) {
        const double bytes = used ? count * files::size_of(type) : 0;
        require_host_memory(bytes, layout_);
        const auto size = static_cast<std::size_t>(bytes);
        device_bytes made{device_.allocate(size), size};
        pointer = made.memory.get();
        return made;
    };
    const auto count = static_cast<double>(entries);
    const auto block = static_cast<double>(layout_.block_rows * layout_.block_columns);
    const std::int64_t lines = f == format::csc ? layout_.columns : layout_.rows / layout_.block_rows;
    offsets_ = make(f != format::dense && f != format::coo, static_cast<double>(lines) + 1, index_type_, view_.offsets);
    row_indices_ = make(f == format::csc || f == format::coo, count, index_type_, view_.row_indices);
    column_indices_ = make(f != format::dense && f != format::csc, count, index_type_, view_.column_indices);
    values_ = make(true, count * block, view_.value_type, view_.values);
    view_.entries = entries;
}

bool device_matrix::is_canonical() const
{
    sprocket_finding finding = {};
    const sprocket_status status = sprocket_validate(device_.context(), &view_, SPROCKET_CANONICAL, &finding);
    if (finding.defect == SPROCKET_UNSORTED || finding.defect == SPROCKET_DUPLICATE) {
        return false;
    }
    check(status);
    return true;
}

device_matrix device_matrix::upload(const files::matrix& a)
{
    const files::array& indices = a.format == format::csc ? a.row_indices : a.column_indices;
    device_matrix m(device(a.values.size()), a, a.values.type(),
                    a.format == format::dense ? index_type_of(a) : indices.type());
    m.allocate(a.format == format::dense ? a.values.size() : indices.size());
    m.device_.upload(m.offsets_.memory.get(), a.offsets.data(), m.offsets_.size);
    m.device_.upload(m.row_indices_.memory.get(), a.row_indices.data(), m.row_indices_.size);
    m.device_.upload(m.column_indices_.memory.get(), a.column_indices.data(), m.column_indices_.size);
    m.device_.upload(m.values_.memory.get(), a.values.data(), m.values_.size);
    return m;
}

device_matrix device_matrix::borrow(const device& owner, const files::matrix& a)
{
    device_matrix m(owner, a, a.values.type(), index_type_of(a));
    m.values_ = {owner.borrow(a.values.data(), a.values.bytes()), a.values.bytes()};
    m.view_.values = m.values_.memory.get();
    m.view_.entries = a.values.size();
    return m;
}

void device_matrix::prune_in_place(const device& owner, files::matrix& a, sprocket_rule rule)
{
    const device_matrix m = borrow(owner, a);
    check(sprocket_fill(m.plan(rule, m.view_).get(), &m.view_));
    if (!owner.is_cpu()) {
        owner.download(a.values.data(), m.view_.values, a.values.bytes());
    }
}

files::array device_matrix::cast(const device& owner, const files::matrix& a, sprocket_value_type type)
{
    sprocket_rule everything = {};
    everything.keep = SPROCKET_KEEP_BAND;
    everything.lowest_diagonal = INT64_MIN;
    everything.highest_diagonal = INT64_MAX;
    return borrow(owner, a).convert(everything, a, type).download_values();
}

device_matrix device_matrix::mask(sprocket_rule rule) const
{
    rule.ones = 1;
    return convert(rule, layout_, SPROCKET_BOOL);
}

device_matrix device_matrix::canonical(files::matrix a, sprocket_assembly duplicates)
{
    const bool mostly_empty_rows = a.format != format::csr && a.rows > a.values.size();
    const files::matrix layout = {mostly_empty_rows ? format::coo : format::csr, a.rows, a.columns};
    device_matrix m = upload(a);
    sprocket_rule rule = {};
    if (a.format != format::dense) {
        m.view_.known = m.is_canonical() ? SPROCKET_KNOWN_CANONICAL : SPROCKET_KNOWN_WELL_FORMED;
    }
    if (m.view_.known == SPROCKET_KNOWN_WELL_FORMED) {
        if (duplicates == SPROCKET_ASSEMBLE_SUM) {
            files::require_sums_fit(a);
        }
        rule.assembly = duplicates;
    } else if (a.format == layout.format) {
        return m;
    }
    a = {};
    return m.convert(rule, layout, m.view_.value_type);
}

std::unique_ptr<sprocket_plan, void (*)(sprocket_plan*)> device_matrix::plan(sprocket_rule rule,
                                                                             const sprocket_matrix& target) const
{
    rule.struct_size = sizeof rule;
    sprocket_plan* created = nullptr;
    check(sprocket_plan_create(device_.context(), &view_, &rule, &target, &created));
    return {created, sprocket_plan_destroy};
}

device_matrix device_matrix::convert(sprocket_rule rule, const files::matrix& layout, sprocket_value_type type) const
{
    // No target has more entries than the source has values, so this type holds its offsets.
    const auto values = static_cast<std::int64_t>(values_.size) / files::size_of(view_.value_type);
    device_matrix target(device_, layout, type, files::index_type_for(std::max({layout.rows, layout.columns, values})));
    const auto conversion = plan(rule, target.view_);

    std::int64_t entries = 0;
    check(sprocket_count(conversion.get(), &entries));
    target.allocate(entries);
    check(sprocket_fill(conversion.get(), &target.view_));
    device_.wait();
    return target;
}

files::array device_matrix::download_as(sprocket_value_type type, const device_bytes& from) const
{
    files::array to(type, static_cast<std::int64_t>(from.size) / files::size_of(type));
    device_.download(to.data(), from.memory.get(), from.size);
    return to;
}

files::array device_matrix::download_values() const
{
    return download_as(view_.value_type, values_);
}

files::matrix device_matrix::download() const
{
    return {layout_.format,
            layout_.rows,
            layout_.columns,
            layout_.column_major,
            layout_.block_rows,
            layout_.block_columns,
            download_as(index_type_, offsets_),
            download_as(index_type_, row_indices_),
            download_as(index_type_, column_indices_),
            download_values()};
}

} // namespace clients::cli
