#include "engine/io/run/run_repair.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "engine/io/file/file_roles.hpp"
#include "engine/io/hdf5/growing_file.hpp"
#include "engine/io/run/run_format.hpp"

namespace springtide {
namespace {

// Appends a copy of a sealed catalogue, as a commit would. What a checkpoint knows stays as it is.
class CatalogueCopy {
  public:
    using Address = hdf5::Address;

    explicit CatalogueCopy(const PlainFile& file) : file_(file) {
        const auto [root, old_end] = hdf5::Superblock::of(file);
        // The texts come first, and one pass shows how long they are.
        const Address start = (old_end + 7) / 8 * 8;
        std::string header;
        for (int pass = 0; pass < 2; ++pass) {
            members_start_ = start + heaps_.bytes().size();
            heaps_ = hdf5::TextHeaps(start);
            members_.clear();
            header = copy_of(root, 0);
        }
        const std::string bytes = heaps_.bytes() + hdf5::with_seal(members_, header);
        file.write(start, bytes);
        file.sync();
        const Address end = start + bytes.size();
        file.write(0, hdf5::Superblock{end - header.size(), end}.bytes());
        file.sync();
    }

  private:
    // The layouts are those that engine/io/hdf5/hdf5_encoding.cpp writes.
    // NOLINTNEXTLINE(misc-no-recursion): it is as deep as the groups.
    std::string copy_of(Address header, int depth) {
        constexpr std::size_t prefix = 16;
        if (depth > 8) throw hdf5::Error("its groups are nested too deeply");
        std::string bytes =
            file_.read(header, prefix + file_.read_value<std::uint32_t>(header + 8));
        const auto short_at = [&](std::size_t at) {
            return std::size_t(file_.read_value<std::uint16_t>(header + at));
        };
        for (std::size_t at = prefix + 8; at < bytes.size(); at += short_at(at - 6) + 8) {
            const auto kind = hdf5::Message(short_at(at - 8));
            if (kind == hdf5::Message::link) {
                const std::size_t place = at + 13 + short_at(at + 11);
                const auto member = file_.read_value<Address>(header + place);
                // What the library made has headers of a later version, and shares no texts.
                if (file_.read_value<std::uint8_t>(member) != 1) continue;
                const std::string copy = copy_of(member, depth + 1);
                const Address address = members_start_ + members_.size();
                bytes.replace(place, sizeof address, bytes_of(&address, 1));
                members_ += copy;
            } else if (kind == hdf5::Message::attribute &&
                       std::uint8_t(bytes.at(at + 8 + (short_at(at + 2) + 7) / 8 * 8)) ==
                           hdf5::variable_length) {
                const std::size_t place = at + short_at(at - 6) - 16;
                bytes.replace(place, 16, heaps_.add(text_at(header + place)));
            }
        }
        return bytes;
    }

    [[nodiscard]] std::string text_at(Address reference) const {
        const auto index = file_.read_value<std::uint32_t>(reference + 12);
        for (Address object = file_.read_value<Address>(reference + 4) + 16;;) {
            const auto number = file_.read_value<std::uint16_t>(object);
            const auto size = file_.read_value<std::uint64_t>(object + 8);
            if (number == 0 || size > file_.size())
                throw hdf5::Error("the text of an attribute has been lost");
            if (number == index) return file_.read(object + 16, size);
            object += 16 + (size + 7) / 8 * 8;
        }
    }

    const PlainFile& file_;
    hdf5::TextHeaps heaps_{0};
    Address members_start_ = 0;
    std::string members_;
};

// Deleting an attribute, unlike changing it, leaves its text in the heap.
void renew_texts(hid_t object) {
    std::vector<std::string> names;
    const auto add = [](hid_t, const char* name, const H5A_info_t*, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(name);
        return 0;
    };
    hdf5::check(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
    const auto is_text = [&](const std::string& name) {
        const hdf5::Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
        const hdf5::Handle type(H5Aget_type(attribute));
        return H5Tis_variable_str(type) > 0 && H5Tget_cset(type) == H5T_CSET_UTF8 &&
               H5Sget_simple_extent_type(hdf5::Handle(H5Aget_space(attribute))) == H5S_SCALAR;
    };
    for (const std::string& name : names) {
        if (!is_text(name)) continue;
        const std::string text = hdf5::get_text(object, name.c_str());
        hdf5::check(H5Adelete(object, name.c_str()));
        hdf5::set_text(object, name.c_str(), text);
    }
}

// Only the library can follow what another program has changed. It writes in no safe order, so it
// works on a copy.
void repair_by_library(const RunClaim& claim) {
    std::filesystem::copy_file(claim.run(), claim.draft(),
                               std::filesystem::copy_options::overwrite_existing);
    copy_access(claim.run(), claim.draft());
    {
        const hdf5::Handle file = hdf5::open_file(claim.draft().string(), true);
        std::vector<std::string> paths{"/"};
        const auto add = [](hid_t, const char* name, const H5L_info_t* link, void* list) {
            if (link->type == H5L_TYPE_HARD)
                static_cast<std::vector<std::string>*>(list)->emplace_back(name);
            return 0;
        };
        hdf5::check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, add, &paths));
        for (const std::string& path : paths) renew_texts(hdf5::open(file, path));
        hdf5::flush(file);
    }
    PlainFile(claim.draft(), O_RDONLY).sync();
    std::filesystem::rename(claim.draft(), claim.run());
}

}  // namespace

void repair_run(const RunClaim& claim) {
    try {
        const PlainFile file(claim.run(), O_RDWR);
        if (!file.lock(LOCK_SH))
            throw InputError(claim.name(), "another program has it open for writing.");
        reading_run(claim.name(), [&] {
            if (hdf5::is_sealed(file, hdf5::Superblock::of(file).root)) {
                const CatalogueCopy copy(file);
            } else {
                repair_by_library(claim);
            }
        });
    } catch (const std::system_error& error) {
        throw RunError(
            fmt::format("{}: cannot write to it: {}.", claim.name(), error.code().message()));
    }
}

}  // namespace springtide
