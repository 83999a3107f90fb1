// springtide post: image passes on a file, or on a folder of frames.
#include "api/commands/pictures/post.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <thread>

#include "api/objects/inside.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/image/passes/frame_stream.hpp"
#include "engine/io/image/image_frames.hpp"

namespace springtide::commands {
namespace {

namespace fs = std::filesystem;

// Where the results go. A folder's kind of file waits for the first result's format.
class Outputs {
  public:
    Outputs(const Options& options, const PostOptions& own, const std::vector<fs::path>& inputs,
            std::size_t threads)
        : options_(options), own_(own), inputs_(inputs), threads_(threads) {
        std::error_code ignored;
        if (!fs::is_directory(options.input, ignored)) {
            check_output(options.output, options);
            format_in_file({}, paths_.emplace_back(options.output), own.depth);
            if (own.format && own.format != image_file_kind(options.output))
                throw InputError("--format", "it is for a folder. A file's kind goes by its name.");
        } else if (fs::equivalent(options.input, options.output, ignored)) {
            throw InputError(options.output, "the outputs would replace the inputs.");
        } else if (image_file_kind(options.output) && !fs::is_directory(options.output, ignored)) {
            throw InputError(options.output, "the input is a folder, so name a folder here too.");
        }
    }

    ImageFormat format_for(const ImageFormat& result) {
        if (paths_.empty()) name_frames(own_.format.value_or(kind_for(result)));
        return format_in_file(result, paths_.front(), own_.depth);
    }

    void add(Image image) {
        last_ = image.format;
        if (!writer_) return write_image(paths_.front(), image);
        writer_->add(paths_.at(added_++).filename(), std::move(image));
    }

    // Gives the format of the last result.
    ImageFormat finish() {
        if (writer_) writer_->finish();
        return last_;
    }

  private:
    [[nodiscard]] ImageFileKind kind_for(const ImageFormat& result) const {
        const auto all_are = [&](ImageFileKind kind) {
            return std::all_of(inputs_.begin(), inputs_.end(),
                               [&](const fs::path& path) { return image_file_kind(path) == kind; });
        };
        if (!result.is_picture() ||
            (all_are(ImageFileKind::hdf5) && result.sample_bytes() == 4 && !own_.depth))
            return ImageFileKind::hdf5;
        return all_are(ImageFileKind::jpeg) && own_.depth != 16 ? ImageFileKind::jpeg
                                                                : ImageFileKind::png;
    }

    void name_frames(ImageFileKind kind) {
        std::map<fs::path, fs::path> sources;
        for (const fs::path& input : inputs_) {
            fs::path& path = paths_.emplace_back(options_.output / input.filename());
            if (image_file_kind(path) != kind)
                path.replace_extension(std::array{".png", ".jpg", ".h5"}.at(std::size_t(kind)));
            if (const auto [other, fresh] = sources.emplace(path, input); !fresh) {
                throw InputError(path.string(),
                                 fmt::format("both {} and {} would be written here.",
                                             other->second.string(), input.string()));
            }
        }
        writer_.emplace(options_.output, threads_);
        for (const fs::path& path : paths_) check_output(path, options_);
    }

    const Options& options_;
    const PostOptions& own_;
    const std::vector<fs::path>& inputs_;
    std::size_t threads_;
    std::vector<fs::path> paths_;
    std::optional<FrameWriter> writer_;
    std::size_t added_ = 0;
    ImageFormat last_;
};

// Calls a function on each frame in turn.
using EachFrame = std::function<void(const std::function<void(Image&)>&)>;

Json run_reference(const std::vector<PassRequest>& requests, const EachFrame& each_frame,
                   Outputs& outputs) {
    std::vector<ReferencePass> passes(requests.size());
    std::transform(requests.begin(), requests.end(), passes.begin(), make_reference_pass);
    Json json;
    each_frame([&](const Image& frame) {
        const Stopwatch whole;
        json["passes"] = Json::array();
        ExactImage image = exact(frame);
        for (std::size_t k = 0; k < passes.size(); ++k) {
            const Stopwatch stopwatch;
            image = passes[k](image);
            json["passes"].push_back({{"name", requests[k].text},
                                      {"output", describe(image.format)},
                                      {"ms", 1e3 * stopwatch.seconds()}});
        }
        json["ms"] = json["ms_with_transfers"] = 1e3 * whole.seconds();
        outputs.add(stored(reference_conversion(image, outputs.format_for(image.format))));
    });
    return json;
}

// Gives a function that times the passes on the last frame.
std::function<Json()> run_on(ComputeDevice& device, Chain& chain, const EachFrame& each_frame,
                             Outputs& outputs) {
    std::unique_ptr<FrameStream> stream;
    const FrameStream::Take take = [&](const void* samples) {
        Image image(stream->output());
        std::memcpy(image.bytes.data(), samples, image.bytes.size());
        outputs.add(std::move(image));
    };
    Image last;
    each_frame([&](Image& frame) {
        if (stream && stream->input() != frame.format) {
            stream->drain(take);
            stream.reset();
        }
        if (!stream) stream = std::make_unique<FrameStream>(device, chain, frame.format);
        stream->advance([&](void* to) { std::memcpy(to, frame.bytes.data(), frame.bytes.size()); },
                        take);
        last = std::move(frame);
    });
    stream->drain(take);

    // Work that is slow on the CPU has been timed well enough by doing it.
    std::vector<double> known = stream->stage_seconds();
    if (device.info().backend != Backend::cpu ||
        std::accumulate(known.begin(), known.end(), 0.0) < 0.25)
        known.clear();
    return [&device, &chain, image = std::move(last), known] {
        constexpr TimingPlan brief{7, 0.002, 0.05};
        const ChainTiming timing = time_chain(device, chain, image, brief, known);
        const DevicePeaks peaks = measure_peaks(device, brief);
        Json json = json_of(chain, timing, peaks);
        json["peak"] = json_of(peaks);
        return json;
    };
}

SolverOptions device_options(const Options& options, const PostOptions& own) {
    SolverOptions solver = options.solver;
    if (!own.disable_gpu) return solver;
    if (solver.backend.value_or(Backend::cpu) != Backend::cpu)
        throw InputError("--disable-gpu",
                         fmt::format("it cannot go with --backend {}.", name_of(*solver.backend)));
    solver.backend = Backend::cpu;
    return solver;
}

}  // namespace

Report post(const Options& options, const PostOptions& own) {
    const Stopwatch total;
    const std::vector<PassRequest> requests = parse_passes(own.passes);
    std::error_code ignored;
    const std::vector<fs::path> inputs = fs::is_directory(options.input, ignored)
                                             ? frames_in(options.input)
                                             : std::vector<fs::path>{options.input};
    const int asked = options.solver.device_options.threads;
    const std::size_t threads = asked > 0 ? asked : usable_threads();
    Outputs outputs(options, own, inputs, threads);

    // The first frame is decoded while the device opens.
    FrameReader reader(inputs, threads);
    const Engine engine = engine_of(api::open(device_options(options, own)));
    Report report;
    announce(options.console, engine, report, "plain loops");

    const EachFrame each_frame = [&](const std::function<void(Image&)>& use) {
        double next_word = 2;
        for (std::size_t k = 0; k < inputs.size(); ++k) {
            options.console.throw_if_stopped();
            Image frame = reader.next();
            // Planes from elsewhere do not say how deep their picture is.
            if (frame.format.bits == 0) frame.format.bits = own.depth.value_or(0);
            try {
                use(frame);
            } catch (const InputError& error) {
                if (inputs.size() == 1) throw;
                throw InputError(inputs[k].string(), error.what());
            }
            if (total.seconds() < next_word || k + 1 == inputs.size()) continue;
            options.console.say(fmt::format("{} of {} frames.", k + 1, inputs.size()));
            next_word = total.seconds() * 1.25 + 2;
        }
    };

    std::optional<Chain> chain;
    std::function<Json()> times;
    if (ComputeDevice* const device = engine.device()) {
        chain.emplace(*device, requests, own.for_passes,
                      [&](const ImageFormat& result) { return outputs.format_for(result); });
        times = run_on(*device, *chain, each_frame, outputs);
    } else {
        times = [json = run_reference(requests, each_frame, outputs)] { return json; };
    }
    const ImageFormat format = outputs.finish();
    const double seconds = total.seconds();
    options.console.say(fmt::format(
        "{} in {} ({}), after {:.2f} s.",
        inputs.size() == 1 ? "The image is" : fmt::format("{} frames are", inputs.size()),
        options.output, describe(format), seconds));
    report.json.update(Json{{"output", options.output},
                            {"frames", inputs.size()},
                            {"width", format.width},
                            {"height", format.height},
                            {"channels", format.channels},
                            {"seconds", {{"total", seconds}}}});
    if (options.json) report.json.update(times());
    return report;
}

}  // namespace springtide::commands
