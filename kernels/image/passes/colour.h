// The passes that work pixel by pixel.

#define FROM_BYTES bytes_of(layouts.from_sample)
#define TO_BYTES bytes_of(layouts.to_sample)
#define COLOUR_CHANNELS (layouts.to_channels == 3 ? 3 : 4)
#define UNREAD __attribute__((unused))

// Takes the image as one of a single channel.
KERNEL_FUNCTION Pixel convert_pixel(Pixel pixel, PixelLayouts layouts, const float* scale) {
    pixel.words[0] = word_of(*scale * real_of(pixel.words[0], layouts), layouts);
    return pixel;
}

PIXEL_KERNEL(convert, float, FROM_BYTES, 1, TO_BYTES, 1)

KERNEL_FUNCTION uint grey_level(uint red, uint green, uint blue) {
    return (9798 * red + 19235 * green + 3735 * blue + 16384) >> 15;
}

// Of whole samples. An image that is grey already only loses its alpha.
KERNEL_FUNCTION Pixel grey_pixel(Pixel pixel, UNREAD PixelLayouts layouts, const int* coloured) {
    const uint level = grey_level((uint)pixel.words[0], (uint)pixel.words[1], (uint)pixel.words[2]);
    pixel.words[0] = *coloured ? (int)level : pixel.words[0];
    return pixel;
}

PIXEL_KERNEL(grey, int, layouts.to_sample == UINT8_SAMPLES ? 1 : 2, layouts.from_channels,
             layouts.to_sample == UINT8_SAMPLES ? 1 : 2, 1)

KERNEL_FUNCTION void grey_of_sixteen(GLOBAL const void* from, GLOBAL uint* to, uint item,
                                     uint items, int channels) {
    uint greys[4] = {0};
    UNROLLED for (uint part = 0; part < 4; ++part) {
        Pixel pixels[4];
        load_pixels(from, item + part * items, pixels, 1, channels);
        UNROLLED for (int k = 0; k < 4; ++k) {
            const int* const colour = pixels[k].words;
            greys[part] |= grey_level((uint)colour[0], (uint)colour[1], (uint)colour[2]) << (8 * k);
        }
    }
    UNROLLED for (uint part = 0; part < 4; ++part) to[item + part * items] = greys[part];
}

// 8-bit RGB and RGBA have so few bytes to a pixel that an item takes sixteen, to keep a GPU's
// memory busy. `items` is their number.
KERNEL void grey_of_bytes(Work work, GLOBAL const void* from, GLOBAL void* to, uint items,
                          int channels) {
    FOR_EACH(item) {
        if (channels == 3) {
            grey_of_sixteen(from, (GLOBAL uint*)to, item, items, 3);
        } else {
            grey_of_sixteen(from, (GLOBAL uint*)to, item, items, 4);
        }
    }
}

// The irreversible colour transform, its inverse, and the grey of reals.
KERNEL_FUNCTION Pixel mix_channels_pixel(Pixel pixel, PixelLayouts layouts, const ChannelMix* how) {
    float given[3];
    UNROLLED for (int k = 0; k < 3; ++k) given[k] = real_of(pixel.words[k], layouts) + how->before;
    UNROLLED for (int k = 0; k < 3; ++k) {
        const float sum = how->weights[k][0] * given[0] + how->weights[k][1] * given[1] +
                          how->weights[k][2] * given[2];
        pixel.words[k] = word_of(sum + how->after, layouts);
    }
    pixel.words[3] = word_of(how->alpha_scale * real_of(pixel.words[3], layouts), layouts);
    return pixel;
}

PIXEL_KERNEL(mix_channels, ChannelMix, FROM_BYTES, layouts.from_channels, TO_BYTES,
             layouts.to_channels)

// Sums go through unsigned words, so that wild samples wrap around instead of being undefined.
KERNEL_FUNCTION int wrapping_sum(int a, int b) { return (int)((uint)a + (uint)b); }
KERNEL_FUNCTION int wrapping_difference(int a, int b) { return (int)((uint)a - (uint)b); }

KERNEL_FUNCTION Pixel rct_pixel(Pixel pixel, UNREAD PixelLayouts layouts, const int* shift) {
    const int green = pixel.words[1];
    const int blueness = wrapping_difference(pixel.words[2], green);
    const int redness = wrapping_difference(pixel.words[0], green);
    // (R + 2 G + B) / 4 is G + (Cb + Cr) / 4, and the shift rounds down.
    pixel.words[0] =
        wrapping_sum(wrapping_difference(green, *shift), wrapping_sum(blueness, redness) >> 2);
    pixel.words[1] = blueness;
    pixel.words[2] = redness;
    return pixel;
}

PIXEL_KERNEL(rct, int, FROM_BYTES, COLOUR_CHANNELS, 4, COLOUR_CHANNELS)

KERNEL_FUNCTION Pixel rct_inverse_pixel(Pixel pixel, UNREAD PixelLayouts layouts,
                                        const int* shift) {
    const int blueness = pixel.words[1];
    const int redness = pixel.words[2];
    const int green = wrapping_difference(wrapping_sum(pixel.words[0], *shift),
                                          wrapping_sum(blueness, redness) >> 2);
    pixel.words[0] = wrapping_sum(green, redness);
    pixel.words[1] = green;
    pixel.words[2] = wrapping_sum(green, blueness);
    UNROLLED for (int k = 0; k < 4; ++k) {
        pixel.words[k] = clamped(pixel.words[k], 0, 2 * *shift - 1);
    }
    return pixel;
}

PIXEL_KERNEL(rct_inverse, int, 4, COLOUR_CHANNELS, layouts.to_sample == UINT8_SAMPLES ? 1 : 2,
             COLOUR_CHANNELS)

KERNEL_FUNCTION float unit_share(float value) {
    return lesser(greater(zero_for_nan(value), 0.0F), 1.0F);
}

KERNEL_FUNCTION Pixel colormap_pixel(Pixel pixel, PixelLayouts layouts, const ColourMap* map) {
    const float at = 2 * unit_share(map->scale * (real_of(pixel.words[0], layouts) - map->low)) - 1;
    pixel.words[3] = (int)float_bits(map->alpha_scale * real_of(pixel.words[1], layouts));
    float colour[3] = {0, 0, 0};
    float term = 1;
    float next = at;
    UNROLLED for (int order = 0; order < COLOUR_MAP_TERMS; ++order) {
        UNROLLED for (int k = 0; k < 3; ++k) colour[k] += map->series[k][order] * term;
        const float after = 2 * at * next - term;
        term = next;
        next = after;
    }
    UNROLLED for (int k = 0; k < 3; ++k) pixel.words[k] = (int)float_bits(saturate(colour[k]));
    return pixel;
}

PIXEL_KERNEL(colormap, ColourMap, FROM_BYTES, layouts.from_channels == 1 ? 1 : 2, 4,
             COLOUR_CHANNELS)

// The power 1/2.4 is 1/3 + 1/12. Unlike a call to the maths library, that vectorises.
KERNEL_FUNCTION float srgb_of(float light) {
    const float dark = 0.0031308F;
    const float base = greater(light, dark);
    // A third of the exponent gives the inverse cube root to 4%, and Newton's method does the rest.
    float inverse =
        bits_float(0x54a2fa8cU - (uint)(int)((float)(int)float_bits(base) * (1.0F / 3)));
    UNROLLED for (int k = 0; k < 3; ++k) inverse *=
        (4 - base * inverse * inverse * inverse) * (1.0F / 3);
    const float root = base * inverse * inverse;
    return light <= dark ? 12.92F * light : 1.055F * root * square_root(square_root(root)) - 0.055F;
}

KERNEL_FUNCTION Pixel tonemap_pixel(Pixel pixel, PixelLayouts layouts, const ToneMap* map) {
    UNROLLED for (int k = 0; k < 4; ++k) {
        const float given = real_of(pixel.words[k], layouts);
        const float light = lesser(greater(zero_for_nan(map->gain * given), 0.0F), 1e9F);
        const float shown = srgb_of(lesser(light / (1 + map->compression * light), 1.0F));
        const bool alpha = k == 3 || (k == 1 && layouts.to_channels == 2);
        pixel.words[k] = (int)float_bits(alpha ? map->alpha_scale * given : shown);
    }
    return pixel;
}

PIXEL_KERNEL(tonemap, ToneMap, FROM_BYTES, layouts.to_channels, 4, layouts.to_channels)
