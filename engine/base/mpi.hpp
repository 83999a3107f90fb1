// Ranks over MPI. The library is loaded only when a launcher has started the program, so one binary
// runs with Open MPI, with MPICH and its relatives, and with none.
#pragma once

#include <memory>

#include "engine/base/ranks.hpp"

namespace springtide {

class Job : public Ranks {
  public:
    // Null unless mpirun or srun has started several ranks. Throws InputError if their MPI cannot
    // be loaded.
    static std::unique_ptr<Job> join_if_launched();

    // Once every rank has done its part.
    virtual void leave() = 0;

    // Ends all ranks, whatever they are waiting for. Another rank hands its message and its exit
    // status to rank 0, which tells it, puts its files in order, and then calls this itself.
    [[noreturn]] virtual void fail(int exit_status, const std::string& message) = 0;
};

}  // namespace springtide
