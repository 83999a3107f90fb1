// InputError and RunError, which are public.
#pragma once

#include "include/springtide/errors.hpp"
