// The vendor's library, as the process has loaded it.
#pragma once

namespace sprocket::overlay {

/// "cusparse" or "hipsparse": how the library's file and its functions are named.
extern const char* const vendor_prefix;

/// The vendor's own definition of a function, named without the prefix. Null if it has none, or is not loaded yet.
/// Once found, the library stays loaded.
void* vendor_symbol(const char* name) noexcept;

template <class Function>
Function* vendor_function(const char* name) noexcept
{
    return reinterpret_cast<Function*>(vendor_symbol(name));
}

} // namespace sprocket::overlay
