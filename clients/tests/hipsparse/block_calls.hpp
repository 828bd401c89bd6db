// The call sequences of the block routines, each checked against an expected result.
#pragma once

#include "reference/block.hpp"
#include "tests/support/objects.hpp"

namespace clients::tests::blocks {

using reference::block_matrix;
using reference::block_shape;

inline hipsparseDirection_t direction_of(block_shape shape)
{
    return shape.column_major ? HIPSPARSE_DIRECTION_COLUMN : HIPSPARSE_DIRECTION_ROW;
}

inline argument block_size(int size)
{
    return extent(size).or_bad(0);
}

inline arguments sizes_of(block_shape shape)
{
    return {block_size(shape.rows), block_size(shape.columns)};
}

/// An array of no elements is null already.
inline argument array(const guarded& given)
{
    return given.data() != nullptr ? required(given) : argument(given);
}

inline arguments arrays_of(const guarded_csr& a)
{
    return {array(a.values), array(a.offsets), array(a.indices)};
}

/// Targets have the other base, where a routine allows it.
struct conversions {
    hipsparseHandle_t handle;
    layout form = {};
    hipsparsePointerMode_t mode = HIPSPARSE_POINTER_MODE_HOST;
    bool tries_bad_arguments = false;

    layout target_form() const
    {
        layout other = form;
        other.base = 1 - form.base;
        return other;
    }

    void run(const routine& call, const arguments& given) const
    {
        tries_bad_arguments ? call.run_after_refusals(given) : call.run(given);
    }

    template <class Size = std::size_t>
    guarded buffer_from(const routine& query, const arguments& given) const
    {
        Size bytes = 0;
        run(query, given + arguments{required(&bytes)});
        EXPECT_GT(bytes, Size{0});
        return guarded(static_cast<std::size_t>(bytes));
    }

    /// These routines ignore the matrix type.
    void csr2bsr(const csr_matrix& a, const block_matrix& expected) const
    {
        const owned from = matrix_descriptor(form.base, HIPSPARSE_MATRIX_TYPE_SYMMETRIC);
        const owned to = matrix_descriptor(1 - form.base, HIPSPARSE_MATRIX_TYPE_TRIANGULAR);
        const guarded_csr input(a, form);
        const guarded_csr c(expected.blocks, target_form(), role::output);
        const scalar total = blank_total(mode);
        const arguments head{required(handle), choice(direction_of(expected.shape)), extent(input.m), extent(input.n),
                             required(from)};
        const arguments target{block_size(expected.shape.rows), required(to)};
        run(ROUTINE(Xcsr2bsrNnz), head + arguments{array(input.offsets), array(input.indices)} + target +
                                      arguments{array(c.offsets), required(total)});
        ASSERT_TRUE(total.is(c.nnz));
        run(SDCZ(form.type, csr2bsr), head + arrays_of(input) + target + arrays_of(c));
        EXPECT_TRUE(c.holds(expected.blocks));
    }

    /// The fill gets a fresh buffer or, in base 1, none: it may rely on nothing that the count left there.
    void csr2gebsr(const csr_matrix& a, const block_matrix& expected) const
    {
        const owned from = matrix_descriptor(form.base);
        const owned to = matrix_descriptor(1 - form.base);
        const guarded_csr input(a, form);
        const guarded_csr c(expected.blocks, target_form(), role::output);
        const scalar total = blank_total(mode);
        const arguments head{required(handle), choice(direction_of(expected.shape)), extent(input.m), extent(input.n),
                             required(from)};
        const arguments sizes = sizes_of(expected.shape);
        const routine query = SDCZ(form.type, csr2gebsr_bufferSize);
        const guarded buffer = buffer_from(query, head + arrays_of(input) + sizes);
        run(ROUTINE(Xcsr2gebsrNnz),
            head + arguments{array(input.offsets), array(input.indices), required(to), array(c.offsets)} + sizes +
                arguments{required(total), buffer});
        ASSERT_TRUE(total.is(c.nnz));
        const guarded fresh = form.base == 0 ? buffer_from(query, head + arrays_of(input) + sizes) : guarded();
        run(SDCZ(form.type, csr2gebsr),
            head + arrays_of(input) + arguments{required(to)} + arrays_of(c) + sizes + arguments{fresh});
        EXPECT_TRUE(c.holds(expected.blocks));
    }

    /// Square blocks go through the BSR routines.
    void from_csr(const csr_matrix& a, const block_matrix& expected) const
    {
        expected.shape.rows == expected.shape.columns ? csr2bsr(a, expected) : csr2gebsr(a, expected);
    }

    void to_csr(const block_matrix& a, const csr_matrix& expected) const
    {
        const owned from = matrix_descriptor(form.base);
        const owned to = matrix_descriptor(1 - form.base);
        const guarded_csr input(a.blocks, form);
        const guarded_csr c(expected, target_form(), role::output);
        const bool square = a.shape.rows == a.shape.columns;
        run(square ? SDCZ(form.type, bsr2csr) : SDCZ(form.type, gebsr2csr),
            arguments{required(handle), choice(direction_of(a.shape)), extent(input.m), extent(input.n),
                      general(from)} +
                arrays_of(input) + (square ? arguments{block_size(a.shape.rows)} : sizes_of(a.shape)) +
                arguments{general(to)} + arrays_of(c));
        EXPECT_TRUE(c.holds(expected));
    }

    void to_gebsc(const block_matrix& a, const csr_matrix& expected, hipsparseAction_t action) const
    {
        const guarded_csr input(a.blocks, form);
        const guarded_csr t(expected, form, role::output);
        const arguments head{required(handle), extent(input.m), extent(input.n), extent(input.nnz)};
        const guarded buffer =
            buffer_from(SDCZ(form.type, gebsr2gebsc_bufferSize), head + arrays_of(input) + sizes_of(a.shape));
        const bool numeric = action == HIPSPARSE_ACTION_NUMERIC;
        run(SDCZ(form.type, gebsr2gebsc),
            head + arguments{numeric ? array(input.values) : nullptr, array(input.offsets), array(input.indices)} +
                sizes_of(a.shape) +
                arguments{numeric ? array(t.values) : t.values, array(t.indices), array(t.offsets), choice(action),
                          choice(form.base), required(buffer)});
        EXPECT_TRUE(t.offsets.holds(index_image(expected.offsets, form.base)));
        EXPECT_TRUE(t.indices.holds(index_image(expected.indices, form.base)));
        EXPECT_TRUE(numeric ? t.values.holds(value_image(expected.values, form.type)) : t.values.is_blank());
    }

    void regroup(const block_matrix& a, const block_matrix& expected) const
    {
        const owned from = matrix_descriptor(form.base);
        const owned to = matrix_descriptor(1 - form.base);
        const guarded_csr input(a.blocks, form);
        const guarded_csr c(expected.blocks, target_form(), role::output);
        const scalar total = blank_total(mode);
        const arguments head{required(handle),  choice(direction_of(a.shape)),
                             extent(input.m),   extent(input.n),
                             extent(input.nnz), general(from)};
        const arguments source = head + arrays_of(input) + sizes_of(a.shape);
        const arguments sizes = sizes_of(expected.shape);
        const routine query = SDCZ(form.type, gebsr2gebsr_bufferSize);
        const guarded buffer = buffer_from<int>(query, source + sizes);
        run(ROUTINE(Xgebsr2gebsrNnz), head + arguments{array(input.offsets), array(input.indices)} + sizes_of(a.shape) +
                                          arguments{general(to), array(c.offsets)} + sizes +
                                          arguments{required(total), required(buffer)});
        ASSERT_TRUE(total.is(c.nnz));
        const guarded fresh = buffer_from<int>(query, source + sizes);
        run(SDCZ(form.type, gebsr2gebsr),
            source + arguments{general(to)} + arrays_of(c) + sizes + arguments{required(fresh)});
        EXPECT_TRUE(c.holds(expected.blocks));
    }

    void round_trip(const csr_matrix& a, block_shape shape) const
    {
        SCOPED_TRACE(testing::Message() << "blocks of " << shape.rows << " x " << shape.columns);
        const block_matrix b = reference::to_blocks(a, shape);
        from_csr(a, b);
        to_csr(b, reference::expand(b));
    }

    void regroup(const block_matrix& a, block_shape shape) const
    {
        shape.column_major = a.shape.column_major;
        regroup(a, reference::to_blocks(reference::expand(a), shape));
    }
};

} // namespace clients::tests::blocks
