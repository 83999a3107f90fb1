// Fills a shape with a lattice of cells whose outer corners lie on its surface.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// Cells are boxes, or rectangles in 2-D. Corner k of a cell is a step along axis a if bit a of k is
// set.
class CellMesh {
  public:
    using Site = Eigen::Vector3i;
    static constexpr std::uint32_t no_point = 0xffffffffU;

    // The walls and the `others` displace it.
    CellMesh(const Model& model, const Region& region, const std::vector<Region>& others);

    [[nodiscard]] static Site step_of(int corner) {
        return {corner & 1, corner >> 1 & 1, corner >> 2 & 1};
    }
    [[nodiscard]] int corners() const { return 1 << dimensions; }
    [[nodiscard]] bool has_cell(const Site& site) const;
    [[nodiscard]] std::uint32_t point_at(const Site& site) const;
    [[nodiscard]] std::uint32_t corner_of(const Site& cell, int corner) const {
        return point_at(cell + step_of(corner));
    }
    // The least and the mean volume at the corners of a cell, as shares of an unmoved one's.
    [[nodiscard]] std::pair<double, double> fullness_of(const Site& cell) const;

    int dimensions;
    Eigen::Matrix3d axes;  // by columns
    bool moved = false;    // whether any corner has left its place in the lattice
    bool cut = false;      // whether a wall or another body reaches over a quarter spacing into it
    Vector cell_size;      // m, before any corner is moved; in 2-D the last is 1
    double volume = 0;     // m³
    std::vector<Vector> points;
    std::vector<Site> sites;  // of the points
    std::vector<Site> cells;

  private:
    [[nodiscard]] std::size_t index_of(const Site& site) const;
    [[nodiscard]] bool on_lattice(const Site& site) const;
    [[nodiscard]] bool on_rough_face(const Site& site, const Frame& frame) const;
    [[nodiscard]] bool well_shaped_around(const Site& site) const;
    void move_towards(const std::vector<std::pair<std::uint32_t, Vector>>& targets);

    Site counts_;  // of cells along each axis
    double handedness_ = 1;
    std::vector<bool> filled_;
    std::vector<std::uint32_t> indices_;
};

// The bodies after it displace it.
CellMesh mesh_of_body(const Model& model, std::size_t body);

}  // namespace springtide
