#include "watch/agent/node/node_shm.hpp"

#include "unit.hpp"

#include <cstdio>
#include <cstring>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace exeunt::watch::agent;

namespace {

std::unique_ptr<NodeShm> new_shm(int ranks = 2) {
    return NodeShm::create({1, 2}, {.ranks = ranks, .local_ranks = ranks});
}

struct stat file_of(const NodeShm &shm) {
    struct stat file {};
    ck_assert_int_eq(fstat(shm.descriptor(), &file), 0);
    return file;
}

void limit_file_size(rlim_t bytes) {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes;
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

} // namespace

UNIT_TEST(shm, is_private_nameless_and_small) {
    const auto shm = new_shm(128);
    ck_assert_uint_eq(file_of(*shm).st_mode & 0777, 0600);
    ck_assert_uint_eq(file_of(*shm).st_nlink, 0);
    const NodeShm::Mailbox last = shm->answer(shm->rank_shms().back());
    ck_assert(shm->write(last, 1, std::string(8 << 20, 'x')));
    ck_assert(shm->write(last, 2, "small"));
    ck_assert_int_lt(file_of(*shm).st_blocks * 512, 128 * 16384);
}

UNIT_TEST(shm, a_mailbox_gives_only_the_serial_that_it_holds) {
    const auto shm = new_shm();
    const auto other = NodeShm::open(getpid(), shm->descriptor());
    ck_assert(shm->write(shm->question(), 5, "who?"));
    ck_assert(other->read(other->question(), 5) == "who?");
    ck_assert(!other->read(other->question(), 4));
    ck_assert(!shm->write(shm->question(), 6, std::string(longest_answer + 1, 'x')));
    ck_assert(!other->read(other->question(), 6));
}

UNIT_TEST(shm, a_file_size_limit_is_an_error_and_no_signal) {
    const auto roomy = new_shm();
    limit_file_size(1 << 20);
    ck_assert(!roomy->write(roomy->status(), 1, "past the limit"));
    const auto fitted = new_shm();
    ck_assert(fitted->write(fitted->status(), 1, "within it"));
    limit_file_size(64 << 10);
    try {
        new_shm();
        ck_abort_msg("a board was made with no room for it");
    } catch (const std::runtime_error &error) {
        ck_assert_ptr_nonnull(strstr(error.what(), "ulimit -f"));
    }
}

UNIT_TEST(shm, never_writes_to_a_file_that_took_its_descriptor) {
    auto shm = new_shm();
    const int descriptor = shm->descriptor();
    FILE *users = tmpfile();
    ck_assert_int_eq(dup2(fileno(users), descriptor), descriptor);
    ck_assert(!shm->write(shm->question(), 1, "text"));
    shm.reset();
    ck_assert_int_eq(lseek(descriptor, 0, SEEK_END), 0);
    ck_assert_int_eq(fclose(users), 0);
}

UNIT_TEST(shm, a_forked_child_has_its_own_call_sequences_and_no_descriptor) {
    const auto shm = new_shm();
    const int descriptor = shm->descriptor();
    auto &sequence = shm->attach_rank(1).sequences[3];
    sequence.set_count(41);
    const pid_t child = fork();
    if (child == 0)
        _exit(sequence.begin_write() == 42 && !NodeShm::is_node_shm(getpid(), descriptor) ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    ck_assert_int_eq(status, 0);
    ck_assert_uint_eq(sequence.count(), 41);
}

UNIT_TEST(shm, call_sequences_outlive_it) {
    auto shm = new_shm();
    auto &sequence = shm->attach_rank(0).sequences[0];
    sequence.set_count(7);
    shm.reset();
    ck_assert_uint_eq(sequence.begin_write(), 8);
}
