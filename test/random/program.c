/* Runs the random programs of some seeds, one after another, or one program with a fault.
 *
 *     program correct|planted single|multiple windows|no-windows JOB FIRST_SEED COUNT [ONLY]
 *     program list
 */
#include "program.h"

#include <signal.h>
#include <sys/prctl.h>

enum { most_steps = 24, most_steps_before_fault = 6 };

Job job;
static int first_seed;
static int seed_count;

static Step step_of(int seed, int index, Pending *pending) {
    const uint64_t shared = (uint64_t)seed << 32 | (uint64_t)index << 8;
    return (Step){shared, shared + 1 + world_rank(), index + 1, pending};
}

static Team split(Step *step, MPI_Comm comm, int colours) {
    MPI_Comm made;
    const int colour = draw_alone(step, colours);
    MPI_Comm_split(comm, colour, draw_alone(step, most_ranks), &made);
    return team_of(made);
}

static void run_program(int seed) {
    Pending pending = {0};
    Step step = step_of(seed, 0, &pending);
    const int steps = 1 + draw(&step, job.planted ? most_steps_before_fault : most_steps);
    Team all = split(&step, MPI_COMM_WORLD, 1);
    Team part = split(&step, all.comm, 2);
    for (int index = 1; index <= steps; index++) {
        step = step_of(seed, index, &pending);
        take_step(&step, &all, &part);
    }
    step = step_of(seed, steps + 1, &pending);
    if (job.planted) {
        plant_fault(&step, seed, &all, &part);
        return;
    }
    finish_pending(&step);
    free_team(&part);
    maybe_nap(&step);
    free_team(&all);
}

static void initialize(void) {
    int provided = 0;
    const int lower_level = draw_for_job("level", 3) == 0 ? MPI_THREAD_FUNNELED : MPI_THREAD_SINGLE;
    MPI_Init_thread(NULL, NULL, job.threads ? MPI_THREAD_MULTIPLE : lower_level, &provided);
    CHECK(world_size() >= 2 && world_size() <= most_ranks);
    CHECK(!job.threads || provided == MPI_THREAD_MULTIPLE);
    open_record();
    choose_step_kinds();
}

static void run_planted_job(void) {
    start_pool_before_init();
    initialize();
    start_pool_after_init();
    run_program(first_seed);
    MPI_Finalize();
}

static void *run_correct_job(void *unused) {
    prepare_exit_before_init();
    start_pool_before_init();
    initialize();
    start_pool_after_init();
    find_peer_clocks();
    start_disturbances();
    for (int seed = first_seed; seed < first_seed + seed_count; seed++) {
        begin_program(seed);
        run_program(seed);
        end_program();
    }
    record_address_space();
    Pending pending = {0};
    Step step = step_of(job.number, most_steps + 2, &pending);
    begin_exit();
    take_last_step(&step);
    finalize_somehow(&step);
    return unused;
}

int main(int argc, char **argv) {
    if (is_run(argv, "list")) {
        list_step_kinds();
        list_last_steps();
        list_exit_paths();
        return 0;
    }
    CHECK(argc == 7 || argc == 8);
    job = (Job){.planted = is_run(argv, "planted"),
                .threads = strcmp(argv[2], "multiple") == 0,
                .windows = strcmp(argv[3], "windows") == 0,
                .number = atoi(argv[4]),
                .checked = getenv("EXEUNT_CHECK") != NULL,
                .only = argc == 8 ? argv[7] : ""};
    first_seed = atoi(argv[5]);
    seed_count = atoi(argv[6]);
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* a hung rank must not outlive a launcher that was killed */
    if (job.planted)
        run_planted_job();
    else if (wants_mpi_on_second_thread())
        pthread_join(start_thread(run_correct_job, NULL), NULL);
    else
        run_correct_job(NULL);
    return 0;
}
