// A fatal error that the engine finds is explained by the call's arguments, in each error class.
//
// ranks: 2
// status: failure
//
// run: rank
// stderr: MPI_ERR_RANK: dest is 7, but MPI_COMM_WORLD has ranks 0 to 1
// stderr: count=1, datatype=MPI_INT, dest=7, tag=0
// run: rank-in-half
// stderr: source is 1, but communicator 1 has only rank 0
// run: tag
// stderr: MPI_ERR_TAG: tag is -5, but tags run from 0
// run: count
// stderr: MPI_ERR_COUNT: count is -3, which is negative
// run: counts
// stderr: the element of recvcounts for rank 1 is -2
// run: root
// stderr: MPI_ERR_ROOT: root is 2, but MPI_COMM_WORLD has ranks 0 to 1
// run: buffer
// stderr: buf is NULL, but count is 4
// run: alias
// stderr: sendbuf and recvbuf are the same buffer
// stderr: MPI_IN_PLACE
// run: operator
// stderr: MPI_ERR_OP: MPI_BAND is not defined for MPI_DOUBLE
// run: uncommitted
// stderr: sendtype is datatype 2, which was never committed
// stderr: MPI_Type_commit
// run: null-type
// stderr: MPI_ERR_TYPE: datatype is MPI_DATATYPE_NULL
// run: null-comm
// stderr: MPI_ERR_COMM: comm is MPI_COMM_NULL
// run: topology
// stderr: MPI_ERR_TOPOLOGY: the communicator lacks the topology
// run: no-epoch-pt2pt
// needs: openmpi4
// env: OMPI_MCA_osc=pt2pt
// stderr: MPI_ERR_RMA_SYNC: no epoch is open on rank 1 of window 1
// run: no-epoch
// needs: !openmpi
// stderr: MPI_ERR_RMA_SYNC: no epoch is open on rank 1 of window 1
// run: range
// needs: openmpi
// stderr: the access of 4 bytes at displacement -9 lies outside the memory of rank 1
// stderr: the window has 32 bytes
// run: no-file
// stderr: MPI_ERR_NO_SUCH_FILE: the file, or its folder, does not exist
// stderr: filename="no/such/file"
// run: file-count
// stderr: MPI_File_write
// stderr: count=-1
// run: unwrapped
// stderr: MPI_Info_delete
// stderr: MPI_ERR_INFO_NOKEY
// run: threads
// stderr: dest is 7
// run: others-return
// stderr: dest is 7, but communicator 1 has ranks 0 to 1
#include "mpi_test.h"

static int words[8];

static void fail_in_message(char **argv) {
    MPI_Comm world = MPI_COMM_WORLD;
    if (is_run(argv, "rank") || is_run(argv, "threads"))
        MPI_Send(words, 1, MPI_INT, 7, 0, world);                        // site: rank threads
    if (is_run(argv, "tag")) MPI_Ssend(words, 1, MPI_INT, 0, -5, world); // site: tag
    if (is_run(argv, "buffer")) MPI_Send(NULL, 4, MPI_INT, 0, 0, world); // site: buffer
    if (is_run(argv, "count")) {
        // The second call takes the fast path.
        MPI_Request requests[2];
        MPI_Isend(words, 1, MPI_INT, 0, 0, world, &requests[0]);
        MPI_Isend(words, -3, MPI_INT, 0, 0, world, &requests[1]); // site: count
        MPI_Waitall(2, requests, (MPI_Status[2]){0});
    }
}

static void fail_in_collective(char **argv) {
    MPI_Comm world = MPI_COMM_WORLD;
    const int counts[] = {1, -2};
    double in = 0;
    double out = 0;
    if (is_run(argv, "root")) MPI_Bcast(words, 1, MPI_INT, 2, world); // site: root
    if (is_run(argv, "counts"))
        MPI_Reduce_scatter(words, words + 4, counts, MPI_INT, MPI_SUM, world); // site: counts
    if (is_run(argv, "alias"))
        MPI_Allreduce(words, words, 2, MPI_INT, MPI_SUM, world); // site: alias
    if (is_run(argv, "operator"))
        MPI_Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_BAND, world); // site: operator
}

static void fail_by_handle(char **argv) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Datatype good = MPI_DATATYPE_NULL;
    MPI_Datatype bad = MPI_DATATYPE_NULL;
    if (is_run(argv, "null-comm")) MPI_Comm_size(comm, words);                   // site: null-comm
    if (is_run(argv, "null-type")) MPI_Send(words, 1, bad, 0, 0, MPI_COMM_SELF); // site: null-type
    if (is_run(argv, "topology")) MPI_Cartdim_get(MPI_COMM_WORLD, words);        // site: topology
    if (is_run(argv, "uncommitted")) {
        MPI_Type_contiguous(2, MPI_INT, &good);
        MPI_Type_commit(&good);
        MPI_Type_contiguous(2, MPI_INT, &bad);                            // site: uncommitted
        MPI_Allgather(words, 1, bad, words + 4, 1, good, MPI_COMM_WORLD); // site: uncommitted
    }
    if (is_run(argv, "rank-in-half")) {
        MPI_Comm_split(MPI_COMM_WORLD, world_rank(), 0, &comm); // site: rank-in-half
        MPI_Probe(1, 0, comm, MPI_STATUS_IGNORE);               // site: rank-in-half
    }
    if (is_run(argv, "others-return")) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
        return_errors();
        CHECK_CLASS(MPI_Send(words, 1, MPI_INT, 9, 0, MPI_COMM_WORLD), MPI_ERR_RANK);
        MPI_Send(words, 1, MPI_INT, 7, 0, comm); // site: others-return
    }
}

static void fail_in_window(char **argv) {
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Win win = MPI_WIN_NULL;
    const MPI_Aint at = is_run(argv, "range") ? -9 : 0;
    int *base = NULL;
    MPI_Win_allocate(32, 4, MPI_INFO_NULL, world, &base, &win); // site: no-epoch range
    if (is_run(argv, "range")) MPI_Win_lock_all(0, win);
    MPI_Put(words, 1, MPI_INT, 1, at, 1, MPI_INT, win); // site: no-epoch no-epoch-pt2pt range
    MPI_Win_flush(1, win);
}

int main(int argc, char **argv) {
    const int level = is_run(argv, "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, words);
    fail_in_message(argv); // site: rank
    fail_in_collective(argv);
    fail_by_handle(argv);
    if (strncmp(argv[1], "no-epoch", 8) == 0 || is_run(argv, "range")) fail_in_window(argv);
    if (is_run(argv, "no-file")) {
        const char *path = "no/such/file";
        MPI_File file = MPI_FILE_NULL;
        MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
        MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file); // site: no-file
    }
    if (is_run(argv, "file-count")) {
        MPI_File file = MPI_FILE_NULL;
        MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
        MPI_File_open(MPI_COMM_SELF, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                      &file);
        MPI_File_write(file, &argc, 1, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_write(file, &argc, -1, MPI_INT, MPI_STATUS_IGNORE); // site: file-count
    }
    if (is_run(argv, "unwrapped")) {
        MPI_Info info = MPI_INFO_NULL;
        MPI_Info_create(&info);
        MPI_Info_delete(info, "absent"); // site: unwrapped
    }
    MPI_Finalize();
    return 0;
}
