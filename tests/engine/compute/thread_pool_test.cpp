#include "engine/compute/cpu/thread_pool.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <stdexcept>
#include <thread>

namespace springtide {
namespace {

void expect_each_piece_once(ThreadPool& pool, std::size_t pieces) {
    std::vector<int> runs(pieces);
    pool.run(pieces, [&](std::size_t piece) { ++runs.at(piece); });
    ASSERT_EQ(runs, std::vector(pieces, 1));
}

TEST(ThreadPool, RunsEachPieceOnceForCallersThatComeTogether) {
    for (const int threads : {1, 2, 5}) {
        ThreadPool pool(threads);
        const auto call = [&] {
            for (std::size_t job = 0; job < 500; ++job) expect_each_piece_once(pool, job % 41);
        };
        const std::jthread other(call);
        call();
    }
}

TEST(ThreadPool, RunsPiecesSideBySideAlsoAfterARest) {
    ThreadPool pool(3);
    for (int job = 0; job < 2; ++job) {
        std::atomic<int> begun = 0;
        std::atomic<int> met = 0;
        pool.run(3, [&](std::size_t /*piece*/) {
            ++begun;
            for (int wait = 0; begun < 3 && wait < 20'000; ++wait)
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            met += int(begun == 3);
        });
        EXPECT_EQ(met, 3);
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
}

TEST(ThreadPool, HandsAFailureToTheCallerAndGoesOn) {
    ThreadPool pool(3);
    const auto fail = [](std::size_t piece) {
        if (piece % 7 == 6) throw std::length_error("too long");
    };
    EXPECT_THROW(pool.run(50, fail), std::length_error);
    expect_each_piece_once(pool, 50);
}

}  // namespace
}  // namespace springtide
