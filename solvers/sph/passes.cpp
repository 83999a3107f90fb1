#include "solvers/sph/passes.hpp"

#include <algorithm>

namespace springtide {
namespace {

// In cells much wider than half the radius, too few of the inner rows' candidates would be
// neighbours.
template <class Real>
bool suits_tiles(const ComputeDevice& device, const typename kernels::Source<Real>::Grid& grid) {
    using real = Real;
    using fixed_point = typename kernels::Source<Real>::fixed_point;
    const auto narrow = [](const auto& axis) {
        return axis.cells == 1 || real(axis.width) < real(0.7) * RADIUS_UNITS;
    };
    return device.info().tiles && !device.lacks_tuned_kernels() && narrow(grid.y) && narrow(grid.z);
}

}  // namespace

template <class Real>
Passes<Real>::Passes(ParticleStore<Real>& store, const typename S::SphConstants& sph,
                     std::size_t samples)
    : store_(store), sph_(sph), device_(store.kernels.device) {
    density.gather = find("sph_density");  // This builds the program.
    // Most samples are dry, and cost little.
    const std::size_t few_particles = device_.info().few_particles;
    const bool small =
        few_particles > 0 && std::max(store.capacity(), samples / 4) <= few_particles;
    if (!small && suits_tiles<Real>(device_, store.grid())) {
        list_near_ = find("sph_list_near");
        list_wet_ = find("sph_list_wet");
    }
    // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define GATHERED(name, Name)          \
    name.gather = find("sph_" #name); \
    if (small) name.few = find("sph_" #name "_few");
#define ACROSS(name, Name) \
    GATHERED(name, Name)   \
    if (can_tile()) name.tiled = find("sph_" #name "_tiled");
#define REACTING(name, Name) \
    ACROSS(name, Name)       \
    name.scatter = find("sph_" #name "_scatter");
#define FLUID(name, Name, first)            \
    REACTING(name, Name)                    \
    name.join = find("sph_" #name "_join"); \
    if (small) name.scatter_few = find("sph_" #name "_scatter_few");
    SPH_PASSES(FLUID, ACROSS, ACROSS, REACTING, GATHERED)
#undef GATHERED
#undef ACROSS
#undef REACTING
#undef FLUID
    // NOLINTEND(bugprone-macro-parentheses)

    shared.grid = store.grid();
    shared.options.capacity = std::uint32_t(store.capacity());
    shared.positions = store.sorted.positions;
    shared.motions = store.sorted.motions;
    shared.tags = store.sorted.tags;
    shared.forces = store.forces.sums;
    // The masks fill the arrays that only the sort needs, and so take no memory of their own.
    shared.kept_a = store.moved.positions.template as<typename S::FourMasks>();
    shared.kept_b = store.moved.motions.template as<typename S::FourMasks>();
    shared.kept_c = store.moved.tags.template as<typename S::ThreeMasks>();
    shared.kept_d = store.moved.cells;
    shared.kept_e = store.arrivals;
    shared.kept_f = store.members;
}

template <class Real>
PassKernel Passes<Real>::find(const char* name) const {
    return {name,
            device_.find_kernel(kernels::program<kernels::Sph>(), name, Kernels<Real>::precision)};
}

template <class Real>
auto Passes<Real>::fluid() const -> Layer {
    return {store_.starts,           store_.keys, store_.sorted.cells,
            store_.sorted.positions, {},          {0, std::uint32_t(store_.places_in_use())}};
}

template <class Real>
auto Passes<Real>::between(const Layer& own, const Layer& other) const -> Arguments {
    Arguments arguments = shared;
    arguments.sph = sph_;
    arguments.options.owned = own.owned;
    arguments.options.slab = store_.slab();
    arguments.options.meets_boundary = int(other.starts.handle != store_.starts.handle());
    arguments.own_starts = own.starts;
    arguments.own_cells = own.cells;
    arguments.own_positions = own.positions;
    arguments.other_starts = other.starts;
    arguments.other_keys = other.keys;
    arguments.other_cells = other.cells;
    arguments.other_positions = other.positions;
    arguments.near_other = other.near;
    return arguments;
}

template <class Real>
void Passes<Real>::launch(const PassKernel& kernel, Launch launch,
                          const Arguments& arguments) const {
#define VALUE(Type, name) , Argument{&arguments.name, sizeof arguments.name}
#define BUFFER(Type, name) \
    , Argument { &arguments.name.handle, sizeof(void*) }
    Argument list[] = {Argument{} SPH_ARGUMENTS(VALUE, BUFFER, BUFFER)};
#undef VALUE
#undef BUFFER
    static_assert(std::extent_v<decltype(list)> <= kernels::most_arguments);
    device_.launch(kernel.name, kernel.handle, launch, list);
}

template <class Real>
void Passes<Real>::launch_few(const PassKernel& kernel, const Arguments& arguments) const {
    launch(kernel, LANES_OF_FEW * std::size_t{arguments.options.owned.end}, arguments);
}

template <class Real>
void Passes<Real>::gather(const PassKernels& pass, const Arguments& arguments) const {
    if (few()) return launch_few(pass.few, arguments);
    launch(pass.gather, arguments.options.owned.end, arguments);
}

template <class Real>
void Passes<Real>::within(const PassKernels& pass, const Arguments& arguments) const {
    if (arguments.options.scattered != 0) {
        if (few()) return launch_few(pass.scatter_few, arguments);
        return launch(pass.scatter, arguments.options.owned.end, arguments);
    }
    if (!tiled()) return gather(pass, arguments);
    launch(pass.tiled, arguments.options.owned.end, arguments);
}

// A list's length is on the device, so the kernel loops. On CUDA it runs beside the fluid's, and if
// that is large it keeps to a share of each multiprocessor, which gains 1%.
template <class Real>
void Passes<Real>::across(const PassKernels& pass, Arguments arguments, const List* list,
                          std::size_t threads_per_unit) const {
    if (!can_tile()) return gather(pass, arguments);
    if (list != nullptr) bind(*list, arguments);
    const DeviceInfo& info = device_.info();
    const bool shares = info.backend == Backend::cuda && store_.capacity() > 500'000;
    launch(pass.tiled,
           std::min(LANES_PER_PARTICLE * std::size_t{arguments.options.owned.end},
                    (shares ? threads_per_unit : whole_unit) * std::size_t(info.units)),
           arguments);
}

template <class Real>
auto Passes<Real>::make_list(std::size_t particles, std::uint32_t run_bits) const -> List {
    const std::size_t runs = (particles + (1U << run_bits) - 1) >> run_bits;
    return {{device_, 1}, {device_, can_tile() ? runs : 0}, run_bits};
}

template <class Real>
void Passes<Real>::bind(const List& list, Arguments& arguments) {
    arguments.list = list.entries;
    arguments.list_length = list.length;
    arguments.options.listed = 1;
    arguments.options.run_bits = list.run_bits;
}

template <class Real>
void Passes<Real>::fill(const PassKernel& kernel, Arguments arguments, List& list) const {
    if (list.entries.size() == 0) return;
    list.length.clear();
    bind(list, arguments);
    launch(kernel, list.entries.size(), arguments);
}

template <class Real>
void Passes<Real>::list_near(const Layer& layer, List& list) const {
    fill(list_near_, between(fluid(), layer), list);
}

template <class Real>
void Passes<Real>::list_wet(const Layer& layer, List& list) const {
    fill(list_wet_, between(layer, fluid()), list);
}

template class Passes<float>;
template class Passes<double>;

}  // namespace springtide
