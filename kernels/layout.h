// Force-directed graph drawing.

#define SPRINGTIDE_LAYOUT_KERNELS(X)
