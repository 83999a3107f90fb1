#include "api/player/source.hpp"

#include "api/objects/inside.hpp"

namespace springtide::viewer {
namespace {

constexpr std::array every_backend{Backend::cuda, Backend::opencl, Backend::cpu};

}  // namespace

const Engine& Engines::first() {
    return first_ ? *first_ : first_.emplace(engine_of(api::open(options_)));
}

const Engine& Engines::named(const std::string& backend) {
    if (backend == first().backend_name()) return first();
    SolverOptions options = options_;
    options.device.reset();
    options.accumulate.reset();
    for (const Backend one : every_backend) {
        if (name_of(one) == backend) options.backend = one;
    }
    if (!others_.contains(backend)) others_.emplace(backend, engine_of(api::open(options)));
    return others_.at(backend);
}

const std::vector<std::string>& Engines::names() {
    if (!names_.empty()) return names_;
    for (const Backend backend : every_backend) {
        if (!list_devices(backend).devices.empty()) names_.emplace_back(name_of(backend));
    }
    return names_;
}

FileWatch::Stamp FileWatch::stamp() const {
    std::error_code ignored;
    return {std::filesystem::last_write_time(path_, ignored),
            std::filesystem::file_size(path_, ignored)};
}

bool FileWatch::changed() {
    if (since_.seconds() < 0.25) return false;
    since_ = {};
    const Stamp last = std::exchange(stamp_, stamp());
    return last != stamp_;
}

void Source::find_followed(const Moment& moment) {
    const Particles& state = moment.particles;
    const auto row =
        std::size_t(std::find(state.id.begin(), state.id.end(), followed) - state.id.begin());
    now.followed.reset();
    if (row == state.size()) return;
    now.followed = {
        std::uint32_t(state.id[row]), state.position[row],
        state.velocity[row],          state.mass[row],
        state.density[row],           moment.pressure.empty() ? 0 : moment.pressure[row]};
}

}  // namespace springtide::viewer
