#pragma once

namespace springtide {

// How the spring kernel reads its points.
enum class PointLayout {
    arrays,   // a structure of arrays: best when springs join points that are close in memory
    records,  // an array of structures: best when they join points at random
};

}  // namespace springtide
