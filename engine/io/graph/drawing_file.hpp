// Writes the drawing of a graph as a picture, a table or an HDF5 file.
#pragma once

#include <Eigen/Core>

#include "engine/io/graph/graph_file.hpp"

namespace springtide {

struct Drawing {
    const Graph& graph;
    const std::vector<Eigen::Vector3d>& points;  // of its nodes, about 1 apart; z is 0 in 2-D
    int dimensions;
    std::string title;
    std::vector<std::pair<std::string, std::string>> attributes;  // for HDF5: how it was made
};

enum class DrawingFormat { svg, csv, hdf5 };

// From the extension. Throws InputError if it names no format.
DrawingFormat drawing_format(const std::filesystem::path& path);

// A failure leaves no file, or the old one whole.
void write_drawing(const std::filesystem::path& path, const Drawing& drawing);

// A 3-D drawing is seen from above, with the nearer nodes darker.
std::string svg_of(const Drawing& drawing);

}  // namespace springtide
