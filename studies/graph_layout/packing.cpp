#include "studies/graph_layout/packing.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>
#include <algorithm>
#include <numbers>

namespace springtide::layout {
namespace {

using Box = Eigen::AlignedBox3d;

// Some nodes in a row of the points, and their box.
struct Piece {
    std::span<Eigen::Vector3d> points;
    Box box;
};

// Makes z the axis along which the points spread least.
void lay_flat(std::span<Eigen::Vector3d> points) {
    Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
    for (const Eigen::Vector3d& point : points) spread += point * point.transpose();
    const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(spread);
    const Eigen::Matrix3d turn = solver.eigenvectors().rowwise().reverse().transpose();
    for (Eigen::Vector3d& point : points) point = turn * point;
}

// Turns the points about z so that their box is smallest, and wider than it is tall.
void square_up(std::span<Eigen::Vector3d> points) {
    const std::size_t stride = 1 + points.size() / 20000;
    const auto box_at = [&](double angle) -> Eigen::Vector2d {
        const Eigen::Matrix2d turn = Eigen::Rotation2Dd(angle).matrix();
        Eigen::AlignedBox2d box;
        for (std::size_t k = 0; k < points.size(); k += stride)
            box.extend(turn * points[k].head<2>());
        return box.sizes();
    };
    double best = 0;
    Eigen::Vector2d smallest = box_at(best);
    const auto consider = [&](double angle) {
        const Eigen::Vector2d box = box_at(angle);
        if (box.prod() >= smallest.prod()) return;
        best = angle;
        smallest = box;
    };
    constexpr double right_angle = std::numbers::pi / 2;
    for (int eighth = 1; eighth < 8; ++eighth) consider(right_angle * eighth / 8);
    // Until the turn moves no node by much of a gap.
    for (int parts = 16; parts < 100 * smallest.maxCoeff() && parts < 1 << 20; parts *= 2) {
        consider(best + right_angle / parts);
        consider(best - right_angle / parts);
    }
    if (smallest.y() > smallest.x()) best += right_angle;
    const Eigen::Matrix2d turn = Eigen::Rotation2Dd(best).matrix();
    for (Eigen::Vector3d& point : points) point.head<2>() = turn * point.head<2>();
}

Piece shape_component(const Level& level, std::size_t component, int dimensions, Points& all) {
    const std::uint32_t first = level.components[component];
    Piece piece{{all.data() + first, level.components[component + 1] - first}, {}};
    // A small world is a few edges across however many nodes it has, and needs room for them all.
    const double unit =
        std::min(mean_edge_length(level, component, all), even_spacing(piece.points, dimensions));
    const Eigen::Vector3d centre = centre_of(piece.points);
    for (Eigen::Vector3d& point : piece.points) point = (point - centre) / unit;
    if (dimensions == 3) lay_flat(piece.points);
    square_up(piece.points);
    for (const Eigen::Vector3d& point : piece.points) piece.box.extend(point);
    return piece;
}

// The room that a piece takes in the x-y plane, with a margin that grows with it.
Eigen::Vector2d footprint_of(const Piece& piece) {
    const Eigen::Vector2d size = piece.box.sizes().head<2>();
    return size.array() + (piece.points.size() == 1 ? 1.5 : 2) + size.minCoeff() / 25;
}

// The tallest piece that is left starts a shelf. The rest of the shelf is filled with rows of
// lower ones, so that a crowd of small components stands beside a giant and not in one long line.
void shelve(std::vector<Piece>& pieces) {
    std::stable_sort(pieces.begin(), pieces.end(), [](const Piece& a, const Piece& b) {
        return footprint_of(a).y() > footprint_of(b).y();
    });
    double area = 0;
    double widest = 0;
    for (const Piece& piece : pieces) {
        area += footprint_of(piece).prod();
        widest = std::max(widest, footprint_of(piece).x());
    }
    const double width = std::max(widest, std::sqrt(1.6 * area));

    auto next = pieces.begin();
    const auto put = [&](double left, double top) {
        const Eigen::Vector2d size = footprint_of(*next);
        const Eigen::Vector3d centre(left + size.x() / 2, -top - size.y() / 2, 0);
        for (Eigen::Vector3d& point : next->points) point += centre - next->box.center();
        ++next;
        return size.x();
    };
    const auto fits = [&](double across, double down) {
        return next != pieces.end() && footprint_of(*next).x() <= across &&
               footprint_of(*next).y() <= down;
    };
    for (double shelf = 0; next != pieces.end();) {
        const double height = footprint_of(*next).y();
        const double left = put(0, shelf);
        for (double down = 0; fits(width - left, height - down);) {
            const double row = footprint_of(*next).y();
            for (double across = left; fits(width - across, row);)
                across += put(across, shelf + down);
            down += row;
        }
        shelf += height;
    }
}

}  // namespace

Points pack_components(const FinestLevel& finest, Points points, std::size_t nodes,
                       int dimensions) {
    const Level& level = finest.level;
    points.resize(nodes, Eigen::Vector3d::Zero());
    std::vector<Piece> pieces;
    pieces.reserve(level.component_count() + nodes - level.size());
    for (std::size_t component = 0; component < level.component_count(); ++component)
        pieces.push_back(shape_component(level, component, dimensions, points));
    for (std::size_t lone = level.size(); lone < nodes; ++lone)
        pieces.push_back({{&points[lone], 1}, Box(points[lone])});
    shelve(pieces);

    Box whole;
    for (const Eigen::Vector3d& point : points) whole.extend(point);
    std::vector<std::uint32_t> numbers(nodes, no_node);
    for (std::uint32_t node = 0; node < level.size(); ++node)
        numbers[finest.originals[node]] = node;
    Points placed;
    placed.reserve(nodes);
    std::uint32_t lone = level.size();
    for (const std::uint32_t number : numbers)
        placed.emplace_back(points[number == no_node ? lone++ : number] - whole.center());
    return placed;
}

}  // namespace springtide::layout
