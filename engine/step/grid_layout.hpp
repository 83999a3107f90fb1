// Lays the uniform grid over a domain, and converts between metres and its cells and fixed-point
// units.
#pragma once

#include "engine/scene/scene.hpp"
#include "kernels/physics/source.hpp"

namespace springtide {

// The cells from `first` up to `end` along one axis.
struct GridWindow {
    int axis, first, end;
};

struct GridRequest {
    Bounds domain;                   // m; flat along y in 2-D
    std::array<bool, 3> periodic{};  // A period is at least twice the radius.
    double radius = 0;               // of a search, m
    double spacing = 0;              // between particles, m; it only tunes the cells
    std::size_t particles = 0;
    std::string place;    // for messages
    bool coarse = false;  // cells a whole radius wide, for a search among surfaces alone
    int parts = 1;        // among which the cells are shared out, if none of them holds all
    std::optional<GridWindow> window{};
};

// The number of cells along each axis. Throws InputError if no grid can cover the domain.
Eigen::Vector3i choose_cells(const GridRequest& request);

template <class Real>
class GridLayout {
  public:
    using K = kernels::Source<Real>;

    struct Place {
        typename K::Position position;
        std::uint32_t cell;  // NO_CELL outside the domain or the window
    };

    explicit GridLayout(const GridRequest& request);

    [[nodiscard]] const GridRequest& request() const { return request_; }
    // The cells that particles are sorted into, which are those of the window if there is one.
    [[nodiscard]] const typename K::Grid& grid() const { return grid_; }
    // Solids take no notice of a window.
    [[nodiscard]] const typename K::Grid& whole_grid() const { return whole_; }
    [[nodiscard]] double units_per_metre() const { return units_per_metre_; }

    [[nodiscard]] Place place_of(const Vector& point) const;
    [[nodiscard]] std::uint32_t cell_of(const typename K::Home& home) const;
    [[nodiscard]] Vector point_at(const typename K::Position& position, std::uint32_t cell) const;
    // The same for solids, whose cells go on beyond the grid's ends.
    [[nodiscard]] std::pair<typename K::Home, typename K::Position> home_of(
        const Vector& point) const;
    [[nodiscard]] Vector point_at(const typename K::Position& position,
                                  const typename K::Home& home) const;
    [[nodiscard]] typename K::Spot spot_of(const Vector& point, double w = 0) const;
    [[nodiscard]] Vector cell_widths() const;  // m
    [[nodiscard]] double coordinate(int axis, double cells, double units) const;

  private:
    [[nodiscard]] const typename K::Axis& axis_of(int axis) const;

    GridRequest request_;
    Bounds domain_;
    double units_per_metre_;
    typename K::Grid grid_{}, whole_{};
};

template <class Real>
typename kernels::Source<Real>::Vec3 to_vec3(const Vector& vector) {
    return {Real(vector.x()), Real(vector.y()), Real(vector.z())};
}

template <class Components>
Vector to_vector(const Components& vector) {
    return {double(vector.x), double(vector.y), double(vector.z)};
}

}  // namespace springtide
