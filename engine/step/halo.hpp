// What a rank's particle store exchanges with its neighbours. A rank owns the particles in its
// slab, and holds copies, called ghosts, of those just beyond it. A particle's cell alone says
// which it is. Every exchange is collective. docs/clusters.md gives their order in a step.
#pragma once

#include <map>

#include "engine/base/stopwatch.hpp"
#include "engine/compute/scan.hpp"
#include "engine/step/mailbox.hpp"
#include "engine/step/slabs.hpp"
#include "engine/step/solid_share.hpp"
#include "kernels/halo/source.hpp"

namespace springtide {

template <class Real>
class ParticleStore;

// What outlasts a rank's solver, which is made anew whenever its memory must change.
struct Sharing {
    const Ranks& ranks;
    ComputeDevice& device;
    Slabs slabs;
    std::optional<SolidShare> solids;
    std::vector<WallParticle> walls{};  // of those that stand still, in this rank's window
    Mailbox with_neighbours{
        device, ranks, {slabs.neighbour(ranks.rank(), 0), slabs.neighbour(ranks.rank(), 1)}};
    Mailbox with_all{device, ranks, {}};
    std::map<std::string, Traffic> traffic{};  // by kind of exchange
};

// The values of each particle that an exchange carries.
class Cargo {
  public:
    struct Part {
        Mailbox::Words records;
        std::uint32_t record_words, first_word, words;
    };

    // Each particle has `width` values. An empty buffer is left out.
    template <class Value>
    Cargo& add(const Buffer<Value>& values, std::size_t width = 1) {
        return add_bytes(values, width * sizeof(Value), 0, width * sizeof(Value));
    }
    template <class Value>
    Cargo& add_bytes(const Buffer<Value>& values, std::size_t record, std::size_t first,
                     std::size_t count) {
        if (values.size() == 0) return *this;
        parts.push_back({values.template as<std::uint32_t>(), std::uint32_t(record / 4),
                         std::uint32_t(first / 4), std::uint32_t(count / 4)});
        words += parts.back().words;
        return *this;
    }

    std::vector<Part> parts;
    std::uint32_t words = 0;
};

template <class Real>
class Halo {
  public:
    using K = kernels::Source<Real>;
    using H = kernels::HaloSource;
    using Indices = Buffer<std::uint32_t>;
    using Work = std::function<void()>;

    Halo(ParticleStore<Real>& store, Sharing& sharing);

    [[nodiscard]] const Ranks& ranks() const { return sharing_.ranks; }
    [[nodiscard]] bool divides_solids() const { return sharing_.solids.has_value(); }

    // This rank's cells, with so many columns more on each side.
    [[nodiscard]] typename K::Slab slab(int margin = 0) const;
    [[nodiscard]] int reach() const { return slabs_.reach(); }
    // Its cells that have no ghost within reach, and the rest. In a thin slab all are of the rest,
    // since a pass in two parts would cost more than it hides.
    [[nodiscard]] std::optional<typename K::Slab> interior() const;
    [[nodiscard]] typename K::Slab rim() const;

    // Whether its messages take too little time to be worth hiding behind other work.
    [[nodiscard]] bool is_quick() const { return mailbox_.all_are_near(); }
    // No particle lies beyond so many of the store's places, from migrate() to the next drift.
    [[nodiscard]] std::size_t places_in_use() const { return places_in_use_; }

    // Before the sort of a step: moves the seams, and hands over the particles that a neighbour now
    // owns or needs as ghosts.
    void migrate();
    // Before the sort of particles that were loaded: drops those that are too far to be ghosts.
    void drop_strays();
    // After either sort.
    void list_ghosts();

    // Gives the ghosts their owners' values. What is queued `meanwhile` must not read those.
    void update(Cargo& cargo, const Work& meanwhile = {});
    template <class... Values>
    void update(const Buffer<Values>&... values) {
        Cargo cargo;
        (cargo.add(values), ...);
        update(cargo);
    }
    // The same for the samples of the walls that stand still, whose cells begin at `starts`.
    void update_walls(const Indices& starts, Cargo& cargo, const Work& meanwhile);

    // For points that every rank has, from `first` on, whose values must all be reals. Each gets
    // the mean of its values on the ranks whose slab(1) holds its cell, or zeros if there are none.
    void average(Cargo& values, std::size_t first, const std::vector<std::uint32_t>& cells);
    // For each rank, the points of solids whose values go to it, or come from it.
    struct PointLists {
        PointLists(ComputeDevice& device, const Routes& routes);
        // What a rank sends and receives, so that all get the points that each of them has `owned`.
        static std::pair<PointLists, PointLists> between_all(ComputeDevice& device, Routes owned,
                                                             int rank);

        Indices points;
        std::vector<std::size_t> counts;
    };
    void exchange_points(Cargo& values, const PointLists& sent, const PointLists& received);
    void clear_points(const Buffer<typename K::Vec4>& values, const Indices& points);
    // All ranks' lists, one after another, counted as an exchange of solids.
    template <class Value>
    [[nodiscard]] std::vector<Value> join(const std::vector<Value>& own) {
        const Stopwatch stopwatch;
        std::vector<Value> all = ranks().join(own);
        const auto others = std::size_t(ranks().count() - 1);
        sharing_.traffic["solids"] +=
            {others * own.size() * sizeof(Value), others, stopwatch.seconds()};
        return all;
    }
    // Gives all ranks the clocks of rank 0, with the highest peaks and the first fault of any.
    void agree(typename K::Clock& fluid, typename K::Clock& solids);

    [[nodiscard]] std::size_t owned() {
        return fluid_.places()[live] - fluid_.places()[4] + fluid_.places()[2];
    }
    // Of the particles that this rank owns.
    [[nodiscard]] Slabs::Counts count_columns();

  private:
    static constexpr int live = 5;

    // The sorted particles of a layer in four strips: those that go down and up, and the ghosts
    // above and below. Both ranks sort a strip alike, so a message needs no ids.
    struct Strips {
        Strips(const Kernels<Real>& kernels, std::size_t runs, std::size_t particles);
        // Where each strip begins in the list, the end of the last, and all the layer's particles.
        const std::uint32_t* places();

        ComputeDevice& device;
        Indices run_places, list;
        Scan<Real> scan;
        Memory downloaded;
        bool waits = false;
    };

    [[nodiscard]] int low() const { return slabs_.seam(rank_); }
    [[nodiscard]] int high() const { return slabs_.seam(rank_ + 1); }
    [[nodiscard]] H::Numbering numbering(int rank) const;
    [[nodiscard]] H::Columns columns_of(int rank, int margin) const;
    [[nodiscard]] H::Strip strip_from(int column, std::uint32_t first_run) const;
    [[nodiscard]] std::uint32_t runs_of_strip() const;
    void list(Strips& strips, const Indices& starts);
    void exchange(Strips& strips, Cargo& cargo, const Work& meanwhile, Traffic& traffic);
    Mailbox::Sides<std::size_t> list_exports();
    [[nodiscard]] Cargo moved_particles(const Indices& cells) const;
    void pack(const Cargo::Part& part, H::Packing packing, std::size_t count, const Indices& list,
              Mailbox::Words& message) const;
    void pack_listed(Mailbox& mailbox, const Cargo& cargo, std::size_t count, const Indices& list);
    void unpack(Mailbox& mailbox, Cargo& cargo, std::size_t count, const Indices* list,
                std::uint32_t first);

    ParticleStore<Real>& store_;
    Sharing& sharing_;
    Slabs& slabs_ = sharing_.slabs;
    int rank_ = sharing_.ranks.rank();
    ComputeDevice& device_;
    Mailbox& mailbox_ = sharing_.with_neighbours;
    Strips fluid_;
    std::optional<Strips> walls_;
    bool walls_listed_ = false;
    std::size_t places_in_use_ = 0;
    Indices in_planes_{device_, 0};
    Mailbox::Words zeros_{device_, sizeof(typename K::Vec4) / 4};
    Indices export_counts_{device_, 3};
    // These borrow arrays of the store that hold nothing between the drift and the sort.
    Mailbox::Sides<Indices> exports_, export_cells_;

    // NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define SPRINGTIDE_MEMBER(name) \
    Kernel<decltype(H::name)> name##_{device_, kernels::program<kernels::Halos>(), #name};
    HALO_KERNELS(SPRINGTIDE_MEMBER)
#undef SPRINGTIDE_MEMBER
    // NOLINTEND(bugprone-macro-parentheses)
};

}  // namespace springtide
