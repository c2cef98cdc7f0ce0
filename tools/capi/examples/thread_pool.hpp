// A small thread pool, in the part of an engine's job system.

#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include <throng.h>

class ThreadPool {
public:
    explicit ThreadPool(uint32_t workers) {
        for (uint32_t started = 0; started < workers; started++) {
            threads_.emplace_back([this] { work(); });
        }
    }

    ThreadPool(const ThreadPool &) = delete;
    ThreadPool &operator=(const ThreadPool &) = delete;

    ~ThreadPool() {
        {
            const std::lock_guard lock(mutex_);
            stopping_ = true;
        }
        posted_.notify_all();
        for (std::thread &thread : threads_) {
            thread.join();
        }
    }

    // A ThrongParallelFor, whose `user` is the pool. It takes one batch at a time.
    static void parallel_for(void *user, ThrongJob job, void *batch, uint32_t count) noexcept {
        ThreadPool &pool = *static_cast<ThreadPool *>(user);
        std::unique_lock lock(pool.mutex_);
        pool.job_ = job;
        pool.batch_ = batch;
        pool.unstarted_ = pool.unfinished_ = count;
        pool.posted_.notify_all();
        pool.finished_.wait(lock, [&] { return pool.unfinished_ == 0; });
    }

    uint32_t jobs_done() {
        const std::lock_guard lock(mutex_);
        return jobs_done_;
    }

private:
    void work() {
        std::unique_lock lock(mutex_);
        while (true) {
            posted_.wait(lock, [this] { return stopping_ || unstarted_ > 0; });
            if (stopping_) {
                return;
            }
            const uint32_t index = --unstarted_;
            lock.unlock();
            job_(batch_, index);
            lock.lock();
            jobs_done_++;
            if (--unfinished_ == 0) {
                finished_.notify_one();
            }
        }
    }

    std::mutex mutex_;
    std::condition_variable posted_;
    std::condition_variable finished_;
    ThrongJob job_ = nullptr;
    void *batch_ = nullptr;
    uint32_t unstarted_ = 0;
    uint32_t unfinished_ = 0;
    uint32_t jobs_done_ = 0;
    bool stopping_ = false;
    std::vector<std::thread> threads_;
};
