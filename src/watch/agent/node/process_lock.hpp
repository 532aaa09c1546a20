// Tells the other ranks of a node that a process has lost its threads. A thread that lives as long
// as the watch holds a robust mutex, which the kernel marks if the thread ends without unlocking
// it. A stopped process still holds it, and a forked child never does.
#pragma once

#include <pthread.h>

#include <cerrno>

namespace exeunt::watch::agent {

class ProcessLock {
public:
    void initialize() {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
        pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
        pthread_mutex_init(&mutex_, &attributes);
        pthread_mutexattr_destroy(&attributes);
    }

    // A process that died in `was_abandoned` leaves it marked too.
    void lock() {
        if (pthread_mutex_lock(&mutex_) == EOWNERDEAD) pthread_mutex_consistent(&mutex_);
    }
    void unlock() { pthread_mutex_unlock(&mutex_); }

    // Only the first caller after the holder's end gets true.
    bool was_abandoned() {
        const int error = pthread_mutex_trylock(&mutex_);
        if (error == EOWNERDEAD) pthread_mutex_consistent(&mutex_);
        if (error == EOWNERDEAD || error == 0) unlock();
        return error == EOWNERDEAD;
    }

private:
    pthread_mutex_t mutex_;
};

} // namespace exeunt::watch::agent
