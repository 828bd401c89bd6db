#include "common/files/text_file.hpp"

#include "common/files/failure.hpp"

#include <sys/stat.h>

#include <cmath>

namespace clients::files {

text_file::text_file(const std::string& path) : file_(gzopen(path.c_str(), "rb"), gzclose)
{
    struct stat status = {};
    require_system(file_ && stat(path.c_str(), &status) == 0);
    file_bytes_ = S_ISREG(status.st_mode) ? static_cast<double>(status.st_size) : INFINITY;
    gzbuffer(file_.get(), 1 << 17);
}

bool text_file::read(std::string& lines)
{
    constexpr int run_bytes = 1 << 20;
    if (at_end_) {
        return false;
    }
    const std::size_t kept = unfinished_line_.size();
    lines.resize(kept + run_bytes);
    unfinished_line_.copy(lines.data(), kept);
    const int bytes = gzread(file_.get(), lines.data() + kept, run_bytes);

    int error = Z_OK;
    gzerror(file_.get(), &error);
    require_system(error != Z_ERRNO);
    if (error != Z_OK) {
        fail("the compressed data is ", error == Z_BUF_ERROR ? "cut short" : "damaged");
    }

    lines.resize(kept + bytes);
    at_end_ = bytes < run_bytes;
    const std::size_t last_newline = lines.rfind('\n');
    if (last_newline == std::string::npos && lines.find('\r') < lines.find_last_not_of(" \t\r")) {
        fail("lines end in CR alone; they must end in LF or CRLF");
    }
    if (at_end_) {
        if (!lines.empty() && lines.back() != '\n') {
            lines += '\n';
        }
        return !lines.empty();
    }
    if (last_newline == std::string::npos) {
        fail("a line is longer than ", readable_size(run_bytes));
    }
    unfinished_line_.assign(lines, last_newline + 1);
    lines.resize(last_newline + 1);
    return true;
}

double text_file::most_bytes() const
{
    constexpr double best_deflate_ratio = 1032;
    return gzdirect(file_.get()) != 0 ? file_bytes_ : file_bytes_ * best_deflate_ratio;
}

double text_file::share_read() const
{
    return at_end_ ? 1 : static_cast<double>(gzoffset(file_.get())) / file_bytes_;
}

} // namespace clients::files
