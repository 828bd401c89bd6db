#include "common/files/output_file.hpp"

#include "common/files/failure.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

namespace clients::files {

output_file::output_file(std::string name) : name_(std::move(name))
{
    const std::filesystem::path destination = naming(name_, [&] { return std::filesystem::weakly_canonical(name_); });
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

    draft_ = destination.parent_path() / ".sprocket-XXXXXX";
    descriptor_ = mkstemp(draft_.data());
    if (descriptor_ < 0) {
        fail(name_, ": cannot create a file in its folder: ", std::strerror(errno));
    }
}

output_file::~output_file()
{
    close(descriptor_);
    if (!committed_) {
        unlink(draft_.c_str());
    }
}

void output_file::commit()
{
    fchmod(descriptor_, permissions_); // Some file systems have no permissions to set.
    if (fsync(descriptor_) != 0 || std::rename(draft_.c_str(), destination_.c_str()) != 0) {
        fail(name_, ": ", std::strerror(errno));
    }
    committed_ = true;
}

} // namespace clients::files
