// The shape and material at rest of an element of cloth, and the energy that solids store.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

struct ElementRest {
    // By columns, for the last three corners: the gradient of its shape function, in a membrane's
    // own plane, or of a hinge's angle. 1/m
    Eigen::Matrix3d gradients = Eigen::Matrix3d::Zero();
    double volume = 0;       // m³
    double shear = 0;        // Lamé's second constant times the volume, or a hinge's stiffness; J
    double lame = 0;         // Lamé's first constant times the volume, J
    double retardation = 0;  // viscosity over stiffness, s
    double angle = 0;        // of a hinge
};

// By columns, from the first corner to the others. In 2-D the last is a metre along y.
Eigen::Matrix3d edges_of(const Corners& corners, const std::vector<Vector>& points, int dimensions);

inline std::uint32_t corner_count(const Element& element) {
    return element.corners[3] == element.corners[0] ? 3 : 4;
}

// How many elements each point is a corner of.
std::vector<std::uint32_t> element_degrees(const Structure& structure);

ElementRest rest_of(const SceneDefinition& scene, const Structure& structure,
                    const Element& element);

// In the springs and elements whose points are all in the state, J.
double strain_energy(const Model& model, const Particles& state);

}  // namespace springtide
