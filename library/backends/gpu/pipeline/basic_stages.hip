// The stages that are one routine of convert/ each.
#include "backends/gpu/formats/coo.hpp"
#include "backends/gpu/formats/to_dense.hpp"
#include "backends/gpu/pipeline/route.hpp"
#include "backends/gpu/pipeline/stage.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/for_each.hpp"
#include "backends/gpu/sort/sort.hpp"
#include "backends/gpu/sort/transpose.hpp"

namespace sprocket::detail {

namespace {

/// A routine's buffer, sized before the widths and the count of its target are known.
class reserved_buffer {
public:
    reserved_buffer(workspace& memory, std::size_t bytes)
        : bytes_(bytes), memory_(memory.take_bytes(static_cast<int64_t>(bytes)))
    {
    }

    /// Null, which means the pool, should a routine ever need more for fewer or narrower entries.
    void* holding(std::size_t bytes) const { return bytes <= bytes_ ? memory_ : nullptr; }

private:
    std::size_t bytes_;
    void* memory_;
};

any_view widened(any_view a)
{
    a.offsets.wide = a.row_indices.wide = a.column_indices.wide = true;
    return a;
}

any_view cut_to(any_view a, extent entries)
{
    a.entries = entries;
    return a;
}

class write_empty : public stage {
public:
    write_empty(workspace& memory, const any_view& target)
    {
        result_ = target;
        if (target.format != SPROCKET_DENSE) {
            result_.entries = 0;
        } else if (target.entries.bound != 0) {
            buffer_ = memory.take_bytes(static_cast<int64_t>(to_dense_bytes(target.dense())));
        }
    }

    void write(context& ctx, const any_view& to) const override
    {
        if (to.format == SPROCKET_DENSE && to.entries.bound != 0) {
            to_dense(ctx, to.shaped_as(SPROCKET_CSR, 0).csr(), to.dense(), buffer_);
        }
        fill_sequence(ctx, to.offsets, to.segments() + 1, 0, 0);
    }

private:
    void* buffer_ = nullptr;
};

class write_copy : public stage {
public:
    write_copy(const any_view& a, sprocket_format format, bool conjugate) : a_(a), conjugate_(conjugate)
    {
        result_ = a.shaped_as(format, a.entries);
    }

    void write(context& ctx, const any_view& to) const override
    {
        copy_rows(ctx, a_, to);
        copy_indices(ctx, a_.column_indices, to.column_indices, to.entries);
        if (to.values.type != SPROCKET_PATTERN) {
            route_values(ctx, {conjugate_}, a_.values, to.entries, 1, to.values);
        }
    }

private:
    any_view a_;
    bool conjugate_;
};

class write_transpose : public stage {
public:
    write_transpose(workspace& memory, const any_view& a)
        : a_(a), buffer_(memory, transpose_bytes(a.csr(), widened(a.transposed()).csr()))
    {
        result_ = a.shaped_as(SPROCKET_CSR, a.entries).transposed();
    }

    void write(context& ctx, const any_view& to) const override
    {
        const csr_view a = cut_to(a_, to.entries).csr();
        transpose(ctx, a, to.csr(), buffer_.holding(transpose_bytes(a, to.csr())));
    }

private:
    any_view a_;
    reserved_buffer buffer_;
};

class write_dense : public stage {
public:
    write_dense(workspace& memory, const any_view& a, const any_view& target, bool transpose)
        : a_(a), transpose_(transpose),
          buffer_(memory.take_bytes(static_cast<int64_t>(to_dense_bytes(oriented(target)))))
    {
        result_ = target;
    }

    void write(context& ctx, const any_view& to) const override
    {
        if (a_.format == SPROCKET_CSR) {
            to_dense(ctx, a_.csr(), oriented(to), buffer_);
        } else {
            to_dense(ctx, a_.coo(), oriented(to), buffer_);
        }
    }

private:
    dense_view oriented(const any_view& d) const { return transpose_ ? d.dense().transposed() : d.dense(); }

    any_view a_;
    bool transpose_;
    void* buffer_;
};

class write_sorted : public stage {
public:
    write_sorted(workspace& memory, const any_view& a) : a_(a), buffer_(memory, sort_bytes(a.coo(), widened(a).coo()))
    {
        result_ = a.shaped_as(SPROCKET_COO, a.entries);
    }

    void write(context& ctx, const any_view& to) const override
    {
        const coo_view a = cut_to(a_, to.entries).coo();
        sort_entries(ctx, a, to.coo(), buffer_.holding(sort_bytes(a, to.coo())));
    }

private:
    any_view a_;
    reserved_buffer buffer_;
};

class write_sorted_rows : public stage {
public:
    write_sorted_rows(workspace& memory, const any_view& a)
        : a_(a), buffer_(memory, sort_rows_bytes(a.csr(), widened(a).csr()))
    {
        result_ = a.shaped_as(SPROCKET_CSR, a.entries);
    }

    void write(context& ctx, const any_view& to) const override
    {
        copy_rows(ctx, a_, to);
        sort_rows(ctx, a_.csr(), to.csr(), buffer_.holding(sort_rows_bytes(a_.csr(), to.csr())));
    }

private:
    any_view a_;
    reserved_buffer buffer_;
};

} // namespace

void copy_offsets(context& ctx, index_array from, index_array to, int64_t count, int64_t capacity)
{
    for_each(ctx, count, [=] __device__(int64_t i) { to.set(i, lesser(from.get(i), capacity)); });
}

void copy_rows(context& ctx, const any_view& a, const any_view& to)
{
    if (a.format == SPROCKET_CSR && to.format == SPROCKET_CSR) {
        copy_offsets(ctx, a.offsets, to.offsets, a.rows + 1, to.entries.bound);
    } else if (a.format == SPROCKET_CSR) {
        offsets_to_rows(ctx, a.offsets, a.rows, to.entries, to.row_indices);
    } else if (to.format == SPROCKET_CSR) {
        rows_to_offsets(ctx, a.row_indices, to.entries, a.rows, to.offsets);
    } else {
        copy_indices(ctx, a.row_indices, to.row_indices, to.entries);
    }
}

stage_pointer empty_stage(workspace& memory, const any_view& target)
{
    return std::make_shared<write_empty>(memory, target);
}

stage_pointer copy_stage(const any_view& a, sprocket_format format, bool conjugate)
{
    return std::make_shared<write_copy>(a, format, conjugate);
}

stage_pointer transpose_stage(workspace& memory, const any_view& a)
{
    return std::make_shared<write_transpose>(memory, a);
}

stage_pointer to_dense_stage(workspace& memory, const any_view& a, const any_view& target, bool transpose)
{
    return std::make_shared<write_dense>(memory, a, target, transpose);
}

stage_pointer sort_stage(workspace& memory, const any_view& a)
{
    return std::make_shared<write_sorted>(memory, a);
}

bool can_sort_rows(const any_view& a)
{
    const int bytes = a.values.element_bytes();
    return a.format == SPROCKET_CSR && (bytes == 0 || bytes == 4 || bytes == 8) && !a.entries.on_device;
}

stage_pointer sort_rows_stage(workspace& memory, const any_view& a)
{
    return std::make_shared<write_sorted_rows>(memory, a);
}

} // namespace sprocket::detail
