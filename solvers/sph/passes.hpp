// Launches the passes that kernels/sph/pass_list.h names, with the traversal that suits the device.
#pragma once

#include "engine/step/particle_store.hpp"
#include "kernels/sph/signatures.hpp"

namespace springtide {

// A buffer as an argument of a pass. It is null until a buffer is assigned to it.
template <class Value>
struct Bound {
    Bound() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): binding is an assignment.
    Bound(const Buffer<Value>& buffer) : handle(buffer.handle()) {}
    void* handle = nullptr;
};

struct PassKernel {
    const char* name = nullptr;
    const void* handle = nullptr;
};

// One kernel for each traversal. Those that the pass's kind or the device lacks are null.
struct PassKernels {
    PassKernel gather, scatter, join, tiled, few, scatter_few;
};

template <class Real>
class Passes {
  public:
    using S = kernels::SphSignatures<Real>;

    // NOLINTBEGIN(bugprone-macro-parentheses): these declare members.
#define SPRINGTIDE_VALUE(Type, name) typename S::Type name{};
#define SPRINGTIDE_BUFFER(Type, name) Bound<typename S::Type> name;
    struct Arguments {
        SPH_ARGUMENTS(SPRINGTIDE_VALUE, SPRINGTIDE_BUFFER, SPRINGTIDE_BUFFER)
    };
#undef SPRINGTIDE_VALUE
#undef SPRINGTIDE_BUFFER

#define SPRINGTIDE_PASS(name, ...) PassKernels name;
    SPH_PASSES(SPRINGTIDE_PASS, SPRINGTIDE_PASS, SPRINGTIDE_PASS, SPRINGTIDE_PASS, SPRINGTIDE_PASS)
#undef SPRINGTIDE_PASS
    // NOLINTEND(bugprone-macro-parentheses)

    // Particles that are sorted on the grid.
    struct Layer {
        Bound<std::uint32_t> starts, keys, cells;
        Bound<typename S::Position> positions;
        Bound<std::uint8_t> near;  // flags the cells within reach of it; null for the fluid
        typename S::Range owned;   // those that a pass acts on
    };

    // The particles of a layer that have neighbours in another, for the two-lane walk.
    struct List {
        Buffer<std::uint32_t> length, entries;
        std::uint32_t run_bits;
    };

    static constexpr std::size_t whole_unit = 2048;  // threads

    // It reads `sph` as it is at each launch. Walls and bodies have so many `samples` in all.
    Passes(ParticleStore<Real>& store, const typename S::SphConstants& sph, std::size_t samples);

    // Bound once, by the owners of the buffers, for every launch.
    Arguments shared;

    void use(Accumulate accumulate) { gathers_ = accumulate == Accumulate::gather; }

    // True if the scene is so small that it takes the kernels for few particles.
    [[nodiscard]] bool few() const { return density.few.handle != nullptr; }
    // Their gathers within the fluid do the still walls' part too, and need no join.
    [[nodiscard]] bool gathers_few() const { return few() && gathers_; }
    // True if the device and the grid suit the tiles and the two-lane walk, and the scene is
    // larger.
    [[nodiscard]] bool can_tile() const { return list_near_.handle != nullptr; }
    [[nodiscard]] bool tiled() const { return can_tile() && gathers_; }

    [[nodiscard]] Layer fluid() const;
    // The arguments of a pass that acts on `own`, whose neighbours are in `other`.
    [[nodiscard]] Arguments between(const Layer& own, const Layer& other) const;

    void launch(const PassKernel& kernel, Launch launch, const Arguments& arguments) const;
    void gather(const PassKernels& pass, const Arguments& arguments) const;
    // A pass between fluid particles, with the traversal that the strategy takes.
    void within(const PassKernels& pass, const Arguments& arguments) const;
    // A pass between two layers. With tiles it walks the list if there is one, and keeps to
    // `threads_per_unit` while the fluid's pass fills the device.
    void across(const PassKernels& pass, Arguments arguments, const List* list = nullptr,
                std::size_t threads_per_unit = whole_unit) const;

    // Lists are empty, and listing does nothing, unless there are tiles.
    [[nodiscard]] List make_list(std::size_t particles, std::uint32_t run_bits) const;
    static void bind(const List& list, Arguments& arguments);
    // Lists the fluid that is near this layer or near the moving boundary.
    void list_near(const Layer& layer, List& list) const;
    // Lists the samples of a layer that are near fluid.
    void list_wet(const Layer& layer, List& list) const;

  private:
    [[nodiscard]] PassKernel find(const char* name) const;
    void launch_few(const PassKernel& kernel, const Arguments& arguments) const;
    void fill(const PassKernel& kernel, Arguments arguments, List& list) const;

    ParticleStore<Real>& store_;
    const typename S::SphConstants& sph_;
    ComputeDevice& device_;
    PassKernel list_near_, list_wet_;
    bool gathers_ = true;
};

}  // namespace springtide
