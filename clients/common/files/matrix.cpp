#include "common/files/matrix.hpp"

#include "common/files/failure.hpp"

#include <algorithm>

namespace clients::files {

sprocket_value_type index_type_of(const matrix& a)
{
    return index_type_for(std::max({a.rows, a.columns, a.values.size()}));
}

void require_whole_blocks(const matrix& a)
{
    if (a.block_rows < 1 || a.block_columns < 1 || a.rows % a.block_rows != 0 || a.columns % a.block_columns != 0) {
        fail("blocks of ", a.block_rows, " x ", a.block_columns, " do not divide a matrix of ", a.rows, " x ", a.columns,
             ", as those of a .npz file must");
    }
}

} // namespace clients::files
