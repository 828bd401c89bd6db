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

class progress_bar {
public:
    ~progress_bar()
    {
        if (drawn_) {
            std::cerr << "\r\033[K";
        }
    }

    void draw(double share)
    {
        if (clock::now() < next_draw_) {
            return;
        }
        constexpr int width = 40;
        const int percent = std::clamp(static_cast<int>(100 * share), 0, 100);
        std::string bar(percent * width / 100, '#');
        bar.resize(width, '-');
        std::cerr << files::text("\rreading [", bar, "] ", percent, '%');
        drawn_ = true;
        next_draw_ = clock::now() + 100ms;
    }

private:
    using clock = std::chrono::steady_clock;

    clock::time_point next_draw_ = clock::now() + 250ms;
    bool drawn_ = false;
};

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

files::matrix read_with_progress(const std::string& path)
{
    if (isatty(STDERR_FILENO) == 0) {
        return files::read_matrix(path);
    }
    progress_bar bar;
    return files::read_matrix(path, [&](double share) { bar.draw(share); });
}

interruptible_output::interruptible_output(const std::string& name) : output_file(name)
{
    current_draft = draft().c_str();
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
