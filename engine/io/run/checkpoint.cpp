#include "engine/io/run/checkpoint.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>

#include "engine/base/errors.hpp"
#include "engine/io/file/file_roles.hpp"
#include "engine/io/file/parity.hpp"
#include "engine/io/hdf5/hdf5.hpp"
#include "engine/io/run/run_format.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;

template <class Value>
hid_t type_of(const std::vector<Value>& /*values*/) {
    return hdf5::type_of<Value>();
}

bool is_spread(const Ranks& ranks, const std::string& name) {
    return ranks.several() && has_a_row_for_each_particle(name);
}

std::string_view bytes_in(const SavedState::Array& array) {
    return std::visit([](const auto& all) { return bytes_of(all.data(), all.size()); },
                      array.values);
}

std::uint32_t checksum_of(const SavedState& state, const Ranks& ranks) {
    std::uint32_t sum = 0;
    // An attribute ends at its first zero byte.
    for (const auto& [name, text] : state.texts)
        sum = checksum(text.substr(0, text.find('\0')), checksum(name, sum));
    for (const auto& [name, array] : state.arrays) {
        sum = checksum(name, sum);
        const std::string_view bytes = bytes_in(array);
        sum = is_spread(ranks, name) ? joined_checksum(ranks, checksum(bytes), bytes.size(), sum)
                                     : checksum(bytes, sum);
    }
    return sum;
}

// Where the ranks are to write an array that is spread over them.
struct Room {
    std::uint64_t bytes;
    std::uint64_t address = 0;
};

void fill(hid_t file, const SavedState& state, std::uint32_t sum,
          std::map<std::string, Room>& rooms) {
    hdf5::set_integer(file, "checkpoint_format_version", checkpoint_format_version);
    hdf5::set_text(file, "springtide_version", SPRINGTIDE_VERSION);
    hdf5::set_integer(file, "checksum", sum);
    hdf5::set_integer(file, "has_parity", 1);
    const hdf5::Handle texts = hdf5::create_group(file, "texts");
    for (const auto& [name, text] : state.texts) hdf5::set_text(texts, name.c_str(), text);

    const hdf5::Handle links(H5Pcreate(H5P_LINK_CREATE));
    hdf5::check(H5Pset_create_intermediate_group(links, 1));
    for (const auto& entry : state.arrays) {
        const auto write = [&](const auto& values) {
            const hsize_t columns = entry.second.columns;
            const auto room = rooms.find(entry.first);
            const bool spread = room != rooms.end();
            const hsize_t count = spread ? room->second.bytes / sizeof(values[0]) : values.size();
            const std::array<hsize_t, 2> shape{count / columns, columns};
            const hdf5::Handle space(H5Screate_simple(columns == 1 ? 1 : 2, shape.data(), nullptr));
            // A small array goes in its dataset's header, which spares a write.
            const bool small = !spread && count > 0 && count <= 4096;
            const hdf5::Handle layout(H5Pcreate(H5P_DATASET_CREATE));
            hdf5::check(H5Pset_layout(layout, small ? H5D_COMPACT : H5D_CONTIGUOUS));
            if (spread) {
                hdf5::check(H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY));
                hdf5::check(H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER));
            }
            const hdf5::Handle dataset(H5Dcreate2(file, entry.first.c_str(), type_of(values), space,
                                                  links, layout, H5P_DEFAULT));
            if (spread) room->second.address = H5Dget_offset(dataset);
            if (spread || values.empty()) return;
            hdf5::check(
                H5Dwrite(dataset, type_of(values), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
            // Or else some of it may be written as it closes, where no failure is seen.
            if (!small) hdf5::check(H5Dflush(dataset));
        };
        std::visit(write, entry.second.values);
    }
    hdf5::flush(file);
}

PlainFile write_draft(const RunClaim& claim, const SavedState& state, const Ranks& ranks) {
    std::map<std::string, Room> rooms;
    for (const auto& [name, array] : state.arrays) {
        if (is_spread(ranks, name)) rooms[name] = {ranks.sum(bytes_in(array).size())};
    }
    const std::uint32_t sum = checksum_of(state, ranks);
    std::optional<PlainFile> draft;
    if (ranks.leads()) {
        draft.emplace(claim.draft(), O_RDWR | O_CREAT);
        copy_access(claim.run(), claim.draft());
        fill(hdf5::create_file(claim.draft().string(), true), state, sum, rooms);
    }
    ranks.wait_for_all();
    if (!draft) draft.emplace(claim.open_too(claim.draft(), ranks));
    for (const auto& [name, room] : rooms) {
        const std::string_view bytes = bytes_in(state.arrays.at(name));
        const std::uint64_t address = ranks.gather(room.address)[0];
        draft->write(address + ranks.sum_before(bytes.size()), bytes);
    }
    if (!ranks.several()) return std::move(*draft);
    // Over a network, a file shows what other machines have written once it is opened again.
    draft->hand_over();
    ranks.wait_for_all();
    return {claim.draft(), O_RDWR};
}

// `ranks` share its rows.
SavedState::Array read_array(hid_t dataset, const Ranks& ranks) {
    SavedState::Array array;
    std::vector<hsize_t> shape = hdf5::shape_of(dataset);
    array.columns = shape.size() == 2 ? shape[1] : 1;
    const hdf5::Handle type(H5Dget_type(dataset));
    const bool wide = H5Tget_size(type) == 8;
    if (H5Tget_class(type) == H5T_INTEGER) {
        wide ? void(array.values.emplace<std::vector<std::uint64_t>>())
             : void(array.values.emplace<std::vector<std::uint32_t>>());
    } else if (wide) {
        array.values.emplace<std::vector<double>>();
    }
    std::size_t count = hdf5::count_of(dataset);
    const hdf5::Handle stored(H5Dget_space(dataset));
    if (ranks.several() && count > 0 && !shape.empty() && shape.size() <= 2) {
        const auto [first, end] = ranks.share_of(shape[0]);
        const std::array<hsize_t, 2> start{first, 0};
        shape[0] = end - first;
        count = shape[0] * array.columns;
        hdf5::check(H5Sselect_hyperslab(stored, H5S_SELECT_SET, start.data(), nullptr, shape.data(),
                                        nullptr));
    }
    const auto read = [&](auto& values) {
        values.resize(count);
        if (values.empty()) return;
        const hdf5::Handle wanted(H5Screate_simple(int(shape.size()), shape.data(), nullptr));
        hdf5::check(H5Dread(dataset, type_of(values), wanted, stored, H5P_DEFAULT, values.data()));
    };
    std::visit(read, array.values);
    return array;
}

SavedState read_state(hid_t file, const std::string& path, const Ranks& ranks) {
    if (!hdf5::has_attribute(file, "checkpoint_format_version"))
        throw InputError(path, "this HDF5 file is not a Springtide checkpoint.");
    check_format_version(file, "checkpoint_format_version", checkpoint_format_version, path);
    SavedState state;
    std::vector<std::string> names;
    const auto add = [](hid_t, const char* name, const auto*, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    const hdf5::Handle texts = hdf5::open(file, "texts");
    hdf5::check(H5Aiterate2(texts, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
    for (const std::string& name : names) state.texts[name] = hdf5::get_text(texts, name.c_str());
    names.clear();
    hdf5::check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add, &names));
    for (const std::string& name : names) {
        const hdf5::Handle object = hdf5::open(file, name);
        if (H5Iget_type(object) == H5I_DATASET)
            state.arrays[name] =
                read_array(object, is_spread(ranks, name) ? ranks : Ranks::alone());
    }
    if (hdf5::get_integer(file, "checksum") != checksum_of(state, ranks))
        throw hdf5::Error("it is damaged, for its checksum is wrong");
    return state;
}

}  // namespace

void write_checkpoint(const RunClaim& claim, const SavedState& state, bool durable,
                      const Ranks& ranks) {
    const auto fail = [&](const std::string& cause) {
        std::error_code ignored;
        if (ranks.leads()) fs::remove(claim.draft(), ignored);
        throw RunError(
            fmt::format("{}: cannot write to it: {}.", claim.checkpoint().string(), cause));
    };
    try {
        const PlainFile draft = write_draft(claim, state, ranks);
        append_parity(draft, ranks);
        if (durable) draft.sync();
        draft.hand_over();
        ranks.wait_for_all();
        if (!ranks.leads()) return;
        fs::rename(claim.draft(), claim.checkpoint());
    } catch (const hdf5::Error& error) {
        fail(error.what());
    } catch (const std::system_error& error) {
        fail(error.code().message());
    }
    if (durable) sync_folder_of(claim.checkpoint());
}

bool is_checkpoint(const fs::path& path) {
    try {
        return hdf5::has_attribute(hdf5::open_file(path.string()), "checkpoint_format_version");
    } catch (const hdf5::Error&) {
        return false;
    }
}

std::string repair_checkpoint(const fs::path& path) {
    try {
        if (!fs::is_regular_file(path)) return "";
        const PlainFile file(path, O_RDONLY);
        if (!has_parity(file)) {
            // The note of where the parity lies is last, so damage to it leaves the state whole.
            const hdf5::Handle opened = hdf5::open_file(path.string());
            if (!hdf5::has_attribute(opened, "has_parity")) return "";
            read_state(opened, path.string(), Ranks::alone());
            haddr_t end = 0;
            hdf5::check(H5Fget_eoa(opened, &end));
            const PlainFile writable(path, O_RDWR);
            writable.resize(end);
            append_parity(writable);
            return "its parity was made again";
        }
        const std::vector<MendedBytes> corrections = corrections_by_parity(file);
        if (corrections.empty()) return "";
        const PlainFile writable(path, O_RDWR);
        std::size_t wrong = 0;
        for (const MendedBytes& correction : corrections) {
            writable.write(correction.address, correction.bytes);
            wrong += correction.wrong;
        }
        writable.sync();
        return fmt::format("its parity put {} byte{} right", wrong, wrong == 1 ? "" : "s");
    } catch (const hdf5::Error&) {
        return "";  // Reading it says what is wrong.
    } catch (const std::system_error& error) {
        throw InputError(path.string(),
                         fmt::format("cannot check or repair it: {}.", error.code().message()));
    }
}

SavedState read_checkpoint(const fs::path& path, const Ranks& ranks) {
    try {
        return read_state(hdf5::open_file(path.string()), path.string(), ranks);
    } catch (const hdf5::Error& error) {
        throw InputError(path.string(),
                         fmt::format("cannot read it as a checkpoint: {}. Put back a copy of it, "
                                     "or use --overwrite to start again.",
                                     error.what()));
    }
}

}  // namespace springtide
