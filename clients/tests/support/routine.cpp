#include "tests/support/routine.hpp"

#include <stdexcept>

namespace clients::tests {

argument argument::or_bad(const argument& wrong, hipsparseStatus_t status) const
{
    argument longer = *this;
    longer.wrong_.emplace_back(wrong.value_, status);
    return longer;
}

std::int64_t argument::bits() const
{
    return std::holds_alternative<void*>(value_) ? reinterpret_cast<std::intptr_t>(pointer()) : as<std::int64_t>();
}

void* argument::pointer() const
{
    return std::get<void*>(value_);
}

number argument::numeric() const
{
    return std::get<number>(value_);
}

arguments operator+(arguments first, const arguments& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

argument required(const argument& pointer)
{
    return pointer.or_bad(nullptr);
}

argument extent(const argument& size)
{
    return size.or_bad(-1);
}

argument choice(const argument& enumerator)
{
    return enumerator.or_bad(77).or_bad(-1);
}

hipsparseStatus_t routine::operator()(const arguments& given) const
{
    if (given.size() != arity_) {
        throw std::logic_error(std::string(name_) + " takes " + std::to_string(arity_) + " arguments");
    }
    return invoke_(function_, given.data());
}

void routine::run(const arguments& given) const
{
    if (const hipsparseStatus_t status = (*this)(given); status != ok) {
        throw std::runtime_error(std::string(name_) + " gives " + hipsparseGetErrorName(status) + ": " +
                                 sprocket_last_error());
    }
}

std::size_t routine::size(const arguments& given) const
{
    std::size_t bytes = SIZE_MAX;
    run(given + arguments{&bytes});
    if (bytes == SIZE_MAX) {
        throw std::runtime_error(std::string(name_) + " writes no size");
    }
    return bytes;
}

void routine::run_after_refusals(const arguments& given) const
{
    std::vector<image> before;
    before.reserve(given.size());
    for (const argument& each : given) {
        before.push_back(each.array_ == nullptr ? image{} : each.array_->download());
    }
    for (std::size_t i = 0; i < given.size(); ++i) {
        for (const auto& [wrong, status] : given[i].wrong_) {
            arguments spoilt = given;
            spoilt[i].value_ = wrong;
            EXPECT_STREQ(hipsparseGetErrorName((*this)(spoilt)), hipsparseGetErrorName(status))
                << name_ << " with argument " << i + 1 << " set to "
                << std::visit([](auto value) { return testing::PrintToString(value); }, wrong);
        }
    }
    for (std::size_t i = 0; i < given.size(); ++i) {
        if (given[i].array_ != nullptr) {
            EXPECT_TRUE(given[i].array_->holds(before[i])) << name_ << " wrote argument " << i + 1 << " in a bad call";
        }
    }
    run(given);
}

routine form_for(sprocket_value_type type, std::initializer_list<routine> forms)
{
    return std::vector<routine>(forms).at(type - SPROCKET_FLOAT32);
}

} // namespace clients::tests
