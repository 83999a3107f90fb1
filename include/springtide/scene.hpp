#pragma once

#include <filesystem>
#include <memory>

#include "value.hpp"

namespace springtide::api {

struct SceneParts;

// A scene that has been read and checked. It never changes, and copies share it. Whatever makes one
// throws InputError for a mistake, with its line and cause.
class SPRINGTIDE_API Scene {
  public:
    // Each override is KEY=VALUE, as --set takes it.
    static Scene load(const std::filesystem::path& path,
                      const std::vector<std::string>& overrides = {});
    // `name` stands for the file: messages give it, and paths in the text start from its folder.
    static Scene parse(const std::string& text, const std::string& name = "scene",
                       const std::vector<std::string>& overrides = {});
    // From the tables that a file would have.
    static Scene build(const Table& tables, const std::string& name = "scene");

    // A copy with other values, by the keys of --set: with({{"body.raft.density", 700}}).
    [[nodiscard]] Scene with(const Table& changes) const;

    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] const std::string& text() const;
    [[nodiscard]] const std::vector<std::string>& overrides() const;
    [[nodiscard]] double duration() const;  // s
    // What moves, in the order that State::object counts.
    [[nodiscard]] std::vector<std::string> objects() const;
    [[nodiscard]] std::vector<std::string> probes() const;

    // For Springtide's own code.
    [[nodiscard]] const std::shared_ptr<SceneParts>& parts() const { return parts_; }

  private:
    explicit Scene(std::shared_ptr<SceneParts> parts) : parts_(std::move(parts)) {}

    std::shared_ptr<SceneParts> parts_;
};

}  // namespace springtide::api
