// Failures travel as exceptions inside the libraries, and become a status and a sentence at the C boundary.
#pragma once

#include "model/attributes.hpp"

#include <sprocket/sprocket.h>

#include <stdexcept>
#include <string>

namespace sprocket::detail {

class SPROCKET_PRIVATE error : public std::runtime_error {
public:
    error(sprocket_status status, const std::string& sentence) : std::runtime_error(sentence), status_(status) {}
    sprocket_status status() const { return status_; }

private:
    sprocket_status status_;
};

inline void require(bool holds, const char* sentence, sprocket_status otherwise = SPROCKET_INVALID_ARGUMENT)
{
    if (!holds) {
        throw error(otherwise, sentence);
    }
}

/// Keeps the sentence of the exception being handled for last_error(), and returns its status.
SPROCKET_PRIVATE sprocket_status record_current_exception() noexcept;

const char* last_error() noexcept;
/// The status that went with it, which a front's own may not tell from others.
SPROCKET_PRIVATE sprocket_status last_status() noexcept;

/// The frame of every C entry point.
template <class Body>
sprocket_status guarded(Body&& body) noexcept
{
    try {
        body();
        return SPROCKET_SUCCESS;
    } catch (...) {
        return record_current_exception();
    }
}

} // namespace sprocket::detail
