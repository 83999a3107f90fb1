#include "engine/image/scenery/posed.hpp"

#include <limits>

namespace springtide {
namespace {

constexpr std::size_t no_row = std::numeric_limits<std::size_t>::max();

// The row of the state that each point of a solid has.
std::vector<std::size_t> rows_of_solids(const Scenery& scenery, const Particles& state) {
    std::vector<std::size_t> rows(scenery.solid_points, no_row);
    for (std::size_t row = 0; row < state.size(); ++row) {
        const std::uint64_t point = state.id[row] - scenery.first_id;
        if (point < rows.size() && state.object[row] == scenery.point_parts[point])
            rows[point] = row;
    }
    return rows;
}

// For each part that is a rigid body, its points that are still in the scene.
std::vector<std::vector<std::uint32_t>> rigid_points(const Scenery& scenery,
                                                     const std::vector<std::size_t>& rows) {
    std::vector<std::vector<std::uint32_t>> members(scenery.parts.size());
    for (std::uint32_t k = 0; k < rows.size(); ++k) {
        const std::uint32_t part = scenery.point_parts[k];
        if (scenery.parts[part].kind == PartKind::rigid && rows[k] != no_row)
            members[part].push_back(k);
    }
    return members;
}

Eigen::Matrix3Xd columns_at(const std::vector<Vector>& points,
                            const std::vector<std::uint32_t>& chosen) {
    Eigen::Matrix3Xd columns(3, chosen.size());
    for (std::size_t k = 0; k < chosen.size(); ++k)
        columns.col(Eigen::Index(k)) = points[chosen[k]];
    return columns;
}

// The linear function of position that is nearest to some points' values, by least squares.
struct LinearFit {
    Vector centre = Vector::Zero();
    Vector slope = Vector::Zero();
    double mean = 0;
};

template <class ValueAt>
LinearFit linear_fit(const Scenery& scenery, const std::vector<std::uint32_t>& points,
                     ValueAt value_at) {
    LinearFit fit;
    if (points.empty()) return fit;
    for (const std::uint32_t k : points) {
        fit.centre += scenery.points[k] / double(points.size());
        fit.mean += value_at(k) / double(points.size());
    }
    Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
    Vector moment = Vector::Zero();
    for (const std::uint32_t k : points) {
        const Vector arm = scenery.points[k] - fit.centre;
        spread += arm * arm.transpose();
        moment += arm * (value_at(k) - fit.mean);
    }
    // In 2-D the points lie in a plane, and this leaves no slope across it.
    fit.slope = spread.jacobiSvd(Eigen::ComputeFullU | Eigen::ComputeFullV).solve(moment);
    return fit;
}

}  // namespace

PosedScenery posed(const Scenery& scenery, const Moment& moment) {
    PosedScenery now{std::vector<Vector>(scenery.points.size(), Vector::Constant(NAN)),
                     WallPoses(scenery.parts.size(), Eigen::Isometry3d::Identity())};
    const std::vector<std::size_t> rows = rows_of_solids(scenery, moment.particles);
    for (std::size_t k = 0; k < rows.size(); ++k) {
        if (rows[k] != no_row) now.points[k] = moment.particles.position[rows[k]];
    }
    for (std::size_t k = 0; k < scenery.skin.size(); ++k) {
        const SkinVertex& vertex = scenery.skin[k];
        const Vector first = now.points[vertex.points[0]];
        Vector offset = Vector::Zero();
        for (int corner = 1; corner < 8; ++corner)
            offset += vertex.weights[corner] * (now.points[vertex.points[corner]] - first);
        now.points[scenery.solid_points + k] = first + offset;
    }

    const auto members = rigid_points(scenery, rows);
    const std::size_t first_wall = scenery.parts.size() - scenery.walls();
    const auto is_there = [&](std::size_t part) {
        return part >= first_wall || members[part].size() >= 3;
    };
    for (std::size_t part = 0; part < first_wall; ++part) {
        if (!is_there(part)) continue;
        now.poses[part].matrix() = Eigen::umeyama(columns_at(scenery.points, members[part]),
                                                  columns_at(now.points, members[part]), false);
    }
    for (std::size_t k = 0; k < moment.walls.size(); ++k)
        now.poses.at(first_wall + k) = moment.walls[k];
    for (std::size_t k = scenery.first_rigid_vertex(); k < scenery.points.size(); ++k) {
        const std::uint32_t part = scenery.point_parts[k];
        if (is_there(part)) now.points[k] = now.poses[part] * scenery.points[k];
    }
    return now;
}

std::vector<double> carried_to_points(const Scenery& scenery, const Particles& state,
                                      std::span<const double> values, std::size_t columns) {
    const std::vector<std::size_t> rows = rows_of_solids(scenery, state);
    const auto members = rigid_points(scenery, rows);
    std::vector<double> carried(columns * scenery.points.size());
    for (std::size_t column = 0; column < columns; ++column) {
        const auto at = [&](std::size_t point) -> double& {
            return carried[columns * point + column];
        };
        for (std::size_t k = 0; k < rows.size(); ++k) {
            if (rows[k] != no_row) at(k) = values[columns * rows[k] + column];
        }
        for (std::size_t k = 0; k < scenery.skin.size(); ++k) {
            double sum = 0;
            double total = 0;
            for (int corner = 0; corner < 8; ++corner) {
                const double weight = std::max(0.0, scenery.skin[k].weights[corner]);
                sum += weight * at(scenery.skin[k].points[corner]);
                total += weight;
            }
            at(scenery.solid_points + k) = sum / total;
        }
        std::vector<LinearFit> fits;
        fits.reserve(members.size());
        for (const auto& points : members) fits.push_back(linear_fit(scenery, points, at));
        for (std::size_t k = scenery.first_rigid_vertex(); k < scenery.points.size(); ++k) {
            const LinearFit& fit = fits[scenery.point_parts[k]];
            at(k) = fit.mean + fit.slope.dot(scenery.points[k] - fit.centre);
        }
    }
    return carried;
}

}  // namespace springtide
