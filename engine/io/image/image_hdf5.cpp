// The dataset /image, whose attributes say which transforms made it.
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "engine/base/errors.hpp"
#include "engine/io/hdf5/hdf5.hpp"
#include "engine/io/image/image_codecs.hpp"

namespace springtide {
namespace {

using hdf5::Handle;
using Names = std::vector<std::string>;

// Not every build of HDF5 may be called from two threads.
std::mutex& one_at_a_time() {
    static std::mutex mutex;
    return mutex;
}

// Each in the order of its enumeration.
Names colour_names() { return {"none", "rct", "ict"}; }
Names filter_names() { return {"5/3", "9/7"}; }
Names sample_names() { return {"uint8", "uint16", "int32", "float32"}; }

hid_t type_of(Sample sample) {
    return std::array{H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_INT32, H5T_NATIVE_FLOAT}.at(
        std::size_t(sample));
}

Sample sample_of(hid_t dataset) {
    const Handle type(H5Dget_type(dataset));
    if (H5Tget_class(type) == H5T_FLOAT) return Sample::real;
    if (H5Tget_class(type) != H5T_INTEGER) throw hdf5::Error("/image does not hold numbers");
    if (H5Tget_sign(type) != H5T_SGN_NONE || H5Tget_size(type) > 2) return Sample::int32;
    return H5Tget_size(type) == 1 ? Sample::uint8 : Sample::uint16;
}

int number_in(hid_t dataset, const char* name, int most) {
    if (!hdf5::has_attribute(dataset, name)) return 0;
    const std::int64_t value = hdf5::get_integer(dataset, name);
    if (value >= 0 && value <= most) return int(value);
    throw hdf5::Error(
        fmt::format("the attribute {} is {}, and may be at most {}", name, value, most));
}

template <class Choice>
Choice choice_in(hid_t dataset, const char* name, const Names& names, Choice otherwise) {
    if (!hdf5::has_attribute(dataset, name)) return otherwise;
    const auto found = std::find(names.begin(), names.end(), hdf5::get_text(dataset, name));
    if (found != names.end()) return Choice(found - names.begin());
    throw hdf5::Error(
        fmt::format("the attribute {} must be one of {}", name, fmt::join(names, ", ")));
}

void read_attributes(hid_t dataset, ImageFormat& format) {
    const bool whole = format.sample == Sample::uint8 || format.sample == Sample::uint16;
    const int most_bits = format.sample == Sample::uint8 ? 8 : 16;
    format.bits = number_in(dataset, "bits", most_bits);
    if (whole) {
        if (format.bits == 0) format.bits = most_bits;
        return;
    }
    format.in_levels = format.sample == Sample::real && number_in(dataset, "in_levels", 1) == 1;
    format.colour = choice_in(dataset, "colour_transform", colour_names(), ColourTransform::none);
    if (const int levels = number_in(dataset, "wavelet_levels", most_wavelet_levels); levels > 0) {
        format.wavelet = {
            choice_in(dataset, "wavelet_filter", filter_names(), WaveletFilter::five_three), levels,
            choice_in(dataset, "wavelet_source", sample_names(), format.sample)};
        if (format.wavelet.source == Sample::uint8) format.bits = std::min(format.depth(), 8);
    }
}

void write_attributes(hid_t dataset, const ImageFormat& format) {
    if (format.bits > 0) hdf5::set_integer(dataset, "bits", format.bits);
    if (format.in_levels) hdf5::set_integer(dataset, "in_levels", 1);
    if (format.colour != ColourTransform::none)
        hdf5::set_text(dataset, "colour_transform", colour_names()[std::size_t(format.colour)]);
    if (format.wavelet.levels == 0) return;
    hdf5::set_integer(dataset, "wavelet_levels", format.wavelet.levels);
    hdf5::set_text(dataset, "wavelet_filter", filter_names()[std::size_t(format.wavelet.filter)]);
    hdf5::set_text(dataset, "wavelet_source", sample_names()[std::size_t(format.wavelet.source)]);
}

Image interleaved(const Image& planes) {
    Image image(planes.format);
    const ImageFormat& format = image.format;
    const std::size_t size = format.sample_bytes();
    for (std::size_t k = 0; k < format.samples(); ++k) {
        std::memcpy(
            &image.bytes[k * size],
            &planes.bytes[(k % format.channels * format.pixels() + k / format.channels) * size],
            size);
    }
    return image;
}

// The library's own words for a file that is cut short say little.
Handle opened(const std::string& path) {
    try {
        return hdf5::open_file(path);
    } catch (const hdf5::Error& error) {
        throw InputError(
            path,
            fmt::format("the file is truncated, damaged, in use or not HDF5 ({}).", error.what()));
    }
}

Image read_dataset(hid_t dataset, const std::string& path) {
    std::vector<hsize_t> shape = hdf5::shape_of(dataset);
    if (shape.size() == 2) shape.push_back(1);
    const bool planar = shape.size() == 3 && shape[2] > 4 && shape[0] <= 4;
    if (planar) std::rotate(shape.begin(), shape.begin() + 1, shape.end());
    if (shape.size() != 3 || shape[2] < 1 || shape[2] > 4) {
        throw InputError(path, fmt::format("/image has the shape [{}]. It must be [rows, columns], "
                                           "or [rows, columns, channels] with 1 to 4 channels.",
                                           fmt::join(hdf5::shape_of(dataset), ", ")));
    }
    check_image_size(shape[1], shape[0], path);
    ImageFormat format{std::uint32_t(shape[1]), std::uint32_t(shape[0]), std::uint32_t(shape[2]),
                       sample_of(dataset)};
    read_attributes(dataset, format);

    // Left alone, the library would clamp a value that 32 bits cannot hold.
    bool overflowed = false;
    const auto notice = [](H5T_conv_except_t trouble, hid_t, hid_t, void*, void*, void* flag) {
        if (trouble == H5T_CONV_EXCEPT_RANGE_HI || trouble == H5T_CONV_EXCEPT_RANGE_LOW)
            *static_cast<bool*>(flag) = true;
        return H5T_CONV_UNHANDLED;
    };
    const Handle transfer(H5Pcreate(H5P_DATASET_XFER));
    if (format.sample == Sample::int32)
        hdf5::check(H5Pset_type_conv_cb(transfer, notice, &overflowed));
    Image image(format);
    hdf5::check(
        H5Dread(dataset, type_of(format.sample), H5S_ALL, H5S_ALL, transfer, image.bytes.data()));
    if (overflowed)
        throw InputError(path, "/image has integers that do not fit 32 bits. Save it as reals.");
    if (planar) return interleaved(image);
    return image;
}

}  // namespace

Image read_hdf5_image(const std::string& path) {
    const std::scoped_lock lock(one_at_a_time());
    try {
        const Handle file = opened(path);
        if (hdf5::check(H5Lexists(file, "image", H5P_DEFAULT)) == 0) {
            const bool run = H5Lexists(file, "VTKHDF", H5P_DEFAULT) > 0;
            throw InputError(path,
                             run ? "this is a run. Make pictures of it with `springtide render`."
                                 : "it has no dataset named /image.");
        }
        return read_dataset(Handle(H5Dopen2(file, "image", H5P_DEFAULT)), path);
    } catch (const hdf5::Error& error) {
        throw InputError(path, fmt::format("cannot read it as HDF5: {}.", error.what()));
    }
}

// It is built in memory, so that it reaches the disk whole or not at all.
std::string encode_hdf5(const ImageFormat& format, const std::uint8_t* samples,
                        const std::string& name) {
    const std::scoped_lock lock(one_at_a_time());
    const Handle file = hdf5::create_in_memory(name + ".unwritten");
    const std::array<hsize_t, 3> shape{format.height, format.width, format.channels};
    const Handle space(H5Screate_simple(format.channels == 1 ? 2 : 3, shape.data(), nullptr));
    const Handle dataset(H5Dcreate2(file, "image", type_of(format.sample), space, H5P_DEFAULT,
                                    H5P_DEFAULT, H5P_DEFAULT));
    write_attributes(dataset, format);
    hdf5::check(H5Dwrite(dataset, type_of(format.sample), H5S_ALL, H5S_ALL, H5P_DEFAULT, samples));
    return hdf5::image_of(file);
}

}  // namespace springtide
