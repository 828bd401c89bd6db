#include "tests/robustness/trial.hpp"

#include "tests/support/random_case.hpp"

#include <algorithm>
#include <cmath>

namespace clients::tests {

using std::int64_t;

namespace {

sprocket_status counterpart(hipsparseStatus_t status)
{
    switch (status) {
    case HIPSPARSE_STATUS_SUCCESS: return SPROCKET_SUCCESS;
    case HIPSPARSE_STATUS_NOT_SUPPORTED: return SPROCKET_NOT_SUPPORTED;
    case HIPSPARSE_STATUS_ALLOC_FAILED: return SPROCKET_OUT_OF_MEMORY;
    case HIPSPARSE_STATUS_EXECUTION_FAILED: return SPROCKET_DEVICE_ERROR;
    case HIPSPARSE_STATUS_INVALID_VALUE: return SPROCKET_INVALID_MATRIX; // the scripts pass no bad argument
    default: return SPROCKET_INTERNAL_ERROR;
    }
}

layout for_typed_routines(layout form)
{
    form.offset_type = form.index_type = SPROCKET_INDEX32;
    form.order = SPROCKET_COLUMN_MAJOR;
    return form;
}

} // namespace

owned make_stream()
{
    hipStream_t stream = nullptr;
    check_hip(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return {stream, [](hipStream_t done) { EXPECT_EQ(hipStreamDestroy(done), hipSuccess); }};
}

session::session(hipStream_t stream) : handle(make(ROUTINE(Create), {}, ROUTINE(Destroy)))
{
    set_stream(stream);
}

void session::set_stream(hipStream_t stream) const
{
    ROUTINE(SetStream).run({handle, static_cast<const void*>(stream)});
    context.set_stream(stream);
}

inputs operator+(inputs first, const inputs& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

inputs arrays_of(const guarded_csr& a, const std::string& offsets, const std::string& indices)
{
    const int64_t base = a.form.base;
    return {{&a.offsets, offsets, base + a.nnz + 1}, {&a.indices, indices, base + a.n}, {&a.values}};
}

inputs arrays_of(const guarded_coo& a, const std::string& rows, const std::string& columns)
{
    const int64_t base = a.form.base;
    return {{&a.rows, rows, base + a.m}, {&a.columns, columns, base + a.n}, {&a.values}};
}

inputs arrays_of(const device_matrix& a, const std::string& name)
{
    const sprocket_matrix& view = a.view;
    const int64_t width = view.format == SPROCKET_BSR ? view.block_width : 1;
    const auto field = [&](const char* suffix) { return name.empty() ? name : name + suffix; };
    return {{&a.array(0), field(".offsets"), view.base + view.entries + 1},
            {&a.array(1), field(".row_indices"), view.base + view.rows},
            {&a.array(2), field(".column_indices"), view.base + (view.columns + width - 1) / width},
            {&a.array(3)}};
}

inputs in_place(inputs arrays)
{
    for (input& each : arrays) {
        each.in_place = true;
    }
    return arrays;
}

void call::succeed() const
{
    if (run() != SPROCKET_SUCCESS) {
        throw std::runtime_error(name + " fails: " + sprocket_last_error());
    }
}

snapshot::snapshot(const call& of) : call_(of)
{
    for (const input& each : of.reads) {
        images_.push_back(each.array->download());
    }
}

void snapshot::expect_unchanged(bool in_place_too) const
{
    for (std::size_t i = 0; i < images_.size(); ++i) {
        if (in_place_too || !call_.reads[i].in_place) {
            EXPECT_TRUE(call_.reads[i].array->holds(images_[i])) << call_.name << " changed its input " << i;
        }
    }
}

void snapshot::restore() const
{
    for (std::size_t i = 0; i < images_.size(); ++i) {
        upload(*call_.reads[i].array, images_[i]);
    }
}

void upload(const guarded& array, const image& content)
{
    if (!content.bytes.empty()) {
        check_hip(
            hipMemcpyAsync(array, content.bytes.data(), content.bytes.size(), hipMemcpyHostToDevice, test_stream()));
        check_hip(hipStreamSynchronize(test_stream()));
    }
}

settings settings::varied(sprocket_value_type type, int turn)
{
    const unsigned bits = static_cast<unsigned>(turn) * 2654435761U >> 16;
    settings chosen;
    chosen.form.type = type;
    chosen.form.base = turn & 1;
    chosen.form.offset_type = (bits & 2) != 0 ? SPROCKET_INDEX64 : SPROCKET_INDEX32;
    chosen.form.index_type = (bits & 4) != 0 ? chosen.form.offset_type : SPROCKET_INDEX32;
    chosen.form.order = (bits & 8) != 0 ? SPROCKET_ROW_MAJOR : SPROCKET_COLUMN_MAJOR;
    chosen.form.gap = (bits & 16) != 0 ? 3 : 0;
    chosen.form.misaligned = (bits & 32) != 0;
    chosen.mode = pointer_modes[turn >> 1 & 1];
    return chosen;
}

trial::trial(const session& with, const csr_matrix& matrix, const settings& given)
    : settings(given), a(matrix), type(form.type), plain(for_typed_routines(form)),
      descriptor(matrix_descriptor(form.base)), handle(with.handle.get()), context(with.context.get())
{
    ROUTINE(SetPointerMode).run({handle, mode});
}

form trial::native(sprocket_format format) const
{
    tests::form how(format, form.type);
    how.base = form.base;
    how.offset_type = form.offset_type;
    how.index_type = form.index_type;
    how.order = form.order;
    how.gap = form.gap;
    how.misaligned = form.misaligned;
    return how;
}

void trial::run(const routine& function, const arguments& given, const inputs& reads) const
{
    const arguments all = arguments{handle} + given;
    run(function.name(), reads, [&] { return counterpart(function(all)); });
}

void trial::run(const std::string& name, const inputs& reads, const std::function<sprocket_status()>& function) const
{
    call made{name, {}, function};
    std::copy_if(reads.begin(), reads.end(), std::back_inserter(made.reads),
                 [](const input& each) { return each.array->data() != nullptr; });
    perform(made);
}

void* trial::buffer(const routine& query, const arguments& given)
{
    std::size_t bytes = SIZE_MAX;
    run(query, given + arguments{&bytes}, {});
    return buffer(bytes);
}

void* trial::buffer(std::size_t bytes)
{
    // Beyond a fixed part, no routine needs more than a few copies of the matrix in its largest form.
    const bool may_be_dense = a.rows * a.columns <= (1 << 22);
    const int64_t size =
        a.entries() * 8 + a.rows + (may_be_dense ? a.rows * a.columns : std::min<int64_t>(a.columns, 1 << 22));
    if (bytes > static_cast<std::size_t>((4 << 20) + 256 * size)) {
        throw std::runtime_error("a buffer of " + std::to_string(bytes) + " bytes is out of proportion");
    }
    if (fresh_buffers) {
        return fresh_buffers_.emplace_back(bytes).data();
    }
    const image content{SPROCKET_INT8, std::vector<unsigned char>(bytes, buffer_content)};
    return buffers_.emplace_back(content, misaligns_buffers).data();
}

bool family::takes(const csr_matrix& a, sprocket_value_type type) const
{
    const auto is_tame = [](number value) { return std::abs(value) < 1e15; };
    const auto lacks = [&](needs need, bool holds) { return (demands & need) != 0 && !holds; };
    return !lacks(real_values, format_of(type).parts == 1) && !lacks(few_columns, a.columns <= 1'000'000) &&
           !lacks(few_elements, a.rows * a.columns <= (is_thorough() ? 2'000'000 : 300'000)) &&
           ((demands & finite_values) == 0 || std::all_of(a.values.begin(), a.values.end(), is_tame));
}

void family::run(const session& with, const csr_matrix& a, const settings& given) const
{
    if (!takes(a, given.form.type)) {
        return;
    }
    const layout& form = given.form;
    SCOPED_TRACE(testing::Message() << name << " of " << a.rows << " x " << a.columns << ' '
                                    << format_of(form.type).name << ", base " << form.base << ", widths "
                                    << form.offset_type << form.index_type << ", order " << form.order << ", mode "
                                    << given.mode);
    try {
        trial one(with, a, given);
        script(one);
    } catch (const std::exception& failure) {
        ADD_FAILURE() << failure.what();
    }
}

const std::vector<family>& all_families()
{
    static const std::vector<family> all = [] {
        std::vector<family> joined;
        for (const auto list :
             {dense_and_prune_families, reorder_and_block_families, vector_families, native_families}) {
            const std::vector<family> part = list();
            joined.insert(joined.end(), part.begin(), part.end());
        }
        return joined;
    }();
    return all;
}

std::ostream& operator<<(std::ostream& out, const family& each)
{
    return out << each.name;
}

const csr_matrix& tiny_matrix()
{
    static const csr_matrix a = generate::sparse(generate::ragged("tiny", 11, 16, 4), SPROCKET_FLOAT32);
    return a;
}

const csr_matrix& sample_matrix()
{
    static const csr_matrix a =
        generate::sparse({"sample", 70, 300, [](int64_t row) { return row == 40      ? 290
                                                                      : row % 9 == 2 ? 0
                                                                                     : 50 + row; }},
                         SPROCKET_FLOAT32);
    return a;
}

} // namespace clients::tests
