#include <fmt/format.h>

#include "api/objects/inside.hpp"
#include "engine/io/scene/scene_file.hpp"

namespace springtide::api {

Scene Scene::load(const std::filesystem::path& path, const std::vector<std::string>& overrides) {
    return Scene(
        std::make_shared<SceneParts>(SceneParts{path.string(), read_scene(path, overrides)}));
}

Scene Scene::parse(const std::string& text, const std::string& name,
                   const std::vector<std::string>& overrides) {
    return Scene(
        std::make_shared<SceneParts>(SceneParts{name, parse_scene(text, name, overrides)}));
}

Scene Scene::build(const Table& tables, const std::string& name) {
    return parse(Value::document(tables), name);
}

Scene Scene::with(const Table& changes) const {
    std::vector<std::string> all = overrides();
    for (const auto& [key, value] : changes) all.push_back(fmt::format("{}={}", key, value.toml()));
    return parse(text(), name(), all);
}

const std::string& Scene::name() const { return parts_->name; }
const std::string& Scene::text() const { return parts_->definition.text; }
const std::vector<std::string>& Scene::overrides() const { return parts_->definition.overrides; }
double Scene::duration() const { return parts_->definition.simulation.duration; }
std::vector<std::string> Scene::objects() const { return parts_->definition.object_names(); }

std::vector<std::string> Scene::probes() const {
    std::vector<std::string> names(parts_->definition.probes.size());
    std::ranges::transform(parts_->definition.probes, names.begin(), &ProbeDefinition::name);
    return names;
}

SceneDefinition definition_of(Scene&& scene) {
    if (scene.parts().use_count() > 1) return scene.parts()->definition;
    return std::move(scene.parts()->definition);
}

}  // namespace springtide::api
