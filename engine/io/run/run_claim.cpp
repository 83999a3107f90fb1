#include "engine/io/run/run_claim.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "engine/base/errors.hpp"
#include "engine/io/file/file_roles.hpp"
#include "engine/io/run/checkpoint.hpp"

namespace springtide {

namespace fs = std::filesystem;

RunClaim::RunClaim(const fs::path& path, bool overwrite, const Ranks& ranks)
    : name_(path.string()), run_(path) {
    std::error_code ignored;
    for (int links = 0; links < 40 && fs::is_symlink(run_, ignored); ++links)
        run_ = run_.parent_path() / fs::read_symlink(run_, ignored);
    if (!ranks.leads()) return;
    try {
        if (const fs::file_status status = fs::status(path); fs::exists(status)) {
            if (!fs::is_regular_file(status))
                throw InputError(name_, "this is not a plain file, and a run needs one.");
            if (access(run_.c_str(), W_OK) != 0)
                throw std::system_error(errno, std::generic_category());
        }
        // The longest of the names fails now, if it is too long, and not hours from now.
        if (fs::is_directory(checkpoint()))
            throw InputError(checkpoint().string(),
                             "this is a folder, and the checkpoint goes here.");
        refuse_strangers(overwrite);
        take_lock();
    } catch (const std::system_error& error) {
        const std::string cause = fmt::format("cannot create it: {}.", error.code().message());
        if (error.code().value() == ENOSPC || error.code().value() == EDQUOT)
            throw RunError(name_ + ": " + cause);
        throw InputError(name_, cause);
    }
}

// A run that was killed leaves its lock, which is empty, and only with that a draft.
void RunClaim::refuse_strangers(bool overwrite) const {
    const fs::path lock = beside(".lock");
    const auto refuse = [&](const fs::path& path, const char* remedy) {
        throw InputError(
            path.string(),
            fmt::format("{} needs this name, and another file has it. {}", name_, remedy));
    };
    std::error_code ignored;
    if (fs::is_regular_file(lock, ignored) && !fs::is_empty(lock, ignored))
        refuse(lock, "Move that away.");
    // It looks twice, since a run that is just ending removes its draft and then its lock.
    if (fs::exists(draft(), ignored) && !fs::exists(lock, ignored) && fs::exists(draft(), ignored))
        refuse(draft(), "Move that away.");
    note_output(checkpoint());
    if (!overwrite && fs::exists(checkpoint()) && !fs::exists(run_) && !is_checkpoint(checkpoint()))
        refuse(checkpoint(), "Move that away, or add --overwrite to replace it.");
}

void RunClaim::take_lock() {
    // The last holder may remove the file between our opening and our locking it.
    while (!lock_ || !lock_->is_at(beside(".lock"))) {
        lock_.emplace(beside(".lock"), O_RDWR | O_CREAT);
        if (!lock_->lock(LOCK_EX))
            throw InputError(name_,
                             "another run is writing it. Stop that one, or name another file.");
    }
}

PlainFile RunClaim::open_too(const fs::path& file, const Ranks& ranks) const {
    try {
        return {file, O_RDWR};
    } catch (const std::system_error& error) {
        throw InputError(name_, fmt::format("rank {} cannot open it: {}. All ranks must see the "
                                            "same folder, on a file system that they share.",
                                            ranks.rank(), error.code().message()));
    }
}

RunClaim::~RunClaim() {
    if (!lock_) return;
    unlink(draft().c_str());
    unlink(beside(".lock").c_str());
}

}  // namespace springtide
