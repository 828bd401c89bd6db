#include "api/sprocket/masked.hpp"

#include "api/sprocket/algebra_call.hpp"
#include "model/overlap.hpp"

using namespace sprocket::detail;

namespace {

operand checked_factor(const sprocket_matrix& matrix, const char* name, sprocket_format mask_format, value_type needed)
{
    operand factor = checked_operand(matrix, name, needed != SPROCKET_PATTERN);
    const std::string owner = name;
    require_supported(needed == SPROCKET_PATTERN || matrix.value_type == needed,
                      owner + ".value_type is not that of c, and values are never cast");
    require_supported(factor.view.is_dense() || matrix.format == mask_format,
                      owner + ".format is neither dense nor that of the mask");
    // Its vectors become rows, as those of CSC are already.
    if (factor.view.is_dense() && traits_of(mask_format).is_transposed) {
        factor.view = factor.view.transposed();
    }
    factor.wanted = form::canonical;
    return factor;
}

masked_operand vectors_of(const matrix_view& a)
{
    return a.is_dense() ? masked_operand{false, {}, dense_of(a)} : masked_operand{true, csr_of(a), {}};
}

struct masked_arguments {
    operand mask;
    operand a;
    operand b;
    matrix_view c;

    masked_arguments(sprocket_semiring semiring, const sprocket_matrix& given_mask, bool is_valued,
                     const sprocket_matrix& given_a, const sprocket_matrix& given_b, const sprocket_matrix& given_c)
        : mask(checked_operand(given_mask, "mask", is_valued)), a(mask), b(mask), c(checked_matrix(given_c, "c"))
    {
        require_supported(mask.view.kind == structure::compressed, "mask.format is neither CSR nor CSC");
        require_supported(!is_valued || mask.view.type != SPROCKET_PATTERN,
                          "mask_kind is valued, and mask has no values");
        require_supported(given_c.format == given_mask.format, "c.format is not that of the mask");
        require_summable(c.type, false, "c");
        require(c.rows == mask.view.rows && c.columns == mask.view.columns,
                "c.rows and c.columns are not those of the mask");
        require(c.offsets.data != nullptr, "c.offsets is null");
        c.entries = lesser(c.entries, c.offsets.limit());

        const value_type needed = semiring == SPROCKET_PLUS_PAIR ? SPROCKET_PATTERN : c.type;
        a = checked_factor(given_a, "a", given_mask.format, needed);
        b = checked_factor(given_b, "b", given_mask.format, needed);
        const bool by_column = traits_of(given_mask.format).is_transposed;
        if (by_column) {
            std::swap(a, b); // the views are of the transposes, and every semiring commutes
        }
        require(a.view.rows == c.rows && b.view.rows == c.columns && a.view.columns == b.view.columns,
                by_column ? "a^T b does not have the shape of the CSC mask"
                          : "a b^T does not have the shape of the CSR mask");
    }
};

} // namespace

sprocket_status sprocket_masked_product(sprocket_context* context, sprocket_semiring semiring,
                                        const sprocket_matrix* mask, sprocket_mask_kind mask_kind,
                                        const sprocket_matrix* a, const sprocket_matrix* b, const sprocket_matrix* c,
                                        int64_t* entries, const sprocket_algebra_options* options)
{
    return guarded([&] {
        require_between(semiring, SPROCKET_PLUS_TIMES, SPROCKET_PLUS_PAIR, "semiring");
        require_between(mask_kind, SPROCKET_STRUCTURAL_MASK, SPROCKET_VALUED_MASK, "mask_kind");
        masked_product_by(dot_kernel::automatic, context, semiring, mask, mask_kind, a, b, c, entries, options);
    });
}

void sprocket::detail::masked_product_by(dot_kernel kernel, sprocket_context* context, sprocket_semiring semiring,
                                         const sprocket_matrix* mask, sprocket_mask_kind mask_kind,
                                         const sprocket_matrix* a, const sprocket_matrix* b, const sprocket_matrix* c,
                                         int64_t* entries, const sprocket_algebra_options* options)
{
    algebra_call call(context, options);
    const masked_arguments given{semiring,
                                 read_struct(mask, "mask"),
                                 mask_kind == SPROCKET_VALUED_MASK,
                                 read_struct(a, "a"),
                                 read_struct(b, "b"),
                                 read_struct(c, "c")};
    call.checked_count(entries, "entries");
    masked_job job{
        semiring, csr_of(given.mask.view), vectors_of(given.a.view), vectors_of(given.b.view), csr_of(given.c), kernel};
    const auto operands = {&given.mask, &given.a, &given.b};
    if (!call.proceeds_with(call.algebra().masked_product_bytes(job), operands)) {
        return;
    }
    matrix_view written = given.c;
    written.entries = lesser(written.entries, given.mask.view.entries);
    for (const operand* const input : operands) {
        require_apart(footprints_of(written, "c"), footprints_of(input->view, input->names.owner));
    }
    job.mask = csr_of(call.prepared(given.mask));
    job.a = vectors_of(call.prepared(given.a));
    job.b = vectors_of(call.prepared(given.b));

    void* const buffer = call.options().workspace;
    if (call.on_device()) {
        call.algebra().masked_product(call.ctx(), job, index_array(entries), buffer);
        return;
    }
    const int64_t total =
        call.ctx().receive([&](index_array count) { call.algebra().masked_product(call.ctx(), job, count, buffer); });
    if (entries != nullptr) {
        *entries = total;
    }
    if (total > given.c.entries) {
        throw error(SPROCKET_OVERFLOW,
                    "c has " + std::to_string(total) + " entries, more than c.entries or c.offset_type allows");
    }
}
