// The picture as OpenGL holds it. Everything here needs the window's context.
#pragma once

#include <imgui.h>

#include "api/player/display.hpp"

namespace springtide::viewer {

// Pictures are RGB or RGBA, with 8 bits.
class Texture {
  public:
    Texture();
    Texture(const Texture&) = delete;
    Texture& operator=(const Texture&) = delete;
    ~Texture();

    void set(const Image& image);
    // From a CUDA device that has finished the picture, with no copy through the host. Throws
    // RunError if the driver does not allow that.
    void set(const DeviceImage& image, int device);

    [[nodiscard]] ImTextureID name() const;

  private:
    class SharedBuffer;

    void fill(const ImageFormat& format, const void* samples);

    unsigned name_ = 0;
    ImageFormat format_;
    std::unique_ptr<SharedBuffer> shared_;
};

}  // namespace springtide::viewer
