#include "common/files/binary_file.hpp"

#include "common/files/failure.hpp"
#include "common/files/signature.hpp"

#include <array>

namespace clients::files {

binary_reader::binary_reader(const std::string& path)
    : size_(regular_file_size(path)), file_(std::fopen(path.c_str(), "rb"), std::fclose)
{
    require_system(file_ != nullptr);
}

double binary_reader::share_read() const
{
    return static_cast<double>(std::ftell(file_.get())) / static_cast<double>(size_);
}

std::size_t binary_reader::read(char* to, std::size_t bytes)
{
    const std::size_t count = std::fread(to, 1, bytes, file_.get());
    require_system(std::ferror(file_.get()) == 0);
    return count;
}

void binary_reader::seek(std::int64_t position)
{
    require_system(std::fseek(file_.get(), position, SEEK_SET) == 0);
}

std::string_view binary_reader::describe()
{
    std::array<char, 32> start = {};
    seek(0);
    return describe_contents({start.data(), read(start.data(), start.size())});
}

binary_writer::binary_writer(const std::string& path) : file_(std::fopen(path.c_str(), "wb"), std::fclose)
{
    require_system(file_ != nullptr);
}

void binary_writer::write(std::string_view bytes, const progress& report)
{
    for (std::size_t done = 0; done < bytes.size(); done += step_bytes) {
        report(static_cast<double>(done) / static_cast<double>(bytes.size()));
        const std::string_view step = bytes.substr(done, step_bytes);
        require_system(std::fwrite(step.data(), 1, step.size(), file_.get()) == step.size());
    }
    require_system(std::fflush(file_.get()) == 0);
}

} // namespace clients::files
