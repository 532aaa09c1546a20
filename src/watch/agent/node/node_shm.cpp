#include "watch/agent/node/node_shm.hpp"

#include "util/process/batch_job.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <system_error>
#include <unistd.h>

namespace exeunt::watch::agent {

namespace {

// Every release keeps this in the first word of the memory.
std::uint64_t shm_format() {
    return mix(mix(protocol_version(), sizeof(Header)), sizeof(RankShm));
}

constexpr std::size_t smallest_mailbox = 64 << 10;
constexpr std::size_t kept_after_use = 64 << 10; // of a mailbox; the rest goes back to the system

// The mappings that a forked child must detach from. Unit tests have several in one process.
std::array<std::atomic<NodeShm *>, 64> attached;

void require(bool succeeded, const char *what) {
    if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
}

std::string path_of(int pid, int descriptor) {
    return "/proc/" + std::to_string(pid) + "/fd/" + std::to_string(descriptor);
}

std::size_t mapped_size(std::size_t rank_count) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return (sizeof(Header) + rank_count * sizeof(RankShm) + page - 1) / page * page;
}

// Growing a file past it raises SIGXFSZ.
std::size_t file_size_limit() {
    rlimit limit{};
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : 0;
}

void store_text(std::span<char> field, const std::string &text) {
    text.copy(field.data(), field.size() - 1);
}

template <class Transfer, class Byte>
bool transfer_all(Transfer transfer, int descriptor, std::span<Byte> bytes, off_t offset) {
    while (!bytes.empty()) {
        const ssize_t moved = transfer(descriptor, bytes.data(), bytes.size(), offset);
        if (moved <= 0) return false;
        bytes = bytes.subspan(static_cast<std::size_t>(moved));
        offset += moved;
    }
    return true;
}

} // namespace

void Futex::wake() {
    wakes++;
    syscall(SYS_futex, &wakes, FUTEX_WAKE, INT_MAX);
}

void Futex::wait(std::uint32_t seen, Time longest) const {
    if (longest <= Time(0)) return;
    const timespec limit{longest.count() / 1'000'000, longest.count() % 1'000'000 * 1000};
    syscall(SYS_futex, &wakes, FUTEX_WAIT, seen, longest == never ? nullptr : &limit);
}

std::int64_t seconds_since_boot() {
    timespec now{};
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec;
}

std::unique_ptr<NodeShm> NodeShm::create(const Token &token, const Bootstrap::Layout &layout) {
    const auto rank_count = static_cast<std::size_t>(layout.local_ranks);
    const std::size_t size = mapped_size(rank_count);
    const std::size_t room = std::max(file_size_limit(), size) - size;
    const std::size_t mailbox_size = std::min(longest_answer, room / mailbox_count(rank_count));
    if (mailbox_size < smallest_mailbox)
        throw std::runtime_error(
            "the file size limit (ulimit -f) leaves no room for shared memory");

    std::unique_ptr<NodeShm> shm(new NodeShm());
    shm->descriptor_ =
        Descriptor(memfd_create(std::string(shm_name).c_str(), MFD_CLOEXEC | MFD_ALLOW_SEALING));
    require(shm->descriptor() >= 0, "cannot create shared memory");
    require(fchmod(shm->descriptor(), S_IRUSR | S_IWUSR) == 0 &&
                fallocate(shm->descriptor(), 0, 0, static_cast<off_t>(size)) == 0 &&
                fcntl(shm->descriptor(), F_ADD_SEALS, F_SEAL_SHRINK) == 0,
            "cannot allocate shared memory");
    shm->map(rank_count);
    for (RankShm &rank_shm : shm->rank_shms()) rank_shm.process_lock.initialize();
    Header &header = shm->header();
    header.token = token;
    header.layout = layout;
    header.started = seconds_since_boot();
    header.mailbox_size = mailbox_size;
    const BatchJob &batch = batch_environment().job;
    store_text(header.batch_id, batch.id);
    store_text(header.batch_step, batch.step);
    store_text(header.batch_array_task, batch.array_task);
    header.format = shm_format();
    if (rank_count > 1) shm->socket_.listen(shm->descriptor_);
    return shm;
}

bool NodeShm::is_node_shm(int pid, int descriptor) {
    std::array<char, 64> target{};
    return readlink(path_of(pid, descriptor).c_str(), target.data(), target.size() - 1) > 0 &&
           target.data() == "/memfd:" + std::string(shm_name) + " (deleted)";
}

std::unique_ptr<NodeShm> NodeShm::open(int pid, int descriptor) {
    std::unique_ptr<NodeShm> shm(new NodeShm());
    // Seen from another PID namespace, the path may name anything. Look before opening it.
    if (proc_shows_own_namespace() && is_node_shm(pid, descriptor)) {
        shm->descriptor_ = Descriptor(::open(path_of(pid, descriptor).c_str(), O_RDWR | O_CLOEXEC));
        require(shm->descriptor() >= 0, "cannot open shared memory through /proc");
    } else {
        shm->descriptor_ = shm->socket_.request(pid, descriptor);
    }

    Header header{};
    if (pread(shm->descriptor(), &header, sizeof header, 0) != sizeof header ||
        header.format != shm_format() || header.layout.local_ranks < 1 ||
        lseek(shm->descriptor(), 0, SEEK_END) <
            static_cast<off_t>(mapped_size(static_cast<std::size_t>(header.layout.local_ranks))))
        throw std::runtime_error("the shared memory is that of another release of Exeunt");
    shm->map(static_cast<std::size_t>(header.layout.local_ranks));
    return shm;
}

void NodeShm::map(std::size_t rank_count) {
    const std::size_t size = mapped_size(rank_count);
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor(), 0);
    require(memory != MAP_FAILED, "cannot map shared memory");
    madvise(memory, size, MADV_DONTDUMP); // it holds the token
    memory_ = memory;
    rank_count_ = rank_count;
}

NodeShm::~NodeShm() {
    for (std::atomic<NodeShm *> &entry : attached)
        if (entry == this) entry = nullptr;
    detach();
}

RankShm &NodeShm::attach_rank(int local_rank) {
    static const int registered = pthread_atfork(nullptr, nullptr, [] {
        for (std::atomic<NodeShm *> &entry : attached)
            if (NodeShm *shm = entry.exchange(nullptr)) shm->detach();
    });
    if (registered != 0) throw std::bad_alloc();
    EXEUNT_ASSERT(own_rank_ == nullptr && local_rank < std::ssize(rank_shms()));
    own_rank_ = &rank_shms()[static_cast<std::size_t>(local_rank)];
    own_rank_->pid_namespace = own_process_id().pid_namespace;
    for (std::atomic<NodeShm *> &entry : attached)
        if (NodeShm *none = nullptr; entry.compare_exchange_strong(none, this)) break;
    return *own_rank_;
}

// This also runs in forked children, so it must take no lock. It makes the mmap system call
// directly, because UCX's hook on mmap takes one.
void NodeShm::detach() {
    descriptor_.close();
    socket_.close();
    if (own_rank_ == nullptr) {
        if (memory_ != nullptr) munmap(memory_, mapped_size(rank_count_));
        return;
    }
    std::array<std::uint64_t, sequences_per_rank> counts{};
    for (std::size_t i = 0; i < sequences_per_rank; i++)
        counts[i] = own_rank_->sequences[i].count();
    syscall(SYS_mmap, memory_, mapped_size(rank_count_), PROT_READ | PROT_WRITE,
            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
    for (std::size_t i = 0; i < sequences_per_rank; i++)
        if (counts[i] != 0) own_rank_->sequences[i].set_count(counts[i]);
}

std::span<RankShm> NodeShm::rank_shms() const {
    return {reinterpret_cast<RankShm *>(&header() + 1), rank_count_};
}

std::size_t NodeShm::first_mailbox(const RankShm &rank_shm) const {
    return 2 + 2 * static_cast<std::size_t>(&rank_shm - rank_shms().data());
}

RankShm &NodeShm::agent_host() const {
    return rank_shms()[static_cast<std::size_t>(header().agent_host) % rank_count_];
}

off_t NodeShm::offset(const Mailbox &mailbox) const {
    return static_cast<off_t>(mapped_size(rank_count_) + mailbox.index * header().mailbox_size);
}

bool NodeShm::write(const Mailbox &mailbox, std::uint64_t serial, std::string_view bytes) const {
    EXEUNT_ASSERT(serial != 0);
    const bool is_last = mailbox.index == status().index;
    const off_t start = offset(mailbox);
    mailbox.label.lock.begin_write();
    if (!bytes.empty()) {
        if (bytes.size() > (is_last ? longest_message : header().mailbox_size) ||
            static_cast<std::size_t>(start) + bytes.size() > file_size_limit() || !descriptor_)
            return false;
        if (const std::uint64_t old_size = mailbox.label.size; old_size > kept_after_use)
            fallocate(descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start,
                      static_cast<off_t>(old_size));
        if (!transfer_all(pwrite, descriptor(), std::span(bytes), start)) return false;
    }
    mailbox.label.size = bytes.size();
    mailbox.label.lock.end_write(2 * serial - 1);
    return true;
}

std::optional<std::string> NodeShm::read(const Mailbox &mailbox, std::uint64_t serial) const {
    if (mailbox.label.serial() != serial) return std::nullopt;
    std::string bytes(std::min<std::size_t>(mailbox.label.size, longest_message), '\0');
    if (!bytes.empty() &&
        !(descriptor_ && transfer_all(pread, descriptor(), std::span(bytes), offset(mailbox))))
        return std::nullopt;
    if (!mailbox.label.lock.validate(2 * serial)) return std::nullopt;
    return bytes;
}

} // namespace exeunt::watch::agent
