#include "api/hipsparse/front.hpp"

const sprocket::front::quirks sprocket::front::dialect;
