#pragma once

#include <map>

#include "image.hpp"
#include "state.hpp"
#include "value.hpp"

namespace springtide::api {

struct RunParts;

struct Series {
    std::string units;
    std::size_t components = 1;  // or 3
    std::vector<double> times;   // s
    std::vector<double> values;  // one sample after another
};

// A run file as it was when it was opened. Frames are read on demand, and the file is not held open
// between them. Everything throws InputError for a file that is not a sound run.
class SPRINGTIDE_API Run {
  public:
    explicit Run(const std::filesystem::path& path);

    // Such as "status", "backend" and "command".
    [[nodiscard]] const std::map<std::string, std::string>& attributes() const;
    [[nodiscard]] const std::vector<std::string>& objects() const;

    [[nodiscard]] const std::vector<double>& times() const;  // of the frames, s
    // A negative index counts from the end.
    [[nodiscard]] State frame(long index) const;
    // `look` has keys of [render], which go over the scene's own.
    [[nodiscard]] Image picture(long index, const Device& device, const Table& look = {}) const;

    [[nodiscard]] std::vector<std::string> probes() const;
    [[nodiscard]] const Series& probe(const std::string& name) const;
    // Totals with one sample a frame, such as "kinetic_energy".
    [[nodiscard]] std::vector<std::string> diagnostics() const;
    [[nodiscard]] const Series& diagnostic(const std::string& name) const;

  private:
    std::shared_ptr<const RunParts> parts_;
};

}  // namespace springtide::api
