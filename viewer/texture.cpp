#include "viewer/texture.hpp"

#include <GL/gl.h>
#include <bit>

#include <algorithm>
#include <array>
#include <utility>

#include "include/springtide/errors.hpp"
#include "viewer/late_glfw.hpp"

#if SPRINGTIDE_WITH_CUDA
#include <cuda_gl_interop.h>
#include <cuda_runtime_api.h>
#endif

namespace springtide::viewer {

#if SPRINGTIDE_WITH_CUDA

namespace {

void check(cudaError_t result) {
    if (result != cudaSuccess)
        throw RunError(std::string("the driver does not share them with OpenGL (") +
                       cudaGetErrorString(result) + ")");
}

void bind_for_unpacking(GLuint buffer) {
    gl<PFNGLBINDBUFFERPROC>("glBindBuffer")(GL_PIXEL_UNPACK_BUFFER, buffer);
}

}  // namespace

// A buffer of OpenGL's that CUDA can write to.
class Texture::SharedBuffer {
  public:
    explicit SharedBuffer(int device) {
        std::array<int, 16> drawing{};
        unsigned count = 0;
        const cudaError_t found =
            cudaGLGetDevices(&count, drawing.data(), unsigned(drawing.size()), cudaGLDeviceListAll);
        const auto end = drawing.begin() + std::min<std::size_t>(count, drawing.size());
        if (found == cudaSuccess && std::find(drawing.begin(), end, device) == end)
            throw RunError("the window is not on the GPU that draws");
        check(cudaSetDevice(device));
        gl<PFNGLGENBUFFERSPROC>("glGenBuffers")(1, &name_);
    }
    SharedBuffer(const SharedBuffer&) = delete;
    SharedBuffer& operator=(const SharedBuffer&) = delete;
    ~SharedBuffer() {
        if (resource_ != nullptr) cudaGraphicsUnregisterResource(resource_);
        delete_buffers_(1, &name_);
    }

    // It is left bound, as the source of the next texture.
    void copy(const void* from, std::size_t bytes) {
        if (bytes > room_) grow(bytes);
        void* to = nullptr;
        std::size_t mapped = 0;
        check(cudaGraphicsMapResources(1, &resource_, cudaStreamPerThread));
        check(cudaGraphicsResourceGetMappedPointer(&to, &mapped, resource_));
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, cudaStreamPerThread));
        check(cudaGraphicsUnmapResources(1, &resource_, cudaStreamPerThread));
        // The painter may then use its image again.
        check(cudaStreamSynchronize(cudaStreamPerThread));
        bind_for_unpacking(name_);
    }

  private:
    void grow(std::size_t bytes) {
        if (resource_ != nullptr)
            check(cudaGraphicsUnregisterResource(std::exchange(resource_, nullptr)));
        bind_for_unpacking(name_);
        gl<PFNGLBUFFERDATAPROC>("glBufferData")(GL_PIXEL_UNPACK_BUFFER, GLsizeiptr(bytes), nullptr,
                                                GL_STREAM_COPY);
        bind_for_unpacking(0);
        check(
            cudaGraphicsGLRegisterBuffer(&resource_, name_, cudaGraphicsRegisterFlagsWriteDiscard));
        room_ = bytes;
    }

    PFNGLDELETEBUFFERSPROC delete_buffers_ = gl<PFNGLDELETEBUFFERSPROC>("glDeleteBuffers");
    GLuint name_ = 0;
    std::size_t room_ = 0;  // bytes
    cudaGraphicsResource* resource_ = nullptr;
};

void Texture::set(const DeviceImage& image, int device) {
    if (!shared_) shared_ = std::make_unique<SharedBuffer>(device);
    shared_->copy(image.handle(), image.format().bytes());
    fill(image.format(), nullptr);
    bind_for_unpacking(0);
}

#else

class Texture::SharedBuffer {};

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is not so with CUDA.
void Texture::set(const DeviceImage& /*image*/, int /*device*/) {
    throw RunError("this build has no CUDA");
}

#endif

Texture::Texture() {
    gl<decltype(&glGenTextures)>("glGenTextures")(1, &name_);
    gl<decltype(&glBindTexture)>("glBindTexture")(GL_TEXTURE_2D, name_);
    const auto choose = gl<decltype(&glTexParameteri)>("glTexParameteri");
    choose(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    choose(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    choose(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

// The texture goes with the context.
Texture::~Texture() = default;

void Texture::set(const Image& image) { fill(image.format, image.bytes.data()); }

void Texture::fill(const ImageFormat& format, const void* samples) {
    const auto width = GLsizei(format.width);
    const auto height = GLsizei(format.height);
    const GLenum layout = format.has_alpha() ? GL_RGBA : GL_RGB;
    gl<decltype(&glBindTexture)>("glBindTexture")(GL_TEXTURE_2D, name_);
    gl<decltype(&glPixelStorei)>("glPixelStorei")(GL_UNPACK_ALIGNMENT, 1);
    if (std::exchange(format_, format) != format) {
        gl<decltype(&glTexImage2D)>("glTexImage2D")(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0,
                                                    layout, GL_UNSIGNED_BYTE, samples);
    } else {
        gl<decltype(&glTexSubImage2D)>("glTexSubImage2D")(GL_TEXTURE_2D, 0, 0, 0, width, height,
                                                          layout, GL_UNSIGNED_BYTE, samples);
    }
}

ImTextureID Texture::name() const {
    // That is a pointer in some versions of Dear ImGui, and an integer in others.
    return std::bit_cast<ImTextureID>(std::uint64_t{name_});
}

}  // namespace springtide::viewer
