/* Loads a library late and locally, as Python does its modules, and runs its make_calls. With none, does nothing. */
#include "expect.h"

#include <dlfcn.h>

int main(int argc, char** argv)
{
    if (argc > 1) {
        void* const library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
        EXPECT(library != NULL);
        ((void (*)(void))dlsym(library, "make_calls"))();
    }
    return EXIT_SUCCESS;
}
