// Where the command's work runs.
#pragma once

#include <sprocket/sprocket.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace clients::cli {

enum class device_choice { automatic, cpu, gpu };

/// For the rest of the run.
void choose_device(device_choice choice);

/// The name of the GPU. Fails if there is none.
std::string gpu_name();

/// Whether there may yet be work on memory that is the machine's own.
bool may_use_host_memory();

/// The devices that the work so far has run on.
std::string devices_used();

/// A context, and memory that it can work on.
class device {
public:
    /// For a matrix of so many values. Unless one was chosen, it is the CPU until the work outweighs a GPU's start.
    explicit device(std::int64_t values);

    sprocket_context* context() const { return context_.get(); }
    bool is_cpu() const { return is_cpu_; }

    std::shared_ptr<void> allocate(std::size_t bytes) const;

    /// `bytes` of the host's at `from` as the device can reach them: a copy on a GPU, and on the CPU the same memory.
    std::shared_ptr<void> borrow(void* from, std::size_t bytes) const;

    void upload(void* to, const void* from, std::size_t bytes) const;
    void download(void* to, const void* from, std::size_t bytes) const;
    void wait() const;

private:
    bool is_cpu_;
    std::shared_ptr<sprocket_context> context_;
};

} // namespace clients::cli
