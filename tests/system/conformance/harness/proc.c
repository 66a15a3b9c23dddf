#include "tests/system/conformance/harness/proc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t number_in_file(const char *path, const char *label)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return -1;
    char line[256], *end, *start = line + strlen(label);
    int64_t number = -1;
    while (number < 0 && fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0) {
            int64_t parsed = strtoll(start, &end, 10);
            number = end == start ? -1 : parsed;
        }
    fclose(file);
    return number;
}
