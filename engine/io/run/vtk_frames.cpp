#include "engine/io/run/vtk_frames.hpp"

#include <algorithm>
#include <numeric>

#include "engine/base/in_parallel.hpp"

namespace springtide {
namespace {

using hdf5::Number;

constexpr std::uint8_t poly_vertex = 2;

}  // namespace

Number point_type_for(const Model& model, bool double_precision) {
    const double farthest =
        model.domain.min().cwiseAbs().cwiseMax(model.domain.max().cwiseAbs()).maxCoeff();
    // Within this distance, a float holds a point to about a ten-thousandth of the spacing.
    const bool far = farthest > 2000 * model.scene.simulation.spacing;
    return double_precision || far ? Number::f64 : Number::f32;
}

std::string total_units(const Model& model, const std::string& units) {
    return model.dimensions() == 2 ? units + " per m" : units;
}

VtkFrames::VtkFrames(hdf5::GrowingFile& file, const Model& model, bool double_precision)
    : model_(model), steps_(file.attributes("VTKHDF/Steps")) {
    file.attributes("VTKHDF") = {{"Version", std::vector<std::int64_t>{2, 0}},
                                 {"Type", hdf5::Ascii{"UnstructuredGrid"}}};

    const auto add = [&](const std::string& path, const auto&... how) {
        series_.try_emplace(path, file.add("VTKHDF/" + path, how...));
    };
    const Number real = double_precision ? Number::f64 : Number::f32;
    // Each commit compresses the last chunk again, so then a frame has many.
    const OutputDefinition& output = model.scene.output;
    const std::uint64_t rows = model.particle_count();
    const hdf5::Chunking chunk{output.compress
                                   ? std::clamp<std::uint64_t>(rows / 8, 1024, 1U << 14U)
                                   : std::clamp<std::uint64_t>(rows, 1024, 1U << 17U),
                               output.compress};
    const auto add_field = [&](const std::string& name, Number number, const std::string& units,
                               std::uint64_t columns = 1) {
        add("PointData/" + name, number, units, columns, chunk);
        fields_.push_back(name);
    };
    add("Points", point_type_for(model, double_precision), "m", 3U, chunk);
    // A run that is resumed for longer has room for four times the ids that were planned.
    add_field("id", model.planned_ids() > 1e9 ? Number::i64 : Number::u32, "1");
    add_field("object", Number::u32, "1");
    add_field("mass", real, total_units(model, "kg"));
    add_field("velocity", real, "m/s", 3);
    if (!model.scene.fluids.empty()) {
        add_field("density", real, "kg/m^3");
        add_field("pressure", real, "Pa");
    }
    if (output.fields.stress) {
        add_field("stress", real, "Pa", 6);
        add_field("von_mises", real, "Pa");
    }
    if (output.fields.vorticity) add_field("vorticity", real, "1/s", 3);
    if (output.fields.viscosity) add_field("viscosity", real, "m^2/s");
    add("Connectivity", Number::i64, "1", 1U, chunk);
    add("Types", Number::u8, "1");
    add("Steps/Values", Number::f64, "s");
    for (const char* path :
         {"NumberOfPoints", "NumberOfCells", "NumberOfConnectivityIds", "Offsets",
          "Steps/PartOffsets", "Steps/NumberOfParts", "Steps/PointOffsets", "Steps/CellOffsets",
          "Steps/ConnectivityIdOffsets"}) {
        add(path, Number::i64, "1");
    }
    for (const std::string& field : fields_)
        add("Steps/PointDataOffsets/" + field, Number::i64, "1");
}

void VtkFrames::append(double time, const Particles& state) {
    const Ranks& ranks = *model_.ranks;
    const std::size_t fluid = model_.fluid_count(state);
    const std::uint64_t count = ranks.sum<std::uint64_t>(state.size());
    // Every frame's cell is 0, 1, 2 and so on, so all frames read the start of one list.
    hdf5::GrowingSeries& cell = series_.at("Connectivity");
    if (const auto listed = std::uint64_t(ranks.gather(cell.rows())[0]); count > listed) {
        const auto [first, end] = ranks.share_of(count - listed);
        std::vector<std::int64_t> indices(end - first);
        std::iota(indices.begin(), indices.end(), std::int64_t(listed + first));
        cell.append_from_all(std::span<const std::int64_t>(indices));
    }

    // The solids come after the fluid of all ranks.
    const auto add = [&](const std::string& path, const auto& rows) {
        if (rows.size() != state.size()) throw std::logic_error("the state lacks " + path);
        series_.at(path).append_from_all(std::span(rows).first(fluid));
        if (model_.structure->size() > 0)
            series_.at(path).append_from_all(std::span(rows).subspan(fluid));
    };
    add("Points", state.position);
    add("PointData/id", state.id);
    add("PointData/object", state.object);
    add("PointData/mass", state.mass);
    add("PointData/velocity", state.velocity);
    if (!model_.scene.fluids.empty()) {
        auto pressures = large_vector<double>(state.size());
        for_each_in_parallel(fluid,
                             [&](std::size_t i) { pressures[i] = model_.pressure_of(state, i); });
        add("PointData/density", state.density);
        add("PointData/pressure", pressures);
    }
    const FieldChoice& fields = model_.scene.output.fields;
    if (fields.stress) {
        std::vector<double> equivalents(state.size());
        for_each_in_parallel(
            state.size(), [&](std::size_t i) { equivalents[i] = von_mises(state.stress.at(i)); });
        add("PointData/stress", state.stress);
        add("PointData/von_mises", equivalents);
    }
    if (fields.vorticity) add("PointData/vorticity", state.vorticity);
    if (fields.viscosity) add("PointData/viscosity", state.viscosity);
    append_step(time, std::int64_t(count));
}

void VtkFrames::append_step(double time, std::int64_t points) {
    const auto push = [&](const std::string& path, std::int64_t value) {
        series_.at(path).push(value);
    };
    const std::int64_t frame = series_.at("Steps/Values").rows();
    const std::int64_t first_row = series_.at("Points").rows() - points;
    series_.at("Types").push(poly_vertex);
    push("Offsets", 0);
    push("Offsets", points);
    push("NumberOfPoints", points);
    push("NumberOfCells", 1);
    push("NumberOfConnectivityIds", points);
    push("Steps/PartOffsets", frame);
    push("Steps/NumberOfParts", 1);
    push("Steps/PointOffsets", first_row);
    push("Steps/CellOffsets", frame);
    push("Steps/ConnectivityIdOffsets", 0);
    for (const std::string& field : fields_) push("Steps/PointDataOffsets/" + field, first_row);
    series_.at("Steps/Values").push(time);
}

}  // namespace springtide
