// The panel's tab for what the picture shows.
#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include "api/player/display.hpp"
#include "include/springtide/errors.hpp"
#include "viewer/app.hpp"

namespace springtide::viewer {

void App::draw_look() {
    Look& look = wanted_.look;
    const Scenery& scenery = *now_.scenery;
    const auto choose = [&](const char* label, const std::vector<std::string_view>& names,
                            std::size_t present) {
        if (!mark(label, ImGui::BeginCombo(label, std::string(names[present]).c_str(),
                                           ImGuiComboFlags_HeightLarge)))
            return present;
        std::size_t chosen = present;
        for (std::size_t k = 0; k < names.size(); ++k) {
            const std::string name(names[k]);
            if (mark(name, ImGui::Selectable(name.c_str(), k == present))) chosen = k;
        }
        ImGui::EndCombo();
        changed_ |= chosen != present;
        return chosen;
    };
    // The first choice leaves it to the renderer.
    const auto choose_or_not = [&](const char* label, std::vector<std::string_view> names,
                                   auto& value) {
        names.insert(names.begin(), "automatic");
        const std::size_t present = value ? std::size_t(*value) + 1 : 0;
        const std::size_t chosen = choose(label, names, present);
        value.reset();
        if (chosen > 0) value = typename std::decay_t<decltype(value)>::value_type(chosen - 1);
        return chosen != present;
    };
    const auto tick = [&](const char* label, bool& value) {
        changed_ |= mark(label, ImGui::Checkbox(label, &value));
    };

    heading("Show");
    const std::size_t fluids = scenery.count_of(PartKind::fluid);
    if (fluids > 0) choose_or_not("fluid", {"surface", "particles", "hidden"}, look.fluid);
    if (fluids + scenery.walls() + scenery.count_of(PartKind::network) < scenery.parts.size()) {
        std::vector<std::string_view> styles{"surface", "particles", "hidden"};
        if (!scenery.springs.empty() || look.bodies == Style::springs)
            styles.emplace_back("springs");
        look.bodies = Style(choose("bodies", styles, std::size_t(look.bodies)));
    }
    look.quality =
        Quality(choose("quality", {"draft", "normal", "high"}, std::size_t(look.quality)));
    ImGui::BeginDisabled(scenery.walls() == 0);
    tick("walls", look.walls);
    ImGui::EndDisabled();
    ImGui::SameLine();
    tick("legend", look.legend);
    ImGui::SameLine();
    ImGui::BeginDisabled(scenery.cell_widths.isZero(0));
    tick("grid cells", look.cells);
    ImGui::EndDisabled();
    if (scenery.dimensions == 3) tick("orthographic", wanted_.camera.orthographic);

    heading("Colour");
    if (choose_or_not("field", {field_names.begin(), field_names.end()}, look.field))
        look.range.reset();
    ImGui::BeginDisabled(!look.field && picture_ && !picture_->survey.field);
    const std::vector<std::string_view> maps = colour_map_names();
    look.colour_map = maps[choose(
        "colour map", maps, std::size_t(std::ranges::find(maps, look.colour_map) - maps.begin()))];
    draw_range();
    ImGui::EndDisabled();
    heading("Clipping plane");
    draw_clipping();
    heading("Passes");
    draw_passes();
}

void App::draw_range() {
    std::optional<Interval>& range = wanted_.look.range;
    const Interval shown =
        range.value_or(picture_ ? picture_->survey.field.value_or(Interval{}) : Interval{});
    std::array ends{shown.least, shown.most};
    const auto pace = float((shown.most - shown.least) / 200);
    if (mark("range",
             ImGui::DragScalarN("range", ImGuiDataType_Double, ends.data(), 2, pace, nullptr,
                                nullptr, "%.4g", ImGuiSliderFlags_NoRoundToFormat)) &&
        ends[1] - ends[0] > 1e-20 && ends[1] - ends[0] < 1e20) {
        range = {ends[0], ends[1]};
        changed_ = true;
    }
    if (bool automatic = !range;
        mark("fit", ImGui::Checkbox("fit the range to the values", &automatic))) {
        range = automatic ? std::nullopt : std::optional(shown);
        changed_ = true;
    }
}

void App::draw_clipping() {
    std::optional<ClipPlane>& clip = wanted_.look.clip;
    const Bounds& bounds = now_.scenery->bounds;
    if (ImGui::RadioButton("none", !clip)) {
        clip.reset();
        changed_ = true;
    }
    for (int axis = 0; axis < 3; ++axis) {
        if (axis == 1 && now_.scenery->dimensions == 2) continue;
        const char* name = std::array{"x", "y", "z"}[std::size_t(axis)];
        ImGui::SameLine();
        if (!mark(fmt::format("clip {}", name),
                  ImGui::RadioButton(name,
                                     clip && std::abs(clip->normal[axis]) == clip->normal.norm())))
            continue;
        // The half that is nearer to the camera goes.
        const double side = wanted_.camera.eye()[axis] < bounds.center()[axis] ? -1 : 1;
        clip = {bounds.center(), side * Vector::Unit(axis)};
        changed_ = true;
    }
    if (!clip) return;
    ImGui::SameLine();
    if (ImGui::Button("Flip")) {
        clip->normal *= -1;
        changed_ = true;
    }
    int axis = 0;
    clip->normal.cwiseAbs().maxCoeff(&axis);
    changed_ |=
        ImGui::SliderScalar("at (m)", ImGuiDataType_Double, &clip->at[axis], &bounds.min()[axis],
                            &bounds.max()[axis], "%.4g", ImGuiSliderFlags_NoRoundToFormat);
}

void App::draw_passes() {
    std::vector<std::string>& passes = wanted_.passes;
    for (std::size_t k = 0; k < passes.size(); ++k) {
        ImGui::PushID(int(k));
        const bool removed = mark("remove pass", ImGui::SmallButton("Remove"));
        ImGui::SameLine();
        ImGui::BeginDisabled(k == 0);
        const bool raised = ImGui::SmallButton("Up");
        ImGui::EndDisabled();
        ImGui::SameLine();
        ImGui::TextUnformatted(passes[k].c_str());
        ImGui::PopID();
        if (raised) std::swap(passes[k], passes[k - 1]);
        if (removed) passes.erase(passes.begin() + std::ptrdiff_t(k));
        changed_ |= raised || removed;
    }
    ImGui::SetNextItemWidth(-4.5F * ImGui::GetFontSize());
    const bool entered =
        mark("pass", ImGui::InputTextWithHint("##pass", "as for post, such as gaussian:sigma=2",
                                              &new_pass_, ImGuiInputTextFlags_EnterReturnsTrue));
    ImGui::SameLine();
    if ((!ImGui::Button("Add", {-FLT_MIN, 0}) && !entered) || new_pass_.empty()) return;
    try {
        parse_pass(new_pass_);
        passes.push_back(std::exchange(new_pass_, {}));
        changed_ = true;
    } catch (const InputError& error) {
        player_.tell(error.what(), true);
    }
}

}  // namespace springtide::viewer
