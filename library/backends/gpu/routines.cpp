// The rest of the interface on a GPU.
#include "backends/routines.hpp"

#include "backends/gpu/algebra/masked.hpp"
#include "backends/gpu/algebra/multiply.hpp"
#include "backends/gpu/algebra/reduce.hpp"
#include "backends/gpu/formats/coo.hpp"
#include "backends/gpu/formats/hyb.hpp"
#include "backends/gpu/primitives/arrays.hpp"
#include "backends/gpu/primitives/gather.hpp"
#include "backends/gpu/sort/deal.hpp"

namespace sprocket::detail {

const routines& gpu_routines()
{
    static constexpr routines all = {
        fill_sequence,
        counts_to_offsets,
        gather,
        gather_and_clear,
        gather_groups,
        scatter,
        deal,
        longest_row,
        count_beyond_width,
        to_hyb,
        from_hyb,
        multiply_bytes,
        prepare_multiply,
        multiply,
        multiply,
        reduce_bytes,
        reduce,
        dot,
        dot_widened,
        masked_product_bytes,
        masked_product,
    };
    return all;
}

} // namespace sprocket::detail
