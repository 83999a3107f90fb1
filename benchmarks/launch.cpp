#include "benchmarks/launch.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "benchmarks/temporary_folder.hpp"
#include "engine/io/text/text_file.hpp"

namespace springtide {

std::string output_of(int ranks, std::vector<std::string> words) {
    // Open MPI would bind a rank's threads to one core, and refuse to count hardware threads.
    if (ranks > 1)
        words.insert(words.begin(), {"env", "OMPI_MCA_hwloc_base_binding_policy=none",
                                     "OMPI_MCA_rmaps_base_oversubscribe=1", "mpirun", "-n",
                                     std::to_string(ranks)});
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t k = 0; k < words.size(); ++k) pointers[k] = words[k].data();
    const TemporaryFolder folder;
    const std::string output = folder.path + "/output";
    const std::string messages = folder.path + "/messages";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, messages.c_str(), O_WRONLY | O_CREAT,
                                     0600);
    pid_t process = 0;
    const int error =
        posix_spawnp(&process, pointers[0], &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        throw RunError(fmt::format("cannot start {}: {}.", words[0], std::strerror(error)));
    int status = -1;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    constexpr std::size_t longest = 1U << 24U;
    if (status != 0) throw RunError(read_own_text_file(messages, longest));
    return read_own_text_file(output, longest);
}

}  // namespace springtide
