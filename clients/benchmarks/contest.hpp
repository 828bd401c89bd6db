// One case, a family on an input, as run by Sprocket and by the vendor's library.
#pragma once

#include "benchmarks/memory.hpp"

#include <functional>
#include <optional>
#include <string>

namespace bench {

struct contest_settings {
    int repetitions = 0; ///< 0 repeats for a fixed time.
    bool with_vendor = true;
    bool with_sprocket = true;
    bool states_form = false; ///< whether the native API is told what form its sources have
};

struct measurement {
    double seconds = 0;
    std::size_t workspace_bytes = 0;
};

/// One library's side of a case.
struct outcome {
    std::optional<measurement> measured; ///< Only if the output was checked and right.
    std::string problem;                 ///< Why not; empty if this side was not asked for.
};

/// What a family measures one library with. All work goes to the null stream.
class trial {
public:
    using step = std::function<void()>;

    explicit trial(int repetitions, bool states_form = false) : repetitions_(repetitions), states_form_(states_form) {}

    bool states_form() const { return states_form_; }

    /// Allocates the buffer that the library asked for, and reports its size.
    untyped_pointer workspace(std::size_t bytes);

    /// Takes the median time of `run`. `poison` spoils the outputs after the warm-up, so that none can be left over.
    void time(const step& run, const step& poison);

    /// For work in place: `restore` puts the input back before every run, outside the time.
    void time_in_place(const step& run, const step& restore);

    const measurement& measured() const { return measured_; }

private:
    void repeat(const step& run, const step& prepare);

    int repetitions_;
    bool states_form_;
    device_buffer workspace_;
    measurement measured_;
};

class contest {
public:
    /// Times a library with the trial and then checks its output; throws if a call fails or the output is wrong.
    using side = std::function<void(trial&)>;

    explicit contest(const contest_settings& settings) : settings_(settings) {}

    /// The bytes of each input and each output, once: what the floor is made of.
    void set_bytes(std::size_t bytes) { bytes_ = bytes; }

    void run_sprocket(const side& run);
    void run_vendor(const side& run);

    /// Makes run_vendor report this reason and call nothing.
    void excuse_vendor(const std::string& reason) { vendor_excuse_ = reason; }

    std::size_t bytes() const { return bytes_; }
    const outcome& sprocket() const { return sprocket_; }
    const outcome& vendor() const { return vendor_; }

private:
    outcome attempt(const side& run) const;

    contest_settings settings_;
    std::size_t bytes_ = 0;
    std::string vendor_excuse_;
    outcome sprocket_;
    outcome vendor_;
};

/// Bytes read plus bytes written in a second, by a copy of `bytes` within the device.
double measure_copy_bandwidth(std::size_t bytes);

} // namespace bench
