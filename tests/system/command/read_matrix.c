/* read_matrix FILE [.mtx]: writes what the command's readers make of FILE to stdout, as .npy or in
 * that format. */
#include "client/cli/matrix_write.h"

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    matrix m;
    char message[MATRIX_MESSAGE_BYTES];
    bool done = matrix_read(argv[1], &m, message);
    fputs(message, stderr);
    if (done)
        done = matrix_writer_for(argc > 2 ? argv[2] : ".npy")(stdout, &m);
    matrix_free(&m);
    return !done;
}
