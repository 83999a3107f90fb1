#include "engine/base/mpi.hpp"

#include <dlfcn.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "engine/base/errors.hpp"
#include "engine/base/stopwatch.hpp"

namespace springtide {
namespace {

constexpr int data_tag = 0;
constexpr int failure_tag = 1;
constexpr std::size_t longest_notice = 1U << 16U;
// MPI counts in an int.
constexpr std::size_t largest_piece = 1U << 30U;
// Seconds for which a rank that has failed waits for rank 0 to end the job.
constexpr double longest_wait_for_leader = 60;

// The two families of MPI each keep a stable binary interface. They differ in the type of a handle,
// which is an int or an address, and in these constants.
template <class Handle>
struct Constants {
    Handle world, byte, single, double_, sum;
    int any_source;
};

constexpr Constants<int> of_mpich{0x44000000, 0x4c00010d, 0x4c00040a, 0x4c00080b, 0x58000003, -2};

Constants<void*> of_open_mpi(void* library) {
    return {dlsym(library, "ompi_mpi_comm_world"), dlsym(library, "ompi_mpi_byte"),
            dlsym(library, "ompi_mpi_float"),      dlsym(library, "ompi_mpi_double"),
            dlsym(library, "ompi_mpi_op_sum"),     -1};
}

// Room for an MPI_Status of either.
using Status = std::array<std::uint64_t, 8>;

// A launcher that is told to abort drops what is still in a rank's pipes.
void wait_for_output_to_be_read() {
    const Stopwatch waiting;
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
        struct stat facts {};
        if (fstat(stream, &facts) != 0 || !S_ISFIFO(facts.st_mode)) continue;
        for (int left = 0;
             ioctl(stream, FIONREAD, &left) == 0 && left > 0 && waiting.seconds() < 5;)
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

// MPI itself ends the job if a call fails, so none returns an error.
template <class Handle>
class MpiJob final : public Job {
  public:
    MpiJob(void* library, const Constants<Handle>& constants) : library_(library), mpi_(constants) {
        constexpr int threads_take_turns = 2;  // MPI_THREAD_SERIALIZED
        int provided = 0;
        named<Call<int*, char***, int, int*>>("MPI_Init_thread")(nullptr, nullptr,
                                                                 threads_take_turns, &provided);
        named<Call<Handle, int*>>("MPI_Comm_rank")(mpi_.world, &rank_);
        named<Call<Handle, int*>>("MPI_Comm_size")(mpi_.world, &count_);
        named<Call<Handle, Handle*>>("MPI_Comm_dup")(mpi_.world, &of_other_thread_);
        const auto query = named<Call<>>("MPIX_Query_cuda_support");
        reaches_cuda_ = query != nullptr && query() != 0;
    }

    [[nodiscard]] Requests begin(std::span<const Message> sent,
                                 std::span<const Message> received) const override {
        Requests requests;
        const auto post = [&](auto call, const Message& message) {
            for (std::size_t done = 0; done < message.bytes; done += largest_piece) {
                locked(call, static_cast<char*>(message.data) + done,
                       int(std::min(message.bytes - done, largest_piece)), mpi_.byte, message.peer,
                       data_tag, communicator(), &requests.emplace_back());
            }
        };
        for (const Message& message : received) post(receive_, message);
        for (const Message& message : sent) post(send_, message);
        return requests;
    }

    void end(Requests& requests) const override {
        finish(requests);
        requests.clear();
    }

    void attend(Requests& requests) const override {
        while (!requests.empty() && is_done(requests.back())) requests.pop_back();
    }

    [[nodiscard]] bool reaches_cuda() const override { return reaches_cuda_; }
    [[nodiscard]] double waited() const override { return waited_; }

    void add_up(std::span<float> values) const override { add_up_as(values, mpi_.single); }
    void add_up(std::span<double> values) const override { add_up_as(values, mpi_.double_); }

    // Over TCP, MPICH 4.0 hangs if one rank has closed its connections before another has left the
    // last collective call. The pause lets them all leave it.
    void leave() override {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        named<Call<>>("MPI_Finalize")();
    }

    void give_up(int exit_status, const std::string& message) const override {
        const std::scoped_lock lock(mutex_);
        if (!notice_.empty()) return;
        notice_ = (char(exit_status) + message).substr(0, longest_notice);
        if (!leads())
            send_(notice_.data(), int(notice_.size()), mpi_.byte, 0, failure_tag, mpi_.world,
                  &notice_sent_);
    }

    [[noreturn]] void fail(int exit_status, const std::string& message) override {
        give_up(exit_status, message);
        if (!leads()) {
            for (const Stopwatch waiting; waiting.seconds() < longest_wait_for_leader;) {
                static_cast<void>(is_done(notice_sent_));
                std::this_thread::sleep_for(std::chrono::milliseconds(10));
            }
            std::fputs((message + "\n").c_str(), stderr);
        }
        wait_for_output_to_be_read();
        named<Call<Handle, int>>("MPI_Abort")(mpi_.world, exit_status);
        std::_Exit(exit_status);
    }

  private:
    template <class... Parameters>
    using Call = int (*)(Parameters...);
    // A request is a handle, and the processors that we run on keep a smaller one in its low bytes.
    using Transfer = Call<void*, int, Handle, int, int, Handle, std::uintptr_t*>;
    using Collective = Call<const void*, int, Handle, void*, int, Handle, Handle, std::uintptr_t*>;

    using Test = Call<std::uintptr_t*, int*, Status*>;
    using Probe = Call<int, int, Handle, int*, Status*>;
    using Reduce = Call<const void*, void*, int, Handle, Handle, Handle, std::uintptr_t*>;

    template <class Function>
    [[nodiscard]] Function named(const char* name) const {
        return reinterpret_cast<Function>(dlsym(library_, name));
    }

    void gather_bytes(const void* own, std::size_t bytes, void* all) const override {
        std::uintptr_t request = 0;
        locked(gather_, own, int(bytes), mpi_.byte, all, int(bytes), mpi_.byte, communicator(),
               &request);
        finish(request);
    }

    [[nodiscard]] std::vector<std::size_t> sizes_to_come(
        const std::vector<Message>& sent) const override {
        constexpr int size = sizeof(std::size_t);
        std::vector<std::size_t> going(count_);
        std::vector<std::size_t> coming(count_);
        for (const Message& message : sent) going[message.peer] = message.bytes;
        std::uintptr_t request = 0;
        locked(transpose_, going.data(), size, mpi_.byte, coming.data(), size, mpi_.byte,
               communicator(), &request);
        finish(request);
        return coming;
    }

    template <class Value>
    void add_up_as(std::span<Value> values, Handle type) const {
        const std::vector<Value> own(values.begin(), values.end());
        for (std::size_t done = 0; done < own.size(); done += largest_piece) {
            std::uintptr_t request = 0;
            locked(reduce_, &own[done], &values[done],
                   int(std::min(own.size() - done, largest_piece)), type, mpi_.sum, communicator(),
                   &request);
            finish(request);
        }
    }

    [[nodiscard]] bool on_first_thread() const {
        return std::this_thread::get_id() == first_thread_;
    }
    [[nodiscard]] Handle communicator() const {
        return on_first_thread() ? mpi_.world : of_other_thread_;
    }

    // None of these calls blocks, so one thread never holds the other up for long. After a failure
    // rank 0 makes none, since MPI would go on filling buffers that an exception has freed.
    template <class Function, class... Arguments>
    void locked(Function function, Arguments... arguments) const {
        std::unique_lock lock(mutex_);
        if (!leads() || notice_.empty()) return void(function(arguments...));
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));  // for a network card to finish
        if (notice_[0] == 2) throw InputError(notice_.c_str() + 1);
        throw RunError(notice_.c_str() + 1);
    }

    [[nodiscard]] bool is_done(std::uintptr_t& request) const {
        int done = 0;
        Status status{};
        locked(test_, &request, &done, &status);
        return done != 0;
    }

    // MPI's own waits would neither notice a failure nor give a shared core to another rank.
    void finish(std::span<std::uintptr_t> requests) const {
        const Stopwatch waiting;
        const double longest_spin = on_first_thread() ? 0.1 : 0.0005;  // s
        Turn* const turn = on_first_thread() ? turn_ : nullptr;
        for (std::uintptr_t& request : requests) {
            for (unsigned tests = 1; !is_done(request); ++tests) {
                if (tests % 8 != 0) continue;
                if (turn != nullptr) turn->give_way();
                if (leads()) locked([this] { take_any_notice(); });
                if (waiting.seconds() < longest_spin) {
                    std::this_thread::yield();
                } else {
                    std::this_thread::sleep_for(std::chrono::microseconds(100));
                }
            }
        }
        if (turn != nullptr) turn->take();
        if (on_first_thread()) waited_ += waiting.seconds();
    }
    void finish(std::uintptr_t& request) const { finish({&request, 1}); }

    void take_any_notice() const {
        int found = 0;
        Status status{};
        probe_(mpi_.any_source, failure_tag, mpi_.world, &found, &status);
        if (found == 0) return;
        notice_.assign(longest_notice + 1, '\0');
        std::uintptr_t request = 0;
        receive_(notice_.data(), int(notice_.size()), mpi_.byte, mpi_.any_source, failure_tag,
                 mpi_.world, &request);
        for (int done = 0; done == 0;) test_(&request, &done, &status);
    }

    void* library_;
    Constants<Handle> mpi_;
    Handle of_other_thread_{};
    std::thread::id first_thread_ = std::this_thread::get_id();
    mutable std::mutex mutex_;
    mutable std::string notice_;  // of a failure: its exit status as one byte, and its message
    mutable std::uintptr_t notice_sent_ = 0;
    bool reaches_cuda_ = false;
    mutable double waited_ = 0;

    Transfer send_ = named<Transfer>("MPI_Isend");
    Transfer receive_ = named<Transfer>("MPI_Irecv");
    Collective gather_ = named<Collective>("MPI_Iallgather");
    Collective transpose_ = named<Collective>("MPI_Ialltoall");
    Reduce reduce_ = named<Reduce>("MPI_Iallreduce");
    Test test_ = named<Test>("MPI_Test");
    Probe probe_ = named<Probe>("MPI_Iprobe");
};

std::string variable(const char* name) {
    const char* const value = std::getenv(name);
    return value == nullptr ? "" : value;
}

struct Launcher {
    const char* sign;   // a variable that it sets
    const char* count;  // and the one that has the number of ranks
    std::vector<std::string> libraries;
};

void* load_any(const std::vector<std::string>& libraries) {
    std::string causes;
    for (const std::string& name : libraries) {
        // Open MPI's plug-ins look for its symbols among the program's.
        if (void* const library = dlopen(name.c_str(), RTLD_NOW | RTLD_GLOBAL)) {
            if (dlsym(library, "MPI_Iallreduce") != nullptr) return library;
        }
        causes.append(dlerror()).append(". ");
    }
    throw InputError("Several ranks were started, but their MPI cannot be loaded: " + causes +
                     "Name its library in SPRINGTIDE_MPI, or set that to \"off\".");
}

}  // namespace

std::unique_ptr<Job> Job::join_if_launched() {
    const std::string chosen = variable("SPRINGTIDE_MPI");
    const std::vector<Launcher> launchers{
        {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", {"libmpi.so.40"}},
        {"PMI_RANK", "PMI_SIZE", {"libmpich.so.12", "libmpi.so.12"}},
        {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", {"libmpi.so.40", "libmpich.so.12", "libmpi.so.12"}}};
    const auto launcher = std::ranges::find_if(
        launchers, [](const Launcher& one) { return !variable(one.sign).empty(); });
    if (chosen == "off" || launcher == launchers.end()) return nullptr;
    const std::string count = variable(launcher->count);
    if (count == "1") return nullptr;

    void* const library = load_any(chosen.empty() ? launcher->libraries : std::vector{chosen});
    std::unique_ptr<Job> job;
    if (const auto constants = of_open_mpi(library); constants.world != nullptr) {
        job = std::make_unique<MpiJob<void*>>(library, constants);
    } else {
        job = std::make_unique<MpiJob<int>>(library, of_mpich);
    }
    if (count.empty() || count == std::to_string(job->count())) return job;
    throw InputError(count +
                     " ranks were started, but the MPI library that was loaded does not "
                     "see them. Name the launcher's own in SPRINGTIDE_MPI.");
}

}  // namespace springtide
