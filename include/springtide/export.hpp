#pragma once

// The shared library hides whatever lacks this.
#define SPRINGTIDE_API __attribute__((visibility("default")))
