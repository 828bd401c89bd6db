// Runs of entries that are counted together, which keeps the scan short, and the scratch that holds their flags.
#pragma once

#include "model/arithmetic.hpp"

namespace sprocket::detail {

/// Their flags fill a byte.
constexpr int entries_in_run = 8;

/// The end has a run too.
constexpr int64_t runs_of(int64_t entries)
{
    return entries / entries_in_run + 1;
}

/// A flag for each of some columns, and then one for each entry.
struct run_flags {
    uint8_t* of_columns;
    uint8_t* of_entries;

    run_flags(void* scratch, int64_t columns)
        : of_columns(static_cast<uint8_t*>(scratch)), of_entries(of_columns + runs_of(columns))
    {
    }

    static int64_t bytes(int64_t columns, int64_t entries) { return runs_of(columns) + runs_of(entries); }
};

} // namespace sprocket::detail
