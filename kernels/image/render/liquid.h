// The images that a liquid's surface is made from: its depth, its thickness and its tint.

// A particle at the surface, flattened to the spread of its neighbours and drawn towards their
// mean (after Yu and Turk, 2013). Sheets then stay thin, and a calm surface is flat.
typedef struct PACKED_FOR_LOADS {
    Vec3 centre;
    uint point;
    Quadric shape;
    real spray;  // 1 if it is alone, and 0 in a crowd
    real padding;
} Drop;

// How far its neighbours may be, in spacings. No cell is narrower.
#define DROP_REACH 2.5F

// The coarse images of thickness and tint. They go a little beyond the picture's edges.
typedef struct {
    real inverse_texel;  // texels a pixel
    real border;         // texels
    int width, height;
} Film;

// Sums on film are whole numbers, so that the order of adding does not matter.
#define FILM_UNIT 4096.0F

// Whether all the cells around are at least half full, so that nothing in this one can be seen.
KERNEL_FUNCTION bool is_buried(Cells cells, GLOBAL const uint* starts, Site site) {
    if (site.x < 1 || site.y < 1 || site.z < 1 || site.x > cells.x - 2 || site.y > cells.y - 2 ||
        site.z > cells.z - 2)
        return false;
    const uint enough = (uint)(cells.full / 2) + 1;
    for (int k = 0; k < 9; ++k) {
        GLOBAL const uint* row =
            starts + row_of(cells, site.y + k % 3 - 1, site.z + k / 3 - 1) + site.x - 1;
        if (row[1] - row[0] < enough || row[2] - row[1] < enough || row[3] - row[2] < enough)
            return false;
    }
    return true;
}

KERNEL_FUNCTION Quadric inverse_square_of(Quadric m) {
    const Vec3 x = vec3(m.xx, m.xy, m.xz);
    const Vec3 y = vec3(m.xy, m.yy, m.yz);
    const Vec3 z = vec3(m.xz, m.yz, m.zz);
    const real inverse = 1 / dot3(x, cross3(y, z));
    const Vec3 a = scale(cross3(y, z), inverse);
    const Vec3 b = scale(cross3(z, x), inverse);
    const Vec3 c = scale(cross3(x, y), inverse);
    const Quadric result = {dot3(a, a), dot3(b, b), dot3(c, c), dot3(a, b), dot3(a, c), dot3(b, c)};
    return result;
}

// `crowd` is the sum of the weights of neighbours, deep in liquid.
KERNEL void shape_drops(Work work, Cells cells, real spacing, real crowd, GLOBAL const uint* starts,
                        GLOBAL const Vec4* balls, GLOBAL const Tag* ball_tags, GLOBAL uint* count,
                        GLOBAL Drop* drops) {
    const real reach = DROP_REACH * spacing;
    FOR_EACH(i) {
        if (i >= starts[row_of(cells, 0, cells.z)] || balls[i].w > 0) continue;
        const Vec3 centre = xyz(balls[i]);
        if (is_buried(cells, starts, site_of(cells, centre))) continue;
        const Site low = site_of(cells, minus(centre, all3(reach)));
        const Site high = site_of(cells, plus(centre, all3(reach)));
        real total = 0;
        Vec3 sum = all3(0);
        Vec3 squares = all3(0);
        Vec3 products = all3(0);
        for (int z = low.z; z <= high.z; ++z) {
            for (int y = low.y; y <= high.y; ++y) {
                const int row = row_of(cells, y, z);
                const uint end = starts[row + high.x + 1];
                for (uint k = starts[row + low.x]; k < end; ++k) {
                    const Vec3 d = scale(minus(xyz(balls[k]), centre), 1 / reach);
                    const real weight = greater(1 - dot3(d, d), 0.0F);
                    const Vec3 weighed = scale(d, weight);
                    total += weight;
                    sum = plus(sum, weighed);
                    squares = plus(squares, times(weighed, d));
                    products =
                        plus(products, vec3(weighed.x * d.y, weighed.x * d.z, weighed.y * d.z));
                }
            }
        }
        // Deep in liquid, the variance is a seventh along each axis.
        const Vec3 mean = scale(sum, 1 / total);
        const real spray = 1 - ease(0.1F * crowd, 0.55F * crowd, total);
        const real least = blend(0.5F, 0.38F, spray);
        const real gain = 7 * 0.85F;
        const Quadric axes = {least + gain * (squares.x / total - mean.x * mean.x),
                              least + gain * (squares.y / total - mean.y * mean.y),
                              least + gain * (squares.z / total - mean.z * mean.z),
                              gain * (products.x / total - mean.x * mean.y),
                              gain * (products.y / total - mean.x * mean.z),
                              gain * (products.z / total - mean.y * mean.z)};
        const Drop drop = {plus_scaled(centre, mean, 0.6F * reach), ball_tags[i].id,
                           inverse_square_of(axes), spray, 0};
        drops[fetch_increment(count)] = drop;
    }
}

KERNEL void splat_drops(Work work, View view, Splatting splatting, real spacing,
                        GLOBAL const Drop* drops, GLOBAL uint* depths, GLOBAL uint* owners) {
    FOR_EACH(item) {
        const Drop drop = drops[item >> splatting.lane_bits];
        const uint spray = (uint)(saturate(1.5F * drop.spray) * MOST_MARK + 0.5F);
        splat_ellipsoid(view, splatting, item, drop.centre, spacing, drop.shape, spray,
                        drop.point + 1, depths, owners);
    }
}

#define MOST_SMOOTHING_TAPS 8

// A convolution along one direction, whose width is fixed in metres and which keeps outlines. Taps
// go in opposite pairs, so that a slope stays as it is. A pair that bends or climbs too much to
// be on this piece of surface counts for nothing.
KERNEL void smooth_depth(Work work, View view, int step_x, int step_y, real radius, real spacing,
                         GLOBAL const uint* rough, GLOBAL uint* smooth) {
    FOR_EACH(pixel) {
        const uint key = rough[pixel];
        smooth[pixel] = key;
        if (key == 0) continue;
        const int y = (int)pixel / view.width;
        const int x = (int)pixel - y * view.width;
        const real depth = depth_of_key(key);
        const real pixels = radius * pixels_per_metre(view, depth);
        const real stride = greater(pixels / MOST_SMOOTHING_TAPS, 1.0F);
        const real room_x =
            step_x != 0 ? (real)(x < view.width - 1 - x ? x : view.width - 1 - x) : pixels;
        const real room_y =
            step_y != 0 ? (real)(y < view.height - 1 - y ? y : view.height - 1 - y) : pixels;
        const int taps = (int)(lesser(pixels, lesser(room_x, room_y)) / stride);
        const real per_tap = stride / (pixels + stride);
        real total = 0.5F;
        real sum = 0;
        for (int k = 1; k <= taps; ++k) {
            const int away = (int)((real)k * stride) * (step_y * view.width + step_x);
            const real before = depth_of_key(rough[(int)pixel - away]) - depth;
            const real after = depth_of_key(rough[(int)pixel + away]) - depth;
            const real bend = (before + after) / 2;
            const real out = (real)k * per_tap;
            const real weight = (1 - out * out) * (1 - out * out) *
                                saturate(1.5F - magnitude(bend) * (1.5F / spacing)) *
                                saturate(2 - magnitude(after - before) * (0.1F / spacing));
            total += weight;
            sum += weight * bend;
        }
        smooth[pixel] = key_at_depth(greater(depth + sum / total, view.nearest));
    }
}

// Where a place on the screen is on film: the first of four texels, and the shares of the others.
typedef struct {
    int texel;  // negative off the film
    real x, y;
} Grain;

KERNEL_FUNCTION Grain grain_at(Film film, real screen_x, real screen_y) {
    const real x = screen_x * film.inverse_texel + film.border;
    const real y = screen_y * film.inverse_texel + film.border;
    Grain grain = {-1, fraction_of(x), fraction_of(y)};
    if (x >= 0 && y >= 0 && x < (real)(film.width - 1) && y < (real)(film.height - 1))
        grain.texel = (int)y * film.width + (int)x;
    return grain;
}

KERNEL_FUNCTION real share_of(Grain grain, int corner) {
    return (corner & 1 ? grain.x : 1 - grain.x) * (corner & 2 ? grain.y : 1 - grain.y);
}

KERNEL_FUNCTION int sample_of(Film film, Grain grain, int corner) {
    return 3 * (grain.texel + (corner & 1) + (corner >> 1) * film.width);
}

KERNEL_FUNCTION void expose(Film film, Grain grain, GLOBAL uint* channel, real amount) {
    for (int corner = 0; corner < 4; ++corner) {
        add_count(channel + sample_of(film, grain, corner),
                  (uint)(lesser(amount * share_of(grain, corner), 1e4F) * FILM_UNIT + 0.5F));
    }
}

KERNEL_FUNCTION Vec3 read_film(Film film, Grain grain, GLOBAL const real* image) {
    Vec3 sum = all3(0);
    for (int corner = 0; corner < 4 && grain.texel >= 0; ++corner) {
        GLOBAL const real* texel = image + sample_of(film, grain, corner);
        sum = plus_scaled(sum, vec3(texel[0], texel[1], texel[2]), share_of(grain, corner));
    }
    return sum;
}

// Each particle adds its volume over a texel's area to the first channel, in spacings.
KERNEL void splat_thickness(Work work, View view, Film film, Cells cells, real spacing,
                            GLOBAL const uint* starts, GLOBAL const Vec4* balls,
                            GLOBAL uint* sums) {
    FOR_EACH(i) {
        if (i >= starts[row_of(cells, 0, cells.z)] || balls[i].w > 0) continue;
        const Vec3 seen = seen_from(view, xyz(balls[i]));
        if (!(seen.z > view.nearest)) continue;
        const Vec3 at = on_screen(view, seen);
        const Grain grain = grain_at(film, at.x, at.y);
        const real texels = spacing * pixels_per_metre(view, seen.z) * film.inverse_texel;
        if (grain.texel >= 0) expose(film, grain, sums, texels * texels);
    }
}

// How values become colours.
typedef struct {
    real least, inverse_span;
    uint first;  // in the table of colours
} Scale;

#define SCALE_STEPS 256

KERNEL_FUNCTION Vec3 colour_on(Scale range, GLOBAL const real* colours, real value) {
    const real share = saturate((value - range.least) * range.inverse_span);
    GLOBAL const real* colour =
        colours + 3 * (range.first + (uint)(share * (SCALE_STEPS - 1) + 0.5F));
    return vec3(colour[0], colour[1], colour[2]);
}

// Drops add the thickness of their spray to the third channel. If `tinted`, those in front add a
// weight to the second, and their weighted colours to another image.
KERNEL void splat_tints(Work work, View view, Film film, real spacing, Scale range, int tinted,
                        GLOBAL const Drop* drops, GLOBAL const uint* depths, GLOBAL const Tag* tags,
                        GLOBAL const real* values, GLOBAL const Material* materials,
                        GLOBAL const real* colours, GLOBAL uint* sums, GLOBAL uint* tint_sums) {
    FOR_EACH(i) {
        const Drop drop = drops[i];
        const Vec3 seen = seen_from(view, drop.centre);
        if (!(seen.z > view.nearest)) continue;
        const Vec3 at = on_screen(view, seen);
        const Grain grain = grain_at(film, at.x, at.y);
        const int pixel = whole_within(at.y + 0.5F, 0, view.height - 1) * view.width +
                          whole_within(at.x + 0.5F, 0, view.width - 1);
        if (grain.texel < 0) continue;
        const real behind = (at.z - depth_of_key(depths[pixel])) / spacing;
        const real texels = spacing * pixels_per_metre(view, seen.z) * film.inverse_texel;
        const real spray = drop.spray * drop.spray * saturate(1 - behind / 12);
        if (spray > 0) expose(film, grain, sums + 2, spray * texels * texels);
        const real weight = saturate(2 - behind / 2);
        if (!tinted || weight == 0) continue;
        expose(film, grain, sums + 1, weight);
        const Material material = materials[tags[drop.point].object];
        const Vec3 colour =
            material.by_field ? colour_on(range, colours, values[drop.point]) : material.colour;
        expose(film, grain, tint_sums, weight * colour.x);
        expose(film, grain, tint_sums + 1, weight * colour.y);
        expose(film, grain, tint_sums + 2, weight * colour.z);
    }
}

KERNEL void develop_film(Work work, GLOBAL const uint* sums, GLOBAL real* image) {
    FOR_EACH(i) image[i] = (real)sums[i] * (1 / FILM_UNIT);
}
