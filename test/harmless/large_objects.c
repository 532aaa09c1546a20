// Frees are held back to catch stale handles, but that must not keep large objects in memory.
// A stale handle of a large datatype is still recognized.
//
// ranks: 1
// needs: !sanitizer
// run: indexed
// run: struct
// run: resized
// run: graph
// run: distributed_graph
// run: duplicate_of_graph
// run: stale
// status: failure
// stderr: MPI_Send
#include "harmless_test.h"

#include <malloc.h>

enum { parts = 100000, rounds = 12 };

static int lengths[parts];
static int places[parts];
static int neighbours[parts]; // all are rank 0

static long heap_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

// The gaps are uneven, so that the engine cannot store the type as a vector.
static MPI_Datatype large_indexed(void) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    for (int part = 0; part < parts; part++) {
        lengths[part] = 1 + part % 3;
        places[part] = 8 * part + part % 4;
    }
    MPI_Type_indexed(parts, lengths, places, MPI_INT, &type); // site: stale
    return type;
}

// A struct or a resized type is small itself, and keeps its large part alive.
static MPI_Datatype large_type(char **argv) {
    MPI_Datatype part = large_indexed();
    MPI_Datatype type = part;
    if (is_run(argv, "resized")) MPI_Type_create_resized(part, 0, 64, &type);
    if (is_run(argv, "struct"))
        MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                               (MPI_Datatype[]){MPI_DOUBLE, part}, &type);
    if (type != part) MPI_Type_free(&part);
    MPI_Type_commit(&type);
    return type;
}

static MPI_Comm large_graph(char **argv) {
    MPI_Comm graph = MPI_COMM_NULL;
    MPI_Comm copy = MPI_COMM_NULL;
    if (is_run(argv, "distributed_graph"))
        MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, parts, neighbours, neighbours, parts,
                                       neighbours, neighbours, MPI_INFO_NULL, 0, &graph);
    else
        MPI_Graph_create(MPI_COMM_WORLD, 1, (int[]){parts}, neighbours, 0, &graph);
    if (!is_run(argv, "duplicate_of_graph")) return graph;
    MPI_Comm_dup(graph, &copy);
    MPI_Comm_free(&graph);
    return copy;
}

// Returns the heap in use while the object lived.
static long make_and_free(char **argv) {
    long in_use = 0;
    if (strstr(argv[1], "graph") != NULL) {
        MPI_Comm graph = large_graph(argv);
        in_use = heap_in_use();
        MPI_Comm_free(&graph);
    } else {
        MPI_Datatype type = large_type(argv);
        in_use = heap_in_use();
        MPI_Type_free(&type);
    }
    return in_use;
}

// On the bare engine the second type takes the first one's handle.
static void use_stale_handle(char **argv) {
    MPI_Datatype type = large_type(argv);
    MPI_Datatype stale = type;
    MPI_Type_free(&type); // site: stale
    type = large_type(argv);
    MPI_Send(places, 0, stale, MPI_PROC_NULL, 0, MPI_COMM_WORLD); // site: stale
    MPI_Type_free(&type);
}

static void keep_little(char **argv) {
    const long before = heap_in_use();
    const long one = make_and_free(argv) - before;
    for (int round = 1; round < rounds; round++) make_and_free(argv);
    const long kept = heap_in_use() - before;
    printf("one object takes %ld bytes; %d freed ones keep %ld\n", one, rounds, kept);
    CHECK(one >= parts);
    CHECK(kept < 3 * one);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    if (is_run(argv, "stale"))
        use_stale_handle(argv);
    else
        keep_little(argv);
    MPI_Finalize();
    return passed();
}
