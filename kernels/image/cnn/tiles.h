// Cuts the network's input out of a picture, and pastes its result into another.

typedef struct {
    uint width, height, channels;  // of the picture that is read
    uint doubling;                 // 1 if the result is twice its size, or else 0
    int left, top;                 // the tile's corner, in the result's pixels
} TilePlace;

KERNEL_FUNCTION uint inside(int index, uint count) {
    return index < 0 ? 0 : at_most((uint)index, count - 1);
}

KERNEL_FUNCTION float luma_of(float red, float green, float blue) {
    return 0.299f * red + 0.587f * green + 0.114f * blue;
}

// Doubles by nearest neighbour, replicates the edges, and gives luma or three planes of colour.
KERNEL void cut_tile(Work work, TilePlace place, Extent to, GLOBAL const float* picture,
                     GLOBAL float* tile) {
    FOR_EACH(item) {
        const uint x = item % to.width;
        const uint y = item / to.width;
        const uint column = inside(place.left + (int)x, place.width << place.doubling);
        const uint row = inside(place.top + (int)y, place.height << place.doubling);
        GLOBAL const float* pixel =
            picture +
            ((row >> place.doubling) * place.width + (column >> place.doubling)) * place.channels;
        const uint step = place.channels < 3 ? 0 : 1;
        if (to.planes == 1 && step == 1) {
            tile[place_in(to, 0, y, x)] =
                luma_of(saturate(pixel[0]), saturate(pixel[1]), saturate(pixel[2]));
        } else {
            for (uint plane = 0; plane < to.planes; ++plane)
                tile[place_in(to, plane, y, x)] = saturate(pixel[plane * step]);
        }
    }
}

// Keys' cubic with a = -0.75, a quarter of a pixel to one side of a sample.
KERNEL_FUNCTION float cubic_weight(uint tap, uint odd) {
    const uint k = odd ? tap : 3 - tap;
    return (k < 2 ? (k == 0 ? -27.0f : 225.0f) : (k == 2 ? 67.0f : -9.0f)) / 256;
}

// One channel at a pixel of the result, without the network.
KERNEL_FUNCTION float resample(TilePlace place, GLOBAL const float* channel, uint x, uint y) {
    if (!place.doubling) return saturate(channel[(y * place.width + x) * place.channels]);
    float sum = 0;
    UNROLLED for (uint j = 0; j < 4; ++j) {
        const uint row = inside((int)((y + 1) / 2 + j) - 2, place.height);
        float across = 0;
        UNROLLED for (uint i = 0; i < 4; ++i) {
            const uint column = inside((int)((x + 1) / 2 + i) - 2, place.width);
            across += cubic_weight(i, x % 2) *
                      saturate(channel[(row * place.width + column) * place.channels]);
        }
        sum += cubic_weight(j, y % 2) * across;
    }
    return sum;
}

// The items are the pixels of the first `width` columns of the tile.
KERNEL void paste_tile(Work work, TilePlace place, Extent from, uint width,
                       GLOBAL const float* picture, GLOBAL const float* tile,
                       GLOBAL float* result) {
    FOR_EACH(item) {
        const uint x = (uint)place.left + item % width;
        const uint y = (uint)place.top + item / width;
        GLOBAL const float* made = tile + place_in(from, 0, item / width, item % width);
        const size_t plane = place_in(from, 1, 0, 0);
        GLOBAL float* pixel = result + (y * (place.width << place.doubling) + x) * place.channels;
        if (place.channels < 3) {
            pixel[0] = saturate(from.planes == 1 ? made[0]
                                                 : luma_of(made[0], made[plane], made[2 * plane]));
        } else if (from.planes == 3) {
            for (uint k = 0; k < 3; ++k) pixel[k] = saturate(made[k * plane]);
        } else {
            // Adding the same to all three changes the luma and keeps the chroma.
            float colour[3];
            UNROLLED for (uint k = 0; k < 3; ++k) colour[k] = resample(place, picture + k, x, y);
            const float change = made[0] - luma_of(colour[0], colour[1], colour[2]);
            UNROLLED for (uint k = 0; k < 3; ++k) pixel[k] = saturate(colour[k] + change);
        }
        const uint last = place.channels - 1;
        if (last % 2 == 1) pixel[last] = saturate(resample(place, picture + last, x, y));
    }
}
