// An HDF5 file that is whole at every instant. The library updates its records in place and in no
// set order, so this writes them itself: each commit appends a new catalogue of groups and
// datasets, and one small write then points the file at it. docs/long-runs.md gives the order of
// writes.
#pragma once

#include <array>

#include "engine/io/hdf5/growing_series.hpp"
#include "engine/model/saved_state.hpp"

namespace springtide::hdf5 {

// A catalogue is the headers of the root's members, a seal, and the root's header. The seal has
// the size of each of those two, and their checksum. HDF5 takes it for unused room.
using Seal = std::array<std::uint64_t, 3>;
std::string with_seal(std::string members, const std::string& root);
// Whether the catalogue with this root is as it was written.
bool is_sealed(const PlainFile& file, Address root);

// A failed write throws std::system_error. After that, only amend() and trim() may be called.
class GrowingFile {
  public:
    // Every rank opens the file and adds the same series. The rest is for rank 0 to do.
    explicit GrowingFile(PlainFile file, const Ranks& ranks = Ranks::alone())
        : space_{std::move(file), ranks} {}
    GrowingFile(const GrowingFile&) = delete;
    GrowingFile& operator=(const GrowingFile&) = delete;

    // Starts with the bytes of a file that the library made, and takes these objects of it into the
    // root. They never change. It must come before any rows.
    void start_with(std::string_view image, std::vector<Link> links);

    // A path makes the groups on it. Members are listed in the order in which they were made.
    GrowingSeries& add(const std::string& path, Number number, const std::string& units,
                       std::uint64_t columns = 1, Chunking chunking = {});
    // Of a group; the root's path is empty.
    Attributes& attributes(const std::string& path) { return group_at(path).attributes; }

    // Shows readers all that has been appended and set, at once.
    void commit();
    // Gets ready to change a text of the root when the disk is full. amend() then does so, to the
    // file as it was last committed.
    void prepare_amendment(const std::string& name, const std::string& text);
    void amend();
    // Cuts off what no commit has reached.
    void trim() const;

    [[nodiscard]] std::uint64_t size() const { return space_.end; }
    [[nodiscard]] std::uint64_t catalogue_bytes() const {
        return catalogue_bytes_;
    }  // of all commits, with their nodes of B-trees
    // Waits until the disk has all that is committed.
    void sync() const { space_.file.sync(); }
    void hand_over() const { space_.file.hand_over(); }

    // Notes the last commit, after which nothing may have been appended.
    void save(SavedState& state) const;
    // Takes up a file with the same series at that commit, and writes nothing. False if it is not
    // the file that was saved, or what it held then has changed. Throws StateError.
    [[nodiscard]] bool go_back(const SavedState& state);
    // Whether the file's present catalogue is as a commit left it.
    [[nodiscard]] bool untouched() const;
    // Drops all that came after the commit that it went back to.
    void cut_back();

  private:
    struct Group {
        std::vector<std::pair<std::string, std::variant<Group*, GrowingSeries*>>> members;
        Attributes attributes;
        TextPlaces texts;
    };

    Group& group_at(const std::string& path);
    std::vector<Link> encode_members(const Group& group, std::string& catalogue) const;
    void write_texts();
    void reach_end();
    [[nodiscard]] std::uint32_t fingerprint() const;

    Space space_;
    std::map<std::string, Group> groups_{{"", {}}};  // by path
    std::map<std::string, GrowingSeries> series_;
    std::vector<Link> fixed_;
    Address fixed_end_ = superblock_bytes;
    std::uint32_t fixed_checksum_ = 0;

    Address root_ = nowhere;
    Address stated_end_ = 0;  // The superblock says no more than this.
    std::uint64_t catalogue_bytes_ = 0;

    std::optional<std::pair<std::string, std::string>> amendment_;
    std::string amended_root_;
    Address room_for_amendment_ = nowhere;
    std::size_t amendment_bytes_ = 0;
};

}  // namespace springtide::hdf5
