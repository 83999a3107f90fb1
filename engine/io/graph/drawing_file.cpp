#include "engine/io/graph/drawing_file.hpp"

#include <fmt/compile.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "engine/base/errors.hpp"
#include "engine/io/file/file_roles.hpp"
#include "engine/io/graph/graph_formats.hpp"
#include "engine/io/hdf5/hdf5.hpp"
#include "engine/io/text/markup.hpp"
#include "engine/io/text/suggest.hpp"
#include "engine/io/text/text_file.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;

std::string csv_of(const Drawing& drawing) {
    std::string text = drawing.dimensions == 3 ? "node,x,y,z\n" : "node,x,y\n";
    for (std::size_t node = 0; node < drawing.points.size(); ++node) {
        text += csv_field(drawing.graph.names[node]);
        for (int axis = 0; axis < drawing.dimensions; ++axis)
            fmt::format_to(std::back_inserter(text), FMT_COMPILE(",{}"),
                           drawing.points[node][axis]);
        text += '\n';
    }
    return text;
}

template <class Value>
void write_rows(hid_t parent, const char* name, const Value* values, std::size_t rows,
                hsize_t columns = 1) {
    // Chunks of equal size, so that the last is not mostly empty.
    const std::size_t chunk_rows = rows / (1 + rows / 1'000'000) + 1;
    hdf5::Series(parent, name, hdf5::type_of<Value>(), "1", columns, chunk_rows)
        .append(values, rows);
}

// The edges as lines, for ParaView.
void write_vtk_grid(hid_t file, const Drawing& drawing, const std::vector<std::int64_t>& ends) {
    constexpr std::uint8_t vtk_line = 3;
    const hdf5::Handle grid = hdf5::create_group(file, "VTKHDF");
    hdf5::set_integers(grid, "Version", std::array<std::int64_t, 2>{2, 0});
    hdf5::set_ascii(grid, "Type", "UnstructuredGrid");
    const std::size_t lines = ends.size() / 2;
    const auto write_count = [&](const char* name, std::size_t count) {
        const auto value = std::int64_t(count);
        write_rows(grid, name, &value, 1);
    };
    write_count("NumberOfPoints", drawing.points.size());
    write_count("NumberOfCells", lines);
    write_count("NumberOfConnectivityIds", ends.size());
    std::vector<std::int64_t> offsets(lines + 1);
    for (std::size_t line = 0; line <= lines; ++line) offsets[line] = std::int64_t(2 * line);
    write_rows(grid, "Points", drawing.points.front().data(), drawing.points.size(), 3);
    write_rows(grid, "Connectivity", ends.data(), ends.size());
    write_rows(grid, "Offsets", offsets.data(), offsets.size());
    write_rows(grid, "Types", std::vector(lines, vtk_line).data(), lines);
}

void fill_hdf5(hid_t file, const Drawing& drawing) {
    hdf5::set_text(file, "springtide_version", SPRINGTIDE_VERSION);
    for (const auto& [name, text] : drawing.attributes) hdf5::set_text(file, name.c_str(), text);
    hdf5::write_names(file, "node", drawing.graph.names);
    std::vector<double> coordinates;
    for (const Eigen::Vector3d& point : drawing.points)
        coordinates.insert(coordinates.end(), point.data(), point.data() + drawing.dimensions);
    write_rows(file, "position", coordinates.data(), drawing.points.size(), drawing.dimensions);
    std::vector<std::int64_t> ends;
    for (const Edge& edge : drawing.graph.edges) ends.insert(ends.end(), {edge.a, edge.b});
    write_rows(file, "edges", ends.data(), ends.size() / 2, 2);
    write_vtk_grid(file, drawing, ends);
    hdf5::flush(file);
}

void write_hdf5(const fs::path& path, const Drawing& drawing) {
    const std::string draft = fmt::format("{}.{}.part", path.string(), getpid());
    try {
        {
            const hdf5::Handle file = hdf5::create_file(draft, true);
            copy_access(path, draft);
            fill_hdf5(file, drawing);
        }
        fs::rename(draft, path);
    } catch (const std::exception& error) {
        std::error_code ignored;
        if (!fs::remove(draft, ignored))
            throw InputError(path.string(), fmt::format("cannot create it: {}.", error.what()));
        throw RunError(fmt::format("{}: cannot write to it: {}.", path.string(), error.what()));
    }
}

}  // namespace

DrawingFormat drawing_format(const fs::path& path) {
    const std::string extension = in_lower_case(path.extension().string());
    if (extension == ".svg") return DrawingFormat::svg;
    if (extension == ".csv") return DrawingFormat::csv;
    for (const char* known : {".h5", ".hdf5", ".hdf", ".vtkhdf"}) {
        if (extension == known) return DrawingFormat::hdf5;
    }
    throw InputError(path.string(), "a drawing's name must end in .svg, .csv or .h5.");
}

void write_drawing(const fs::path& path, const Drawing& drawing) {
    const DrawingFormat format = drawing_format(path);
    if (format == DrawingFormat::hdf5) {
        write_hdf5(path, drawing);
    } else {
        write_text_file(path, format == DrawingFormat::svg ? svg_of(drawing) : csv_of(drawing));
    }
}

}  // namespace springtide
