#include "solvers/sph/teams.hpp"

#include <algorithm>

#include "kernels/teams/source.hpp"

namespace springtide {

namespace {

constexpr std::size_t beside_exchange = 256;
constexpr std::size_t beside_push = 512;
constexpr std::size_t whole_unit = 2048;

}  // namespace

struct Teams::Parts : Subject {
    using T = kernels::TeamSource;
    using Clock = Buffer<K::Clock>;

    // The runs of the fluid that are near another layer.
    struct List {
        Buffer<T::ListLengths> lengths;
        Buffer<std::uint32_t> runs;
    };

    [[nodiscard]] bool walled() const { return !walls.order.empty(); }
    [[nodiscard]] const Buffer<std::uint8_t>& near_boundary() const {
        return boundary != nullptr ? boundary->near() : walls.near;
    }

    [[nodiscard]] List make_list(bool needed) const {
        return {{device, 1}, {device, needed ? store.capacity() / LISTED_RUN + 1 : 0}};
    }

    void fill(List& list, const Buffer<std::uint8_t>& near) const {
        list.lengths.clear();
        team_list_near(list.runs.size(), store.grid().cell_count, store.starts, store.sorted.cells,
                       near, near_boundary(), list.lengths, list.runs);
    }

    // A list's length is on the device, so its kernel loops. On CUDA it runs beside the fluid's,
    // and if that is large it keeps to `beside` threads of each multiprocessor, which gains 1%.
    [[nodiscard]] std::size_t helpers_for(std::size_t most, std::size_t beside) const {
        const DeviceInfo& info = device.info();
        const bool shares = info.backend == Backend::cuda && store.capacity() > 500'000;
        return std::min(HELPERS * most, (shares ? beside : whole_unit) * std::size_t(info.units));
    }

    // A kernel that takes the place of one of the boundary's, with more arguments at its end.
    template <class Kernel, class... More>
    [[nodiscard]] auto helped(const Kernel& kernel, const More&... more) const {
        return [&](std::size_t items, auto&&... arguments) {
            kernel(helpers_for(items, whole_unit), arguments..., more...);
        };
    }

    template <class Kernel, class... More>
    void with_fluid(const Kernel& kernel, Launch launch, Clock& clock, bool alone, More&&... more) {
        auto& fluid = store.sorted;
        kernel(launch, store.grid(), constants, clock, store.starts, fluid.cells, fluid.positions,
               fluid.motions, fluid.tags, store.forces.sums, apart, walls.near, near_boundary(),
               int(alone), more...);
    }

    template <class Kernel, class... More>
    void with_walls(const Kernel& kernel, std::size_t beside, const More&... more) {
        const auto& fluid = store.sorted;
        kernel(helpers_for(store.capacity(), beside), store.grid(), constants, fluids, store.starts,
               fluid.cells, fluid.positions, fluid.motions, fluid.tags, walls.near, walls.starts,
               walls.keys, walls.cells, walls.positions, store.forces.sums, late.lengths, late.runs,
               more...);
    }

    // The boundary's part and the walls' run beside the fluid's, and the end follows all three.
    template <class Pass, class End, class... More>
    void pass(const std::function<void()>& of_boundary, const std::function<void()>& of_walls,
              const Pass& of_fluid, const End& end, Clock& clock, bool alone, More&&... more) {
        auto first = store.moved.positions.as<T::FourMasks>();
        auto second = store.moved.motions.as<T::FourMasks>();
        auto third = store.moved.tags.as<T::ThreeMasks>();
        const auto both = [&] {
            device.overlap(of_walls, [&] {
                with_fluid(of_fluid, store.capacity(), clock, alone, more..., store.keys, first,
                           second, third, store.moved.cells, store.seats, store.members);
            });
        };
        boundary != nullptr ? device.overlap(of_boundary, both) : both();
        const Launch launch(LISTED_RUN * late.runs.size(), store.capacity() > 500'000 ? 4 : 1);
        with_fluid(end, launch, clock, alone, more..., late.lengths, late.runs,
                   int(boundary != nullptr),
                   boundary != nullptr ? boundary->felt() : store.forces.sums);
    }

    void exchange(Clock& clock, bool alone) {
        const auto of_boundary = [&] {
            fill(bathing, near_boundary());
            boundary->find_squeeze_by(helped(team_boundary_squeeze, bathing.lengths, bathing.runs),
                                      clock);
        };
        const auto of_walls = [&] {
            if (late.runs.size() > 0) fill(late, walls.near);
            if (!walled()) return;
            with_walls(team_wall_exchange, beside_exchange, clock, wall_samples, int(alone));
            team_list_wet(wet_samples.size(), store.grid(), store.starts, walls.cells,
                          walls.positions, wall_pressures, late.lengths, wet_samples);
        };
        pass(of_boundary, of_walls, team_exchange, team_end_exchange, clock, alone, fluids, states,
             head);
    }

    void push(Clock& clock, bool alone) {
        const auto of_boundary = [&] {
            boundary->find_forces_by(helped(team_boundary_pressure),
                                     helped(team_boundary_push, bathing.lengths, bathing.runs),
                                     helped(team_boundary_load));
        };
        const auto of_walls = [&] {
            if (!walled()) return;
            team_wall_pressure(helpers_for(wet_samples.size(), beside_push), store.grid(), head,
                               store.starts, store.keys, store.sorted.cells, store.sorted.positions,
                               states, walls.cells, walls.positions, wall_pressures, late.lengths,
                               wet_samples);
            with_walls(team_wall_push, beside_push, wall_pressures, states);
        };
        pass(of_boundary, of_walls, team_push, team_end_push, clock, alone,
             to_vec3<float>(model.scene.simulation.gravity), float(numerics.speed_limit));
    }

    Device& device = store.kernels.device;
    Buffer<K::Vec3> apart{device, store.capacity()};
    List late = make_list(walled() || boundary != nullptr);  // near either layer
    List bathing = make_list(boundary != nullptr);           // near the boundary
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

std::size_t Teams::bytes_for(std::size_t particles, std::size_t wall_particles, bool moving) {
    return sizeof(K::Vec3) * particles +
           sizeof(std::uint32_t) * ((moving ? 2 : 1) * particles / LISTED_RUN + wall_particles);
}

Teams::Teams(const Subject& subject) : parts_(std::make_unique<Parts>(Parts{subject})) {}
Teams::~Teams() = default;

void Teams::meet_pairs(Buffer<K::Clock>& clock, bool alone) {
    parts_->exchange(clock, alone);
    parts_->push(clock, alone);
}

}  // namespace springtide
