// InputError and RunError. An installation has the engine's own header in this one's place.
#pragma once

#include "../../engine/model/errors.hpp"
