// What the image passes' kernels share with each other and with the host.

#ifdef __OPENCL_VERSION__
#define UNROLLED _Pragma("unroll")
// Where a pointer to GROUP_MEMORY points.
#define IN_GROUP __local
// A kernel that counts on groups of GROUP_SIZE threads.
#define GROUP_KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
#endif

enum {
    GROUP_SIZE = 128,
    FILTER_RUN = 15,  // sums that a thread holds; odd, so that runs start in different banks
    // The most that convolve_small and convolve_rows take: rows of weights, and samples to a side.
    SMALL_FILTER_HEIGHT = 9,
    SMALL_FILTER_REACH = 16,
    ROW_FILTER_REACH = 512
};

typedef struct {
    uint begin, end;
} Work;

// For wide loads and stores.
typedef struct __attribute__((aligned(8))) {
    uint x, y;
} TwoWords;

typedef struct __attribute__((aligned(16))) {
    uint x, y, z, w;
} FourWords;

// In the order of the host's Sample.
enum { UINT8_SAMPLES, UINT16_SAMPLES, INT32_SAMPLES, REAL_SAMPLES };

// Each word is a whole sample, or the bits of a real one.
typedef struct {
    int words[4];
} Pixel;

// The two images of a pass that works pixel by pixel.
typedef struct {
    int from_sample, from_channels;
    int to_sample, to_channels;
    float least, most;  // of a whole result
} PixelLayouts;

// Each of three channels becomes weights · (channels + before) + after. A fourth is scaled.
typedef struct {
    float weights[3][3];
    float before, after;
    float alpha_scale;
} ChannelMix;

enum { COLOUR_MAP_TERMS = 16 };

// Each colour is a Chebyshev series in scale × (sample - low), from 0 to 1.
typedef struct {
    float series[3][COLOUR_MAP_TERMS];
    float low, scale;
    float alpha_scale;
} ColourMap;

typedef struct {
    float gain;
    float compression;  // Light becomes light / (1 + compression × light).
    float alpha_scale;
} ToneMap;

// The weights go column by column, and are already flipped.
typedef struct {
    int width, height, channels;
    int taps_across, taps_down;
    uint groups_across;
} FilterShape;

// The largest radius that blur_in_tiles takes, and the sums that one of its threads holds.
enum { BLUR_RADIUS = 16, BLUR_RUN = 16 };

typedef struct {
    float weights[BLUR_RADIUS + 1];  // from the centre outwards
    int radius;
    int width, height, channels;
    uint groups_across;
} Blur;

enum { LIFTED_PAIRS = 4 };  // of rows, by one item of lift_columns

// The tiles of lift_in_tiles and unlift_in_tiles: the rows that they give, and their samples
// across.
enum { LIFTED_ROWS = 16, LIFTED_TILE = 3 * GROUP_SIZE, UNLIFTED_TILE = 2 * GROUP_SIZE };

// One level of a wavelet transform, which works on the image's top left corner.
typedef struct {
    int width, height, channels;
    int pitch;  // samples in a row of the whole image
    int nine_seven, inverse;
} Lifting;

// What the tiled kernels need besides. The corner that a level reads or gives, and its quarter that
// is low both ways, may each begin some way into its buffer.
typedef struct {
    int corner_start, low_start;  // samples
    uint groups_across;
} LiftedTiles;

enum { PEAK_CHAINS = 12, PEAK_STEPS = 512 };
