// Every rank sends first, with a message below the size that no engine buffers.
//
// ranks: 2
// nodes: 2
// env: EXEUNT_WATCH_DELAY=0.05
// status: 86
//
// run: shared_memory
// stderr: deadlock
// run: tcp
// env: UCX_TLS=tcp,self UCX_RNDV_THRESH=16k OMPI_MCA_btl=tcp,self
// stderr: deadlock
// run: datagrams
// env: EXEUNT_STALL=0.5 EXEUNT_ON_STALL=abort
// stderr: stall
// stderr: on rank 1, a send to or from another node may only be slow
// run: unread_bytes
// env: EXEUNT_STALL=0.5 EXEUNT_ON_STALL=abort
// stderr: stall
// stderr: on rank 1, a send to or from another node may only be slow
// stderr: TCP
#include "hang_test.h"

#include <netinet/in.h>
#include <sys/socket.h>

static void leave_bytes_unread(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    const int sender = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    CHECK(connect(sender, (struct sockaddr *)&address, size) == 0);
    CHECK(accept(listener, NULL, NULL) >= 0 && write(sender, "", 1) == 1);
}

int main(int argc, char **argv) {
    static char data[128 * 1024];
    MPI_Init(&argc, &argv);
    if (world_rank() == 1 && is_run(argv, "datagrams")) CHECK(socket(AF_INET, SOCK_DGRAM, 0) >= 0);
    if (world_rank() == 1 && is_run(argv, "unread_bytes")) leave_bytes_unread();
    MPI_Send(data, sizeof data, MPI_BYTE, 1 - world_rank(), 0, MPI_COMM_WORLD); // site
    return 1;
}
