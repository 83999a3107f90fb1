#include "engine/io/run/run_objects.hpp"

#include "engine/io/run/vtk_frames.hpp"

namespace springtide {

std::vector<WallParticle> first_layers_of(const Model& model) {
    const Ranks& ranks = *model.ranks;
    std::vector<WallParticle> found;
    for (const WallParticle& one : model.walls) {
        // Every rank has the samples of walls that move, so rank 0 alone gives those.
        if (one.depth <= model.numerics.wall_spacing &&
            (ranks.leads() || !model.solids[one.wall].moves))
            found.push_back(one);
    }
    if (!ranks.several()) return found;
    found = ranks.join_on_leader(found);
    std::ranges::stable_sort(found, {}, &WallParticle::wall);
    return found;
}

void write_objects(hid_t file, const Model& model, const std::vector<WallParticle>& first_layers,
                   bool double_precision) {
    const hdf5::Handle objects = hdf5::create_group(file, "objects");
    hdf5::write_names(objects, "name", model.scene.object_names());
    const hdf5::Handle walls = hdf5::create_group(objects, "walls");
    std::vector<std::string> names;
    names.reserve(model.scene.walls.size());
    for (const WallDefinition& wall : model.scene.walls) names.push_back(wall.name);
    hdf5::write_names(walls, "name", names);
    names.clear();
    for (const JointDefinition& joint : model.scene.joints) names.push_back(joint.name);
    if (!names.empty()) hdf5::write_names(objects, "joints", names);

    // The first layer of each wall, moved out onto the true surface.
    std::vector<double> points;
    std::vector<double> normals;
    std::vector<std::uint32_t> owners;
    for (const WallParticle& particle : first_layers) {
        const Vector point = particle.position + particle.depth * particle.normal;
        points.insert(points.end(), point.begin(), point.end());
        normals.insert(normals.end(), particle.normal.begin(), particle.normal.end());
        owners.push_back(particle.wall);
    }
    const hsize_t chunk = std::clamp<hsize_t>(owners.size(), 1, 1U << 16U);
    const bool wide = point_type_for(model, double_precision) == hdf5::Number::f64;
    hdf5::Series(walls, "points", wide ? H5T_IEEE_F64LE : H5T_IEEE_F32LE, "m", 3, chunk)
        .append(points.data(), owners.size());
    hdf5::Series(walls, "normal", H5T_IEEE_F32LE, "1", 3, chunk)
        .append(normals.data(), owners.size());
    hdf5::Series(walls, "wall", H5T_STD_U32LE, "1", 1, chunk).append(owners.data(), owners.size());
}

void start_from(hid_t memory_file, hdf5::GrowingFile& file) {
    std::vector<hdf5::Link> links;
    const auto add = [](hid_t root, const char* name, const H5L_info_t*, void* list) {
        // Its number is its address. Unlike the newer calls, this one is the same in every version.
        H5G_stat_t object{};
        const herr_t result = H5Gget_objinfo(root, name, true, &object);
        static_cast<std::vector<hdf5::Link>*>(list)->push_back({name, object.objno[0]});
        return result;
    };
    hdf5::check(H5Literate(memory_file, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &links));
    file.start_with(hdf5::image_of(memory_file), std::move(links));
}

}  // namespace springtide
