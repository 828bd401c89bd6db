/* A program that knows only Sprocket's own API, and needs no HIP header. */
#include <sprocket/sprocket.h>

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    sprocket_context* context = NULL;
    if (sprocket_context_create(&context) != SPROCKET_SUCCESS) {
        fprintf(stderr, "%s\n", sprocket_last_error());
        return EXIT_FAILURE;
    }
    sprocket_context_destroy(context);
    return EXIT_SUCCESS;
}
