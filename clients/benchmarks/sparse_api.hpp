// Lets a family write its calls once, for Sprocket's hipSPARSE and for cuSPARSE:
//
//     run_both(contest, [&](auto& library, trial& trial) {
//         const auto handle = SPARSE_NEW(Create, Destroy)();
//         SPARSE(Xcsr2coo)(handle, ..., SPARSE_ENUM(INDEX_BASE_ZERO));
//     });
//
// The macros read `library`, and a call that fails throws.
#pragma once

#include "benchmarks/contest.hpp"
#include "benchmarks/values.hpp"

#include <hipsparse/hipsparse.h>

#ifdef SPROCKET_BENCH_CUSPARSE
#define DISABLE_CUSPARSE_DEPRECATED
// Both headers declare these names.
#define pruneInfo_t cusparsePruneInfo_t
#define csru2csrInfo_t cusparseCsru2csrInfo_t
#include <cusparse.h>
#undef pruneInfo_t
#undef csru2csrInfo_t
#define SPARSE_EITHER(ours, theirs) library.either(ours, theirs)
#else
#define SPARSE_EITHER(ours, theirs) library.either(ours, nullptr)
#endif

#include <stdexcept>
#include <vector>

#define SPARSE_FUNCTION(name) SPARSE_EITHER(hipsparse##name, cusparse##name)
#define SPARSE_ENUM(name) SPARSE_EITHER(HIPSPARSE_##name, CUSPARSE_##name)
#define SPARSE_DATA_TYPE(type)                                                                                         \
    form_for(type, SPARSE_EITHER(HIP_R_32F, CUDA_R_32F), SPARSE_EITHER(HIP_R_64F, CUDA_R_64F),                         \
             SPARSE_EITHER(HIP_C_32F, CUDA_C_32F), SPARSE_EITHER(HIP_C_64F, CUDA_C_64F))
#define SPARSE_INDEX_TYPE(width) ((width) == index_width::wide ? SPARSE_ENUM(INDEX_64I) : SPARSE_ENUM(INDEX_32I))

/// A function, by its name without the library's prefix.
#define SPARSE(name) library.checked(#name, SPARSE_FUNCTION(name))

/// The S or D form of a function.
#define SPARSE_REAL(type, name)                                                                                        \
    library.checked(#name, (type).is_double, SPARSE_FUNCTION(S##name), SPARSE_FUNCTION(D##name))

/// The S, D, C or Z form of a function.
#define SPARSE_TYPED(type, name)                                                                                       \
    [&](auto... arguments) {                                                                                           \
        (type).is_complex ? library.checked(#name, (type).is_double, SPARSE_FUNCTION(C##name),                         \
                                            SPARSE_FUNCTION(Z##name))(arguments...)                                    \
                          : SPARSE_REAL(type, name)(arguments...);                                                     \
    }

/// A function that returns a new handle or descriptor, which lives as long as `library`.
#define SPARSE_NEW(create, destroy) library.creator(#create, SPARSE_FUNCTION(create), SPARSE_FUNCTION(destroy))

namespace bench {

template <class Form>
Form form_for(value_type type, Form s, Form d, Form c, Form z)
{
    if (type.is_complex) {
        return type.is_double ? z : c;
    }
    return type.is_double ? d : s;
}

template <bool IsVendor>
class sparse_library {
public:
    static constexpr bool is_vendor = IsVendor;

    template <class Ours, class Theirs>
    static auto either([[maybe_unused]] Ours ours, [[maybe_unused]] Theirs theirs)
    {
        if constexpr (IsVendor) {
            return theirs;
        } else {
            return ours;
        }
    }

    sparse_library() = default;
    sparse_library(const sparse_library&) = delete;
    sparse_library& operator=(const sparse_library&) = delete;

    ~sparse_library()
    {
        for (; !destructors_.empty(); destructors_.pop_back()) {
            destructors_.back()();
        }
    }

    template <class Function>
    auto checked(const char* name, Function function) const
    {
        return [=](auto... arguments) { check(name, function(arguments...)); };
    }

    template <class Single, class Double>
    auto checked(const char* name, bool is_double, Single single_form, Double double_form) const
    {
        return
            [=](auto... arguments) { check(name, is_double ? double_form(arguments...) : single_form(arguments...)); };
    }

    template <class Status, class Object, class... Parameters, class Destroy>
    auto creator(const char* name, Status (*create)(Object*, Parameters...), Destroy destroy)
    {
        return [=](Parameters... arguments) {
            Object object = nullptr;
            check(name, create(&object, arguments...));
            destructors_.emplace_back([=] { destroy(object); });
            return object;
        };
    }

private:
    template <class Status>
    static void check(const char* name, Status status)
    {
        const sparse_library library;
        if (status != SPARSE_ENUM(STATUS_SUCCESS)) {
            throw std::runtime_error(std::string(name) + " returned " + SPARSE_FUNCTION(GetErrorName)(status));
        }
    }

    std::vector<std::function<void()>> destructors_;
};

/// Runs `sequence(library, trial)` with Sprocket, and then with cuSPARSE if this build has it.
template <class Sequence>
void run_both(contest& contest, const Sequence& sequence)
{
    contest.run_sprocket([&](trial& trial) {
        sparse_library<false> library;
        sequence(library, trial);
    });
#ifdef SPROCKET_BENCH_CUSPARSE
    contest.run_vendor([&](trial& trial) {
        sparse_library<true> library;
        sequence(library, trial);
    });
#endif
}

} // namespace bench
