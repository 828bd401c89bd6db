/* What the C programs of this folder check with. */
#ifndef SPROCKET_TESTS_EXPECT_H
#define SPROCKET_TESTS_EXPECT_H

#include <stdio.h>
#include <stdlib.h>

static void expect(int holds, int line, const char* what)
{
    if (!holds) {
        fprintf(stderr, "line %d failed: %s\n", line, what);
        exit(EXIT_FAILURE);
    }
}

#define EXPECT(condition) expect(condition, __LINE__, #condition)
/* Success is 0 in the runtimes and in the sparse libraries. */
#define OK(call) expect((call) == 0, __LINE__, #call)

#endif
