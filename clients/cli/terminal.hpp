// Long work as a person at a terminal waits for it: with a progress bar, and ready for Ctrl-C.
#pragma once

#include "common/files/output_file.hpp"
#include "common/files/progress.hpp"

#include <atomic>
#include <future>

namespace clients::cli {

/// Appears after a second, if standard error is a terminal. It has its own thread, so it moves while the caller waits.
class progress_bar {
public:
    progress_bar();
    ~progress_bar() { finish(); }
    progress_bar(const progress_bar&) = delete;
    progress_bar& operator=(const progress_bar&) = delete;

    /// Names the next part of the work. Until the result is told a share, the bar shows only that time passes.
    files::progress begin(const char* activity);

    /// Erases the bar. Comes before anything else is printed.
    void finish();

private:
    void draw_until(const std::future<void>& finished) const;

    std::atomic<const char*> activity_ = "reading";
    std::atomic<double> share_ = -1;
    std::promise<void> finishing_;
    std::future<void> drawing_;
};

/// An output file whose draft, should it have a name, is removed if a signal ends the program. One at a time.
class interruptible_output : public files::output_file {
public:
    explicit interruptible_output(const std::string& name);
    ~interruptible_output();
};

} // namespace clients::cli
