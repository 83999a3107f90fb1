// What every pass and every field of the fluid can rely on, whatever its law.
#include "engine/model/diagnostics/stir.hpp"
#include "engine/step/saved_store.hpp"
#include "solvers/has_store.hpp"
#include "solvers/sph/constants.hpp"
#include "solvers/sph/passes.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using Single = kernels::Source<float>;

Model stirred_block() {
    Model model = model_of(R"(simulation = { duration = 1, spacing = 0.01 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.4, 0.05, 0.05] } }])");
    stir(model);
    return model;
}

ParticleStore<float>& store_in(const StartedSolver& simulation) {
    return dynamic_cast<HasStore<float>&>(*simulation.solver).store();
}

// Runs the density pass on a range of the particles. The others' forces stay zero.
std::vector<Single::Vec4> density_pass_on(const Model& model, ParticleStore<float>& store,
                                          Accumulate accumulate, std::uint32_t begin,
                                          std::uint32_t end) {
    ComputeDevice& device = store.kernels.device;
    const auto constants =
        sph_constants<float>(model, model.numerics, store.layout.units_per_metre());
    const Buffer<Single::Fluid> fluids(device,
                                       {{1000, 1e-3F, 1, float(1e-3 / model.mean_volume), 1000}});
    const Buffer<float> airs(device, std::vector<float>(store.capacity()));
    const Buffer<float> suctions(device, std::vector<float>(store.capacity()));
    const Buffer<Single::Vec3> hydrostatic(device, std::vector<Single::Vec3>(1));
    const Buffer<Single::Clock> clock(device, std::vector<Single::Clock>(1));
    const Buffer<Single::FluidState> states(device, store.capacity());
    const Buffer<float> compressions(device, store.capacity());
    const Buffer<std::uint8_t> near(device, std::vector<std::uint8_t>(store.grid().cell_count));
    Accumulator<float> sums(store.kernels, MOST_SUM_VECTORS * store.capacity());
    sums.use(accumulate, {});

    Passes<float> passes(store, constants, 0);
    passes.use(accumulate);
    auto own = passes.fluid();
    own.owned = {begin, end};
    auto arguments = passes.between(own, passes.fluid());
    arguments.laws = fluid_constants<float>(model, model.numerics, store.layout.units_per_metre());
    arguments.fluids = fluids;
    arguments.airs = airs;
    arguments.suctions = suctions;
    arguments.hydrostatic = hydrostatic;
    arguments.clock = clock;
    arguments.states = states;
    arguments.compressions = compressions;
    arguments.near_walls = arguments.near_boundary = near;
    arguments.fluid_sums = sums.sums;
    arguments.sink = sums.sink;
    arguments.options.scattered = int(sums.scatters());
    arguments.options.largest_force = arguments.options.largest_rate = 1;
    store.forces.sums.clear();
    passes.within(passes.density, arguments);
    passes.launch(passes.density.join, store.capacity(), arguments);
    return store.forces.sums.download(store.count());
}

class SphPass : public OnTarget {};
RUN_ON(SphPass, variants());

TEST_P(SphPass, ActsOnTheOwnedRangeAloneAndSeesNeighboursBeyondIt) {
    const Model model = stirred_block();
    const StartedSolver simulation = start_simulation(model, engine());
    ParticleStore<float>& store = store_in(simulation);
    const auto count = std::uint32_t(store.count());
    const std::uint32_t begin = 237;
    const std::uint32_t end = count - 141;
    const auto all = density_pass_on(model, store, Accumulate::gather, 0, count);
    double largest = 0;
    for (const auto& force : all) largest = std::max(largest, to_vector(force).norm());
    ASSERT_GT(largest, 0);
    for (const Accumulate accumulate : {Accumulate::gather, Accumulate::cas}) {
        const auto part = density_pass_on(model, store, accumulate, begin, end);
        for (std::uint32_t i = 0; i < count; ++i) {
            const Vector expected =
                i >= begin && i < end ? to_vector(all[i]) : Vector(Vector::Zero());
            ASSERT_LE((to_vector(part[i]) - expected).norm(), 1e-5 * largest)
                << name_of(accumulate) << ", particle " << i;
        }
    }
}

TEST_P(SphPass, ACarriedFieldFollowsItsParticleThroughSortsAndCheckpoints) {
    const Model model = stirred_block();
    const StartedSolver simulation = start_simulation(model, engine());
    ParticleStore<float>& store = store_in(simulation);
    SavedState without_field;
    SavedStore<float>::save(store, without_field);

    auto labels = store.fields.declare<float>(
        {.name = "label", .carried = true, .saved_columns = 1, .initial = -1});
    const auto ids = [&] {
        std::vector<float> found;
        for (const auto& tag : store.sorted.tags.download(store.count()))
            found.push_back(float(tag.id));
        return found;
    };
    const std::vector<float> first = ids();
    labels.upload(first);
    simulation.solver->run_to(40 * model.numerics.step_at_rest());
    ASSERT_NE(ids(), first);
    EXPECT_EQ(labels.download(store.count()), ids());

    SavedState with_field;
    SavedStore<float>::save(store, with_field);
    const SavedStore<float> older(model, store, without_field);
    EXPECT_THAT(labels.download(store.count()), testing::Each(-1.0F));
    const SavedStore<float> newer(model, store, with_field);
    EXPECT_EQ(labels.download(store.count()), ids());
}

}  // namespace
}  // namespace springtide
