/* The spelling that programs used before ROCm 5.2. */
#include "hipsparse/hipsparse.h"
