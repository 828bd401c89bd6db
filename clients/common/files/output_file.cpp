#include "common/files/output_file.hpp"

#include "common/files/failure.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <utility>

namespace clients::files {

output_file::output_file(std::string name) : name_(std::move(name))
{
    const std::filesystem::path destination =
        naming(name_, [&] { return std::filesystem::weakly_canonical(std::filesystem::absolute(name_)); });
    destination_ = destination;

    if (struct stat existing = {}; stat(destination_.c_str(), &existing) != 0) {
        const mode_t mask = umask(0);
        umask(mask);
        permissions_ = 0666 & ~mask;
    } else if (!S_ISREG(existing.st_mode)) {
        fail(name_, ": exists, and is not a regular file");
    } else if (access(destination_.c_str(), W_OK) != 0) {
        fail(name_, ": ", std::strerror(errno));
    } else {
        permissions_ = existing.st_mode & 0777;
    }

    std::random_device random;
    hidden_name_ = destination.parent_path() / text(".sprocket-", std::hex, random(), random());
    descriptor_ = open(destination.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    draft_ = text("/proc/self/fd/", descriptor_);
    if (access(draft_.c_str(), W_OK) != 0) {
        close(descriptor_);
        descriptor_ = open(hidden_name_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
        draft_ = hidden_name_;
    }
    if (descriptor_ < 0) {
        fail(name_, ": cannot create a file in its folder: ", std::strerror(errno));
    }
}

output_file::~output_file()
{
    close(descriptor_);
    unlink(hidden_name_.c_str());
}

void output_file::commit()
{
    fchmod(descriptor_, permissions_); // Some file systems have no permissions to set.
    naming(name_, [&] {
        require_system(fsync(descriptor_) == 0);
        // A link cannot replace a file, so the draft takes its hidden name for a moment.
        require_system(draft_ == hidden_name_ ||
                       linkat(AT_FDCWD, draft_.c_str(), AT_FDCWD, hidden_name_.c_str(), AT_SYMLINK_FOLLOW) == 0);
        require_system(std::rename(hidden_name_.c_str(), destination_.c_str()) == 0);
    });
}

} // namespace clients::files
