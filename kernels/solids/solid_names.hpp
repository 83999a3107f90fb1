#pragma once

// Brings the names that the kernels of springs and elements use into a class of specialisations.
#define SPRINGTIDE_USING_SOLIDS(Kernels)                   \
    using K = Kernels;                                     \
    using real = typename K::real;                         \
    using fixed_point = typename K::fixed_point;           \
    using Work = typename K::Work;                         \
    using Vec3 = typename K::Vec3;                         \
    using Vec4 = typename K::Vec4;                         \
    using Position = typename K::Position;                 \
    using Grid = typename K::Grid;                         \
    using Clock = typename K::Clock;                       \
    using Sink = typename K::Sink;                         \
    using Home = typename K::Home;                         \
    using SpringConstants = typename K::SpringConstants;   \
    using LinkRow = typename K::LinkRow;                   \
    using SpringMaterial = typename K::SpringMaterial;     \
    using PointRecord = typename K::PointRecord;           \
    using ElementConstants = typename K::ElementConstants; \
    using Corners = typename K::Corners;                   \
    using ElementKind = typename K::ElementKind;           \
    using Triple = typename K::Triple
