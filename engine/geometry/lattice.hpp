// Regular points in and around a mesh.
#pragma once

#include "engine/geometry/mesh_region.hpp"

namespace springtide {

struct Lattice {
    using Site = Eigen::Vector3i;
    static constexpr int block = 4;  // sites along the side of a block
    static constexpr int block_sites = block * block * block;

    Vector origin;          // of site 0
    Eigen::Matrix3d steps;  // by columns, at right angles
    Site counts;

    [[nodiscard]] Vector at(const Site& site) const { return origin + steps * site.cast<double>(); }
    // The first site of each block that is wanted(centre, radius). So must be any ball around it.
    // Several ranks get a share each.
    [[nodiscard]] std::vector<Site> blocks(const std::function<bool(const Vector&, double)>& wanted,
                                           const Ranks& ranks = Ranks::alone()) const;

    [[nodiscard]] static int place_in_block(const Site& site) {
        return (site.z() % block * block + site.y() % block) * block + site.x() % block;
    }
    template <class Visit>
    void for_each_in_block(const Site& first, Visit visit) const {
        const Site end = counts.cwiseMin(first + Site::Constant(block));
        for (int z = first.z(); z < end.z(); ++z) {
            for (int y = first.y(); y < end.y(); ++y) {
                for (int x = first.x(); x < end.x(); ++x) visit(Site(x, y, z));
            }
        }
    }
};

// The centres of cells along the mesh's own axes, with `margin` more beyond each side. If it is
// `fitted`, they stretch so that whole cells meet its frame. In 2-D the last step is 1 m along y.
Lattice lattice_over(const MeshRegion& region, double spacing, int margin, bool fitted);

}  // namespace springtide
