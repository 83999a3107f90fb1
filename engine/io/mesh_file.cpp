// Assimp reads the files, once they have been checked.
#include "engine/io/mesh_file.hpp"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <span>

#include "engine/io/mesh_formats.hpp"
#include "engine/io/suggest.hpp"
#include "engine/io/text_file.hpp"
#include "engine/model/errors.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_bytes = 2'000'000'000;
constexpr std::size_t stl_header = 84;

[[noreturn]] void refuse(const fs::path& path, const std::string& cause) {
    throw InputError(path.string(), cause);
}

std::string bytes_of(const fs::path& path) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) refuse(path, fmt::format("cannot read it: {}.", error.message()));
    if (size == 0) refuse(path, "it is empty.");
    check_file_size(path.string(), size, most_bytes);
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::streamsize(size)))
        refuse(path, fmt::format("cannot read it: {}.", std::strerror(errno)));
    return bytes;
}

bool is_binary_stl(std::string_view bytes) {
    const bool wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
    return !wide && bytes.size() >= stl_header && bytes.find('\0') != std::string::npos;
}

std::string_view checked_stl(const fs::path& path, std::string_view bytes) {
    constexpr std::size_t record = 50;
    std::uint32_t count = 0;
    std::memcpy(&count, &bytes[stl_header - sizeof count], sizeof count);
    const std::size_t room = (bytes.size() - stl_header) / record;
    if (count != room) {
        refuse(path, fmt::format("its header counts {} triangles, but it has room for {}. It is "
                                 "cut short, or is not an STL file.",
                                 count, room));
    }
    if (count == 0) refuse(path, "it has no triangles.");
    return bytes.substr(0, stl_header + record * count);
}

Triangles through_assimp(const fs::path& path, std::string_view bytes, const char* format) {
    Assimp::Importer importer;
    const aiScene* scene =
        importer.ReadFileFromMemory(bytes.data(), bytes.size(), aiProcess_Triangulate, format);
    if (scene == nullptr)
        refuse(path, fmt::format("cannot read it: {:.100}", importer.GetErrorString()));
    Triangles triangles;
    for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
        const auto first = std::uint32_t(triangles.points.size());
        for (const aiVector3D& point : std::span(mesh->mVertices, mesh->mNumVertices)) {
            if (triangles.points.emplace_back(point.x, point.y, point.z).allFinite()) continue;
            refuse(path, fmt::format(
                             "triangle {} has a corner at ({:g}, {:g}, {:g}), which is not finite.",
                             (triangles.points.size() + 2) / 3, point.x, point.y, point.z));
        }
        for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
            if (face.mNumIndices != 3) continue;
            const unsigned* at = face.mIndices;
            if (std::max({at[0], at[1], at[2]}) >= mesh->mNumVertices)
                refuse(path, "a face uses a vertex that is not there.");
            triangles.corners.push_back({first + at[0], first + at[1], first + at[2]});
        }
    }
    if (triangles.corners.empty()) refuse(path, "it has no triangles.");
    return triangles;
}

}  // namespace

Triangles read_mesh_file(const fs::path& path) {
    const std::string format = in_lower_case(path.extension().string());
    if (format != ".stl" && format != ".obj" && format != ".ply")
        refuse(path, "a mesh's name must end in .stl, .obj or .ply. Export it as one of those.");
    std::string bytes = bytes_of(path);
    if (format == ".stl" && is_binary_stl(bytes))
        return through_assimp(path, checked_stl(path, bytes), "stl");
    if (format != ".ply" || bytes.substr(0, 4096).find("format binary") == std::string::npos)
        bytes = read_text_file(path, most_bytes);

    bytes = format == ".stl"   ? checked_stl_text(in_lower_case(bytes), path.string())
            : format == ".ply" ? checked_ply(bytes, path.string())
                               : checked_obj(bytes, path.string());
    return through_assimp(path, bytes, format.c_str() + 1);
}

}  // namespace springtide
