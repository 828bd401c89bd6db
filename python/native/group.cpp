#include "group.hpp"

namespace sprocket::python {

namespace {

uintptr_t number_of(const void* address)
{
    return reinterpret_cast<uintptr_t>(address);
}

} // namespace

template <class Call>
int group::in_python(void* self, const Call& call) noexcept
{
    const nb::gil_scoped_acquire held;
    group& own = *static_cast<group*>(self);
    try {
        call(own.collectives_);
        return 0;
    } catch (...) {
        own.raised_ = std::current_exception();
        return 1;
    }
}

group::group(nb::object collectives) : sprocket_group{}, collectives_(std::move(collectives))
{
    struct_size = sizeof(sprocket_group);
    rank = nb::cast<int32_t>(collectives_.attr("rank"));
    size = nb::cast<int32_t>(collectives_.attr("size"));
    takes_device_memory = nb::cast<bool>(collectives_.attr("takes_device_memory")) ? 1 : 0;
    user = this;
    all_reduce = [](void* self, int64_t* numbers, int64_t count) {
        return in_python(self, [&](nb::handle to) { to.attr("sum_at")(number_of(numbers), count); });
    };
    all_to_all = [](void* self, const void* send, const int64_t* send_starts, void* receive,
                    const int64_t* receive_starts, int on_device) {
        return in_python(self, [&](nb::handle to) {
            to.attr("send_at")(number_of(send), number_of(send_starts), number_of(receive), number_of(receive_starts),
                               on_device != 0);
        });
    };
}

} // namespace sprocket::python
