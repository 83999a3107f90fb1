// Reads a model in waifu2x's JSON.
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>
#include <span>

#include "engine/base/errors.hpp"
#include "engine/image/cnn/layers.hpp"
#include "engine/io/file/file_roles.hpp"
#include "engine/io/text/text_file.hpp"

namespace springtide::upscaling {
namespace {

using Json = nlohmann::json;

// zlib hands over a file that is not gzipped as it is.
std::string unpacked_text(const std::string& path) {
    note_input(path);
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
    if (!file) throw InputError(path, fmt::format("cannot read it: {}.", std::strerror(errno)));
    std::string text;
    std::array<char, 65536> block{};
    // Stop at the first short read: a further one would make zlib forget its error.
    for (int count = int(block.size()); count == int(block.size());) {
        count = gzread(file.get(), block.data(), block.size());
        text.append(block.data(), std::size_t(std::max(count, 0)));
        if (text.size() > most_model_bytes) {
            throw InputError(path, fmt::format("the model is longer than the limit of {} MiB.",
                                               most_model_bytes >> 20U));
        }
    }
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO)
        throw InputError(path, fmt::format("cannot read it: {}.", std::strerror(errno)));
    if (status != Z_OK) {
        throw InputError(path, status == Z_BUF_ERROR ? "this gzip file is truncated."
                                                     : "this gzip file is damaged.");
    }
    return as_text(std::move(text), path);
}

Json parse(const std::string& path) {
    const char* const not_a_model = "this is not a waifu2x model, which is a JSON array of layers.";
    const std::string text = unpacked_text(path);
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    if (start == std::string::npos || text[start] != '[') throw InputError(path, not_a_model);

    // Other JSON is refused as soon as it shows, before it can fill the memory.
    std::size_t objects = 0;
    const auto watch = [&](int depth, Json::parse_event_t event, const Json& /*value*/) {
        if (event == Json::parse_event_t::object_start) ++objects;
        if (depth > 8 || objects > 10'000) throw InputError(path, not_a_model);
        return true;
    };
    try {
        return Json::parse(text, watch);
    } catch (const Json::parse_error& error) {
        if (error.byte > text.size())
            throw InputError(path, "the model is truncated: its JSON stops before the end.");
        const std::string_view before = std::string_view(text).substr(0, error.byte - 1);
        throw InputError(fmt::format("{}:{}:{}", path, 1 + std::ranges::count(before, '\n'),
                                     before.size() - before.rfind('\n')),
                         "this is not valid JSON.");
    } catch (const Json::out_of_range&) {
        throw InputError(path, "a number in the model is too large.");
    }
}

class LayerReader {
  public:
    LayerReader(const Json& layer, std::string place) : layer_(layer), place_(std::move(place)) {}

    [[nodiscard]] Layer read(const Layer* previous) const {
        if (!layer_.is_object()) fail("it is not a JSON object.");
        check_kind();
        Layer layer{count("nInputPlane", most_planes), count("nOutputPlane", most_planes),
                    count("kW", widest_window), count("kH", widest_window)};
        if (previous != nullptr && layer.inputs != previous->outputs) {
            fail(fmt::format("it takes {} planes, but the layer before it gives {}.", layer.inputs,
                             previous->outputs));
        }
        const std::array sizes{Size{"nOutputPlane", layer.outputs},
                               Size{"nInputPlane", layer.inputs}, Size{"kH", layer.height},
                               Size{"kW", layer.width}};
        flatten(at("bias"), "bias", std::span(sizes).first(1), layer.biases);
        flatten(at("weight"), "weight", sizes, layer.weights);
        return layer;
    }

  private:
    struct Size {
        const char* key;
        std::uint32_t count;
    };

    [[noreturn]] void fail(const std::string& cause) const { throw InputError(place_, cause); }

    [[nodiscard]] const Json& at(const char* key) const {
        if (!layer_.contains(key)) fail(fmt::format("it has no \"{}\".", key));
        return layer_[key];
    }

    [[nodiscard]] static std::string shown(const Json& value) {
        return value.is_primitive() ? value.dump(-1, ' ', true).substr(0, 40)
                                    : fmt::format("an {}", value.type_name());
    }

    [[nodiscard]] std::uint32_t count(const char* key, std::uint32_t most) const {
        const double value = at(key).is_number() ? at(key).get<double>() : 0;
        if (value < 1 || value > most || value != std::floor(value)) {
            fail(fmt::format("{} must be a whole number from 1 to {}, not {}.", key, most,
                             shown(at(key))));
        }
        return std::uint32_t(value);
    }

    // Newer files can describe layers that the original format could not.
    void check_kind() const {
        const char* const advice =
            "Only unpadded convolutions with a stride of 1 can be run, as in waifu2x's vgg_7 "
            "models.";
        if (layer_.contains("class_name")) {
            const std::string kind = shown(at("class_name"));
            if (kind.find("SpatialConvolution") == std::string::npos)
                fail(fmt::format("its class_name is {}. {}", kind, advice));
        }
        for (const auto& [key, plain] : {std::pair{"dW", 1}, {"dH", 1}, {"padW", 0}, {"padH", 0}}) {
            if (layer_.contains(key) && at(key) != plain)
                fail(fmt::format("its {} is {}. {}", key, shown(at(key)), advice));
        }
    }

    void flatten(const Json& list, const std::string& name, std::span<const Size> sizes,
                 std::vector<double>& values) const {
        const Size size = sizes.front();
        if (!list.is_array()) fail(fmt::format("{} must be a list, not {}.", name, shown(list)));
        if (list.size() != size.count) {
            fail(fmt::format("{} has a length of {}, but {} is {}.", name, list.size(), size.key,
                             size.count));
        }
        for (std::size_t k = 0; k < list.size(); ++k) {
            if (sizes.size() > 1) {
                flatten(list[k], fmt::format("{}[{}]", name, k), sizes.subspan(1), values);
            } else if (list[k].is_number() && std::abs(list[k].get<double>()) < 1e30) {
                values.push_back(list[k].get<double>());
            } else {
                fail(fmt::format("{}[{}] must be a number within ±1e30, not {}.", name, k,
                                 shown(list[k])));
            }
        }
    }

    const Json& layer_;
    std::string place_;
};

void check_ends(const Layers& layers, const std::string& path) {
    const std::uint32_t taken = layers.front().inputs;
    if ((taken != 1 && taken != 3) || layers.back().outputs != taken) {
        throw InputError(path, fmt::format("the model turns {} planes into {}, but it must have 1 "
                                           "at both ends (luma) or 3 (RGB).",
                                           taken, layers.back().outputs));
    }
    const auto even = [&](auto side) {
        return std::ranges::count_if(layers, [&](const Layer& one) { return one.*side % 2 == 0; });
    };
    if (even(&Layer::width) % 2 == 1 || even(&Layer::height) % 2 == 1) {
        throw InputError(path,
                         "an odd number of layers have an even kW or kH, which would shift the "
                         "picture by half a pixel.");
    }
}

}  // namespace

Layers read_layers(const std::filesystem::path& path) {
    const Json file = parse(path.string());
    if (file.empty() || file.size() > most_layers) {
        throw InputError(path.string(), fmt::format("the model has {} layers, but needs 1 to {}.",
                                                    file.size(), most_layers));
    }
    Layers layers;
    for (const Json& layer : file) {
        const LayerReader reader(layer,
                                 fmt::format("{}, layer {}", path.string(), layers.size() + 1));
        layers.push_back(reader.read(layers.empty() ? nullptr : &layers.back()));
    }
    check_ends(layers, path.string());
    return layers;
}

}  // namespace springtide::upscaling
