// What the network's kernels are told about their arrays.

typedef struct {
    uint begin, end;
} Work;

// The size of a stack of planes. A plane is one channel of a feature map. Each family of kernels
// interleaves the planes in its own way.
typedef struct {
    uint width, height;
    uint pitch;  // pixels from one row to the next
    uint planes;
} Extent;

// Output pixel (x, y) is computed from the window of `from` whose top left corner is (x, y).
typedef struct {
    Extent from, to;
    uint kernel_width, kernel_height;
    uint slices;  // into which a warpgroup kernel cuts the planes that it computes
    float slope;  // of the activation below zero: 1 after the last layer
} LayerShape;

// The bits that find_abilities sets: the tuned kernels that this build has for this device.
enum { has_vectors = 1, has_groups = 2, has_tensor_cores = 4, has_warpgroups = 8 };

KERNEL_FUNCTION uint at_most(uint value, uint limit) { return value < limit ? value : limit; }
KERNEL_FUNCTION uint pieces_of(uint count, uint piece) { return (count + piece - 1) / piece; }

KERNEL_FUNCTION size_t place_in(Extent extent, uint plane, uint row, uint column) {
    return ((size_t)plane * extent.height + row) * extent.pitch + column;
}

KERNEL_FUNCTION float activate(float sum, float slope) { return greater(sum, sum * slope); }
