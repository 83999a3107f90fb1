// Assimp parses the files. It takes a file's counts on trust and accepts some that end early, so
// those are checked here.
#include "engine/io/mesh_file.hpp"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/core.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <span>
#include <sstream>

#include "engine/io/fields.hpp"
#include "engine/io/mesh_text.hpp"
#include "engine/io/text_file.hpp"
#include "engine/model/errors.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_bytes = 2'000'000'000;

[[noreturn]] void refuse(const fs::path& path, const std::string& cause) {
    throw InputError(path.string(), cause);
}

std::string lower_case(std::string text) {
    for (char& letter : text) letter = char(std::tolower(static_cast<unsigned char>(letter)));
    return text;
}

std::string bytes_of(const fs::path& path) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) refuse(path, fmt::format("cannot read it: {}.", error.message()));
    if (size == 0) refuse(path, "it is empty.");
    if (size > most_bytes) refuse(path, "it is longer than the limit of 2 GB.");
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::streamsize(size)))
        refuse(path, fmt::format("cannot read it: {}.", std::strerror(errno)));
    return bytes;
}

// With no blank lines, no indents and no carriage returns.
std::string plain_lines_of(std::string text) {
    text += '\n';
    std::size_t size = 0;
    for (const char letter : text) {
        const bool starting = size == 0 || text[size - 1] == '\n';
        if (starting && std::isspace(static_cast<unsigned char>(letter)) != 0) continue;
        text[size++] = letter == '\r' ? '\n' : letter;
    }
    text.resize(size);
    return text;
}

std::string checked_stl(const fs::path& path, std::string bytes) {
    constexpr std::size_t header = 84;
    constexpr std::size_t record = 50;
    const bool wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
    if (!wide && bytes.size() >= header && bytes.find('\0') != std::string::npos) {
        std::uint32_t count = 0;
        std::memcpy(&count, &bytes[header - sizeof count], sizeof count);
        const std::size_t room = (bytes.size() - header) / record;
        if (count != room) {
            refuse(path,
                   fmt::format("its header counts {} triangles, but it has room for {}. It is "
                               "cut short, or is not an STL file.",
                               count, room));
        }
        if (count == 0) refuse(path, "it has no triangles.");
        bytes.resize(header + record * count);
        return bytes;
    }
    const std::string text = lower_case(read_text_file(path, most_bytes));
    bytes = plain_lines_of(text);
    if (!bytes.starts_with("solid")) refuse(path, "it is not an STL file.");
    const std::size_t last = bytes.rfind("vertex");
    if (last == std::string::npos) refuse(path, "it has no triangles.");
    if (bytes.find("endsolid", last) == std::string::npos)
        refuse(path, "it is cut short: it does not end with \"endsolid\".");
    check_stl_text(text, path.string());
    return bytes;
}

std::size_t size_of_ply_type(const std::string& type) {
    if (type == "double" || type.ends_with("64")) return 8;
    if (type.ends_with("short") || type.ends_with("16")) return 2;
    return type.ends_with("char") || type.ends_with("8") ? 1 : 4;
}

struct PlyElement {
    std::string name;
    double count = 0;
    std::vector<std::pair<std::size_t, std::size_t>> sizes;  // of a list's length, and of a value
};

// Whether binary data holds all of the element. It moves past it.
bool skip(const PlyElement& element, bool big_endian, std::string_view& data) {
    if (!(element.count <= double(data.size()))) return false;
    for (std::size_t k = 0; double(k) < element.count; ++k) {
        for (const auto& [length_size, value_size] : element.sizes) {
            if (data.size() < length_size) return false;
            std::size_t length = length_size == 0 ? 1 : 0;
            for (std::size_t at = 0; at < length_size; ++at)
                length = length << 8 | std::uint8_t(data[big_endian ? at : length_size - 1 - at]);
            if (length > (data.size() - length_size) / value_size) return false;
            data.remove_prefix(length_size + length * value_size);
        }
    }
    return true;
}

// The same for text, with a line for each.
bool skip(const PlyElement& element, const fs::path& path, std::string_view& data) {
    std::size_t k = 0;
    const auto next_word = [&](std::string_view& line) {
        line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
        const std::string_view word = line.substr(0, line.find_first_of(" \t"));
        line.remove_prefix(word.size());
        if (word.empty() || parse_number(word, true)) return word;
        refuse(path, fmt::format("{} in {} {} is not a number.", excerpt(word), element.name, k));
    };
    for (; double(k) < element.count; ++k) {
        std::string_view line = data.substr(0, data.find('\n'));
        if (line.empty()) return false;
        data.remove_prefix(line.size() + 1);
        for (const auto& size : element.sizes) {
            std::string_view word = next_word(line);
            if (size.first > 0 && !word.empty()) {
                for (long left = std::atol(word.data()); left > 0 && !word.empty(); --left)
                    word = next_word(line);
            }
            if (word.empty()) return false;
        }
    }
    return true;
}

std::string checked_ply(const fs::path& path, std::string bytes) {
    const bool binary = bytes.substr(0, 4096).find("format binary") != std::string::npos;
    if (!binary) bytes = plain_lines_of(read_text_file(path, most_bytes));
    if (lower_case(bytes.substr(0, 3)) != "ply") refuse(path, "it is not a PLY file.");
    const std::size_t end = bytes.find('\n', bytes.find("end_header"));
    if (end == std::string::npos) refuse(path, "it is cut short: it has no \"end_header\".");
    std::vector<PlyElement> elements;
    std::istringstream header(bytes.substr(0, end));
    for (std::string line; std::getline(header, line);) {
        std::istringstream words(line);
        std::array<std::string, 4> word;
        words >> word[0] >> word[1] >> word[2] >> word[3];
        if (word[0] == "element") elements.push_back({word[1], std::atof(word[2].c_str()), {}});
        if (word[0] != "property" || elements.empty()) continue;
        const bool list = word[1] == "list";
        elements.back().sizes.emplace_back(list ? size_of_ply_type(word[2]) : 0,
                                           size_of_ply_type(word[list ? 3 : 1]));
    }
    const bool big_endian = header.str().find("binary_big_endian") != std::string::npos;
    std::string_view data = std::string_view(bytes).substr(end + 1);
    bool faces = false;
    for (const PlyElement& element : elements) {
        faces |= element.count > 0 && (element.name == "face" || element.name == "tristrips");
        if (element.count >= 0 &&
            (binary ? skip(element, big_endian, data) : skip(element, path, data)))
            continue;
        refuse(path,
               fmt::format("it is cut short: its header counts {:.0f} of \"{}\", but they are "
                           "not all there.",
                           element.count, element.name));
    }
    if (!faces)
        refuse(path, "it has no faces. A cloud of points needs a surface made of it first.");
    return bytes;
}

void check_values(const fs::path& path, const aiMesh& mesh) {
    for (const aiVector3D& point : std::span(mesh.mVertices, mesh.mNumVertices)) {
        if (Vector(point.x, point.y, point.z).allFinite()) continue;
        refuse(path, fmt::format("it has a corner at ({:g}, {:g}, {:g}), which is not finite.",
                                 point.x, point.y, point.z));
    }
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
        if (face.mNumIndices == 0) refuse(path, "it has a face with no corners.");
        for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
            if (index < mesh.mNumVertices) continue;
            refuse(path, fmt::format("a face uses vertex {}, but it has only {} vertices.",
                                     int(index), mesh.mNumVertices));
        }
    }
}

}  // namespace

Triangles read_mesh_file(const fs::path& path) {
    const std::string format = lower_case(path.extension().string());
    std::string bytes = bytes_of(path);
    if (format != ".stl" && format != ".obj" && format != ".ply")
        refuse(path, "a mesh's name must end in .stl, .obj or .ply. Export it as one of those.");
    bytes = format == ".stl"   ? checked_stl(path, std::move(bytes))
            : format == ".ply" ? checked_ply(path, std::move(bytes))
                               : plain_obj(read_text_file(path, most_bytes), path.string());

    Assimp::Importer importer;
    const auto checked = [&](const aiScene* scene) {
        if (scene != nullptr) return std::span(scene->mMeshes, scene->mNumMeshes);
        refuse(path, fmt::format("cannot read it: {:.100}", importer.GetErrorString()));
    };
    for (const aiMesh* mesh :
         checked(importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, format.c_str() + 1)))
        check_values(path, *mesh);

    Triangles triangles;
    for (const aiMesh* mesh : checked(importer.ApplyPostProcessing(aiProcess_Triangulate))) {
        const auto first = std::uint32_t(triangles.points.size());
        for (const aiVector3D& point : std::span(mesh->mVertices, mesh->mNumVertices))
            triangles.points.emplace_back(point.x, point.y, point.z);
        for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
            if (face.mNumIndices != 3) continue;
            const unsigned* at = face.mIndices;
            triangles.corners.push_back({first + at[0], first + at[1], first + at[2]});
        }
    }
    if (triangles.corners.empty()) refuse(path, "it has no triangles.");
    return triangles;
}

}  // namespace springtide
