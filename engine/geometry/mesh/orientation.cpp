// Decides which side of each triangle is outside, whatever the file says.
#include <tbb/parallel_for.h>

#include <cmath>
#include <numbers>

#include "engine/geometry/mesh/edges.hpp"

namespace springtide {
namespace {

// Triangles that are joined by edges which no third one shares.
struct Piece {
    std::vector<std::uint32_t> triangles;
    double area = 0;
    double volume = 0;     // about its centre
    double agreement = 0;  // from 1 if all of it faces as in the file, to -1 if none does
    double rim = 0;        // the length of the edges that join nothing

    // A round hole with this rim would be a small part of it.
    [[nodiscard]] bool nearly_closed() const {
        return rim * rim / (4 * std::numbers::pi) < 0.1 * area;
    }
    // The next of `count` triangles that are spread through it.
    [[nodiscard]] std::uint32_t spread(std::size_t k, std::size_t count) const {
        return triangles[k * triangles.size() / count];
    }
};

void flip(Triangles& mesh, Piece& piece) {
    for (const std::uint32_t k : piece.triangles) std::swap(mesh.corners[k][1], mesh.corners[k][2]);
    piece.volume = -piece.volume;
    piece.agreement = -piece.agreement;
}

// The volume that triangles enclose, with each hole closed by a cone from their centre.
double volume_of(const Triangles& mesh, const std::vector<std::uint32_t>& triangles) {
    double area = 0;
    double moment = 0;
    Vector centre = Vector::Zero();
    Vector net = Vector::Zero();
    for (const std::uint32_t k : triangles) {
        const MeshFacet facet = mesh.facet(k);
        const Vector offset = facet.centre() - mesh.points[0];
        area += facet.area;
        centre += facet.area * offset;
        net += facet.area * facet.normal;
        moment += facet.area * facet.normal.dot(offset);
    }
    return area > 0 ? (moment - net.dot(centre) / area) / 3 : 0;
}

// Makes the triangles of each piece face as most of it does.
std::vector<Piece> pieces_of(Triangles& mesh) {
    struct Links {
        std::array<std::uint32_t, 3> neighbours;
        std::array<bool, 3> opposed;
        std::uint8_t count = 0;
        bool seen = false;
        bool flipped = false;
        double rim = 0;
    };
    std::vector<Links> links(mesh.corners.size());
    for_each_edge(mesh, [&](std::span<const EdgeUse> uses) {
        for (std::size_t k = 0; k < uses.size(); ++k) {
            Links& own = links[uses[k].triangle];
            if (uses.size() != 2) {
                own.rim += (mesh.points[uses[k].low] - mesh.points[uses[k].high]).norm();
                continue;
            }
            own.neighbours[own.count] = uses[1 - k].triangle;
            own.opposed[own.count++] = uses[0].rising == uses[1].rising;
        }
    });
    std::vector<Piece> pieces;
    for (std::uint32_t seed = 0; seed < links.size(); ++seed) {
        if (links[seed].seen) continue;
        links[seed].seen = true;
        Piece& piece = pieces.emplace_back();
        piece.triangles.push_back(seed);
        for (std::size_t next = 0; next < piece.triangles.size(); ++next) {
            const std::uint32_t triangle = piece.triangles[next];
            const Links& own = links[triangle];
            if (own.flipped) std::swap(mesh.corners[triangle][1], mesh.corners[triangle][2]);
            const double area = mesh.facet(triangle).area;
            piece.area += area;
            piece.agreement += own.flipped ? -area : area;
            piece.rim += own.rim;
            for (int k = 0; k < own.count; ++k) {
                Links& other = links[own.neighbours[k]];
                if (other.seen) continue;
                other.seen = true;
                other.flipped = own.flipped != own.opposed[k];
                piece.triangles.push_back(own.neighbours[k]);
            }
        }
        piece.agreement /= std::max(piece.area, 1e-300);
        piece.volume = volume_of(mesh, piece.triangles);
        if (piece.agreement < 0) flip(mesh, piece);
    }
    return pieces;
}

// From 1 if the piece's front is outside, to -1 if its back is. A ray into the outside crosses the
// mesh an even number of times (Takayama et al. 2014).
double vote_of_rays(const Triangles& mesh, const Piece& piece, const FacetTree& tree,
                    double nudge) {
    const std::size_t rays = std::clamp<std::size_t>(piece.triangles.size(), 8, 64);
    int vote = 0;
    for (std::size_t k = 0; k < rays; ++k) {
        const MeshFacet facet = mesh.facet(piece.spread(k, rays));
        const auto turn = double(k + 1);
        const Vector slant(std::sin(2.4 * turn), std::sin(3.9 * turn), std::sin(5.3 * turn));
        for (const int side : {1, -1}) {
            const Vector direction = side * (facet.normal + slant / 2).normalized();
            int crossings = 0;
            tree.for_each_crossing(facet.centre() + nudge * direction, direction, unlimited,
                                   [&](const MeshFacet&, double) { ++crossings; });
            if (crossings % 2 == 0) vote += side;
        }
    }
    return vote / double(rays);
}

void orient_open_pieces(Triangles& mesh, std::vector<Piece>& pieces, double nudge) {
    const FacetTree tree(mesh.facets(3), 3);
    std::vector<double> votes(pieces.size(), 1);
    tbb::parallel_for(std::size_t(0), pieces.size(), [&](std::size_t k) {
        if (!pieces[k].nearly_closed()) votes[k] = vote_of_rays(mesh, pieces[k], tree, nudge);
    });
    constexpr double decisive = 0.4;
    std::vector<std::uint32_t> undecided;
    for (std::size_t k = 0; k < pieces.size(); ++k) {
        if (std::abs(votes[k]) < decisive)
            undecided.insert(undecided.end(), pieces[k].triangles.begin(),
                             pieces[k].triangles.end());
    }
    const bool inverted = volume_of(mesh, undecided) < -1e9 * nudge * nudge * nudge;
    for (std::size_t k = 0; k < pieces.size(); ++k) {
        if (std::abs(votes[k]) < decisive ? inverted : votes[k] < 0) flip(mesh, pieces[k]);
    }
}

// A closed piece that is wholly inside others is a cavity, unless the file has it clearly facing
// the way that the largest piece does.
void turn_cavities(Triangles& mesh, std::vector<Piece>& pieces, double nudge) {
    const auto smaller = [](const Piece& a, const Piece& b) { return a.volume < b.volume; };
    const double sense = std::max_element(pieces.begin(), pieces.end(), smaller)->agreement;
    const auto doubtful = [&](const Piece& piece) {
        return piece.nearly_closed() && piece.agreement * sense <= 0.5;
    };
    if (std::none_of(pieces.begin(), pieces.end(), doubtful)) return;
    const FacetTree tree(mesh.facets(3), 3);
    for (Piece& piece : pieces) {
        if (!doubtful(piece)) continue;
        const std::size_t probes = std::min<std::size_t>(piece.triangles.size(), 256);
        long depth = std::numeric_limits<long>::max();
        for (std::size_t k = 0; k < probes && depth > 0; ++k) {
            const MeshFacet facet = mesh.facet(piece.spread(k, probes));
            for (const Vector& corner : facet.corners) {
                const Vector at = 0.9 * corner + 0.1 * facet.centre() + nudge * facet.normal;
                if (facet.area > 0) depth = std::min(depth, std::lround(tree.winding_number(at)));
            }
        }
        if (depth > 0 && (depth % 2 == 1 || piece.agreement * sense < -0.5)) flip(mesh, piece);
    }
}

}  // namespace

bool orient(Triangles& mesh) {
    std::vector<Piece> pieces = pieces_of(mesh);
    bool any_open = false;
    for (Piece& piece : pieces) {
        any_open |= !piece.nearly_closed();
        if (piece.nearly_closed() && piece.volume < 0) flip(mesh, piece);
    }
    const double nudge = 1e-6 * mesh.bounds().diagonal().norm();
    if (any_open) orient_open_pieces(mesh, pieces, nudge);
    if (pieces.size() > 1) turn_cavities(mesh, pieces, nudge);
    return pieces.size() == 1 && pieces[0].rim == 0;
}

}  // namespace springtide
