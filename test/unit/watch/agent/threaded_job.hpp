// Real services in one process, with a thread for each rank while they start.
#pragma once

#include "deferred_free/participant.hpp"
#include "watch/agent/rank_states.hpp"
#include "watch/agent/service.hpp"

#include <algorithm>
#include <barrier>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

namespace exeunt::watch::agent {

class ThreadedJob {
public:
    struct Rank final : WatchedRank, Bootstrap, deferred_free::Participant {
        using Vote = deferred_free::Vote;
        using DeferredFree = deferred_free::DeferredFree;

        Rank(ThreadedJob &job, Layout where) : job(job), where(where) {}

        void set(RankState next) {
            const std::scoped_lock held(lock);
            CallSequence &sequence = service->sequences()[0];
            sequence.set_count((sequence.count() / 2 + 1) * 2 +
                               (next.run_state == RunState::blocked ? 1 : 0));
            state = std::move(next);
            state.activity = sequence.count();
        }

        RankState capture(const CaptureScope & /*scope*/) override {
            if (capture_fails) throw std::bad_alloc();
            const std::scoped_lock held(lock);
            return state;
        }
        RankDetail describe() override { return {}; }
        Resolver &resolver() override { return *this; }
        Vote prepare(const DeferredFree & /*deferred_free*/) override {
            const RankState now = capture({});
            return !now.waits.empty() && now.waits[0].can_defer ? Vote::joined : Vote::agreed;
        }
        void settle(const DeferredFree & /*deferred_free*/, bool commit,
                    const std::string & /*freed*/) override {
            committed = commit;
        }
        void leave(const DeferredFree & /*deferred_free*/) override { has_left = true; }
        void abort_job(int status) override { _Exit(status); }

        [[nodiscard]] Layout layout() const override { return where; }
        void broadcast_in_job(std::span<std::byte> bytes) override { copy_from(0, bytes); }
        void broadcast_in_node(std::span<std::byte> bytes) override {
            copy_from(where.rank - where.local_rank, bytes);
        }
        int minimum_in_job(int value) override {
            int least = value;
            for (int rank = 0; rank < where.ranks; rank++) {
                int theirs = value;
                copy_from(rank, std::as_writable_bytes(std::span(&theirs, 1)));
                least = std::min(least, theirs);
            }
            return least;
        }
        std::string exchange(int node, std::string_view bytes) override {
            std::unique_lock held(job.post_lock_);
            job.post_[{where.node, node}].emplace_back(bytes);
            job.posted_.notify_all();
            auto &inbox = job.post_[{node, where.node}];
            job.posted_.wait(held, [&] { return !inbox.empty(); });
            std::string theirs = std::move(inbox.front());
            inbox.pop_front();
            return theirs;
        }

        void copy_from(int rank, std::span<std::byte> bytes) {
            offered = bytes;
            job.step_.arrive_and_wait();
            if (rank != where.rank) std::ranges::copy(job[rank].offered, bytes.begin());
            job.step_.arrive_and_wait();
        }

        ThreadedJob &job;
        Layout where;
        std::span<std::byte> offered;
        std::mutex lock;
        RankState state = computing(where.ranks);
        std::atomic<bool> capture_fails = false;
        std::atomic<bool> committed = false;
        std::atomic<bool> has_left = false;
        std::unique_ptr<Service> service;
    };

    ThreadedJob(int nodes, int per_node, const Settings &settings) : step_(nodes * per_node) {
        const int size = nodes * per_node;
        for (int rank = 0; rank < size; rank++)
            ranks_.emplace_back(*this, Bootstrap::Layout{rank, size, rank / per_node, nodes,
                                                         rank % per_node, per_node});
        std::vector<std::jthread> starting;
        for (Rank &rank : ranks_)
            starting.emplace_back([&] { rank.service = Service::start(rank, rank, settings); });
    }

    Rank &operator[](int rank) { return ranks_.at(rank); }

private:
    std::barrier<> step_;
    std::mutex post_lock_;
    std::condition_variable posted_;
    std::map<std::pair<int, int>, std::deque<std::string>> post_;
    std::deque<Rank> ranks_;
};

} // namespace exeunt::watch::agent
