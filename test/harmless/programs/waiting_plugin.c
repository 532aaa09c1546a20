// Does the rest of its rank's work while it is being loaded.
#include "../harmless_test.h"

__attribute__((constructor)) static void load(void) {
    announce("in_constructor");
    receive_from(0);
    send_to(0);
    CHECK_OK(MPI_Finalize());
}
