/* ROCm 7's name for these declarations. */
#include "hipsparse-descriptors.h"
