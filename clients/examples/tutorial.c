/* The C of docs/tutorial.md: prunes and transposes the matrix of small.mtx, on the CPU. */
#include <sprocket/sprocket.h>

#include <stdio.h>
#include <stdlib.h>

enum { capacity = 100 };

static int32_t rows[capacity];
static int32_t columns[capacity];
static double values[capacity];

static void check(sprocket_status status)
{
    if (status != SPROCKET_SUCCESS) {
        fprintf(stderr, "%s\n", sprocket_last_error());
        exit(1);
    }
}

/* Fills the three arrays from a small Matrix Market file of real, general coordinates, and gives its size line. */
static void read_file(const char* path, int64_t size[3])
{
    FILE* file = fopen(path, "r");
    char line[1024];
    int entries = -1;
    while (file != NULL && entries < capacity && fgets(line, sizeof line, file) != NULL) {
        char* next = line;
        if (line[0] == '%') {
            continue;
        }
        if (entries < 0) {
            for (int i = 0; i < 3; ++i) {
                size[i] = strtoll(next, &next, 10);
            }
        } else {
            rows[entries] = (int32_t)strtol(next, &next, 10);
            columns[entries] = (int32_t)strtol(next, &next, 10);
            values[entries] = strtod(next, &next);
        }
        ++entries;
    }
    if (file == NULL || fclose(file) != 0 || entries != size[2]) {
        fprintf(stderr, "cannot read %s as a matrix of up to %d entries\n", path, capacity);
        exit(1);
    }
}

int main(void)
{
    int64_t size[3] = {0};
    read_file("small.mtx", size);

    const sprocket_matrix source = {.struct_size = sizeof source,
                                    .format = SPROCKET_COO,
                                    .value_type = SPROCKET_FLOAT64,
                                    .base = 1,
                                    .rows = size[0],
                                    .columns = size[1],
                                    .entries = size[2],
                                    .row_indices = rows,
                                    .column_indices = columns,
                                    .values = values};
    const sprocket_rule rule = {
        .struct_size = sizeof rule, .keep = SPROCKET_KEEP_ABOVE, .threshold = 0.5, .operation = SPROCKET_TRANSPOSE};
    sprocket_matrix target = {.struct_size = sizeof target,
                              .format = SPROCKET_CSR,
                              .value_type = SPROCKET_FLOAT64,
                              .rows = source.columns,
                              .columns = source.rows};

    const sprocket_context_options options = {.struct_size = sizeof options, .device_type = SPROCKET_CPU};
    sprocket_context* context = NULL;
    sprocket_plan* plan = NULL;
    check(sprocket_context_create_with(&options, &context));
    check(sprocket_plan_create(context, &source, &rule, &target, &plan));
    check(sprocket_count(plan, &target.entries));

    int32_t* offsets = target.offsets = calloc(target.rows + 1, sizeof(int32_t));
    int32_t* indices = target.column_indices = calloc(target.entries, sizeof(int32_t));
    double* kept = target.values = calloc(target.entries, sizeof(double));
    check(sprocket_fill(plan, &target));

    for (int row = 0; row < target.rows; ++row) {
        for (int i = offsets[row]; i < offsets[row + 1]; ++i) {
            printf("(%d, %d) %g\n", row, indices[i], kept[i]);
        }
    }
    free(offsets);
    free(indices);
    free(kept);
    sprocket_plan_destroy(plan);
    sprocket_context_destroy(context);
    return 0;
}
