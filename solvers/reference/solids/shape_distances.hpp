// Distances between the features of solids and shapes, from docs/solid-methods.md. Places are along
// the shape's own axes, from its centre.
#pragma once

#include "engine/model/contact/contact_geometry.hpp"

namespace springtide::reference {

struct Nearest {
    Face face;  // of the shape, as the place sees it
    Vector place;
    Vector shares;  // of the feature's corners
};

// The surface of a shape whose edges are rounded by so much. A mesh keeps its own edges.
Face surface_of(const ContactShape& shape, const Vector& point, double rounding);

Nearest nearest_to_ball(const ContactShape& shape, const Vector& centre, double radius);

// The nearest corner of an edge or a face, and any other place on it that is nearer still.
std::pair<Nearest, std::optional<Nearest>> nearest_places(const ContactShape& shape,
                                                          ContactFeature::Kind kind,
                                                          const Eigen::Matrix3d& corners);

}  // namespace springtide::reference
