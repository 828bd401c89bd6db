// Files as a person at a terminal waits for them: with a progress bar, and ready for Ctrl-C.
#pragma once

#include "common/files/files.hpp"
#include "common/files/output_file.hpp"

namespace clients::cli {

/// Shows a bar if the read is long and standard error is a terminal.
files::matrix read_with_progress(const std::string& path);

/// An output file whose draft is also removed if a signal ends the program. One at a time.
class interruptible_output : public files::output_file {
public:
    explicit interruptible_output(const std::string& name);
    ~interruptible_output();
};

} // namespace clients::cli
