#include "studies/compare/profile.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace springtide {
namespace {

// In spacings. The corner of a tank is 0.87 from its nearest particle.
constexpr double radius = 2.5;
constexpr double widest_gap = 1.25;
// The variance of a layer of particles that is too thin to show a slope across it.
constexpr double flat = 0.01;

// Solves spread * slope = trend by elimination, from the direction of most spread down. It leaves
// the slope 0 in directions with none, such as y in 2-D.
Eigen::Vector3d slope_of(const Eigen::Matrix3d& spread, const Eigen::Vector3d& trend) {
    Eigen::Index pivot = 0;
    const double most = spread.diagonal().maxCoeff(&pivot);
    if (!(most > flat)) return Eigen::Vector3d::Zero();
    const Eigen::Vector3d ratios = spread.col(pivot) / most;
    Eigen::Vector3d slope =
        slope_of(spread - ratios * spread.row(pivot), trend - ratios * trend[pivot]);
    slope[pivot] = trend[pivot] / most - ratios.dot(slope);
    return slope;
}

}  // namespace

Profile::Profile(const std::vector<std::vector<double>>& columns, const ProfileLine& line,
                 double spacing, int dimensions)
    : spacing_(spacing) {
    for (std::size_t i = 0; i < columns[3].size(); ++i) {
        Sample sample{{columns[line.axis][i] / spacing, 0, 0}, columns[3][i]};
        for (int k = 1; k < 3; ++k) {
            const int axis = (line.axis + k) % 3;
            if (axis != 1 || dimensions == 3)
                sample.place[k] = (columns[axis][i] - line.through[axis]) / spacing;
        }
        if (std::hypot(sample.place[1], sample.place[2]) < radius && std::isfinite(sample.place[0]))
            samples_.push_back(sample);
    }
    std::sort(samples_.begin(), samples_.end(),
              [](const Sample& a, const Sample& b) { return a.place < b.place; });
}

double Profile::at(double coordinate) const {
    const double along = coordinate / spacing_;
    double nearest = radius;
    double total = 0;
    double value = 0;
    Eigen::Vector3d centre = Eigen::Vector3d::Zero();
    Eigen::Vector3d trend = Eigen::Vector3d::Zero();
    Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
    auto sample = std::partition_point(samples_.begin(), samples_.end(), [&](const Sample& it) {
        return it.place[0] < along - radius;
    });
    for (; sample != samples_.end() && sample->place[0] < along + radius; ++sample) {
        const Eigen::Vector3d offset(sample->place[0] - along, sample->place[1], sample->place[2]);
        const double weight =
            std::pow(std::max(0.0, 1 - offset.squaredNorm() / (radius * radius)), 4);
        nearest = std::min(nearest, offset.norm());
        total += weight;
        value += weight * sample->value;
        centre += weight * offset;
        trend += weight * sample->value * offset;
        spread += weight * offset * offset.transpose();
    }
    if (nearest > widest_gap) return NAN;
    value /= total;
    centre /= total;
    return value - centre.dot(slope_of(spread / total - centre * centre.transpose(),
                                       trend / total - value * centre));
}

}  // namespace springtide
