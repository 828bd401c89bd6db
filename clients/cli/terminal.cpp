#include "cli/terminal.hpp"

#include "common/files/failure.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <iostream>

namespace clients::cli {
namespace {

using namespace std::chrono_literals;

/// Filled up to `share`, or with a marker that moves with each `tick` if the share is unknown.
std::string bar_text(double share, int tick)
{
    constexpr int width = 40;
    std::string bar(width, '-');
    if (!(share >= 0)) {
        return files::text('[', bar.replace(tick % (width - 2), 3, "###"), ']');
    }
    const auto percent = static_cast<int>(100 * std::min(share, 1.0));
    std::fill_n(bar.begin(), percent * width / 100, '#');
    return files::text('[', bar, "] ", percent, '%');
}

std::atomic<const char*> current_draft = nullptr;

void remove_draft_and_end(int signal)
{
    if (const char* draft = current_draft.load()) {
        unlink(draft);
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

progress_bar::progress_bar()
{
    if (isatty(STDERR_FILENO) != 0) {
        drawing_ = std::async(std::launch::async, &progress_bar::draw_until, this, finishing_.get_future());
    }
}

files::progress progress_bar::begin(const char* activity)
{
    share_ = -1;
    activity_ = activity;
    return [this](double share) { share_ = share; };
}

void progress_bar::finish()
{
    if (drawing_.valid()) {
        finishing_ = {}; // An abandoned promise makes its future ready.
        drawing_ = {};   // Waits for the thread.
    }
}

void progress_bar::draw_until(const std::future<void>& finished) const
{
    int tick = 0;
    for (; finished.wait_for(tick == 0 ? 1000ms : 100ms) == std::future_status::timeout; ++tick) {
        std::cerr << files::text('\r', activity_.load(), ' ', bar_text(share_, tick), ' ', 1 + tick / 10, " s\033[K");
    }
    if (tick > 0) {
        std::cerr << "\r\033[K";
    }
}

interruptible_output::interruptible_output(const std::string& name) : output_file(name)
{
    current_draft = hidden_name().c_str();
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
        if (std::signal(signal, remove_draft_and_end) == SIG_IGN) {
            std::signal(signal, SIG_IGN); // As nohup asked.
        }
    }
}

interruptible_output::~interruptible_output()
{
    current_draft = nullptr;
}

} // namespace clients::cli
