#include "engine/step/grid_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.hpp"

namespace springtide {
namespace {

// Offsets across two cells must fit in a signed count of fixed-point units, which is 64 radii.
constexpr double widest_cell = 16;  // radii
constexpr double most_cells = 2e9;

template <class Real>
constexpr double radius_units() {
    using real = Real;
    using fixed_point = typename kernels::Source<Real>::fixed_point;
    return double(RADIUS_UNITS);
}

}  // namespace

Eigen::Vector3i choose_cells(const GridRequest& request) {
    // Rows half a radius across waste few candidates. Along a row, finer cells trim it more closely
    // but cost memory, so they hold two or three particles.
    const Vector sizes = request.domain.sizes();
    const double across = request.radius / 2;
    const double per_metre =
        std::pow(across / request.spacing, sizes.y() > 0 ? 2 : 1) / request.spacing;
    Vector widths(std::clamp(2.5 / per_metre, request.radius / 4, across), across, across);

    if (request.coarse) widths.setConstant(request.radius);

    // In a domain that is mostly empty, sorting would spend its time on empty cells. Widen them.
    const double comfortable = std::max(4e6, 32 * double(request.particles));
    const auto cells = [&]() -> Vector {
        return (sizes.cwiseQuotient(widths) * (1 + 1e-12)).array().floor().max(1);
    };
    // A cell of over eight radii has so many candidates that it must save more to be worth it.
    const double most = most_cells * request.parts;
    const auto too_many = [&] {
        const double allowed = widths.x() < 8 * request.radius ? comfortable : 4 * comfortable;
        return cells().prod() > std::min(allowed, most);
    };
    while (too_many() && widths.x() < widest_cell * request.radius) {
        widths.x() = widths.x() < across ? across : 2 * widths.x();
        widths.y() = widths.z() = widths.x();
    }
    if (cells().prod() > most || cells().maxCoeff() > 1.6e7) {
        throw InputError(
            request.place,
            fmt::format("a domain of {:.3g} × {:.3g} × {:.3g} m is too large for a spacing of "
                        "{:g} m. Set a smaller simulation.domain.",
                        sizes.x(), sizes.y(), sizes.z(), request.spacing));
    }
    return cells().cast<int>();
}

template <class Real>
GridLayout<Real>::GridLayout(const GridRequest& request)
    : request_(request),
      domain_(request.domain),
      units_per_metre_(radius_units<Real>() / request.radius) {
    const Eigen::Vector3i cells = choose_cells(request);
    const auto make_axis = [&](int index) {
        typename K::Axis axis{};
        const double size = domain_.sizes()[index];
        // Rounding must not leave a cell a hair under half the radius, where it needs a wider
        // reach.
        const double exact =
            size > 0 ? size * units_per_metre_ / cells[index] : radius_units<Real>();
        const double reach = std::ceil(radius_units<Real>() / exact * (1 - 1e-9));
        axis.width = typename K::fixed_offset(std::llround(exact));
        axis.inverse_width = Real(1 / exact);
        axis.cells = cells[index];
        axis.periodic = int(request.periodic[index]);
        axis.reach = axis.periodic != 0 ? int(reach) : std::min(int(reach), axis.cells - 1);
        return axis;
    };
    grid_ = whole_ = {make_axis(0), make_axis(1), make_axis(2), Real(units_per_metre_),
                      std::uint32_t(cells.cast<std::int64_t>().prod())};
    if (!request.window) return;
    const auto [along, first, end] = *request.window;
    typename K::Axis& cut = *std::array{&grid_.x, &grid_.y, &grid_.z}[along];
    cut.first = first;
    cut.cells = end - first;
    const double count = double(grid_.x.cells) * grid_.y.cells * grid_.z.cells;
    if (count > most_cells)
        throw InputError(request.place,
                         fmt::format("a rank's part of the domain has {:.3g} cells, and the limit "
                                     "is {:g}. Use more ranks or a smaller simulation.domain.",
                                     count, most_cells));
    grid_.cell_count = std::uint32_t(count);
}

template <class Real>
auto GridLayout<Real>::axis_of(int axis) const -> const typename K::Axis& {
    if (axis == 0) return whole_.x;
    return axis == 1 ? whole_.y : whole_.z;
}

template <class Real>
auto GridLayout<Real>::place_of(const Vector& point) const -> Place {
    using FixedPoint = typename K::fixed_point;
    std::array<int, 3> cell{};
    std::array<FixedPoint, 3> units{};
    for (int index = 0; index < 3; ++index) {
        const auto& axis = axis_of(index);
        const double size = domain_.sizes()[index];
        double along = point[index] - domain_.min()[index];
        if (axis.periodic != 0) along -= size * std::floor(along / size);
        if (axis.periodic == 0 && !(along >= 0 && along <= size)) return {{}, NO_CELL};

        const auto width = double(axis.width);
        const double total = along * units_per_metre_;
        cell[index] = std::clamp(int(total / width), 0, axis.cells - 1);
        const auto inside = std::llround(std::fma(-cell[index], width, total));
        units[index] = FixedPoint(cell[index]) * FixedPoint(axis.width) +
                       FixedPoint(std::clamp<long long>(inside, 0, axis.width - 1));
    }
    return {{units[0], units[1], units[2], 0}, cell_of({cell[0], cell[1], cell[2], 0})};
}

template <class Real>
std::uint32_t GridLayout<Real>::cell_of(const typename K::Home& home) const {
    const int x = home.x - grid_.x.first;
    const int y = home.y - grid_.y.first;
    const int z = home.z - grid_.z.first;
    const bool inside = K::on_axis(grid_.x, x) && K::on_axis(grid_.y, y) && K::on_axis(grid_.z, z);
    return inside ? K::cell_at(grid_, x, y, z) : NO_CELL;
}

template <class Real>
double GridLayout<Real>::coordinate(int axis, double cells, double units) const {
    return domain_.min()[axis] + (cells * double(axis_of(axis).width) + units) / units_per_metre_;
}

template <class Real>
Vector GridLayout<Real>::point_at(const typename K::Position& position, std::uint32_t cell) const {
    return point_at(position, K::home_of_cell(grid_, K::locate(grid_, position, cell)));
}

template <class Real>
Vector GridLayout<Real>::point_at(const typename K::Position& position,
                                  const typename K::Home& home) const {
    return {coordinate(0, home.x, double(K::units_into(grid_.x, home.x, position.x))),
            coordinate(1, home.y, double(K::units_into(grid_.y, home.y, position.y))),
            coordinate(2, home.z, double(K::units_into(grid_.z, home.z, position.z)))};
}

template <class Real>
auto GridLayout<Real>::home_of(const Vector& point) const
    -> std::pair<typename K::Home, typename K::Position> {
    using FixedPoint = typename K::fixed_point;
    std::array<int, 3> cell{};
    std::array<FixedPoint, 3> units{};
    for (int index = 0; index < 3; ++index) {
        const auto width = axis_of(index).width;
        const double total = (point[index] - domain_.min()[index]) * units_per_metre_;
        if (!(std::abs(total) < 1e9 * double(width)))
            throw InputError("the scene is over a billion spacings across. Use a larger spacing.");
        cell[index] = int(std::floor(total / double(width)));
        const auto inside = std::llround(std::fma(-cell[index], double(width), total));
        units[index] = FixedPoint(cell[index]) * FixedPoint(width) +
                       FixedPoint(std::clamp<long long>(inside, 0, width - 1));
    }
    return {{cell[0], cell[1], cell[2], 0}, {units[0], units[1], units[2], 0}};
}

template <class Real>
auto GridLayout<Real>::spot_of(const Vector& point, double w) const -> typename K::Spot {
    const auto [home, position] = home_of(point);
    const Vector inside = to_vector(K::units_from(grid_, home, home, position)) / units_per_metre_;
    return {home, K::vec4(to_vec3<Real>(inside), Real(w))};
}

template <class Real>
Vector GridLayout<Real>::cell_widths() const {
    return Vector(double(grid_.x.width), double(grid_.y.width), double(grid_.z.width)) /
           units_per_metre_;
}

template class GridLayout<float>;
template class GridLayout<double>;

}  // namespace springtide
