// A pass as users name it. This knows no device.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/io/image/image_format.hpp"

namespace springtide {

// `name` or `name:key=value,key=value`. The functions throw InputError, with `text` as the place.
struct PassRequest {
    std::string text;
    std::string name;
    std::map<std::string, std::string, std::less<>> settings;

    // Refuses any other key, and suggests the nearest of these.
    void allow(const std::vector<std::string_view>& keys) const;
    [[nodiscard]] std::optional<std::string> word(std::string_view key) const;
    [[nodiscard]] std::string file(std::string_view key) const;  // which must be given
    [[nodiscard]] std::optional<double> number(std::string_view key, double least,
                                               double most) const;
    [[nodiscard]] std::optional<int> whole(std::string_view key, int least, int most) const;
    // The value's place among the choices.
    [[nodiscard]] std::optional<std::size_t> choice(
        std::string_view key, const std::vector<std::string_view>& choices) const;
};

// Throws InputError if the text is malformed or names no pass.
PassRequest parse_pass(std::string_view text);
std::vector<PassRequest> parse_passes(const std::vector<std::string>& texts);

// What the command line says to every pass.
struct PassOptions {
    std::optional<std::uint32_t> block_size;  // of the network's tiles; 0 means no tiles
};

// A pass in plain double precision on the host, which shares nothing with the kernels.
using ReferencePass = std::function<ExactImage(const ExactImage&)>;

// Reads any file that the pass names, and throws InputError for a bad setting.
ReferencePass make_reference_pass(const PassRequest& request);

// The image in another format of the same size: scaled from white to white, and for whole samples
// rounded and clamped.
ExactImage reference_conversion(const ExactImage& image, const ImageFormat& to);

}  // namespace springtide
