#pragma once

namespace springtide {

// What a study may vary besides the strategy.
enum class StudyAxis { backend, precision, maths, layout, size };

}  // namespace springtide
