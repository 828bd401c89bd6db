#include "tests/support/conversions.hpp"

#include "reference/prune.hpp"
#include "reference/rules.hpp"

#include <algorithm>
#include <cstring>

namespace clients::tests {

using std::int64_t;

namespace {

bool has_offsets(const form& how)
{
    return how.format != SPROCKET_DENSE && how.format != SPROCKET_COO;
}

sprocket_matrix shaped(const form& how, int64_t rows, int64_t columns)
{
    sprocket_matrix view = static_cast<const sprocket_matrix&>(how);
    view.rows = rows;
    view.columns = columns;
    view.leading_dimension = how.gap == 0 ? 0 : (how.order == SPROCKET_ROW_MAJOR ? columns : rows) + how.gap;
    return view;
}

image with_gaps(const image& packed, int64_t line, int gap)
{
    const int64_t bytes = format_of(packed.type).bytes();
    image spread{packed.type};
    for (auto first = packed.bytes.begin(); first != packed.bytes.end(); first += line * bytes) {
        spread.bytes.insert(spread.bytes.end(), spread.bytes.empty() ? 0 : gap * bytes, garbage);
        spread.bytes.insert(spread.bytes.end(), first, first + line * bytes);
    }
    return spread;
}

bool is_canonical(const coo_matrix& a)
{
    const auto position = [&](int64_t i) { return std::pair(a.row_indices[i], a.column_indices[i]); };
    for (int64_t i = 1; i < a.entries(); ++i) {
        if (position(i) <= position(i - 1)) {
            return false;
        }
    }
    return true;
}

coo_matrix mask_of(coo_matrix a)
{
    for (int64_t i = 0; i < a.entries(); ++i) {
        a.values[i] =
            reference::is_in_mask(a.row_indices[i], a.column_indices[i]) ? static_cast<double>(i % 3 * 2 - 1) : 0;
    }
    return a;
}

} // namespace

form::form(sprocket_format kind, sprocket_value_type type) : sprocket_matrix{}
{
    struct_size = sizeof(sprocket_matrix);
    format = kind;
    value_type = type;
    block_height = 3;
    block_width = 2;
    slice_height = 8;
}

form form::varied(int seed) const
{
    const unsigned bits = static_cast<unsigned>(seed) * 2654435761U >> 16;
    form changed = *this;
    changed.base = static_cast<int>(bits & 1);
    changed.offset_type = (bits & 2) != 0 ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
    changed.index_type = (bits & 4) != 0 ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
    changed.gap = (bits & 8) != 0 ? 3 : 0;
    changed.misaligned = (bits & 16) != 0;
    changed.is_stated = (bits >> 13 & 1) != 0;
    changed.block_height = static_cast<int>(bits >> 5 & 3) + 1;
    changed.block_width = static_cast<int>(bits >> 7 & 3) + 2;
    changed.slice_height = slice_height == 0 ? 0 : 1 + (bits >> 9 & 7);
    if (format == SPROCKET_BSR) {
        changed.order = (bits >> 12 & 1) != 0 ? SPROCKET_COLUMN_MAJOR : SPROCKET_ROW_MAJOR;
    }
    return changed;
}

std::string form::name() const
{
    const char* const formats[] = {"", "dense", "CSR", "CSC", "COO", "BSR", "Sliced-ELL", "packed 2:4", "Blocked-ELL"};
    return (testing::Message() << formats[format] << " of " << format_of(value_type).name << " (order " << order
                               << ", base " << base << ", widths " << offset_type << index_type << ", gap " << gap
                               << ", block " << block_height << 'x' << block_width << ", slice " << slice_height << ')')
        .GetString();
}

std::vector<form> all_forms(sprocket_value_type type)
{
    std::vector<form> all;
    for (const sprocket_format format : {SPROCKET_CSR, SPROCKET_CSC, SPROCKET_COO, SPROCKET_BSR, SPROCKET_SLICED_ELL}) {
        all.emplace_back(format, type);
    }
    all.emplace_back(SPROCKET_SLICED_ELL, type).slice_height = 0;
    if (type != SPROCKET_PATTERN) {
        all.emplace_back(SPROCKET_DENSE, type);
        all.emplace_back(SPROCKET_DENSE, type).order = SPROCKET_COLUMN_MAJOR;
    }
    // A new format goes last, for picks_of.
    return all;
}

const sprocket::context& test_context()
{
    // Never destroyed, since the runtime may have shut down by then.
    static const auto* const context = new sprocket::context(test_stream());
    return *context;
}

device_matrix::device_matrix(const coo_matrix& a, const form& how)
    : device_matrix(a.rows, a.columns, reference::store(a, how), how)
{
}

device_matrix::device_matrix(int64_t rows, int64_t columns, const reference::stored_matrix& a, const form& how)
    : view(shaped(how, rows, columns)), form_(how)
{
    view.entries = a.entries;
    allocate(images_of(a));
}

device_matrix::device_matrix(int64_t rows, int64_t columns, const form& how, int64_t capacity)
    : view(shaped(how, rows, columns)), form_(how)
{
    view.entries = capacity;
    std::vector<image> content = images_of(reference::store({rows, columns}, view));
    std::transform(content.begin(), content.end(), content.begin(), blank);
    allocate(content);
}

std::vector<image> device_matrix::images_of(const reference::stored_matrix& a) const
{
    index_list columns = a.column_indices;
    if (view.format == SPROCKET_SLICED_ELL) {
        std::replace(columns.begin(), columns.end(), reference::padding, reference::padding - view.base);
    }
    std::vector<image> images = {
        index_image(a.offsets, view.base, view.offset_type), index_image(a.row_indices, view.base, view.index_type),
        index_image(columns, view.base, view.index_type), value_image(a.values, view.value_type)};
    const auto extend = [&](image& array, int64_t per_entry) {
        array.bytes.resize(view.entries * per_entry * format_of(array.type).bytes(), garbage);
    };
    if (view.format == SPROCKET_DENSE) {
        images[3] = with_gaps(images[3], view.order == SPROCKET_ROW_MAJOR ? view.columns : view.rows, form_.gap);
    } else {
        extend(images[1], view.format == SPROCKET_CSC || !has_offsets(form_) ? 1 : 0);
        extend(images[2], view.format == SPROCKET_CSC ? 0 : 1);
        const bool has_blocks = view.format == SPROCKET_BSR || view.format == SPROCKET_BLOCKED_ELL;
        extend(images[3], has_blocks ? view.block_height * view.block_width : 1);
    }
    return images;
}

void device_matrix::allocate(const std::vector<image>& content)
{
    for (const image& array : content) {
        arrays_.emplace_back(array, form_.misaligned);
    }
    view.offsets = arrays_[0];
    view.row_indices = arrays_[1];
    view.column_indices = arrays_[2];
    view.values = arrays_[3];
}

testing::AssertionResult device_matrix::holds(const coo_matrix& expected) const
{
    const char* const names[] = {"offsets", "row indices", "column indices", "values"};
    const std::vector<image> images = images_of(reference::store(expected, view));
    for (std::size_t i = 0; i < images.size(); ++i) {
        if (testing::AssertionResult same = arrays_[i].holds(images[i]); !same) {
            return same << " in the " << names[i];
        }
    }
    return testing::AssertionSuccess();
}

bool device_matrix::is_blank() const
{
    return std::all_of(arrays_.begin(), arrays_.end(), [](const guarded& array) { return bool{array.is_blank()}; });
}

void device_matrix::assign(const coo_matrix& a) const
{
    assign(reference::store(a, view));
}

void device_matrix::assign(const reference::stored_matrix& a) const
{
    const std::vector<image> images = images_of(a);
    for (std::size_t i = 0; i < images.size(); ++i) {
        if (const auto& bytes = images[i].bytes; !bytes.empty()) {
            check_hip(hipMemcpyAsync(arrays_[i], bytes.data(), bytes.size(), hipMemcpyHostToDevice, test_stream()));
        }
    }
    check_hip(hipStreamSynchronize(test_stream()));
}

coo_matrix with_values(coo_matrix a, sprocket_value_type type, generate::content kind, std::uint64_t seed)
{
    a.values = generate::values(a.entries(), type, kind, seed);
    return a;
}

coo_matrix sorted_matrix(const generate::shape& shape, sprocket_value_type type, generate::content kind,
                         std::uint64_t seed)
{
    return reference::to_coo(generate::sparse(shape, type, generate::columns::sorted, kind, seed));
}

coo_matrix scrambled_matrix(const generate::shape& shape, sprocket_value_type type, generate::content kind,
                            std::uint64_t seed)
{
    const coo_matrix a = reference::to_coo(generate::sparse(shape, type, generate::columns::duplicated, kind, seed));
    return reference::gather(a, generate::permutation(a.entries(), seed));
}

coo_matrix expected_result(const coo_matrix& a, const coo_matrix& judged, const form& from, const sprocket_rule& rule)
{
    const bool by_column = from.format == SPROCKET_CSC && rule.keep == SPROCKET_KEEP_LARGEST;
    const auto prepared = [&](const coo_matrix& entries) {
        csr_matrix whole = reference::assemble(reference::with_fill_in(entries, from), rule.assembly, from.value_type);
        if (by_column) {
            whole = reference::transpose(whole);
        }
        return whole;
    };
    sprocket_rule in_effect = rule;
    if (from.format == SPROCKET_DENSE && rule.keep == SPROCKET_KEEP_STORED) {
        in_effect.keep = SPROCKET_KEEP_NONZERO;
    }
    csr_matrix result = prepared(a);
    if (in_effect.keep != SPROCKET_KEEP_STORED) {
        const std::vector<bool> kept = &judged == &a
                                           ? reference::kept_entries(result, in_effect, from.value_type)
                                           : reference::kept_entries(prepared(judged), in_effect, from.value_type);
        result = reference::keep_if(result, [&](int64_t entry) { return kept[entry]; });
    }
    if (by_column != (rule.operation != SPROCKET_NO_TRANSPOSE)) {
        result = reference::transpose(result);
    }
    if (rule.operation == SPROCKET_CONJUGATE_TRANSPOSE) {
        for (number& value : result.values) {
            value = std::conj(value);
        }
    }
    return reference::to_coo(result);
}

sprocket_outcome download(const guarded& outcome)
{
    sprocket_outcome found{};
    std::memcpy(&found, outcome.download().bytes.data(), sizeof found);
    return found;
}

testing::AssertionResult fails(sprocket_status found, sprocket_status expected, const std::string& words)
{
    const std::string sentence = sprocket_last_error();
    if (found == expected && sentence.find(words) != std::string::npos) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "status " << found << ": " << sentence;
}

void expect_conversion(const coo_matrix& a, const form& from, sprocket_rule rule, const form& to, way how)
{
    SCOPED_TRACE(testing::Message() << a.rows << " x " << a.columns << ' ' << from.name() << " to " << to.name()
                                    << ", assembly " << rule.assembly << ", keep " << rule.keep << ", count "
                                    << rule.count << ", operation " << rule.operation << ", way "
                                    << static_cast<int>(how));
    const bool converts = how == way::convert || how == way::convert_and_refresh;
    const bool refreshes = how >= way::fill_and_refresh && to.value_type != SPROCKET_PATTERN;
    const coo_matrix expected = expected_result(a, a, from, rule);
    const int64_t entries = reference::store(expected, to).entries;
    device_matrix source(a, from);
    if (from.is_stated) {
        source.view.known = is_canonical(a) ? SPROCKET_KNOWN_CANONICAL : SPROCKET_KNOWN_WELL_FORMED;
    }
    const device_matrix target(expected.rows, expected.columns, to, entries + (converts ? 5 : 0));

    form mask_form = from;
    mask_form.value_type = SPROCKET_INT8;
    const device_matrix mask(rule.keep == SPROCKET_KEEP_MASK ? mask_of(reference::with_fill_in(a, from)) : coo_matrix{},
                             mask_form);
    rule.mask = mask.view.values;
    rule.refreshable = refreshes ? 1 : 0;

    sprocket::plan plan(test_context(), source.view, rule, target.view);
    const guarded workspace(image{SPROCKET_INT8, std::vector<unsigned char>(plan.workspace_size(), garbage)}, true);
    plan.set_workspace(workspace, plan.workspace_size());
    if (converts) {
        const guarded outcome(sizeof(sprocket_outcome));
        plan.convert(target.view, outcome);
        ASSERT_EQ(download(outcome).entries, entries);
        ASSERT_EQ(download(outcome).overflow, 0);
    } else {
        ASSERT_EQ(plan.count(), entries);
        plan.fill(target.view);
    }
    ASSERT_TRUE(target.holds(expected));

    if (refreshes) {
        const coo_matrix later = with_values(a, from.value_type, generate::content::ties, 99);
        const device_matrix changed(later, from);
        sprocket::check(sprocket_refresh(plan.get(), changed.view.values, target.view.values));
        ASSERT_TRUE(target.holds(expected_result(later, a, from, rule))) << " after the refresh";
    }
}

} // namespace clients::tests
