// The choice of a file: the shipped scenes, and a list of any folder.
#include <fmt/format.h>
#include <imgui.h>
#include <imgui_stdlib.h>

#include <fstream>

#include "viewer/app.hpp"

namespace springtide::viewer {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> sorted_entries(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code failed;
    for (fs::directory_iterator entry(folder, failed); !failed && entry != fs::directory_iterator();
         entry.increment(failed))
        paths.push_back(entry->path());
    std::sort(paths.begin(), paths.end());
    return paths;
}

// Where they are installed, or else in the source that the program was built from. Each starts with
// a comment.
std::vector<Offer> shipped_scenes() {
    std::error_code ignored;
    const fs::path here = fs::read_symlink("/proc/self/exe", ignored).parent_path();
    fs::path folder = here.parent_path() / "share/springtide/scenes";
    if (!fs::is_directory(folder, ignored)) folder = fs::weakly_canonical(here / "scenes", ignored);
    std::vector<Offer> offers;
    for (const fs::path& path : sorted_entries(folder)) {
        if (path.extension() != ".toml") continue;
        std::ifstream file(path);
        std::string about;
        for (std::string line; std::getline(file, line) && line.starts_with("# ");)
            about += line.substr(1);
        about += ' ';
        offers.push_back({path, about.substr(0, std::min(about.find(". "), about.find(": ")))});
    }
    return offers;
}

}  // namespace

void App::list_folder(const fs::path& folder) {
    std::error_code ignored;
    folder_ = fs::weakly_canonical(folder, ignored);
    entries_ = {"../"};
    for (const fs::path& path : sorted_entries(folder_)) {
        const std::string name = path.filename().string();
        if (!name.starts_with('.'))
            entries_.push_back(fs::is_directory(path, ignored) ? name + "/" : name);
    }
}

void App::draw_chooser() {
    const ImVec2 all = ImGui::GetIO().DisplaySize;
    const float em = ImGui::GetFontSize();
    if (entries_.empty()) offers_ = shipped_scenes();
    ImGui::SetNextWindowSize(
        {std::min(54 * em, all.x - 2 * em), std::min(38 * em, all.y - 6 * em)});
    std::optional<fs::path> chosen;
    if (begin_centred("Open a scene, a run, a graph or measurements", choosing_)) {
        if (ImGui::IsWindowAppearing()) list_folder(folder_.empty() ? "." : folder_);
        ImGui::SetNextItemWidth(-FLT_MIN);
        if (mark("path", ImGui::InputTextWithHint(
                             "##path", "Type a path and press Enter, or drop a file on the window",
                             &typed_path_, ImGuiInputTextFlags_EnterReturnsTrue)) &&
            !typed_path_.empty())
            chosen = folder_ / std::exchange(typed_path_, {});
        ImGui::BeginTabBar("places");
        if (!offers_.empty() && ImGui::BeginTabItem("Shipped scenes")) {
            ImGui::BeginChild("scenes");
            for (const Offer& offer : offers_) {
                const std::string name = offer.path.stem().string();
                if (mark(name, ImGui::Selectable(name.c_str()))) chosen = offer.path;
                ImGui::SameLine(10 * em);
                ImGui::TextDisabled("%s", offer.about.c_str());
            }
            ImGui::EndChild();
            ImGui::EndTabItem();
        }
        if (mark("files", ImGui::BeginTabItem("Files"))) {
            dim_text(folder_.string());
            ImGui::BeginChild("entries");
            for (std::size_t k = 0; k < entries_.size(); ++k) {
                // As a label, a name would end at a ## in it.
                if (mark(fmt::format("file {}", entries_[k]),
                         ImGui::Selectable(fmt::format("##{}", k).c_str())))
                    chosen = folder_ / entries_[k];
                ImGui::SameLine();
                ImGui::TextUnformatted(entries_[k].c_str());
            }
            ImGui::EndChild();
            ImGui::EndTabItem();
        }
        ImGui::EndTabBar();
    }
    ImGui::End();
    if (!chosen) return;
    if (std::error_code ignored; fs::is_directory(*chosen, ignored)) return list_folder(*chosen);
    player_.open(chosen->string());
    choosing_ = false;
}

}  // namespace springtide::viewer
