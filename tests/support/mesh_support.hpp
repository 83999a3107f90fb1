// Meshes for tests, and scenes made of them.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <numbers>
#include <numeric>
#include <random>

#include "engine/base/errors.hpp"
#include "tests/support/support.hpp"

namespace springtide::mesh_tests {

namespace fs = std::filesystem;
using std::numbers::pi;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Soup = std::vector<std::array<Vector, 3>>;

// The top is the last two triangles.
inline Soup box(const Vector& min, const Vector& max) {
    Soup soup;
    for (int side = 0; side < 6; ++side) {
        const auto at = [&](int u, int v) {
            Vector unit(side % 2, side % 2 == 1 ? u : v, side % 2 == 1 ? v : u);
            std::rotate(unit.begin(), unit.begin() + (3 - side / 2) % 3, unit.end());
            return Vector(min + unit.cwiseProduct(max - min));
        };
        soup.push_back({at(0, 0), at(1, 0), at(1, 1)});
        soup.push_back({at(0, 0), at(1, 1), at(0, 1)});
    }
    return soup;
}

inline Soup cube(double half = 0.5, const Vector& centre = Vector::Zero()) {
    return box(centre.array() - half, centre.array() + half);
}

// Of radius 1/2. Starting from ring 12, it is a bowl.
inline Soup ball(int first_ring = 0) {
    const auto at = [](int ring, int step) -> Vector {
        const double across = std::sin(ring * pi / 24);
        const double turn = step % 48 * pi / 24;
        return Vector(across * std::cos(turn), across * std::sin(turn), std::cos(ring * pi / 24)) /
               2;
    };
    Soup soup;
    for (int i = first_ring; i < 24; ++i) {
        for (int j = 0; j < 48; ++j) {
            soup.push_back({at(i, j), at(i + 1, j), at(i + 1, j + 1)});
            soup.push_back({at(i, j), at(i + 1, j + 1), at(i, j + 1)});
        }
    }
    return soup;
}

inline Soup square() {
    return {{{{-.5, -.5, 0}, {.5, -.5, 0}, {.5, .5, 0}}},
            {{{-.5, -.5, 0}, {.5, .5, 0}, {-.5, .5, 0}}}};
}

inline Soup operator+(Soup a, const Soup& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
}

inline Soup flipped(Soup soup, std::size_t every = 1) {
    for (std::size_t k = 0; k < soup.size(); k += every) std::swap(soup[k][0], soup[k][1]);
    return soup;
}

inline Soup without_top(Soup soup) {
    soup.resize(soup.size() - 2);
    return soup;
}

inline std::string binary_stl(const Soup& soup) {
    std::string bytes = fmt::format("{:80}", "solid, as some exporters begin binary files");
    const auto add = [&](auto value) {
        bytes.append(reinterpret_cast<char*>(&value), sizeof value);
    };
    add(std::uint32_t(soup.size()));
    for (const auto& triangle : soup) {
        bytes.append(12, '\0');
        for (int k = 0; k < 9; ++k) add(float(triangle[k / 3][k % 3]));
        bytes.append(2, '\0');
    }
    return bytes;
}

inline const std::string tetrahedron_ply =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
    "property float z\nelement face 4\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n";
inline const std::string tetrahedron_obj =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\n  v 0 0 1\nf 1 3 2\nf 1 2 4\n\tf 1 4 3\nf -3 -2 -1";
inline const std::string flood = "box = { min = [-0.8, -0.8, -0.8], max = [0.8, 0.8, 0.8] }\n";
inline const std::string container = "container = true\n";

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

inline std::string fluid(const std::string& shape) { return "[[fluid]]\nname = 'water'\n" + shape; }
inline std::string wall(const std::string& shape, const std::string& name = "wall") {
    return fmt::format("[[wall]]\nname = '{}'\n{}", name, shape);
}
inline std::string body(const std::string& shape, const std::string& model) {
    return fmt::format("[[body]]\nname = 'body'\nmodel = '{}'\n{}", model, shape);
}

inline Model scene(const std::string& tables, double spacing = 0.1, int dimensions = 3,
                   const std::string& settings = "gravity = [0, 0, 0]") {
    return model_of(fmt::format("[simulation]\nduration = 1\nspacing = {}\ndimensions = {}\n{}\n{}",
                                spacing, dimensions, settings, tables));
}

inline std::string error_of(const std::string& tables, int dimensions = 3) {
    try {
        scene(tables, 0.1, dimensions);
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

inline double volume_of(const Model& model) {
    return std::accumulate(model.particles.mass.begin(), model.particles.mass.end(), 0.0) / 1000;
}

// The share of the kernel about a point that wall samples fill, with h = 1.5 spacings.
inline double wall_share_at(const Model& model, const Vector& point) {
    const double h = model.numerics.smoothing_length;
    double sum = 0;
    for (const WallParticle& sample : model.walls) {
        const double q = (sample.position - point).norm() / h;
        if (q < 2) sum += sample.volume * std::pow(1 - q / 2, 4) * (1 + 2 * q);
    }
    return sum * (model.dimensions() == 2 ? 7 / (4 * pi * h * h) : 21 / (16 * pi * h * h * h));
}

class Meshes : public testing::Test {
  protected:
    void SetUp() override { fs::create_directories(folder_); }
    void TearDown() override { fs::remove_all(folder_); }

    std::string file(const std::string& name, const std::string& bytes,
                     const std::string& keys = "") {
        std::ofstream(folder_ / name, std::ios::binary) << bytes;
        return fmt::format("mesh = {{ file = '{}'{} }}\n", (folder_ / name).string(), keys);
    }
    std::string mesh(const Soup& soup, const std::string& keys = "") {
        return file(fmt::format("{}.stl", ++count_), binary_stl(soup), keys);
    }
    Vector direction(int dimensions) {
        std::normal_distribution<double> normal;
        Vector vector;
        for (double& part : vector) part = normal(random_);
        if (dimensions == 2) vector.y() = 0;
        return vector.normalized();
    }

  private:
    fs::path folder_ = fs::temp_directory_path() / fmt::format("springtide mésh {}", getpid());
    int count_ = 0;
    std::mt19937 random_{1};
};

}  // namespace springtide::mesh_tests
