// How ranks divide the grid: into slabs along one axis, whose seams move as the fluid does. A layer
// of cells across that axis is a column. Every rank has the same copy of this.
#pragma once

#include "engine/model/shared_rows.hpp"
#include "engine/step/grid_layout.hpp"

namespace springtide {

// The seams are aimed anew after so many steps. Each moves by at most one column in a step.
constexpr int steps_between_plans = 8;

class Slabs {
  public:
    // The particles in each column.
    using Counts = std::vector<double>;

    // Ghosts reach so many search radii beyond a seam.
    Slabs(const Model& model, int ghost_radii);

    [[nodiscard]] int axis() const { return axis_; }
    [[nodiscard]] int columns() const { return columns_; }
    [[nodiscard]] bool periodic() const { return periodic_; }
    // In columns: a search radius, and the depth of the ghosts.
    [[nodiscard]] int reach() const { return reach_; }
    [[nodiscard]] int ghosts() const { return ghosts_; }

    // Each site of an inlet or an outlet keeps one of the last places in every rank's store.
    [[nodiscard]] std::size_t sites() const { return sites_; }

    // A rank owns the columns from seam `rank` up to seam `rank + 1`.
    [[nodiscard]] int seam(int index) const { return seams_[index]; }
    // Side 0 is the lower.
    [[nodiscard]] std::optional<int> neighbour(int rank, int side) const;
    // The columns and the number of particles that a rank has memory for.
    [[nodiscard]] GridWindow window(int rank) const { return rooms_[rank].window; }
    [[nodiscard]] std::size_t capacity(int rank) const { return rooms_[rank].capacity; }

    // Of these points, on this rank.
    [[nodiscard]] Counts count(std::span<const Vector> points) const;
    // Sends each point to its owner, and to any rank that may need it as a ghost.
    [[nodiscard]] Routes routes_of(std::span<const Vector> points) const;
    // It is collective, and gives this rank the samples of still walls that lie in its window.
    [[nodiscard]] std::vector<WallParticle> walls_in_window(const Model& model) const;

    // Both divide the particles in the proportions of `shares`. The first does so at once, and the
    // second sets out where move() is to take the seams before the next plan.
    void place(const Counts& counts, const std::vector<double>& shares);
    void aim(const Counts& counts, const std::vector<double>& shares);
    // True if any seam has moved.
    bool move();
    // Sizes the ranks' memory anew if any has too little until the next plan, or far too much.
    bool fit_rooms(const Counts& counts);

    void save(SavedState& state) const;
    // False if the state was saved by other ranks or on another grid.
    bool restore(const SavedState& state);

  private:
    struct Room {
        GridWindow window{};
        std::size_t capacity = 0;
    };

    [[nodiscard]] int column_of(const Vector& point) const;
    // For each column, the ranks that have it within their `columns(rank)`, or beside those.
    template <class Columns>
    [[nodiscard]] std::vector<std::vector<int>> takers_of(Columns columns) const;
    [[nodiscard]] int least_width() const { return 2 * ghosts_ + 1; }
    [[nodiscard]] std::vector<int> even_seams(const Counts& counts,
                                              const std::vector<double>& shares) const;
    [[nodiscard]] Room room_for(int rank, const Counts& counts, bool ample) const;

    int axis_ = 0;
    int columns_ = 1;
    bool periodic_ = false;
    int reach_ = 1;
    int ghosts_ = 1;
    int active_ = 1;  // In a grid that is too short for all ranks, the last have no slab.
    double origin_ = 0, width_ = 1;  // of the columns, m
    std::size_t sites_ = 0;          // of inlets and outlets
    std::vector<int> seams_, aims_;
    std::vector<Room> rooms_;
};

}  // namespace springtide
