#include "solvers/sph/teams.hpp"

#include <algorithm>

#include "kernels/teams/source.hpp"

namespace springtide {

namespace {

constexpr std::size_t beside_exchange = 256;
constexpr std::size_t beside_push = 512;

}  // namespace

struct Teams::Parts : Subject {
    using T = kernels::TeamSource;

    [[nodiscard]] bool walled() const { return !walls.order.empty(); }

    // A list's length is on the device, so its kernel loops. On CUDA it runs beside the fluid's,
    // and if that is large it keeps to `beside` threads of each multiprocessor, which gains 1%.
    [[nodiscard]] std::size_t helpers_for(std::size_t most, std::size_t beside) const {
        const DeviceInfo& info = device.info();
        const bool shares = info.backend == Backend::cuda && store.capacity() > 500'000;
        return std::min(HELPERS * most, (shares ? beside : 2048) * std::size_t(info.units));
    }

    // Without a moving boundary, those that end late are all in the list.
    template <class Kernel, class... More>
    void with_late(const Kernel& kernel, const Step& step, More&&... more) {
        const bool listed = near_boundary == nullptr;
        if (listed && !walled()) return;
        const Launch launch(LISTED_RUN * near_runs.size(), store.capacity() > 500'000 ? 4 : 1);
        with_fluid(kernel, launch, step, more..., int(listed), lengths, near_runs);
    }

    template <class Kernel, class... More>
    void with_fluid(const Kernel& kernel, Launch launch, const Step& step, More&&... more) {
        auto& fluid = store.sorted;
        kernel(launch, store.grid(), constants, step.clock, store.starts, fluid.cells,
               fluid.positions, fluid.motions, fluid.tags, store.forces.sums, apart, walls.near,
               near_boundary != nullptr ? *near_boundary : walls.near, int(step.alone), more...);
    }

    template <class Kernel, class... More>
    void with_masks(const Kernel& kernel, const Step& step, More&&... more) {
        auto first = store.moved.positions.as<T::FourMasks>();
        auto second = store.moved.motions.as<T::FourMasks>();
        auto third = store.moved.tags.as<T::ThreeMasks>();
        with_fluid(kernel, store.capacity(), step, more..., store.keys, first, second, third,
                   store.moved.cells, store.seats, store.members);
    }

    template <class Kernel, class... More>
    void with_walls(const Kernel& kernel, std::size_t beside, const More&... more) {
        const auto& fluid = store.sorted;
        kernel(helpers_for(store.capacity(), beside), store.grid(), constants, fluids, store.starts,
               fluid.cells, fluid.positions, fluid.motions, fluid.tags, walls.near, walls.starts,
               walls.keys, walls.cells, walls.positions, store.forces.sums, lengths, near_runs,
               more...);
    }

    Device& device = store.kernels.device;
    Buffer<K::Vec3> apart{device, store.capacity()};
    Buffer<T::ListLengths> lengths{device, 1};
    Buffer<std::uint32_t> near_runs{device, store.capacity() / LISTED_RUN + 1};
    Buffer<std::uint32_t> wet_samples{device, wall_pressures.size()};

    // NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define SPRINGTIDE_MEMBER(name) \
    Kernel<decltype(T::name)> name{device, kernels::program<kernels::Teams>(), #name};
    SPRINGTIDE_TEAM_KERNELS(SPRINGTIDE_MEMBER)
#undef SPRINGTIDE_MEMBER
    // NOLINTEND(bugprone-macro-parentheses)
};

// They need one kind of fluid, and a grid with ends. In cells much wider than half the radius, too
// few of the inner rows' candidates would be neighbours.
bool Teams::serve(const Device& device, const K::Grid& grid, const K::SphConstants& constants) {
    using real = K::real;
    using tick = K::tick;
    const auto narrow = [](const K::Axis& axis) {
        return axis.cells == 1 || real(axis.width) < 0.7F * RADIUS_TICKS;
    };
    return device.info().teams && constants.mixture == 0 &&
           (grid.x.periodic | grid.y.periodic | grid.z.periodic) == 0 && narrow(grid.y) &&
           narrow(grid.z);
}

std::size_t Teams::bytes_for(std::size_t particles, std::size_t wall_particles) {
    return sizeof(K::Vec3) * particles +
           sizeof(std::uint32_t) * (particles / LISTED_RUN + wall_particles);
}

Teams::Teams(const Subject& subject) : parts_(std::make_unique<Parts>(Parts{subject})) {}
Teams::~Teams() = default;

void Teams::Step::exchange_with_walls() const {
    Parts& its = *teams.parts_;
    if (!its.walled()) return;
    const auto& store = its.store;
    its.lengths.clear();
    its.team_list_near(its.near_runs.size(), store.grid().cell_count, store.starts,
                       store.sorted.cells, its.walls.near, its.lengths, its.near_runs);
    its.with_walls(its.team_wall_exchange, beside_exchange, clock, its.wall_samples, int(alone));
    its.team_list_wet(its.wet_samples.size(), store.grid(), store.starts, its.walls.cells,
                      its.walls.positions, its.wall_pressures, its.lengths, its.wet_samples);
}

void Teams::Step::exchange() const {
    Parts& its = *teams.parts_;
    its.with_masks(its.team_exchange, *this, its.fluids, its.states, its.head);
}

void Teams::Step::end_exchange() const {
    Parts& its = *teams.parts_;
    its.with_late(its.team_end_exchange, *this, its.fluids, its.states);
}

void Teams::Step::push_off_walls() const {
    Parts& its = *teams.parts_;
    if (!its.walled()) return;
    const auto& store = its.store;
    its.team_wall_pressure(its.helpers_for(its.wet_samples.size(), beside_push), store.grid(),
                           its.head, store.starts, store.keys, store.sorted.cells,
                           store.sorted.positions, its.states, its.walls.cells, its.walls.positions,
                           its.wall_pressures, its.lengths, its.wet_samples);
    its.with_walls(its.team_wall_push, beside_push, its.wall_pressures, its.states);
}

void Teams::Step::push() const {
    Parts& its = *teams.parts_;
    its.with_masks(its.team_push, *this, to_vec3<float>(its.model.scene.simulation.gravity),
                   float(its.model.numerics.speed_limit));
}

void Teams::Step::end_push() const {
    Parts& its = *teams.parts_;
    its.with_late(its.team_end_push, *this, to_vec3<float>(its.model.scene.simulation.gravity),
                  float(its.model.numerics.speed_limit));
}

}  // namespace springtide
