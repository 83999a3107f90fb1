#pragma once

#include <filesystem>
#include <vector>

#include "device.hpp"

namespace springtide::api {

struct ImageParts;

// Rows run from the top with no gaps, and a pixel's channels lie side by side: grey; grey and
// alpha; red, green and blue; or those and alpha. It never changes, and copies share it.
class SPRINGTIDE_API Image {
  public:
    enum class Sample { uint8, uint16, int32, float32 };

    // Copies the samples. Reals run from 0 to 1.
    Image(std::size_t width, std::size_t height, std::size_t channels, Sample sample,
          const void* samples);
    // A PNG, JPEG or HDF5 file.
    static Image load(const std::filesystem::path& path);

    // The passes of `springtide post`, such as "gaussian:sigma=2", from left to right.
    [[nodiscard]] Image apply(const std::vector<std::string>& passes, const Device& device) const;

    [[nodiscard]] std::size_t width() const;
    [[nodiscard]] std::size_t height() const;
    [[nodiscard]] std::size_t channels() const;
    [[nodiscard]] Sample sample() const;
    [[nodiscard]] const void* samples() const;
    // False for the planes of a colour or wavelet transform, which only HDF5 holds.
    [[nodiscard]] bool is_picture() const;

    // The extension gives the kind of file.
    void save(const std::filesystem::path& path, bool overwrite = false) const;
    [[nodiscard]] std::string png() const;  // a file's bytes

    // For Springtide's own code.
    explicit Image(std::shared_ptr<const ImageParts> parts) : parts_(std::move(parts)) {}

  private:
    std::shared_ptr<const ImageParts> parts_;
};

}  // namespace springtide::api
