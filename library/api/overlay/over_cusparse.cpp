// What the overlay exports over cuSPARSE, whose handles, enums and complex types are laid out as hipSPARSE's.
#include "api/hipsparse/entry.hpp"
#include "api/overlay/frame.hpp"
#include "api/overlay/routines.hpp"
#include "api/overlay/vendor.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#define SPROCKET_VENDOR_PREFIX "cusparse"

namespace sprocket::front {

constexpr quirks dialect = []() noexcept {
    quirks cusparse;
    cusparse.refuses_negative_csr_threshold = false;
    cusparse.ranks_in_mixed_precision = true;
    cusparse.ranks_nan_lowest = true;
    cusparse.typed_csr2csc_waits = false;
    cusparse.limits_ell_width = false;
    return cusparse;
}();

} // namespace sprocket::front

namespace sprocket::overlay {

const char* const vendor_prefix = SPROCKET_VENDOR_PREFIX;

namespace {

template <class Parameter, class Ours, class Theirs>
using replaced = std::conditional_t<std::is_same_v<Parameter, Ours>, Theirs, Parameter>;

/// `Routine` with the parameter types of cuSPARSE.
template <auto Routine>
struct adapted;

template <class... Parameters, hipsparseStatus_t (*Routine)(Parameters...)>
struct adapted<Routine> {
    static hipsparseStatus_t float_percentage(replaced<Parameters, double, float>... arguments)
    {
        return Routine(arguments...);
    }

    /// cuSPARSE takes no square block that is larger than the matrix, so the last word on one is its own.
    template <int BlockSize>
    static hipsparseStatus_t block_inside(Parameters... arguments)
    {
        const std::tuple all(arguments...);
        const hipsparseStatus_t fits = front::api_call([&] {
            front::require_at_most(std::get<BlockSize>(all), std::min(std::get<2>(all), std::get<3>(all)), "blockDim");
        });
        return fits == HIPSPARSE_STATUS_SUCCESS ? Routine(arguments...) : fits;
    }

    /// A size query that writes a `Theirs` where the routine writes an `Ours`.
    template <class Ours, class Theirs>
    static hipsparseStatus_t sized(replaced<Parameters, Ours*, Theirs*>... arguments)
    {
        Ours bytes = 0;
        Theirs* const output = last_of(arguments...);
        const auto redirected = [&](auto argument) {
            if constexpr (std::is_same_v<decltype(argument), Theirs*>) {
                return argument != nullptr ? &bytes : nullptr;
            } else {
                return argument;
            }
        };
        if (const auto status = Routine(redirected(arguments)...); status != HIPSPARSE_STATUS_SUCCESS) {
            return status;
        }
        return front::api_call([&] {
            detail::require(static_cast<uint64_t>(bytes) <= std::numeric_limits<Theirs>::max(),
                            "the size does not fit an int; ask the form that ends in Ext", SPROCKET_OVERFLOW);
            *output = static_cast<Theirs>(bytes);
        });
    }

    static hipsparseStatus_t int_size(replaced<Parameters, std::size_t*, int*>... arguments)
    {
        return sized<std::size_t, int>(arguments...);
    }

    static hipsparseStatus_t wide_size(replaced<Parameters, int*, std::size_t*>... arguments)
    {
        return sized<int, std::size_t>(arguments...);
    }
};

} // namespace

#define SPROCKET_SERVE_PERCENTAGE(name) SPROCKET_SERVE_WITH(name, adapted<hipsparse##name>::float_percentage)
#define SPROCKET_SERVE_TO_BSR(name) SPROCKET_SERVE_WITH(name, adapted<hipsparse##name>::block_inside<8>)
#define SPROCKET_SERVE_INT_SIZE(name) SPROCKET_SERVE_WITH(name, adapted<hipsparse##name>::int_size)
#define SPROCKET_SERVE_EXT(name) SPROCKET_SERVE_WITH(name##Ext, adapted<hipsparse##name>::wide_size)
#define SPROCKET_SERVE_AS_EXT(name) SPROCKET_SERVE_WITH(name##Ext, hipsparse##name)

SPROCKET_COMMON_ROUTINES(SPROCKET_SERVE)
SPROCKET_SERVE_WITH(Xcsr2bsrNnz, adapted<hipsparseXcsr2bsrNnz>::block_inside<7>)
SPROCKET_S_D_C_Z(SPROCKET_SERVE_TO_BSR, csr2bsr)
SPROCKET_PERCENTAGE_ROUTINES(SPROCKET_SERVE_PERCENTAGE)
SPROCKET_BLOCK_SIZE_QUERIES(SPROCKET_SERVE_INT_SIZE)
SPROCKET_BLOCK_SIZE_QUERIES(SPROCKET_SERVE_AS_EXT)
SPROCKET_S_D_C_Z(SPROCKET_SERVE_EXT, gebsr2gebsr_bufferSize)
SPROCKET_STATEFUL_ROUTINES(SPROCKET_PASS_ON)
SPROCKET_ENTRY(Destroy, hipsparseDestroy, destroy(arguments...))

// The routines of <sprocket/cusparse_legacy.h>.
#define SPROCKET_REVIVE(name)                                                                                          \
    SPROCKET_ENTRY(name, hipsparse##name, serve<call_kind::revived>(#name, hipsparse##name, arguments...))

SPROCKET_TYPED_CONVERSIONS(SPROCKET_REVIVE)
SPROCKET_HYB_CONVERSIONS(SPROCKET_REVIVE)
SPROCKET_S_D_C_Z(SPROCKET_REVIVE, gthr)
SPROCKET_S_D_C_Z(SPROCKET_REVIVE, gthrz)
SPROCKET_S_D_C_Z(SPROCKET_REVIVE, sctr)
SPROCKET_S_D_C_Z(SPROCKET_REVIVE, csrmv)
SPROCKET_S_D_C_Z(SPROCKET_REVIVE, hybmv)
SPROCKET_ENTRY(CreateHybMat, hipsparseCreateHybMat, report("CreateHybMat", hipsparseCreateHybMat(arguments...)))
SPROCKET_ENTRY(DestroyHybMat, hipsparseDestroyHybMat, report("DestroyHybMat", hipsparseDestroyHybMat(arguments...)))

} // namespace sprocket::overlay
